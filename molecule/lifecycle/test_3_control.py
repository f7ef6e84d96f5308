"""Drains, stops and reruns never cost a running job."""

import json

from lab import jobs
from lab.waiting import wait_for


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


def test_a_restart_of_the_unit_waits_for_the_job(lab, host):
    with jobs.survives(lab, host, ["one"]):
        host.run("systemctl restart --no-block xpuci-runner@one; sleep 2")
        assert host.run("systemctl is-active xpuci-runner@one", check=False).stdout == "deactivating\n"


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
        play = lab.start_playbook("site.yml", "--diff")
        host.wait_for_state("drained", "two", reason="ansible: restarting Docker")
        assert "Another run has been changing this host" in lab.refusal("site.yml", "--tags=docker")
        assert (job.running, play.running) == (True, True)
        assert "max-concurrent" not in host.read("/etc/docker/daemon.json")
    assert "hunter2" not in play.wait().output
    assert host.run("grep -rs hunter2 /etc/xpuci", user="gha-runner-two", check=False).stdout == ""
    assert json.loads(host.read("/etc/docker/daemon.json"))["max-concurrent-downloads"] == 2
    after = lab.github.run(["one", "fresh"], ["mine; id -nG | grep -w models; test $MY_SECRET = hunter2"])
    assert (after.result, after.runner_id) == ("succeeded", before)
    assert after.log.count("my-hook-for-test") == 3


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
