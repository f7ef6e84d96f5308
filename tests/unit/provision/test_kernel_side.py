"""The kernel, the DKMS driver and firmware files, from the probe of a host's tree to what the role asks for."""

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from lab import machine
from lab.cache import CHECKOUT
from lab.vendors import system
from xpuci import packages
from xpuci.errors import CannotTellError, UsageError
from xpuci.provision import host, source_entries
from xpuci.provision.wishes import Wishes
from xpuci.upgrade import firmware, records

SPECS = [yaml.safe_load(path.read_text()) for path in CHECKOUT.glob("roles/*/meta/argument_specs.yml")]
DEFAULTS = {name: it.get("default") for spec in SPECS for name, it in spec["argument_specs"]["main"]["options"].items()}
DEBIAN = {"id": "debian", "version": "13", "codename": "trixie"}
UBUNTU = {"id": "ubuntu", "version": "24.04", "codename": "noble"}
STOCK, GA, HWE = "6.12.122+deb13-amd64", "6.8.0-51-generic", "6.17.0-8-generic"
B580, LATE_B580, B50, B60, A770, MAX = 0xE20B, 0xE209, 0xE212, 0xE211, 0x56A0, 0x0BD5
SECURE_BOOT = {"sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c": "\6\0\0\0\1"}
BIOS = {"sys/firmware/acpi/pm_profile": "0"}
KEY = {"var/lib/shim-signed/mok/MOK.der": "our key"}
OWNER_KEYS = "sys/firmware/efi/mok-variables/MokListRT"
DKMS_LOADED = {"sys/module/i915/agama_version": "1146"}
GUC = {"name": "xe/bmg_guc_70.bin", "url": "https://mirror.example/guc?id=1", "sha256": "ab" * 32}


@pytest.fixture
def wishes(tmp_path, monkeypatch):
    """The first kernel is running. A file whose text is None is removed."""
    monkeypatch.setattr(host, "_ROOT", tmp_path)
    monkeypatch.setattr(packages, "DPKG_STATUS", tmp_path / packages.DPKG_STATUS)
    monkeypatch.setattr(source_entries, "APT", tmp_path / "etc/apt")
    for name in ("KNOWN_GOOD", "JOURNAL"):
        monkeypatch.setattr(records, name, tmp_path / name)

    def probe(device_id, *kernels, os=UBUNTU, driver=None, files=BIOS, **variables):
        card = machine.b580("0000:1b:00.0", device_id=device_id, driver=driver)
        machine.write(machine.Machine((card,), kernels[0]), tmp_path)
        for release in kernels:
            system.write_kernel(release, tmp_path)
        for name, text in {"var/lib/dpkg/status": "", **files}.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).unlink(missing_ok=True) if text is None else (tmp_path / name).write_text(text)
        fit = {"os": os, "systemd": True, "architecture": "x86_64", "free_gib": {}, "docker": None}
        return Wishes("host", DEFAULTS | {"xpuci_profile": "mooncake-xpu"} | variables, host.probe() | fit)

    return probe


def request(wished):
    return wished.intel_gpu()["request"]


def problem(wished):
    [only] = wished.host()["problems"]
    return only


def test_a_card_that_debians_kernel_does_not_list_gets_one_from_backports(wishes):
    asked = request(wishes(LATE_B580, STOCK, os=DEBIAN))
    assert "linux-image-amd64" in asked["newest"]
    assert asked["backports"]
    assert "has no driver for the Arc B580 (8086:e209)" in asked["reboot_now"]


@pytest.mark.parametrize("device_id", [B580, B50])
def test_a_card_that_debians_kernel_lists_keeps_it(wishes, device_id):
    asked = request(wishes(device_id, STOCK, os=DEBIAN))
    assert "linux-image-amd64" not in asked["packages"]
    assert asked["reboot_now"] is None


def test_a_kernel_with_a_high_number_and_no_driver_does_not_do(wishes):
    table = {f"usr/lib/modules/{HWE}/modules.alias": "alias pci:v*d*sv*sd*bc01sc08i02* nvme\n"}
    asked = request(wishes(B580, HWE, files=table))
    assert "linux-generic-hwe-24.04" in asked["newest"]
    assert "No installed kernel has a driver" in asked["without_new_kernel"]


def test_a_kernel_with_a_low_number_and_the_driver_does(wishes):
    table = {f"usr/lib/modules/{STOCK}/modules.alias": "alias pci:v00008086d0000E211sv*sd*bc03sc*i* xe\n"}
    assert request(wishes(B60, STOCK, os=DEBIAN, files=table))["reboot_now"] is None


def test_a_kernel_that_needs_force_probe_does_not_do(wishes):
    assert "linux-generic-hwe-24.04" in request(wishes(B580, "6.11.0-9-generic"))["newest"]


def test_a_kernel_that_drives_the_card_does_whatever_its_table_says(wishes):
    assert request(wishes(LATE_B580, STOCK, os=DEBIAN, driver="xe"))["reboot_now"] is None


def test_a_table_that_cannot_be_read_is_not_a_missing_driver(wishes):
    assert request(wishes(B580, HWE, files={f"usr/lib/modules/{HWE}/modules.alias": None}))["reboot_now"] is None


def test_a_kernel_that_is_installed_already_needs_only_a_boot(wishes):
    asked = request(wishes(B580, GA, HWE))
    assert asked["reboot_now"]
    assert "linux-generic-hwe-24.04" not in asked["packages"]
    assert asked["without_new_kernel"] is None


@pytest.mark.parametrize(
    ("kernels", "variables"),
    [([HWE], {}), ([GA, HWE], {}), ([GA], {"intel_gpu_kernel_packages": f"linux-image-{HWE}"})],
)
def test_the_dkms_driver_refuses_a_kernel_above_its_ceiling(wishes, kernels, variables):
    assert f"up to 6.11, and the host has or would get {HWE}." in problem(wishes(MAX, *kernels, **variables))


def test_the_ceiling_admits_every_build_of_its_own_series(wishes):
    assert wishes(MAX, "6.11.0-29-generic").host()["problems"] == []


def test_the_ceiling_can_be_raised(wishes):
    assert wishes(MAX, HWE, intel_gpu_dkms_kernel_ceiling="6.17").host()["problems"] == []


def test_a_ceiling_that_is_no_version_is_refused(wishes):
    assert "intel_gpu_dkms_kernel_ceiling is 'new'" in problem(wishes(MAX, GA, intel_gpu_dkms_kernel_ceiling="new"))


def test_a_host_on_which_the_dkms_driver_runs_keeps_its_kernel(wishes):
    assert wishes(MAX, HWE, driver="i915", files=DKMS_LOADED | SECURE_BOOT).host()["problems"] == []


def test_a_named_kernel_gets_the_headers_that_dkms_builds_with(wishes):
    asked = request(wishes(MAX, GA, intel_gpu_kernel_packages="linux-image-6.11.0-29-generic"))
    assert {"linux-headers-6.11.0-29-generic", "linux-modules-extra-6.11.0-29-generic"} < set(asked["packages"])


@pytest.mark.parametrize(("device_id", "held"), [(MAX, True), (A770, False)])
def test_the_kernel_is_held_only_under_the_dkms_driver(wishes, device_id, held):
    assert wishes(device_id, GA).holds_kernel() is held


@pytest.mark.parametrize(
    ("files", "found"), [({}, "is not so"), (KEY | {OWNER_KEYS: "Canonical's"}, "is not so"), (KEY, "cannot be told")]
)
def test_secure_boot_without_an_enrolled_key_is_refused_first(wishes, files, found):
    said = problem(wishes(MAX, GA, files=SECURE_BOOT | files))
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
def test_secure_boot_is_no_obstacle_where_the_driver_loads(wishes, device_id, situation):
    assessed = wishes(device_id, GA, **situation).host()
    assert assessed["problems"] == []
    assert assessed["warnings"] == []


@pytest.mark.parametrize(
    ("device_id", "files", "warning"),
    [
        (MAX, {}, "Whether Secure Boot is on cannot be told"),
        (A770, {"etc/xpuci/host.json": "{"}, "host.json is damaged"),
    ],
)
def test_preflight_warns(wishes, device_id, files, warning):
    assessed = wishes(device_id, GA, files=files).host()
    assert assessed["problems"] == []
    assert warning in "".join(assessed["warnings"])


@pytest.mark.parametrize("path", ["lib/firmware/xe/bmg_guc_70.bin.zst", "lib/firmware/updates/xe/bmg_guc_70.bin"])
def test_the_firmware_package_is_updated_only_for_a_card_that_has_no_guc(wishes, path):
    assert request(wishes(B580, HWE))["newest"] == ["linux-firmware"]
    assert request(wishes(B580, HWE, files={path: ""}))["newest"] == []


def test_an_unreadable_package_database_is_not_a_host_without_packages(wishes):
    with pytest.raises(CannotTellError, match="var/lib/dpkg/status cannot be read"):
        wishes(B580, HWE, files={"var/lib/dpkg/status": None})


def test_an_unreadable_cpuinfo_is_not_a_cpu_without_amx(wishes):
    with pytest.raises(CannotTellError, match="proc/cpuinfo cannot be read"):
        wishes(B580, HWE, files={"proc/cpuinfo": None})


def test_a_firmware_file_as_people_type_it_is_the_same_request(wishes):
    typed = {"Name": " XE/bmg_guc_70.bin", "url": f"{GUC['url']}\r\n", "SHA256": f"SHA256:{'AB' * 32} "}
    clean = request(wishes(B580, HWE, intel_gpu_firmware_files=[GUC]))
    assert clean["firmware_files"] == [GUC]
    assert request(wishes(B580, HWE, intel_gpu_firmware_files=[typed, GUC])) == clean


def test_a_firmware_file_for_another_driver_is_left_out(wishes):
    assert firmware.PACKAGE not in request(wishes(A770, HWE, intel_gpu_firmware_files=[GUC]))["packages"]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ([GUC | {"name": "xe/../../../etc/passwd.bin"}], "A name in intel_gpu_firmware_files"),
        ([GUC | {"name": "xe/bmg_guc_70.bin.zst"}], "uncompressed"),
        ([GUC | {"sha256": "abc"}], "64 hexadecimal digits"),
        ([GUC | {"url": "mirror.example/guc"}], "must start with https://"),
        ([{"name": GUC["name"], "url": GUC["url"]}], "must have a name, a url and a sha256"),
        (["xe/bmg_guc_70.bin"], "must have a name, a url and a sha256"),
        ([GUC, GUC | {"sha256": "cd" * 32}], "twice"),
        ([GUC] * 17, "at most 16"),
    ],
)
def test_a_bad_firmware_file_is_refused(wishes, files, message):
    assert message in problem(wishes(B580, HWE, intel_gpu_firmware_files=files))


def test_the_dkms_driver_keeps_its_own_firmware(wishes):
    files = [GUC | {"name": "i915/pvc_guc_70.44.1.bin"}]
    assert "needs the very files of intel-fw-gpu" in problem(wishes(MAX, GA, intel_gpu_firmware_files=files))


@given(st.text(alphabet="xe/.bin'$ \n", max_size=12))
def test_no_name_leads_out_of_the_drivers_folder(middle):
    try:
        [file] = firmware.parse({"intel_gpu_firmware_files": [GUC | {"name": f"xe/{middle}.bin"}]})
    except UsageError:
        return
    assert (firmware.UPDATES / file.name).parent == firmware.UPDATES / "xe"
    assert set(file.name).isdisjoint("'$ \n")
