"""The kernel, the DKMS driver and firmware files, from the reading of a host's tree to what the role asks for."""

from dataclasses import asdict, replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lab import machine, planning
from lab.vendors import system
from plugins.module_utils.xpuci import packages
from plugins.module_utils.xpuci.errors import CannotTellError, UsageError
from plugins.module_utils.xpuci.provision import last_run
from plugins.module_utils.xpuci.spec import firmware_files, source_entries
from plugins.module_utils.xpuci.spec.facts import System
from plugins.module_utils.xpuci.spec.orders import ReadHost
from plugins.module_utils.xpuci.steps import reading
from plugins.module_utils.xpuci.upgrade import firmware, grub
from plugins.plugin_utils.plan import intel_gpu, preflight, stack
from plugins.plugin_utils.plan.host import Host

DEBIAN, UBUNTU = System("debian", "13", "trixie"), planning.UBUNTU
STOCK, GA, HWE = "6.12.122+deb13-amd64", "6.8.0-51-generic", "6.17.0-8-generic"
B580, LATE_B580, B50, B60, A770, MAX = 0xE20B, 0xE209, 0xE212, 0xE211, 0x56A0, 0x0BD5
SECURE_BOOT = {"sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c": "\6\0\0\0\1"}
BIOS = {"sys/firmware/acpi/pm_profile": "0"}
KEY = {"var/lib/shim-signed/mok/MOK.der": "our key"}
OWNER_KEYS = "sys/firmware/efi/mok-variables/MokListRT"
DKMS_LOADED = {"sys/module/i915/agama_version": "1146"}
GUC = {"name": "xe/bmg_guc_70.bin", "url": "https://mirror.example/guc?id=1", "sha256": "ab" * 32}


@pytest.fixture
def host_with(host_root, monkeypatch):
    """The first kernel is running. A file whose text is None is removed."""
    monkeypatch.setattr(reading, "_ROOT", host_root)
    # This reader puts the root before each path itself.
    monkeypatch.setattr(last_run, "read", lambda _root, read=last_run.read: read(Path("/")))
    monkeypatch.setattr(packages, "DPKG_STATUS", host_root / packages.DPKG_STATUS)
    monkeypatch.setattr(source_entries, "APT", host_root / "etc/apt")
    monkeypatch.setattr(grub, "FOLDER", host_root / "boot/grub")

    def probe(device_id, *kernels, os=UBUNTU, driver=None, files=BIOS, **variables):
        card = machine.b580("0000:1b:00.0", device_id=device_id, driver=driver)
        machine.write(machine.Machine((card,), kernels[0]), host_root)
        for release in kernels:
            system.write_kernel(release, host_root)
        for name, text in {"var/lib/dpkg/status": "", **files}.items():
            (host_root / name).parent.mkdir(parents=True, exist_ok=True)
            (host_root / name).unlink(missing_ok=True) if text is None else (host_root / name).write_text(text)
        facts = replace(reading.read_host(ReadHost()), system=os, free_gib={}, docker=None)
        return Host(planning.settings(xpuci_profile="mooncake-xpu", **variables), facts)

    return probe


def request(host):
    return intel_gpu.wanted(host)[0]


def problems(host):
    return preflight.assess(host).against(None)


def problem(host):
    [only] = problems(host)
    return only


def test_a_card_that_debians_kernel_does_not_list_gets_one_from_backports(host_with):
    asked = request(host_with(LATE_B580, STOCK, os=DEBIAN))
    assert "linux-image-amd64" in asked.newest
    assert asked.backports
    assert "has no driver for the Arc B580 (8086:e209)" in asked.reboot_now


@pytest.mark.parametrize("device_id", [B580, B50])
def test_a_card_that_debians_kernel_lists_keeps_it(host_with, device_id):
    asked = request(host_with(device_id, STOCK, os=DEBIAN))
    assert "linux-image-amd64" not in asked.packages
    assert asked.reboot_now is None


def test_a_kernel_with_a_high_number_and_no_driver_does_not_do(host_with):
    table = {f"usr/lib/modules/{HWE}/modules.alias": "alias pci:v*d*sv*sd*bc01sc08i02* nvme\n"}
    asked = request(host_with(B580, HWE, files=table))
    assert "linux-generic-hwe-24.04" in asked.newest
    assert "No installed kernel has a driver" in asked.without_new_kernel


def test_a_kernel_with_a_low_number_and_the_driver_does(host_with):
    table = {f"usr/lib/modules/{STOCK}/modules.alias": "alias pci:v00008086d0000E211sv*sd*bc03sc*i* xe\n"}
    assert request(host_with(B60, STOCK, os=DEBIAN, files=table)).reboot_now is None


def test_a_kernel_that_needs_force_probe_does_not_do(host_with):
    assert "linux-generic-hwe-24.04" in request(host_with(B580, "6.11.0-9-generic")).newest


def test_a_kernel_that_drives_the_card_does_whatever_its_table_says(host_with):
    assert request(host_with(LATE_B580, STOCK, os=DEBIAN, driver="xe")).reboot_now is None


def test_a_table_that_cannot_be_read_is_not_a_missing_driver(host_with):
    assert request(host_with(B580, HWE, files={f"usr/lib/modules/{HWE}/modules.alias": None})).reboot_now is None


def test_a_kernel_that_is_installed_already_needs_only_a_boot(host_with):
    asked = request(host_with(B580, GA, HWE))
    assert asked.reboot_now
    assert "linux-generic-hwe-24.04" not in asked.packages
    assert asked.without_new_kernel is None


@pytest.mark.parametrize(
    ("kernels", "variables"),
    [([HWE], {}), ([GA, HWE], {}), ([GA], {"intel_gpu_kernel_packages": f"linux-image-{HWE}"})],
)
def test_the_dkms_driver_refuses_a_kernel_above_its_ceiling(host_with, kernels, variables):
    assert f"up to 6.11, and the host has or would get {HWE}." in problem(host_with(MAX, *kernels, **variables))


def test_the_ceiling_admits_every_build_of_its_own_series(host_with):
    assert problems(host_with(MAX, "6.11.0-29-generic")) == []


def test_the_ceiling_can_be_raised(host_with):
    assert problems(host_with(MAX, HWE, intel_gpu_dkms_kernel_ceiling="6.17")) == []


def test_a_ceiling_that_is_no_version_is_refused():
    with pytest.raises(UsageError, match="intel_gpu_dkms_kernel_ceiling is 'new'"):
        planning.settings(intel_gpu_dkms_kernel_ceiling="new")


def test_a_host_on_which_the_dkms_driver_runs_keeps_its_kernel(host_with):
    assert problems(host_with(MAX, HWE, driver="i915", files=DKMS_LOADED | SECURE_BOOT)) == []


def test_a_named_kernel_gets_the_headers_that_dkms_builds_with(host_with):
    asked = request(host_with(MAX, GA, intel_gpu_kernel_packages="linux-image-6.11.0-29-generic"))
    assert {"linux-headers-6.11.0-29-generic", "linux-modules-extra-6.11.0-29-generic"} < set(asked.packages)


@pytest.mark.parametrize(("device_id", "held"), [(MAX, True), (A770, False)])
def test_the_kernel_is_held_only_under_the_dkms_driver(host_with, device_id, held):
    assert stack.kernel_holds(host_with(device_id, GA)).held is held


@pytest.mark.parametrize(
    ("files", "found"), [({}, "is not so"), (KEY | {OWNER_KEYS: "Canonical's"}, "is not so"), (KEY, "cannot be told")]
)
def test_secure_boot_without_an_enrolled_key_is_refused_first(host_with, files, found):
    said = problem(host_with(MAX, GA, files=SECURE_BOOT | files))
    assert f"only if its key is enrolled, and that {found} here" in said
    assert "mokutil --import /var/lib/shim-signed/mok/MOK.der" in said


@pytest.mark.parametrize(
    ("device_id", "situation"),
    [
        (MAX, {"files": SECURE_BOOT | KEY | {OWNER_KEYS: "Canonical's, our key"}}),
        (MAX, {"files": SECURE_BOOT, "intel_gpu_dkms_key_trusted": True}),
        (MAX, {"files": BIOS}),
        (B580, {"files": SECURE_BOOT}),
    ],
)
def test_secure_boot_is_no_obstacle_where_the_driver_loads(host_with, device_id, situation):
    assessed = preflight.assess(host_with(device_id, GA, **situation))
    assert assessed.problems == []
    assert assessed.warnings == []


@pytest.mark.parametrize(
    ("device_id", "files", "warning"),
    [
        (MAX, {}, "Whether Secure Boot is on cannot be told"),
        (A770, {"etc/xpuci/host.json": "{"}, "host.json is damaged"),
    ],
)
def test_preflight_warns(host_with, device_id, files, warning):
    assessed = preflight.assess(host_with(device_id, GA, files=files))
    assert assessed.problems == []
    assert warning in "".join(assessed.warnings)


@pytest.mark.parametrize("path", ["lib/firmware/xe/bmg_guc_70.bin.zst", "lib/firmware/updates/xe/bmg_guc_70.bin"])
def test_the_firmware_package_is_updated_only_for_a_card_that_has_no_guc(host_with, path):
    assert request(host_with(B580, HWE)).newest == ["linux-firmware"]
    assert request(host_with(B580, HWE, files={path: ""})).newest == []


def test_an_unreadable_package_database_is_not_a_host_without_packages(host_with):
    with pytest.raises(CannotTellError, match="var/lib/dpkg/status cannot be read"):
        host_with(B580, HWE, files={"var/lib/dpkg/status": None})


def test_an_unreadable_cpuinfo_is_not_a_cpu_without_amx(host_with):
    with pytest.raises(CannotTellError, match="proc/cpuinfo cannot be read"):
        host_with(B580, HWE, files={"proc/cpuinfo": None})


def test_a_firmware_file_as_people_type_it_is_the_same_request(host_with):
    typed = {"Name": " XE/bmg_guc_70.bin", "url": f"{GUC['url']}\r\n", "SHA256": f"SHA256:{'AB' * 32} "}
    clean = request(host_with(B580, HWE, intel_gpu_firmware_files=[GUC]))
    assert list(map(asdict, clean.firmware_files)) == [GUC]
    assert request(host_with(B580, HWE, intel_gpu_firmware_files=[typed, GUC])) == clean


def test_a_firmware_file_for_another_driver_is_left_out(host_with):
    assert firmware_files.PACKAGE not in request(host_with(A770, HWE, intel_gpu_firmware_files=[GUC])).packages


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ([GUC | {"name": "xe/../../../etc/passwd.bin"}], "`name` in entry 1 of intel_gpu_firmware_files"),
        ([GUC | {"name": "xe/bmg_guc_70.bin.zst"}], "uncompressed"),
        ([GUC | {"sha256": "abc"}], "64 hexadecimal digits"),
        ([GUC | {"url": "mirror.example/guc"}], "must start with https://"),
        ([{"name": GUC["name"], "url": GUC["url"]}], "`sha256` in entry 1 .* is not set"),
        (["xe/bmg_guc_70.bin"], "must be a mapping with the keys name, url, sha256"),
        ([GUC, GUC | {"sha256": "cd" * 32}], "twice"),
        ([GUC] * 17, "at most 16"),
    ],
)
def test_a_bad_firmware_file_is_refused(files, message):
    with pytest.raises(UsageError, match=message):
        planning.settings(intel_gpu_firmware_files=files)


def test_the_dkms_driver_keeps_its_own_firmware(host_with):
    files = [GUC | {"name": "i915/pvc_guc_70.44.1.bin"}]
    assert "needs the very files of intel-fw-gpu" in problem(host_with(MAX, GA, intel_gpu_firmware_files=files))


@given(st.text(alphabet="xe/.bin'$ \n", max_size=12))
def test_no_name_leads_out_of_the_drivers_folder(middle):
    try:
        settings = planning.settings(intel_gpu_firmware_files=[GUC | {"name": f"xe/{middle}.bin"}])
    except UsageError:
        return
    [file] = settings.intel_gpu.firmware_files
    assert (firmware.UPDATES / file.name).parent == firmware.UPDATES / "xe"
    assert set(file.name).isdisjoint("'$ \n")
