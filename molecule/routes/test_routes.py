"""One host moves along every route for Arc, and another takes Intel's LTS line."""

import pytest

from lab import machine
from lab.api import HostSpec
from lab.vendors.catalogue import GOOD, KERNEL, NEW, OLD_LTS_RELEASE, TOO_OLD
from lab.vendors.deb import Package

DRIVER = "libze-intel-gpu1"


def switch(lab, name, **variables):
    lab.set_variables(name, **variables)
    return lab.playbook("site.yml", "--tags=level_zero", limit=name)


def test_the_distributions_packages(lab):
    assert lab["arc-01"].version(DRIVER) == f"{GOOD.name}-1"


@pytest.mark.parametrize(
    ("route", "version", "installed", "igc", "source"),
    [
        ("ppa", "", f"{NEW.name}-1~24.04~ppa1", "libigc2", ["xpuci-intel-ppa.sources"]),
        ("release", GOOD.name, f"{GOOD.name}-0", "intel-igc-core-2", []),
        ("omix", "", f"{GOOD.name}-1~24.04+omix0.3.0", "libigc2", ["xpuci-intel-omix.sources"]),
    ],
)
def test_a_route_replaces_the_one_before(lab, route, version, installed, igc, source):
    host = lab["arc-01"]
    before = host.version(DRIVER)
    run = switch(lab, "arc-01", level_zero_route=route, level_zero_version=version)
    assert f"package {DRIVER} {before} -> " in run.text
    assert host.version(DRIVER) == installed
    assert [name for name in ("libigc2", "intel-igc-core-2") if host.version(name)] == [igc]
    assert {DRIVER, igc, "libze1", "intel-ocloc"} <= set(host.run("apt-mark showhold").stdout.split())
    assert host.run("ls /etc/apt/sources.list.d | grep xpuci-intel", check=False).stdout.split() == source
    assert lab.github.run(["mooncake-xpu"], ["true"]).log.count(f"driver {installed},") == 1


def test_a_repository_route_changes_nothing_the_second_time(lab):
    assert switch(lab, "arc-01").changed_tasks == []


def test_preinstalled_leaves_the_packages_to_the_admin(lab):
    host = lab["arc-01"]
    before = host.version(DRIVER)
    switch(lab, "arc-01", level_zero_route="preinstalled")
    assert host.version(DRIVER) == before
    assert DRIVER not in host.run("apt-mark showhold").stdout.split()


def test_a_driver_that_the_admin_has_installed_since_is_not_replaced_unasked(lab, tmp_path):
    host = lab["arc-01"]
    ours = host.version("intel-ocloc")
    theirs = Package("intel-ocloc", f"{ours}+local")
    host.write("/srv/theirs.deb", theirs.write(tmp_path).read_bytes())
    host.run("dpkg --install --force-depends /srv/theirs.deb")
    said = lab.refusal("site.yml", "--tags=level_zero", limit=host, variables={"level_zero_route": "ppa"})
    host.run(f"apt-get install --yes --allow-downgrades intel-ocloc={ours}")
    assert "Nothing was changed" in said
    assert f"intel-ocloc {theirs.version}, which xpuci did not install" in said
    assert not host.exists("/etc/apt/sources.list.d/xpuci-intel-ppa.sources")


def test_a_set_that_is_too_old_for_the_card_is_refused(lab):
    variables = {"level_zero_route": "release", "level_zero_version": TOO_OLD.name}
    assert "does not know the Arc B580" in lab.refusal("site.yml", limit="arc-01", variables=variables)


def test_a_max_host_owes_a_reboot_and_then_carries_on(lab):
    variables = {"xpuci_profile": "mooncake-xpu", "level_zero_version": "", "xpuci_intel_lts_release": OLD_LTS_RELEASE}
    variables |= {"xpuci_ubuntu_codename": "jammy"}
    host = lab.add(HostSpec("max-01", machine.server(machine.max1550), variables, needs_packages=("intel-i915-dkms",)))
    boot = host.read("/proc/sys/kernel/random/boot_id")
    too_new = lab.refusal("site.yml", limit=host, variables={"intel_gpu_dkms_kernel_ceiling": "6.11"})
    assert f"is made for kernels up to 6.11, and the host has or would get {KERNEL}" in too_new
    assert not host.exists("/var/lib/xpuci")
    said = lab.refusal("site.yml", limit=host)
    assert "the run stops there and the host takes no jobs until you reboot it" in said
    assert "linux-image-amd64 is put on hold" in said
    assert "A reboot is owed: intel-" in said
    assert host.read("/proc/sys/kernel/random/boot_id") == boot
    assert lab.github.runner("max-01") is None
    host.reboot()
    lab.playbook("site.yml", limit=host)
    assert host.version("intel-level-zero-gpu")
    assert lab.github.wait_for_runner("max-01")


def test_updates_cannot_move_the_kernel_under_the_dkms_driver(lab):
    assert "linux-image-amd64" in lab["max-01"].run("apt-mark showhold").stdout.split()
    assert "linux-image-amd64" not in lab["arc-01"].run("apt-mark showhold").stdout.split()


def test_the_newer_lts_line_clears_the_old_package_names(lab):
    host = lab["max-01"]
    lab.set_variables("max-01", xpuci_intel_lts_release=None, xpuci_ubuntu_codename=None)
    lab.playbook("site.yml", "--tags=intel_gpu,level_zero", limit=host)
    assert host.version(DRIVER) == f"{GOOD.name}-1146~24.04"
    assert not any(host.version(name) for name in ("intel-level-zero-gpu", "level-zero", "level-zero-dev"))
    assert host.xpuci("smoke")["exit"] == 0


def test_remove_takes_the_runner_and_the_stack(lab):
    host = lab["max-01"]
    lab.playbook("playbooks/remove.yml", limit=host, variables={"xpuci_remove_stack": True})
    assert lab.github.runner("max-01") is None
    assert host.run("pgrep Runner.Listener", check=False).stdout == ""
    assert not any(map(host.exists, ("/opt/xpuci", "/etc/xpuci", "/var/lib/xpuci", "/usr/local/bin/xpuci")))
    assert host.version(DRIVER) == host.run("apt-mark showhold").stdout == ""
    assert host.run("id -nG gha-runner").stdout == "gha-runner\n"
