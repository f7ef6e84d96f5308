"""Whether a disk is still in the machine that stamped it, from the files by which Linux shows the hardware."""

import os
import shutil
from pathlib import Path

import pytest

from lab.kernel_readers import reads
from plugins.module_utils.xpuci import machine
from plugins.module_utils.xpuci.errors import CannotTellError
from plugins.module_utils.xpuci.hardware import files
from plugins.module_utils.xpuci.machine import Standing

UUID, OTHER_UUID = "4c4c4544-0030-3010-8043-b4c04f4e4d32", "8f1d2a60-77aa-11ee-8000-3cecef123456"
PLACEHOLDER = "03000200-0400-0500-0006-000700080009"
ONBOARD, ADDED, OTHER = "3c:ec:ef:00:00:01", "b8:3f:d2:00:00:02", "3c:ec:ef:00:00:03"


def show(uuid=UUID, serial="S1", ports=(ONBOARD,), machine_id="1" * 32, asset_tag="Default string"):
    """A port is its permanent address, or its files in sysfs."""
    shown = {"etc/machine-id": machine_id}
    if uuid:
        shown |= {"sys/class/dmi/id/product_uuid": uuid, "sys/class/dmi/id/board_serial": serial}
        shown["sys/class/dmi/id/board_asset_tag"] = asset_tag
    for number, port in enumerate(ports):
        attributes = {"address": port, "addr_assign_type": 0} if isinstance(port, str) else port
        folder = f"sys/bus/pci/devices/0000:0{number}:00.0/net/eno{number}"
        shown |= {f"{folder}/{name}": value for name, value in attributes.items()}
    shutil.rmtree(machine.ROOT / "sys", ignore_errors=True)
    for path, value in shown.items():
        (machine.ROOT / path).parent.mkdir(parents=True, exist_ok=True)
        (machine.ROOT / path).write_text(f"{value}\n")


def standing_after(before, change):
    show(**before)
    machine.stamp()
    show(**before | change)
    return machine.standing()


BONDED = {"address": "3c:ec:ef:99:99:99", "addr_assign_type": 3, "bonding_slave/perm_hwaddr": ONBOARD}
EC2 = {"ports": [], "asset_tag": "i-0123456789abcdef0"}
SAME = {
    "a reboot": ({}, {}),
    "a new machine id": ({}, {"machine_id": "2" * 32}),
    "its only network card replaced": ({}, {"ports": [ADDED]}),
    "a kernel that prints the UUID in capitals": ({}, {"uuid": UUID.upper()}),
    "firmware that fills in the UUID": ({"uuid": PLACEHOLDER}, {"uuid": UUID}),
    "no UUID, and a card added": ({"uuid": PLACEHOLDER}, {"ports": [ADDED, ONBOARD]}),
    "no UUID, and a new machine id": ({"uuid": None}, {"machine_id": "2" * 32}),
    "no UUID, and its port put into a bond": ({"uuid": None}, {"ports": [BONDED]}),
    "a virtual machine with a new machine id": ({"ports": []}, {"machine_id": "2" * 32}),
    "a virtual machine that is shown another board": ({"ports": []}, {"serial": "S2"}),
    "an EC2 instance that is shown another UUID": (EC2, {"uuid": OTHER_UUID}),
    "firmware that fills in the serial number": ({"serial": "Default string"}, {"serial": "S1"}),
    "a new asset tag": ({}, {"asset_tag": "rack 7"}),
    "no hardware marks at all": ({"uuid": None, "ports": []}, {}),
}
SET_BY_A_FILE = {"address": ADDED, "addr_assign_type": 3}
MADE_UP = "be:3a:f2:b6:05:9f"
COPY = {
    "another server, with the machine id kept": ({}, {"uuid": OTHER_UUID, "serial": "S2", "ports": [OTHER]}),
    "a virtual machine that kept its network address": ({}, {"uuid": OTHER_UUID}),
    "another EC2 instance": (EC2, {"asset_tag": "i-0fedcba9876543210"}),
    "boards with one placeholder": ({"uuid": PLACEHOLDER}, {"ports": [OTHER]}),
    "boards with one unlisted placeholder, and serial numbers": ({}, {"serial": "S2", "ports": [OTHER]}),
    "boards with one unlisted placeholder, and machine ids": ({}, {"ports": [OTHER], "machine_id": "2" * 32}),
    "a shared address that the disk sets": (
        {"uuid": None, "ports": [ONBOARD, SET_BY_A_FILE]},
        {"ports": [OTHER, SET_BY_A_FILE]},
    ),
    "a shared address that no maker gave out": (
        {"uuid": None, "ports": [ONBOARD, MADE_UP]},
        {"ports": [OTHER, MADE_UP]},
    ),
    "a machine with no marks, after one with a UUID": ({"ports": []}, {"uuid": None}),
    "no hardware marks, and a new machine id": ({"uuid": None, "ports": []}, {"machine_id": "2" * 32}),
}


@pytest.mark.parametrize("case", SAME)
def test_it_is_the_same_machine(case):
    assert standing_after(*SAME[case]) is Standing.SAME


@pytest.mark.parametrize("case", COPY)
def test_it_is_another_machine(case):
    assert standing_after(*COPY[case]) is Standing.COPY


def test_a_container_whose_root_may_not_read_the_firmware_goes_by_its_machine_id(monkeypatch):
    really_open = files.open_regular

    def open_but_the_firmware(path):
        if path.name in ("product_uuid", "board_serial"):
            raise PermissionError("Permission denied")
        return really_open(path)

    monkeypatch.setattr(files, "open_regular", open_but_the_firmware)
    assert standing_after({"ports": []}, {}) is Standing.SAME
    assert standing_after({"ports": []}, {"machine_id": "2" * 32}) is Standing.COPY


def test_only_root_reads_the_stamp():
    machine.stamp()
    assert machine.STAMP.stat().st_mode & 0o777 == 0o600


def test_a_damaged_stamp_vouches_for_nothing():
    machine.STAMP.write_text('{"schema": 1, "product_uuid": []}')
    with pytest.raises(CannotTellError, match="If the runners were registered on this machine, remove it"):
        machine.standing()


@pytest.fixture
def real_kernel():
    (machine.ROOT / "sys").symlink_to("/sys")


@reads("machine.marks")
def test_the_uuid_is_the_real_firmwares_or_none(real_kernel):
    file = Path("/sys/class/dmi/id/product_uuid")
    tag = files.read_text(file.with_name("board_asset_tag")) or ""
    shown = file.read_text().strip().lower() if os.access(file, os.R_OK) else ""
    expected = tag if tag.startswith("i-") else "" if shown in machine._PLACEHOLDERS else shown
    assert machine.marks().product_uuid == expected


@reads("machine._network_addresses")
def test_the_addresses_are_those_of_the_real_pci_ports(real_kernel):
    ports = [port for port in Path("/sys/class/net").iterdir() if (port / "device/subsystem").resolve().name == "pci"]
    shown = [port / name for port in ports for name in ("address", "bonding_slave/perm_hwaddr")]
    assert set(machine._network_addresses()) <= {file.read_text().strip() for file in shown if file.exists()}
