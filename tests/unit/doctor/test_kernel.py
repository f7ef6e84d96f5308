"""What the doctor makes of the kernel's own tables and words. Log lines follow the format strings of Linux 6.12."""

import errno
import io
import shutil
import tarfile

import pytest

from lab import machine
from lab.vendors import system
from plugins.module_utils.xpuci.doctor import bundle, examination
from plugins.module_utils.xpuci.doctor.probe import log_sources

CARD = machine.addresses(1)[0]
DEBIAN = "6.12.122+deb13-amd64"
# xe_uc_fw.c
REPORTED_GUC = "xe CARD: [drm] GT0: Using GuC firmware from xe/bmg_guc_70.bin version 70.58.0"
OLD_GUC = "xe CARD: [drm] GuC firmware (70.54.0) is recommended, but only (70.44.1) was found in xe/bmg_guc_70.bin"
# xe_guc_submit.c, xe_guc.c, xe_gt.c and xe_device.c
RESET = "xe CARD: [drm] GT0: Engine reset: engine_class=ccs, logical_mask: 0x1, guc_id=2"
GUC_REFUSED = "xe CARD: [drm] *ERROR* GT0: load failed: status = 0x400000A0, time = 9ms, freq = 2150MHz (req 2133MHz)"
RESET_FAILED = "xe CARD: [drm] *ERROR* GT0: reset failed (-EPROTO)"
WEDGED = "xe CARD: [drm] *ERROR* CRITICAL: Xe has declared device CARD as wedged."
# xe_pci.c. The probe then ends in ENODEV, of which drivers/base/dd.c logs nothing.
UNKNOWN_GRAPHICS = "xe CARD: [drm] *ERROR* Hardware reports unknown graphics version 0.00"
# xe_vram.c and drivers/base/dd.c
NO_VRAM = "xe CARD: [drm] *ERROR* Tile without any CPU visible VRAM. Aborting."
PROBE_FAILED = "xe CARD: probe with driver xe failed with error -5"


def finding(host, check):
    [found] = [it for it in host.examine().findings if it.id == check]
    return found


def unbound(capture, model=machine.b580, **fields):
    return capture(machine.server(model, **fields).changed(CARD, driver=None))


def load(host, module):
    (host.root / "sys/bus/pci/drivers" / module).mkdir()


@pytest.mark.parametrize("guc", [REPORTED_GUC, OLD_GUC])
def test_ubuntus_stock_firmware_is_no_warning_while_the_card_works(capture, guc):
    host = capture()
    host.log(guc)
    assert host.problems() == []


@pytest.mark.parametrize(("guc", "newer"), [(REPORTED_GUC, "70.65.0"), (OLD_GUC, "70.54.0")])
def test_after_a_reset_the_firmware_is_a_suspect_with_a_cure_for_one_day(capture, guc, newer):
    host = capture()
    host.log(guc, RESET)
    assert host.problems() == ["warn card.firmware", "warn card.resets"]
    assert f"GuC {newer} or later in intel_gpu_firmware_files" in finding(host, "card.firmware").remedy
    host.put("proc/uptime", "200000.00 1.0")
    assert host.problems() == []


@pytest.mark.parametrize("lines", [[RESET, WEDGED], [RESET, GUC_REFUSED, RESET_FAILED, WEDGED]])
def test_a_wedged_card_is_called_wedged_whatever_its_firmware(capture, lines):
    host = capture()
    host.log(REPORTED_GUC, *lines)
    assert host.problems() == ["fail card.health"]
    assert "intel_gpu_firmware_files" in finding(host, "card.health").remedy


def test_a_card_that_is_wedged_for_want_of_firmware_names_the_firmware(capture):
    host = capture(machine.server(machine.a770))
    host.log(
        "i915 CARD: [drm] *ERROR* GT0: GuC firmware i915/dg2_guc_70.bin: fetch failed -ENOENT",
        "i915 CARD: [drm] *ERROR* GT0: Failed to initialize GPU, declaring it wedged!",
    )
    assert host.problems() == ["fail card.firmware"]


@pytest.mark.parametrize("lines", [[UNKNOWN_GRAPHICS], [NO_VRAM, PROBE_FAILED]])
def test_a_failed_probe_is_quoted_and_modprobe_is_not_advised(capture, lines):
    host = unbound(capture)
    load(host, "xe")
    host.log("Loading of unsigned module is rejected", *lines)
    [failure] = host.examine().failures
    assert failure.summary.endswith("xe tried to start it and failed.")
    assert [line.partition("] ")[2] for line in failure.evidence.splitlines()] == [
        line.replace("CARD", CARD) for line in lines
    ]
    assert "modprobe" not in failure.remedy


def test_modprobe_is_advised_only_while_the_module_is_not_loaded(capture):
    host = unbound(capture)
    assert "`modprobe xe`" in finding(host, "card.driver").remedy
    load(host, "xe")
    assert "/sys/bus/pci/drivers/xe/bind" in finding(host, "card.driver").remedy


def test_an_error_of_a_card_that_works_is_no_alarm(capture):
    host = capture()
    host.log("xe CARD: [drm] *ERROR* GT0: TD flush timeout")
    assert host.problems() == []


def test_a_kernel_whose_table_lacks_the_card_is_the_cause_whatever_its_number(capture):
    host = unbound(capture, machine.b60, kernel="6.14.0-1-amd64")
    system.write_kernel("6.14.0-1-amd64", host.root)
    assert host.problems() == ["fail card.kernel"]
    assert "e211" in finding(host, "card.kernel").summary


def test_a_kernel_whose_table_has_the_card_is_not_the_cause_whatever_its_number(capture):
    host = unbound(capture, machine.b60, kernel=DEBIAN)
    host.put(f"lib/modules/{DEBIAN}/modules.alias", "alias pci:v00008086d0000E211sv*sd*bc03sc*i* xe")
    assert host.problems() == ["fail card.driver"]


@pytest.mark.parametrize("kernel", ["4.19.0", "6.8.0-1021-azure", "7.3.0-rc1"])
def test_a_kernel_that_drives_the_card_is_new_enough(capture, kernel):
    assert capture(machine.server(kernel=kernel)).problems() == []


def test_a_max_without_its_dkms_driver_is_not_told_to_change_the_kernel(capture):
    host = unbound(capture, machine.max1550, kernel="6.8.0-51-generic")
    system.write_kernel("6.8.0-51-generic", host.root)
    load(host, "i915")
    [failure] = host.examine().failures
    assert "intel-i915-dkms" in failure.remedy
    assert "modprobe" not in failure.remedy


@pytest.mark.parametrize(("installed", "status"), [(DEBIAN, "warn"), ("6.17.0-8-generic", "pass"), (None, "skip")])
def test_peer_copies_need_the_kernels_option(capture, installed, status):
    bridge = machine.Device("0000:00:00.0", 0x09A2, None, pci_class=0x060000)
    host = capture(machine.Machine((bridge, *machine.server(count=2).devices), kernel=installed or DEBIAN))
    if installed:
        system.write_kernel(installed, host.root)
    assert finding(host, "card.peer-path").status == status


def test_a_bundle_keeps_the_kernels_answers_and_what_could_not_be_read(capture, tmp_path):
    host = unbound(capture, machine.b60, count=2, kernel=DEBIAN)
    system.write_kernel(DEBIAN, host.root)
    (host.root / "proc/uptime").symlink_to("uptime")
    before = host.examine()
    bundle.write(host.root, tmp_path / "bundle.tar.gz")
    shutil.rmtree(host.root)
    with tarfile.open(tmp_path / "bundle.tar.gz") as archive:
        archive.extractall(tmp_path, filter="data")
    assert before.inconclusive
    assert examination.examine(tmp_path / bundle.FOLDER) == before


@pytest.mark.parametrize(
    ("failure", "log"), [(errno.EPIPE, b"[    1.000000] old\n[    2.500000] new\n"), (errno.EIO, b"")]
)
def test_the_start_of_the_kernels_ring_is_not_taken_for_all_of_it(tmp_path, monkeypatch, failure, log):
    """printk.c gives EPIPE once to a reader whose next record was overwritten."""
    answers = iter([b"6,1,1000000,-;old\n", OSError(failure, ""), b"3,9,2500000,-,caller=T1;new\n", None])

    class Ring(io.FileIO):
        def read(self, _):
            if isinstance(answer := next(answers), OSError):
                raise answer
            return answer

    (tmp_path / "kmsg").touch()
    monkeypatch.setattr(log_sources, "_RING", tmp_path / "kmsg")
    monkeypatch.setattr(log_sources.os, "fdopen", lambda descriptor, *_: Ring(descriptor))
    assert log_sources._ring_buffer() == log
