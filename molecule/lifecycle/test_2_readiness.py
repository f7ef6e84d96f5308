"""A runner whose jobs would fail for want of Docker, room or a hook is offline with the reason, and comes back."""

import json

import pytest

SETTINGS = "/etc/xpuci/cycle.json"
DOCKER = "docker.socket docker.service"


@pytest.fixture
def docker(host):
    yield
    host.run(f"systemctl reset-failed {DOCKER}; systemctl start {DOCKER}; xpuci resume", check=False)


def test_a_runner_is_offline_while_docker_is_stopped_and_returns_owing_no_deeper_check(lab, host, docker):
    host.run(f"systemctl stop {DOCKER}")
    host.wait_for_state("quarantined", "one", reason="Docker does not answer", timeout=60)
    assert not [it for it in host.xpuci("status")["findings"] if it["status"] == "fail" and it["device"]]
    host.run(f"systemctl start {DOCKER}")
    assert host.wait_for_state("listening", "one", timeout=60)["last_check"]["level"] == "quick"


def test_a_job_that_arrives_during_a_restart_of_docker_waits_for_it(lab, host, docker):
    lab.github.hold_handovers()
    job_id = lab.github.queue(["one"], ["docker version"])
    lab.github.wait(job_id, "running")
    host.run(f"systemctl stop {DOCKER}")
    lab.github.hold_handovers(False)
    host.wait_for_state("busy", "one")
    host.run(f"sleep 3; systemctl start {DOCKER}")
    assert lab.github.wait(job_id).result == "succeeded"


def test_an_idle_runner_does_not_wake_an_engine_that_the_admin_has_stopped(lab, host, docker):
    host.wait_for_state("listening", "two")
    assert host.run("systemctl stop docker; sleep 3; systemctl is-active docker", check=False).stdout == "inactive\n"
    assert lab.github.run(["one"], ["docker version"]).result == "succeeded"


def test_a_runner_is_offline_while_tmp_is_full(host):
    host.run("mount -t tmpfs -o size=4k none /tmp; head -c 4096 /dev/zero >/tmp/filler")
    try:
        host.wait_for_state("quarantined", "one", reason="/tmp is full", timeout=30)
    finally:
        host.run("umount --lazy /tmp; xpuci resume", check=False)


def test_a_runner_is_offline_once_the_admins_hook_is_closed_to_its_user(host):
    before, hook = host.read(SETTINGS), "/usr/local/lib/mine.sh"
    host.write(hook, "true\n")
    try:
        host.write(SETTINGS, json.dumps(json.loads(before) | {"completed_hooks": [hook]}))
        host.run("systemctl restart xpuci-runner@one")
        host.wait_for_state("listening", "one")
        host.run(f"chmod 600 {hook}")
        host.wait_for_state("quarantined", "one", reason=hook, timeout=30)
    finally:
        host.write(SETTINGS, before)
        host.run(f"rm {hook}; xpuci resume", check=False)
