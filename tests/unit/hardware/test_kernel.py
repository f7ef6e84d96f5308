import gzip
import os
import random
from pathlib import Path

import pytest

from lab.vendors import system
from plugins.module_utils.xpuci.hardware import kernel
from plugins.module_utils.xpuci.hardware.kernel import Kernel, Lockdown
from plugins.module_utils.xpuci.hardware.models import BATTLEMAGE, MODELS

DEBIAN = "6.12.122+deb13-amd64"
MODULES = f"usr/lib/modules/{DEBIAN}"
EFIVARS = "sys/firmware/efi/efivars"
SECURE_BOOT = f"{EFIVARS}/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c"
NO_VALIDATION = f"{EFIVARS}/MokSBStateRT-605dab50-e046-4300-abb6-3dd810dd8b23"
ON, OFF = b"\6\0\0\0\1", b"\6\0\0\0\0"


def put(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content)
    return root


@pytest.fixture
def debian(tmp_path):
    system.write_kernel(DEBIAN, tmp_path)
    return Kernel(DEBIAN, tmp_path)


@pytest.mark.parametrize(
    ("driver", "device_id", "listed"),
    [
        ("xe", 0xE20B, True),
        ("xe", 0xE212, True),
        ("xe", 0xE209, False),
        ("i915", 0xE20B, False),
        ("i915", 0x56A0, True),
        ("i915", 0x0BD5, False),
        ("csiostor", 0x56A0, False),
        ("snd_hda_intel", 0x56A0, False),
    ],
)
def test_the_alias_table_says_which_driver_lists_a_card(debian, driver, device_id, listed):
    assert debian.has_driver(driver, device_id) is listed


def test_the_floors_agree_with_debians_table(debian):
    battlemage = {device_id: model for device_id, model in MODELS.items() if model.family is BATTLEMAGE}
    by_number = {device_id for device_id, model in battlemage.items() if model.kernel_floor <= (6, 12)}
    assert set(filter(debian.takes, battlemage)) == by_number


def test_a_card_that_may_need_force_probe_is_not_known_to_be_taken(tmp_path):
    system.write_kernel("6.11.0-9-generic", tmp_path)
    assert Kernel("6.11.0-9-generic", tmp_path).takes(0xE20B) is None


@pytest.mark.parametrize(
    ("files", "enrolled"),
    [
        ({"key.der": b"ours", "sys/firmware/efi/mok-variables/MokListRT": b"..theirs..ours.."}, True),
        ({"key.der": b"ours", f"{EFIVARS}/MokListRT-605dab50-e046-4300-abb6-3dd810dd8b23": b"..ours"}, True),
        ({"key.der": b"ours", "sys/firmware/efi/mok-variables/MokListRT": b"..theirs.."}, False),
        ({"key.der": b"ours"}, None),
        ({}, False),
    ],
)
def test_a_key_is_enrolled_if_shims_list_holds_it(tmp_path, files, enrolled):
    assert kernel.is_enrolled(Path("/key.der"), put(tmp_path, files)) is enrolled


def test_a_kernel_without_the_module_has_no_driver(tmp_path):
    system.write_kernel("6.1.0-40-amd64", tmp_path)
    assert Kernel("6.1.0-40-amd64", tmp_path).has_driver("xe", 0xE20B) is False


def test_a_kernel_that_is_not_installed_cannot_tell(debian):
    other = Kernel("7.0.0-5-generic", debian.root)
    assert other.has_driver("xe", 0xE20B) is None
    assert other.option("CONFIG_PCI") is None


def test_an_empty_table_cannot_tell(debian):
    put(debian.root, {f"{MODULES}/modules.alias": b"# Aliases extracted from modules themselves.\n"})
    assert debian.has_driver("xe", 0xE20B) is None


def test_the_table_cannot_tell_about_a_driver_that_is_built_in(debian):
    files = {f"{MODULES}/modules.alias": b"alias pci:v*d*sv*sd*bc01sc08i02* nvme\n"}
    put(debian.root, files | {f"{MODULES}/modules.builtin": b"kernel/drivers/gpu/drm/xe/xe.ko\n"})
    assert debian.has_driver("xe", 0xE20B) is None


def test_an_absolute_link_stays_inside_the_tree(tmp_path):
    put(tmp_path, {"kept/config": b"CONFIG_PCI=y\n", "boot/vmlinuz-7.0": b""})
    (tmp_path / "boot/config-7.0").symlink_to("/kept/config")
    assert Kernel("7.0", tmp_path).option("CONFIG_PCI") == "y"


@pytest.mark.parametrize(
    ("name", "value"),
    [("CONFIG_PCI", "y"), ("CONFIG_DRM_XE", "m"), ("CONFIG_PCI_P2PDMA", "n"), ("CONFIG_DRM_X", "n")],
)
def test_an_option_has_its_value_or_is_unset(debian, name, value):
    assert debian.option(name) == value


def test_proc_config_speaks_only_for_the_running_kernel(tmp_path):
    config = gzip.compress(b'CONFIG_DRM_XE_FORCE_PROBE="e20b"\n')
    put(tmp_path, {"proc/config.gz": config, "proc/sys/kernel/osrelease": b"7.0\n"})
    assert Kernel("7.0", tmp_path).option("CONFIG_DRM_XE_FORCE_PROBE") == "e20b"
    assert Kernel("6.17", tmp_path).option("CONFIG_DRM_XE_FORCE_PROBE") is None


def test_garbled_files_cannot_tell(tmp_path):
    chance = random.Random(1)
    for _ in range(50):
        noise = chance.randbytes(chance.randrange(200))
        files = dict.fromkeys([f"{MODULES}/modules.alias", f"boot/config-{DEBIAN}"], noise)
        files |= {"proc/config.gz": gzip.compress(b"x")[:10] + noise, "proc/sys/kernel/osrelease": DEBIAN.encode()}
        garbled = Kernel(DEBIAN, put(tmp_path, files))
        assert garbled.has_driver("xe", 0xE20B) is None
        assert garbled.option("CONFIG_PCI") is None


def test_installed_kernels_are_those_with_an_image(debian):
    put(debian.root, {"usr/lib/modules/6.1.0-40-amd64/modules.alias": b"left behind"})
    assert kernel.installed(debian.root) == [debian]


@pytest.mark.parametrize(
    ("files", "enabled"),
    [
        ({SECURE_BOOT: ON}, True),
        ({SECURE_BOOT: OFF}, False),
        ({SECURE_BOOT: ON, NO_VALIDATION: ON}, False),
        ({f"{EFIVARS}/BootOrder": ON}, False),
        ({"sys/firmware/acpi/pm_profile": b"0\n"}, False),
        ({"sys/firmware/efi/systab": b""}, None),
        ({SECURE_BOOT: b""}, None),
        ({}, None),
    ],
)
def test_secure_boot_is_on_or_off_or_cannot_be_told(tmp_path, files, enabled):
    assert kernel.secure_boot(put(tmp_path, files)) is enabled


@pytest.mark.parametrize(
    ("name", "text", "mode"),
    [
        ("lockdown", b"[none] integrity confidentiality\n", Lockdown.NONE),
        ("lockdown", b"none [integrity] confidentiality\n", Lockdown.INTEGRITY),
        ("lockdown", b"none integrity [confidentiality]\n", Lockdown.CONFIDENTIALITY),
        ("lsm", b"capability,apparmor", Lockdown.NONE),
        ("lsm", b"lockdown,capability", None),
        ("other", b"", None),
    ],
)
def test_lockdown_is_the_mode_in_brackets(tmp_path, name, text, mode):
    assert kernel.lockdown(put(tmp_path, {f"sys/kernel/security/{name}": text})) is mode


def test_this_machines_own_files_are_read():
    release = os.uname().release
    has_config = any(map(os.path.exists, ("/proc/config.gz", f"/boot/config-{release}")))
    assert Kernel(release).option("CONFIG_PROC_FS") == ("y" if has_config else None)
    assert not kernel.secure_boot() or Path("/", SECURE_BOOT).exists()
