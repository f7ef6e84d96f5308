"""xpuci_data_folder moves the big folders with their contents, and no failure on the way loses a file."""

import pytest

from lab import images

FIRST, SECOND = "/mnt/first disk", "/mnt/second"
TOOL = "/opt/xpuci/runners/one/_work/_tool/kept"
MODEL = "/home/gha-runner-one/.cache/huggingface/hub/kept"
PACKAGES = "/var/lib/xpuci/stack/packages"
PLACES = f"/opt/xpuci/runners /home/gha-runner-one {PACKAGES} /var/lib/docker"
# What a job left for the next, and an image.
USE_THEM = f"test -O {TOOL} && test -O {MODEL} && docker run --rm {images.WITHOUT_DRIVER} true"


@pytest.fixture(scope="module", autouse=True)
def disks(lab):
    host = lab["bmg-01"]
    host.run(f"for disk in '{FIRST}' {SECOND}; do mount --mkdir -t tmpfs -o size=6g,mode=755 tmpfs \"$disk\"; done")
    host.run(f"install -d -o gha-runner-one {TOOL.rpartition('/')[0]} {TOOL} {MODEL}")
    host.write(f"{FIRST}/ci/colleagues", "kept\n")
    yield
    edit_record(host, "release(['docker.io'])")
    host.run(f"umount '{FIRST}' {SECOND}")


def edit_record(host, call):
    script = f"from xpuci.provision.package_claims import INSTALLED, Claim; INSTALLED.{call}"
    host.run("python3 -", env={"PYTHONPATH": "/usr/local/bin/xpuci"}, stdin=script.encode())


def play(lab, folder, check=True):
    return lab.playbook("site.yml", "--tags", "data_folder", variables={"xpuci_data_folder": folder}, check=check)


def kill_the_move_after(host, program, arguments):
    script = f'/usr/bin/{program} "$@" || exit\ncase "$*" in {arguments}) rm "$0"; kill -KILL $PPID;; esac\n'
    host.write(f"/usr/local/bin/{program}", f"#!/bin/sh\n{script}", 0o755)


def on_disk(host, disk):
    device = host.run(f"stat --format %d '{disk}'").stdout.strip()
    lines = host.run(f"stat --format '%d %n' {PLACES}").stdout.splitlines()
    return [line.split()[1] for line in lines if line.split()[0] == device]


def test_setting_it_outlasts_a_kill_and_leaves_someone_elses_engine(lab, host):
    packages = host.run("find /var/lib/xpuci/stack -name '*.deb' -printf '%f\\n' | sort").stdout
    kill_the_move_after(host, "cp", "*/home/gha-runner-one*")
    assert play(lab, f"{FIRST}/ci", check=False).returncode
    assert "xpuci did not install this engine" in play(lab, f" {FIRST}/ci/ ").text
    assert on_disk(host, FIRST) == PLACES.split()[:3]
    assert host.run(f"ls {PACKAGES}").stdout == packages
    assert host.run(f"ls '{FIRST}/ci' | grep --count gha-runner-one").stdout == "1\n"
    beneath = "unshare --mount sh -c 'umount --lazy /opt/xpuci/runners; ls -A /opt/xpuci/runners'"
    assert host.run(beneath).stdout == "", "the root disk has its room back"


def test_changing_it_takes_our_own_engine_along_and_leaves_others_files(lab, host):
    # The lab's hosts come with Docker. This is the claim that installing it would have made.
    edit_record(host, "claim({'docker.io': Claim()})")
    play(lab, SECOND)
    assert on_disk(host, SECOND) == PLACES.split()
    assert host.run(f"ls '{FIRST}/ci'").stdout == "colleagues\n"
    job = lab.github.run(["one"], [USE_THEM])
    assert job.result == "succeeded", job.log


def test_without_the_disk_nothing_starts_and_with_it_all_returns(host):
    # As after a boot at which the disk did not come up.
    host.run(
        "set -e; systemctl stop xpuci-runner@{one,two} docker.socket docker.service\n"
        f"umount --lazy {PLACES} /home/gha-runner-two; mount --mkdir --move {SECOND} /mnt/away\n"
        "systemctl start xpuci-runner@{one,two}"
    )
    host.wait_for_state("quarantined", "one", reason=f"is not mounted at {SECOND}")
    assert host.run("systemctl start docker.service", check=False).returncode
    assert host.run("find /opt/xpuci/runners /var/lib/docker -mindepth 1").stdout == ""
    host.run(f"mount --move /mnt/away {SECOND}; xpuci resume", check=False)
    host.wait_for_state("listening", "one")
    assert on_disk(host, SECOND) == PLACES.split()


def test_unsetting_it_outlasts_a_kill_and_brings_everything_back(lab, host):
    kill_the_move_after(host, "cp", "*/home/gha-runner-one")
    assert play(lab, "", check=False).returncode
    play(lab, "")
    assert on_disk(host, SECOND) == []
    assert (
        host.run(f"ls -A {SECOND}; find /etc/systemd /var/lib/xpuci -name '*data-folder*' ! -name '*.json'").stdout
        == ""
    )
    host.run(USE_THEM, user="gha-runner-one")
