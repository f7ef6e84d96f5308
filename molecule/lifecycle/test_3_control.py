"""Drains, stops and reruns never cost a running job."""

import json

import pytest

from lab import jobs
from lab.tools import ORDER_ON_HOST
from lab.waiting import wait_for

UNIT = "xpuci-runner@one"
LEASE = "/var/lib/xpuci/lease.json"
ROLE_ALONE = """
- hosts: runners
  become: true
  gather_facts: false
  roles:
    - role: xpuci.runners.job_cycle
  tasks:
    - ansible.builtin.fail: {msg: A later task fails.}
      when: fails | default(false)
"""


@pytest.fixture
def short_stop_timeout(host):
    drop_in = f"/etc/systemd/system/{UNIT}.service.d/override.conf"
    host.write(drop_in, "[Service]\nTimeoutStopSec=3\n")
    host.run("systemctl daemon-reload")
    yield
    host.run(f"rm {drop_in}; systemctl daemon-reload")


def unit_property(host, name):
    return host.run(f"systemctl show --value --property={name} {UNIT}").stdout.strip()


def owners(host):
    return [entry["owner"] for entry in host.runner("two")["drains"]]


def test_a_drain_waits_and_only_its_owner_lifts_it(lab, host):
    with jobs.survives(lab, host, ["one"]) as job:
        report = host.xpuci("drain --runner one --owner ops --reason 'new fan' --timeout 1")
        assert (report["exit"], job.running) == (1, True)
        assert "Nothing was stopped" in report["findings"][0]["summary"]
        waiting = lab.github.queue(["one"], ["true"])
    assert host.xpuci("drain --runner one --owner ops")["exit"] == 0
    assert host.wait_for_state("drained", "one")["reason"] == "ops: new fan"
    assert host.xpuci("resume --owner other")["exit"] == 1
    assert host.xpuci("resume --force", user="gha-runner-two")["exit"] == 2
    assert (lab.github.job(waiting).state, host.runner("two")["state"]) == ("queued", "listening")
    assert host.xpuci("resume --owner other --force")["exit"] == 0
    assert lab.github.wait(waiting).result == "succeeded"


def test_a_drain_spares_a_job_that_is_just_being_handed_over(lab, host):
    lab.github.hold_handovers()
    job_id = lab.github.queue(["one"], ["true"])
    lab.github.wait(job_id, "running")
    host.run("systemd-run --unit=draining xpuci drain --runner one --owner ops")
    host.run("sleep 3; systemctl is-active draining")
    lab.github.hold_handovers(False)
    assert lab.github.wait(job_id).result == "succeeded"
    host.wait_for_state("drained", "one")
    host.xpuci("resume --owner ops")


@pytest.mark.usefixtures("short_stop_timeout")
def test_a_restart_waits_for_the_job_although_systemd_is_reloaded(lab, host):
    with jobs.survives(lab, host, ["one"]):
        host.run(f"systemctl restart --no-block {UNIT}; sleep 4")
        host.run("for verb in reload reexec reload; do systemctl daemon-$verb; sleep 0.5; done")
        assert unit_property(host, "SubState") == "stop-sigterm"
    host.wait_for_state("listening", "one")
    assert unit_property(host, "TimeoutStopUSec") == "3s"


@pytest.mark.usefixtures("short_stop_timeout")
def test_a_supervisor_that_is_stuck_with_no_job_is_killed_in_time(host):
    stuck = unit_property(host, "MainPID")
    # systemd follows its SIGTERM with SIGCONT, which does not wake a process that is being traced.
    freeze = f"import ctypes, time; ctypes.CDLL(None).ptrace(16, {stuck}, 0, 0); print(flush=True); time.sleep(4)"
    host.run(f"python3 -c '{freeze}' | {{ read; timeout 60 systemctl restart {UNIT}; }}")
    assert f"Killing process {stuck}" in host.run(f"journalctl --unit {UNIT} --lines 200").stdout


def test_needrestart_passes_over_the_runners(host):
    script = 'do "/etc/needrestart/conf.d/xpuci.conf"; print grep { $ARGV[0] =~ /$_/ } keys %{$nrconf{override_rc}}'
    assert host.run(f"perl -e '{script}' xpuci-runner@one.service").stdout
    assert not host.run(f"perl -e '{script}' ssh.service").stdout
    assert '"false"' in host.run("apt-config dump Unattended-Upgrade::Automatic-Reboot").stdout


def test_a_rerun_with_nothing_to_change_does_not_wait(lab, host):
    with jobs.survives(lab, host, ["one"]):
        lab.github.calls(reset=True)
        run = lab.playbook("site.yml")
        assert run.changed_tasks == []
        assert "one is busy" in run.text
        assert len(lab.github.calls()) <= 3


def test_a_long_job_survives_a_rerun_that_changes_labels_docker_groups_and_the_unit(lab, host):
    host.run("groupadd models; echo '# edited' >>/etc/systemd/system/xpuci-runner@.service")
    host.write("/opt/tools/mine", "#!/bin/sh\necho from-my-path\n", 0o755)
    host.write("/opt/tools/hook.sh", "echo my-hook-for-$GITHUB_JOB\n")
    lab.set_variables(
        actions_runner_labels="fresh",
        docker_daemon_options={"max-concurrent-downloads": 2},
        runner_user_groups="models",
        actions_runner_environment={"MY_SECRET": "hunter2", "ACTIONS_RUNNER_HOOK_JOB_STARTED": "/opt/tools/hook.sh"},
        job_cycle_path="/opt/tools",
        job_cycle_started_hooks="/opt/tools/hook.sh",
        job_cycle_completed_hooks="/opt/tools/hook.sh",
    )
    before = lab.github.runner("one").id
    with jobs.survives(lab, host, ["one"]) as job:
        mistyped = {"docker_daemon_options": {"max-concurrent-downloads": 22}}
        interrupted = lab.start_playbook("site.yml", "--tags=docker", variables=mistyped)
        host.wait_for_state("drained", "two", reason="ansible: restarting Docker")
        orphan = host.run(f"pgrep --newest --full {ORDER_ON_HOST}").stdout.strip()
        interrupted.kill()
        play = lab.start_playbook("site.yml", "--diff")
        wait_for(lambda: not host.exists(f"/proc/{orphan}"), "the interrupted run's order to give up")
        assert "Another run has been changing this host" in lab.refusal("site.yml", "--tags=docker")
        assert (job.running, play.running) == (True, True)
        assert "max-concurrent" not in host.read("/etc/docker/daemon.json")
    assert "hunter2" not in play.wait().output
    assert host.run("grep -rs hunter2 /etc/xpuci", user="gha-runner-two", check=False).stdout == ""
    assert json.loads(host.read("/etc/docker/daemon.json"))["max-concurrent-downloads"] == 2
    after = lab.github.run(["one", "fresh"], ["mine; id -nG | grep -w models; test $MY_SECRET = hunter2"])
    assert (after.result, after.runner_id) == ("succeeded", before)
    assert after.log.count("my-hook-for-test") == 3


def test_a_role_alone_leaves_no_drain_but_a_persons(lab, host, tmp_path):
    playbook = tmp_path / "theirs.yml"
    playbook.write_text(ROLE_ALONE)
    host.run("xpuci drain --runner two", env={"SUDO_USER": "ansible"})
    host.run("echo '# edited' >>/etc/systemd/system/xpuci-runner@.service")
    with jobs.survives(lab, host, ["one"]):
        killed = lab.start_playbook(playbook)
        host.wait_for_state("drained", "two", reason="changing the runners' settings")
        assert "Another run has been changing this host" in lab.refusal(playbook)
        assert owners(host) == ["ansible", "xpuci/ansible"]
        killed.kill()
        left = host.read(LEASE)
        rerun = lab.start_playbook(playbook, variables={"fails": True})
        wait_for(lambda: host.read(LEASE) != left, "the rerun to take the host over")
        assert owners(host) == ["ansible", "xpuci/ansible"]
    assert "A later task fails" in rerun.wait(check=False).text
    assert owners(host) == ["ansible"]
    host.run("xpuci resume", env={"SUDO_USER": "ansible"})


def test_settings_that_docker_rejects_change_nothing(lab, host):
    before = host.read("/etc/docker/daemon.json")
    said = lab.refusal("site.yml", "--tags=docker", variables={"docker_daemon_options": {"no-such-option": 1}})
    assert "Docker rejects the settings" in said
    assert host.read("/etc/docker/daemon.json") == before


def test_the_playbooks_drain_and_resume(lab, host):
    variables = {"xpuci_drain_owner": "ops", "xpuci_drain_reason": "cabling"}
    lab.playbook("playbooks/drain.yml", variables=variables)
    assert [host.wait_for_state("drained", name)["reason"] for name in ("one", "two")] == ["ops: cabling"] * 2
    assert "drained by ops: cabling" in lab.refusal("playbooks/resume.yml", variables={"xpuci_drain_owner": "other"})
    lab.playbook("playbooks/resume.yml", variables=variables)


def test_a_refused_job_runs_no_step(lab, host):
    lab.set_variables(job_cycle_policy={"repositories": "acme/*", "events": "push, pull_request"})
    lab.playbook("site.yml", "--tags=job_cycle")
    steps = ["touch /tmp/ran", {"if": "always()", "run": "touch /tmp/ran"}]

    def pull_request(source):
        event = {"pull_request": {"head": {"repo": {"full_name": source}}}}
        return lab.github.run(["one"], steps, event_name="pull_request", event=event)

    assert "forks are not allowed" in pull_request("stranger/widgets").log
    assert "the event 'schedule' is not allowed" in lab.github.run(["two"], steps, event_name="schedule").log
    assert not host.exists("/tmp/ran")
    assert pull_request("acme/widgets").result == "succeeded"
    wait_for(lambda: host.runner("one")["jobs"]["refused"] == 1, "the refusal to be counted")
