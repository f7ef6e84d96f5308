"""The host has cards and the kernel's own /proc/sys. Its Docker and containerd are real too."""

import json
import os

import pytest

from lab import machine
from lab.host import BOOT_ID

CARDS = machine.addresses(4)
STORE = "/srv/image store"
DOCKER, CONTAINERD, CYCLE = "/etc/docker/daemon.json", "/etc/containerd/config.toml", "/etc/xpuci/cycle.json"
# One mount is the read-only bind that protects the test machine, and one is the host's own network settings.
WHOLE_PROC_SYS = {("proc", "/sys", "/proc/sys"), ("proc", "/sys/net", "/proc/sys/net")}


@pytest.fixture
def host(lab):
    return lab["bmg-01"]


def test_no_file_of_proc_sys_is_covered(host):
    mounts = json.loads(host.run("findmnt --json --list --output FSTYPE,FSROOT,TARGET").stdout)["filesystems"]
    below = {(it["fstype"], it["fsroot"], it["target"]) for it in mounts if it["target"].startswith("/proc/sys/")}
    assert {mount for mount in below if "binfmt_misc" not in mount[2]} <= WHOLE_PROC_SYS
    kinds = host.run(f"stat --file-system --format=%T /proc/sys/kernel/osrelease {BOOT_ID}").stdout
    assert kinds.split() == ["proc", "proc"]


def test_site_yml_gave_it_a_runner_on_the_test_machines_kernel(host):
    host.wait_for_state("listening")
    facts = host.xpuci("status")["facts"]
    assert facts["cards"] == CARDS
    assert facts["versions"]["kernel"] == os.uname().release
    assert host.run("find /boot -name 'vmlinuz-*'").stdout == "", "the kernel drives the cards, so none is installed"
    assert not host.exists("/run/xpuci/reboot-owed")


@pytest.mark.parametrize("user", ["root", "gha-runner", "nobody"])
def test_the_doctor_can_read_all_that_it_needs(host, user):
    report = host.xpuci("doctor", user=user)
    assert report["exit"] == 0, report
    assert [it["status"] for it in report["findings"] if it["id"] == "card.kernel"] == ["pass"] * 4


@pytest.fixture
def small_image_store(host):
    """Move the images into containerd, as Docker 29 does, and containerd to a disk of 64 MiB."""
    files = {path: host.read(path) for path in (DOCKER, CONTAINERD, CYCLE)}
    settings = json.loads(files[DOCKER])
    settings["features"]["containerd-snapshotter"] = True
    restart = "systemctl restart containerd docker"
    host.run(f"xpuci drain && mkdir -p '{STORE}' && mount -t tmpfs -o size=64m tmpfs '{STORE}'")
    host.write(DOCKER, json.dumps(settings))
    host.write(CYCLE, json.dumps(json.loads(files[CYCLE]) | {"min_free_gib": 1}))
    host.write(CONTAINERD, f'version = 2\nroot = "{STORE}"\n')
    host.run(f"{restart} && xpuci resume")
    yield
    host.run("xpuci drain")
    for path, text in files.items():
        host.write(path, text)
    host.run(f"{restart} && umount '{STORE}' && xpuci resume")
    host.wait_for_state("listening")


@pytest.mark.usefixtures("small_image_store")
def test_a_full_image_store_outside_dockers_data_root_is_found(host):
    host.wait_for_state("quarantined", reason=f"The disk under {STORE}/")
    [failure] = [it for it in host.xpuci("doctor")["findings"] if (it["id"], it["status"]) == ("host.disk", "fail")]
    assert failure["summary"].startswith(f"{STORE}/")
