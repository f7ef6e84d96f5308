"""The DKMS driver and pinned firmware, and how they are given back."""

import pytest

from lab.stack_host import KERNEL, MAX, remove
from lab.vendors import repository
from lab.vendors.deb import Package
from plugins.module_utils.xpuci.provision import kernel_holds
from plugins.module_utils.xpuci.provision.apt import Apt
from plugins.module_utils.xpuci.spec import firmware_files
from plugins.module_utils.xpuci.upgrade import firmware

DKMS, FIRMWARE, FOLLOWER = "intel-i915-dkms", "intel-fw-gpu", "linux-image-generic"


@pytest.fixture
def max_host(host):
    """It has a Max card, and a source for Intel's LTS line."""
    kernel = [FOLLOWER, f"linux-headers-{KERNEL}", f"linux-modules-extra-{KERNEL}", "flex", "bison"]
    host.publish("kernel", *(Package(name, "1") for name in kernel))
    host.install(" ".join(kernel))
    suite, folder = "noble/lts/2523", host.root / "lts"
    debs = [Package(name, "2").write(folder / "pool") for name in (DKMS, FIRMWARE)]
    repository.write_suite(folder, suite, {"unified": debs}, "Intel")
    (host.root / "etc/apt/sources.list.d/lts.list").write_text(f"deb [trusted=yes] {host.url('lts')} {suite} unified\n")
    host.card = MAX
    host.variables |= {"xpuci_ubuntu_codename": "noble", "xpuci_intel_repository_url": host.url("lts")}
    return host


@pytest.mark.parametrize("stack", [False, True])
def test_a_replaced_kernel_driver_comes_back_with_its_firmware_and_hold_and_the_kernel_is_free(max_host, stack):
    max_host.publish("older", Package(DKMS, "1"), Package(FIRMWARE, "1"))
    max_host.install(f"{DKMS}=1 {FIRMWARE}=1")
    max_host.run(f"apt-mark hold {DKMS}")
    before = max_host.snapshot()
    max_host.provision("intel_gpu", consent=True)
    kernel_holds.ensure(True, Apt())
    assert max_host.versions()[DKMS] == "2"
    max_host.publish("older", Package("other", "1"))
    assert f"{DKMS} 1 (takes effect at the next boot)" in remove(stack).restored
    assert max_host.snapshot() == before


def test_an_added_kernel_driver_keeps_the_kernel_held_and_goes_only_with_the_stack(max_host):
    before = max_host.snapshot()
    max_host.provision("intel_gpu")
    kernel_holds.ensure(True, Apt())
    remove()
    assert max_host.holds() == [FIRMWARE, DKMS, FOLLOWER]
    remove(stack=True)
    assert max_host.snapshot() == before


def test_pinned_firmware_goes_only_with_the_stack_and_the_distributions_stays(host, monkeypatch):
    # Its scripts renew the initramfs, which no test may do on this machine.
    monkeypatch.setattr(firmware, "build", lambda files, path: packed(firmware_files.version(files)).replace(path))
    monkeypatch.setattr(firmware, "require_free", lambda *_: None)
    pinned = host.root / "usr/lib/firmware/updates/xe/bmg_guc_70.bin"

    def packed(version):
        return Package(firmware_files.PACKAGE, version, {f"/{pinned.relative_to(host.root)}": "guc"}).write(host.root)

    host.publish("firmware", Package("linux-firmware", "1"))
    host.install("linux-firmware")
    before = host.snapshot()
    file = {"name": "xe/bmg_guc_70.bin", "url": host.url("guc"), "sha256": "0" * 64}
    host.provision("intel_gpu", intel_gpu_firmware_files=[file])
    remove()
    assert pinned.exists()
    [removed] = remove(stack=True).removed
    assert removed.endswith("(takes effect at the next boot)")
    assert not pinned.exists()
    assert host.snapshot() == before
