"""GitHub's real listener in trouble: each kind is stated, and none needs an admin to end it."""

from lab.waiting import wait_for

METRICS = "/var/lib/xpuci/metrics/xpuci.prom"


def test_a_failed_update_is_stated_until_one_succeeds(lab, host):
    host.run("mkdir -p /opt/xpuci/runners/one/_work/_update/roots")
    # The listener cannot empty that folder to download to it.
    lab.github.offer_update("one")
    host.wait_for_state("retrying", "one", timeout=90)
    assert "_update/roots" in host.wait_for_state("listening", "one", reason="could not update itself")["reason"]
    status = host.xpuci("status --runner one")
    assert status["exit"] == 1
    assert "actions_runner_version" in status["findings"][0]["remedy"]
    assert 'xpuci_runner_update_failed{runner="one"} 1' in host.read(METRICS)

    lab.github.offer_update("one")
    host.wait_for_state("updating", "one")
    assert host.wait_for_state("listening", "one")["reason"] == ""
    assert 'xpuci_runner_update_failed{runner="one"} 0' in host.read(METRICS)
    assert host.run("readlink /opt/xpuci/runners/one/bin").stdout.endswith("bin.2.325.0\n")
    assert lab.github.run(["one"], ["true"]).result == "succeeded"


def test_runners_come_back_from_an_outage_by_themselves_and_spare_a_job_that_is_arriving(lab, host):
    host.wait_for_state("listening", "two")
    lost_before = _lost_contacts(host)
    # The second supervisor is held up, as by a slow check, and hears of the outage only when a job is on its way.
    supervisor = host.run("systemctl show --property MainPID --value xpuci-runner@two").stdout.strip()
    host.run(f"kill -STOP {supervisor}")
    try:
        # The listener complains after 40 s of this status. On 503 it tries in silence for over four minutes.
        lab.github.outage(status=500)
        host.wait_for_state("connecting", "one", reason="Runner connect error")
        assert host.xpuci("status --runner one")["exit"] == 1
        wait_for(lambda: "Runner connect error" in _listener_log(host, "two"), "the second listener to complain")
        lab.github.hold_handovers()
        lab.github.outage(False)
        job_id = lab.github.queue(["two"], ["true"])
        lab.github.wait(job_id, "running")
        host.run(f"kill -CONT {supervisor}")
        host.wait_for_state("connecting", "two", reason="Runner connect error")
        host.run("sleep 2")
    finally:
        lab.github.outage(False)
        lab.github.hold_handovers(False)
        host.run(f"kill -CONT {supervisor}", check=False)
    job = lab.github.wait(job_id)
    assert job.result == "succeeded", job.log
    host.wait_for_state("listening", "one", timeout=120)
    assert host.xpuci("status --runner one")["exit"] == 0
    assert 'xpuci_runner_state{runner="one",state="listening"} 1' in host.read(METRICS)
    assert _lost_contacts(host) == lost_before + 1


def test_a_retired_version_does_not_count_as_listening(lab, host):
    lab.github.retire_version("2.324.0")
    host.wait_for_state("retrying", "two", reason="Raise actions_runner_version")
    lab.github.retire_version(None)
    host.xpuci("resume")


def test_a_session_conflict_is_stated_and_outlasted(lab, host):
    lab.github.hold_session("one")
    host.run("systemctl restart xpuci-runner@one")
    host.wait_for_state("connecting", "one", reason="GitHub drops a dead session")
    lab.github.hold_session("one", False)


def _lost_contacts(host):
    return int(host.read(METRICS).partition('xpuci_lost_contact_total{runner="one"}')[2].split()[0])


def _listener_log(host, name):
    return host.run(f"cat $(ls /opt/xpuci/runners/{name}/_diag/Runner_*.log | tail -1)").stdout
