"""Upgrades that are cut short, that cannot be undone, or that need a reboot. The other hosts keep the jobs flowing."""

import json

import pytest

from lab.tools import ORDER_ON_HOST
from lab.vendors.catalogue import GOOD, NEW, NEXT_COMPILER, NEXT_KERNEL, WRONG_ANSWER
from lab.waiting import wait_for

NAME = "xpu-03"
STACK = ("site.yml", "--tags=intel_gpu,level_zero,oneapi")
DRIVER_ONLY = ("site.yml", "--tags=level_zero")
JOURNAL = "/var/lib/xpuci/stack/journal.json"
# Stops dpkg in the middle of replacing the driver.
PAUSE = "while [ -e /srv/pause ]; do touch /srv/paused; sleep 0.1; done"
OTHER_DPKG = """#!/usr/bin/python3
import fcntl, os, time
while not os.path.exists("/var/lib/xpuci/drains.json"):
    time.sleep(0.05)
fcntl.lockf(os.open("/var/lib/dpkg/lock-frontend", os.O_WRONLY), fcntl.LOCK_EX)
open("/var/lib/dpkg/updates/0000", "w").close()
time.sleep(600)
"""


@pytest.fixture
def host(lab):
    return lab[NAME]


def driver(host):
    return host.version("libze-intel-gpu1").removesuffix("-0")


def start(lab, driver_set):
    lab.set_variables(NAME, level_zero_version=driver_set.name)
    return lab.start_playbook(*DRIVER_ONLY, limit=NAME)


def kill_in(host, play, phase):
    """Kill the controller and its order on the host, once the journal shows `phase`. None is the baseline."""
    reached = f'grep -q \'"phase": "{phase}"\' {JOURNAL}' if phase else "pgrep -f 'xpuc[i] smoke'"
    host.run(f"until {reached} >/dev/null 2>&1; do sleep 0.02; done; pkill -STOP --full {ORDER_ON_HOST}")
    # In this order, or the controller would hear of the failure and clean up.
    play.kill()
    host.run(f"pkill -KILL --full {ORDER_ON_HOST}")


@pytest.mark.parametrize("phase", [None, "installing", "judging", "restoring", "verifying"])
def test_a_killed_run_leaves_the_host_drained(lab, host, phase):
    """Each run carries on from the one before, and is killed one step later."""
    kill_in(host, start(lab, WRONG_ANSWER), phase)
    assert (json.loads(host.read(JOURNAL))["phase"] if host.exists(JOURNAL) else None) == phase
    host.wait_for_state("drained", reason="upgrade")


def test_the_rerun_rolls_back(lab, host):
    assert host.xpuci("resume --owner xpuci/upgrade")["exit"] == 1
    assert "The host was rolled back. It passed its check" in lab.refusal(*DRIVER_ONLY, limit=NAME)
    assert driver(host) == GOOD.name
    assert host.runner()["drains"] == []


def test_an_upgrade_that_never_gets_dpkgs_lock_leaves_the_host_in_service(lab, host):
    # As another dpkg that starts after the download: it holds the lock, and has changes of its own pending.
    host.write("/srv/other-dpkg", OTHER_DPKG, 0o755)
    host.run("systemd-run --unit=other-dpkg /srv/other-dpkg")
    variables = {"level_zero_version": NEW.name, "xpuci_apt_lock_timeout": 1}
    try:
        said = lab.refusal(*DRIVER_ONLY, limit=NAME, variables=variables)
    finally:
        host.run("systemctl stop other-dpkg; rm -f /var/lib/dpkg/updates/0000")
    assert "has held apt's lock for 1 s" in said
    assert "was rejected" not in said
    assert driver(host) == GOOD.name
    wait_for(lambda: host.runner()["state"] in ("listening", "busy"), "the runner to return")


def test_an_install_that_fails_before_its_first_package_leaves_the_host_in_service(lab, host):
    host.write("/etc/apt/apt.conf.d/50refuse", 'DPkg::Pre-Invoke { "echo No room.; false"; };\n')
    try:
        said = lab.refusal(*DRIVER_ONLY, limit=NAME, variables={"level_zero_version": NEW.name})
    finally:
        host.run("rm /etc/apt/apt.conf.d/50refuse")
    assert "The install did not begin" in said
    assert "No room." in said
    assert not host.exists(JOURNAL)
    wait_for(lambda: host.runner()["state"] in ("listening", "busy"), "the runner to return")


def test_a_power_cut_during_the_install_is_finished_by_a_rerun(lab, host):
    host.write("/var/lib/dpkg/info/libze-intel-gpu1.postrm", f"#!/bin/sh\n{PAUSE}\n", 0o755)
    host.run("touch /srv/pause")
    lab.set_variables(NAME, level_zero_version=NEW.name)
    play = lab.start_playbook("playbooks/upgrade.yml", limit=NAME)
    wait_for(lambda: host.exists("/srv/paused"), "dpkg to be half-way")
    host.kill()
    assert f"{NAME} unreachable" in play.wait(check=False).text
    host.start()
    host.run("rm /srv/pause /srv/paused")
    host.wait_for_state("drained", reason="upgrade")
    assert host.run("dpkg --audit").stdout != ""
    lab.playbook(*DRIVER_ONLY, limit=NAME)
    assert (driver(host), host.run("dpkg --audit").stdout, host.runner()["drains"]) == (NEW.name, "", [])


def test_a_failed_rollback_keeps_the_host_quarantined_until_it_is_cured(lab, host):
    known = json.loads(host.read("/var/lib/xpuci/stack/known-good.json"))["sets"]["level_zero"]
    host.run(f"rm /var/lib/xpuci/stack/{known['files']['libze-intel-gpu1']}.deb")
    lab.set_variables(NAME, level_zero_version=WRONG_ANSWER.name)
    assert "could not be rolled back" in lab.refusal(*DRIVER_ONLY, limit=NAME)
    lab.set_variables(NAME, xpuci_allow_no_rollback=True)
    assert "The host stays quarantined" in lab.refusal(*DRIVER_ONLY, limit=NAME)
    host.wait_for_state("quarantined", reason="An upgrade failed, and so did its rollback")

    # The host is sick now, and an upgrade is the cure. This one also moves the kernel and the compiler.
    variables = {"intel_gpu_kernel_packages": f"linux-image-{NEXT_KERNEL}", "oneapi_version": NEXT_COMPILER}
    lab.set_variables(NAME, level_zero_version=GOOD.name, xpuci_allow_reboot=True, **variables)
    lab.playbook(*STACK, limit=NAME)
    versions = host.xpuci("status")["facts"]["versions"]
    assert (versions["kernel"], versions["driver"], versions["compiler"]) == (
        NEXT_KERNEL,
        f"{GOOD.name}-0",
        "2026.0.0-1",
    )
    assert host.exists("/boot/vmlinuz-6.17.0-8-generic")
    wait_for(lambda: host.runner()["state"] in ("listening", "busy"), "the runner to return")
