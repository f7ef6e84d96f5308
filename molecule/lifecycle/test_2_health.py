"""A runner takes a job only when its hardware has just computed a correct answer."""

import json

from lab import jobs
from lab.waiting import wait_for

FIRST, SECOND = "0000:1b:00.0", "0000:3b:00.0"
METRICS = "/var/lib/xpuci/metrics/xpuci.prom"


def test_a_broken_card_takes_only_its_runner_offline_across_a_reboot(lab, host):
    host.break_card(FIRST, "wedged")
    host.wait_for_state("quarantined", "one", reason=FIRST)
    waiting = lab.github.queue(["one"], ["true"])
    # The driver now numbers the other cards from 0.
    assert "mask=0,1\n" in lab.github.run(["two"], ["echo mask=$ZE_AFFINITY_MASK"]).log
    assert f'xpuci_card_healthy{{runner="one",card="{FIRST}"}} 0' in host.read(METRICS)
    host.reboot()
    host.wait_for_state("quarantined", "one", reason=FIRST)
    host.wait_for_state("listening", "two")
    assert host.exists("/run/cdi/xpuci-two.json")
    assert (host.xpuci("status")["exit"], lab.github.job(waiting).state) == (1, "queued")
    host.mend_cards()
    assert lab.github.wait(waiting).result == "succeeded"


def test_a_card_that_failed_the_full_level_gets_no_job_until_that_is_waived(lab, host):
    unwaived = host.read("/etc/xpuci/host.json")
    host.break_card(FIRST, "memory")
    assert host.xpuci("smoke --runner one --level full")["exit"] == 1
    waiting = lab.github.queue(["one"], ["true"])
    host.wait_for_state("quarantined", "one", reason="add smoke.memory to smoke_waived_checks")
    assert host.xpuci("smoke --runner one --level quick")["status"] == "warn"
    assert host.xpuci("status")["exit"] == 1
    assert host.xpuci("doctor")["exit"] == 1
    assert f'xpuci_card_healthy{{runner="one",card="{FIRST}"}} 0' in host.read(METRICS)
    assert lab.github.job(waiting).state == "queued"
    lab.playbook("playbooks/site.yml", "--tags", "smoke", variables={"smoke_waived_checks": "smoke.memory"})
    assert lab.github.wait(waiting).result == "succeeded"
    assert host.xpuci("status")["facts"]["waived"] == ["smoke.memory"]
    # Without its waiver the failure counts again, until the runner's own full check finds the card mended.
    host.mend_cards()
    for path in ("/etc/xpuci/host.json", "/var/lib/xpuci/host-copy.json"):
        host.write(path, unwaived)
    wait_for(lambda: not host.runner("one")["owed"], "the runner's own full check")


def test_a_failure_that_a_job_sees_ends_no_job_and_keeps_the_next_one_away(lab, host):
    failing = f"touch /tmp/began; until [ -e /var/lib/simulated-gpu/{SECOND} ]; do sleep 0.1; done; ! xpuci smoke"
    job_id = lab.github.queue(["two"], [failing])
    wait_for(lambda: host.exists("/tmp/began"), "the job's first step")
    host.break_card(SECOND, "peer")
    assert lab.github.wait(job_id).result == "succeeded"
    waiting = lab.github.queue(["two"], ["! find /var/lib/xpuci -writable | grep ."])
    host.wait_for_state("quarantined", "two", reason="arrive corrupt")
    assert lab.github.job(waiting).state == "queued"
    host.mend_cards()
    assert lab.github.wait(waiting).result == "succeeded"


def test_a_later_releases_record_keeps_the_runner_offline_and_is_left_alone(host):
    path, later = "/var/lib/xpuci/runners/one.json", '{"schema": 2, "quarantine": "A card is broken."}'
    own = host.read(path)
    host.write(path, later)
    host.run("systemctl restart xpuci-runner@one")
    host.wait_for_state("quarantined", "one", reason="has schema 2")
    assert host.read(path) == later
    host.write(path, own)
    host.run("xpuci resume")


def test_a_card_that_breaks_while_idle_runs_no_step(lab, host):
    lab.github.hold_handovers()
    job_id = lab.github.queue(["two"], ["touch /tmp/ran", {"if": "always()", "run": "touch /tmp/ran"}])
    lab.github.wait(job_id, "running")
    host.break_card(SECOND)
    lab.github.hold_handovers(False)
    job = lab.github.wait(job_id)
    assert job.result != "succeeded"
    assert f"Card {SECOND} (Arc B580): the Level Zero kernel computed wrong answers" in job.log
    assert not host.exists("/tmp/ran")
    assert host.wait_for_state("quarantined", "two")["jobs"]["refused"] == 1
    host.mend_cards()


def test_a_driver_that_changed_behind_our_back_must_pass_the_standard_level(lab, host):
    assert "smoke.sycl" not in lab.github.run(["one"], ["true"]).log
    host.wait_for_state("listening", "one")
    lab.github.hold_handovers()
    job_id = lab.github.queue(["one"], ["true"])
    lab.github.wait(job_id, "running")
    host.run("sed -i 's/^Version: 20260110-1$/Version: 20260110-2/' /var/lib/dpkg/status")
    lab.github.hold_handovers(False)
    job = lab.github.wait(job_id)
    checked = json.loads(host.read("/var/lib/xpuci/runners/one.json"))
    assert (job.result, checked["versions"]["firmware"]) == ("succeeded", "20260110-2")
    assert "smoke.sycl" in job.log


def test_a_cancelled_job_is_cleaned_up(lab, host):
    job = jobs.LongJob(lab, ["one"])
    lab.github.cancel(job.id)
    assert lab.github.wait(job.id).result == "canceled"


def test_a_killed_listener_and_a_killed_supervisor_leave_one_listener(lab, host):
    jobs.LongJob(lab, ["one"], first="docker run --detach --name orphan xpuci-lab/job-no-driver sleep 900")
    host.run("kill -KILL $(systemctl show --property MainPID --value xpuci-runner@one)")
    host.run("pkill -KILL --uid gha-runner-two Runner.Listener")
    host.wait_for_state("retrying", "two", reason="killed by signal 9")
    assert lab.github.run(["one"], ["! docker ps --all | grep orphan"]).result == "succeeded"
    assert host.runner("one")["jobs"]["interrupted"] == 1
    assert host.run("systemctl show --property OOMPolicy --value xpuci-runner@one").stdout == "continue\n"
