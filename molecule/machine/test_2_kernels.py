"""A new kernel on trial, with the real GRUB. Nothing touches the machine's console or its power."""

import pytest

from lab import virtual_machine
from lab.host import FAULTS
from lab.waiting import wait_for

pytestmark = pytest.mark.timeout(3600)

OLD, NEW = virtual_machine.kernels()
KERNEL_SIDE = ("site.yml", "--tags=intel_gpu")
CRASH = "echo c >/proc/sysrq-trigger"
PANIC_SETTINGS = "sysctl kernel.panic kernel.panic_on_oops kernel.softlockup_panic"
# Each makes a file system on the device $disk, and leaves its name there.
PLACES = {
    "LVM": "vgcreate lab $disk && lvcreate -L 64M -n boot lab && disk=/dev/lab/boot && mkfs.ext4 $disk",
    "RAID": "mdadm --create /dev/md0 --run --level=1 -n 2 $disk missing && disk=/dev/md0 && mkfs.ext4 $disk",
    "btrfs": "mkfs.btrfs $disk",
}


@pytest.fixture(autouse=True)
def wants_the_new_kernel(lab):
    lab.set_variables(intel_gpu_kernel_packages=f"linux-image-{NEW}", xpuci_allow_reboot=True)


@pytest.fixture
def sabotage(host):
    """Gives a function that has shell text run in every boot of the new kernel. Its card is mended when it ends."""

    def install(script):
        host.write("/usr/local/sbin/sabotage", f"#!/bin/sh\n{script}\n", 0o755)
        unit = (
            f"[Unit]\nConditionKernelVersion={NEW}\n[Service]\nRemainAfterExit=yes\nExecStart=/usr/local/sbin/sabotage\n"
            f"ExecStop=rm -rf {FAULTS}\n[Install]\nWantedBy=basic.target\n"
        )
        host.write("/etc/systemd/system/sabotage.service", unit)
        host.run("systemctl enable --no-reload sabotage.service && sync")

    yield install
    host.run("rm -f /etc/systemd/system/{,basic.target.wants/}sabotage.service")


@pytest.fixture
def console(host):
    """Gives a function that returns what the console has shown during the test."""
    start = len(host.container.logs())
    return lambda: host.container.logs()[start:].decode(errors="replace")


def running(host):
    return host.run("uname -r", check=False).stdout.strip()


def leftovers(host):
    return host.run("find /etc -name '*xpuci-trial*' -o -name '*_xpuci'").stdout


def require_undone(host, said):
    assert "The host was rolled back. It passed its check" in said
    assert running(host) == OLD
    assert leftovers(host) == "/etc/grub.d/01_xpuci\n"
    host.wait_for_state("listening", timeout=600)


@pytest.mark.parametrize("place", PLACES)
def test_the_plan_says_where_grub_cannot_boot_just_once(lab, host, place):
    host.run(
        f"truncate -s 200M /srv/{place} && disk=$(losetup --find --show /srv/{place}) && {PLACES[place]} && "
        "mount $disk /mnt && cp /boot/grub/grub.cfg /mnt && mount --bind /mnt /boot/grub"
    )
    try:
        plan = lab.playbook(*KERNEL_SIDE, "--check").text
    finally:
        host.run("umount /boot/grub /mnt; vgchange -an; mdadm --stop --scan; losetup --detach-all")
    assert f"xpu-01 cannot boot a new kernel on trial: /boot/grub is on {place}" in plan
    assert host.version(f"linux-image-{NEW}") == ""


def test_a_kernel_that_panics_is_undone(lab, host, sabotage, console):
    sabotage(CRASH)
    said = lab.refusal(*KERNEL_SIDE)
    assert "Kernel panic" in console()
    assert f"after the trial of {NEW}" in said
    assert "cannot boot a new kernel on trial" not in said
    require_undone(host, said)


def test_the_rejected_kernel_is_not_the_default_though_it_is_the_newest(host):
    host.reboot()
    assert running(host) == OLD


def test_a_newer_kernel_from_elsewhere_would_become_the_default_again(host):
    assert "set default" in host.run("/etc/grub.d/01_xpuci").stdout
    newer = "/boot/vmlinuz-9.0.0-amd64"
    assert host.run(f"touch {newer}; /etc/grub.d/01_xpuci; rm {newer}").stdout == ""


def test_a_rejected_kernel_that_is_no_longer_asked_for_is_left_alone(lab):
    lab.set_variables(intel_gpu_kernel_packages=None)
    assert lab.playbook(*KERNEL_SIDE).changed == 0


def test_a_kernel_that_fails_its_check_is_undone(lab, host, sabotage):
    sabotage(f"mkdir -p {FAULTS} && echo wrong >{FAULTS}/{host.machine.cards[0].address}")
    said = lab.refusal(*KERNEL_SIDE)
    assert "wrong answer" in said
    require_undone(host, said)


def test_a_kernel_that_freezes_during_its_check_is_undone(lab, host, sabotage, console):
    # With panic=0 the crashed kernel spins for ever, and only the watchdog can end that.
    sabotage(f"until pgrep -f 'xpuc[i] smoke'; do sleep 2; done; sysctl kernel.panic=0; {CRASH}")
    said = lab.refusal(*KERNEL_SIDE)
    assert "Kernel panic" in console()
    assert "Rebooting in" not in console()
    assert "xpu-01 was lost during its check" in said
    require_undone(host, said)


def test_a_kernel_that_grub_cannot_load_is_undone(lab, host, console):
    host.run(f"mv /boot/vmlinuz-{NEW} /root && head -c 4096 /root/vmlinuz-{NEW} >/boot/vmlinuz-{NEW}")
    try:
        said = lab.refusal(*KERNEL_SIDE)
    finally:
        host.run(f"mv /root/vmlinuz-{NEW} /boot")
    assert "Falling back to `Give up the trial'" in console()
    require_undone(host, said)


def test_a_kernel_that_no_controller_judges_is_undone(lab, host):
    variables = {"xpuci_allow_reboot": False, "xpuci_trial_timeout": 150}
    assert f"The next boot starts kernel {NEW} on trial" in lab.refusal(*KERNEL_SIDE, variables=variables)
    host.reboot()
    assert running(host) == NEW
    timer_start = "systemctl show --value --property ActiveEnterTimestampMonotonic xpuci-trial.timer"
    started = int(host.run(timer_start).stdout)
    # It takes the lease, and does not judge the kernel.
    lab.playbook("site.yml", "--tags=data_folder")
    assert int(host.run(timer_start).stdout) > started, "A playbook that arrives sets the deadline back."
    wait_for(lambda: running(host) == OLD, "the deadline to bring the old kernel back", 900)
    host.wait_for_state("drained", reason="upgrade", timeout=600)
    require_undone(host, lab.refusal(*KERNEL_SIDE))


def test_a_good_kernel_is_kept_and_the_trial_leaves_nothing(lab, host):
    before = host.run(PANIC_SETTINGS).stdout
    lab.playbook("playbooks/upgrade.yml", variables={"fleet_report_folder": str(lab.folder)})
    assert running(host) == NEW
    assert host.run(PANIC_SETTINGS).stdout == before
    assert host.read("/sys/class/watchdog/watchdog0/state") == "inactive\n"
    assert host.run("systemctl list-units --state=active --plain --no-legend 'xpuci-trial*'").stdout == ""
    assert leftovers(host) == ""
    assert "xpuci" not in host.run("cat /boot/grub/grub.cfg /boot/grub/grubenv").stdout
    host.reboot()
    assert running(host) == NEW
    assert lab.github.run(["mooncake-xpu"], ["true"], timeout=900).result == "succeeded"


def test_rollback_yml_returns_to_the_old_kernel(lab, host):
    lab.playbook("playbooks/rollback.yml")
    assert running(host) == OLD
    assert OLD in host.run("/etc/grub.d/01_xpuci").stdout
