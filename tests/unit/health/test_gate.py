"""What the records, and a runner's own, do to its next check and to a job that arrives."""

import json
import os
import subprocess
import sys
import threading

import pytest

from plugins.module_utils.xpuci import apt_locks, paths
from plugins.module_utils.xpuci.cycle import hook, state
from plugins.module_utils.xpuci.cycle.reporter import Reporter
from plugins.module_utils.xpuci.errors import CannotTellError, XpuciError
from plugins.module_utils.xpuci.health import requests
from plugins.module_utils.xpuci.smoke import smoke_run
from plugins.module_utils.xpuci.spec import checks
from plugins.module_utils.xpuci.spec.levels import Level


def fail_a_start(host):
    """As the supervisor does when its runner may not listen."""
    with pytest.raises(XpuciError) as raised:
        host.listen()
    Reporter("one").quarantine(str(raised.value))
    return str(raised.value)


def test_a_runner_in_good_standing_is_checked_at_the_quick_level(host):
    host.listen()
    assert host.levels == ["quick"]


def test_after_a_failed_quick_check_the_runner_must_pass_the_standard_level(host):
    host.broken[host.A] = checks.KERNEL
    fail_a_start(host)
    host.broken[host.A] = checks.SYCL
    fail_a_start(host)
    assert host.levels == ["quick", "standard"]


def test_a_runner_that_was_only_not_ready_owes_no_deeper_check(host):
    Reporter("one").quarantine("Docker does not answer.")
    host.listen()
    assert host.levels == ["quick"]


def test_a_runner_that_the_first_release_quarantined_stays_so_until_the_standard_level_passes(host):
    fields = {"quarantine": "A card is wrong.", "quarantined_at": 5.0, "setbacks": 3, "resets": 0, "rejected_id": None}
    fields |= {
        "versions": state.read_record("one").versions,
        "last_check": {"at": 5.0, "level": "quick", "status": "fail"},
    }
    paths.cycle_record("one").write_text(json.dumps({"schema": 1, **fields}))
    host.broken[host.A] = checks.PEER
    assert "--level standard" in fail_a_start(host)


def test_the_runner_first_sits_out_anothers_failure_and_then_retries_its_level(host):
    host.broken[host.A] = checks.MEMORY
    host.smoke("full")
    host.broken.clear()
    fail_a_start(host)
    assert host.levels == ["full"]
    host.listen()
    assert host.levels == ["full", "full"]
    assert state.read_record("one").quarantine is None


def test_the_runner_retries_the_image_that_failed(host):
    host.broken[host.A] = "jobs"
    host.smoke("quick", "jobs")
    fail_a_start(host)
    assert "--image jobs" in fail_a_start(host)
    host.broken.clear()
    host.listen()
    assert host.owed() == {}


def test_a_pass_that_leaves_a_failure_on_record_does_not_open_the_gate(host):
    host.broken[host.A] = checks.MEMORY
    host.smoke("full")
    fail_a_start(host)
    host.extra = [checks.MEMORY.warned("Only a part was tested.", remedy="Stop it.", device=host.A)]
    assert f"{host.A} is wrong" in fail_a_start(host)


def test_a_requested_memory_test_that_has_to_leave_the_card_out_keeps_the_runner_offline_and_says_why(host):
    requests.leave([host.A], Level.FULL)
    host.extra = [checks.MEMORY.warned("Process 7 holds it.", remedy="Stop it.", device=host.A)]
    assert "Process 7 holds it. Stop it." in fail_a_start(host)
    assert host.owed() == {host.A: "full"}


def test_a_failure_that_stays_because_the_card_is_occupied_says_so(host):
    host.broken[host.A] = checks.MEMORY
    host.smoke("full")
    fail_a_start(host)
    host.extra = [checks.MEMORY.warned("Process 7 holds it.", remedy="Stop it.", device=host.A)]
    assert "Process 7 holds it. Stop it." in fail_a_start(host)


def test_a_check_that_could_not_run_keeps_the_runner_offline_under_its_own_name(host):
    host.cannot_run = True
    assert fail_a_start(host) == "The check could not run, so no card is blamed: /tmp is full. Free some space."
    assert host.owed() == {}


def test_the_idle_check_does_not_run_a_level_that_is_owed_beside_a_listener(host):
    requests.leave([host.A], Level.FULL)
    host.checkpoint().while_idle()
    assert host.levels == []


@pytest.fixture
def arrive(host, tmp_path, monkeypatch):
    """Run the hook of a push against the supervisor's end of the socket."""
    (tmp_path / "event.json").write_text("{}")
    monkeypatch.setenv("GITHUB_EVENT_PATH", str(tmp_path / "event.json"))
    monkeypatch.setenv("GITHUB_EVENT_NAME", "push")
    monkeypatch.setenv("GITHUB_REPOSITORY", "acme/app")

    def run():
        with hook.HookSocket("one", os.getuid()) as hook_socket:
            supervisor = threading.Thread(target=hook_socket.answer, args=[lambda _: host.checkpoint().for_job()])
            supervisor.start()
            try:
                hook.admit(host.runner())
            finally:
                supervisor.join()

    return run


def test_the_hook_admits_a_job_to_cards_that_pass(arrive, capsys):
    arrive()
    assert "Healthy" in capsys.readouterr().out


def test_the_hook_refuses_a_job_that_slips_in_after_a_failure_that_its_own_check_would_miss(host, arrive):
    host.broken[host.A] = checks.MEMORY
    host.smoke("full")
    with pytest.raises(XpuciError, match="failed its check"):
        arrive()
    assert host.levels == ["full"]


def test_a_job_that_slips_in_after_a_request_waits_for_that_level(host, arrive):
    requests.leave([host.A], Level.FULL)
    arrive()
    assert host.levels == ["full"]


def test_the_hook_refuses_a_job_when_the_check_could_not_run(host, arrive):
    host.cannot_run = True
    with pytest.raises(XpuciError, match="could not check its hardware"):
        arrive()
    assert "could not run" in state.read_record("one").quarantine


def test_a_job_that_arrives_while_apt_replaces_the_compiler_waits_for_it(host, arrive, monkeypatch):
    script = "import fcntl, sys, time; fcntl.lockf(lock := open(sys.argv[1], 'w'), fcntl.LOCK_EX); print(flush=True)"

    def run(*arguments, **options):
        host.cannot_run = apt_locks.holder(apt_locks.DPKG) is not None
        return host.run(*arguments, **options)

    monkeypatch.setattr(smoke_run, "run", run)
    command = [sys.executable, "-c", f"{script}; time.sleep(0.7)", *apt_locks.DPKG]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as apt:
        apt.stdout.readline()
        arrive()
    assert host.levels == ["quick", "quick"]
    assert state.read_record("one").quarantine is None


def test_the_hook_refuses_a_job_when_the_check_breaks_off(arrive, monkeypatch):
    def run(*_, **__):
        raise OSError("No space left on device")

    monkeypatch.setattr(smoke_run, "run", run)
    with pytest.raises(XpuciError, match="could not check its hardware"):
        arrive()
    assert "No space left" in state.read_record("one").quarantine


def test_the_hook_refuses_a_job_when_no_supervisor_answers(host, arrive):
    with pytest.raises(XpuciError, match="could not check its hardware"):
        hook.admit(host.runner())


unreadable = pytest.mark.parametrize("content", ["{", '{"schema": 1, "jobs": []}', '{"schema": 2, "quarantine": "x"}'])


@unreadable
def test_a_runners_record_that_cannot_be_read_is_no_empty_one(host, content):
    paths.cycle_record("one").write_text(content)
    with pytest.raises(CannotTellError, match="left as it is"):
        state.read_record("one")


@unreadable
def test_a_runners_record_that_goes_bad_under_its_supervisor_is_not_overwritten(host, content):
    reporter = Reporter("one")
    paths.cycle_record("one").write_text(content)
    reporter.save()
    assert paths.cycle_record("one").read_text() == content
    assert "left as it is" in reporter.record_trouble


def test_a_record_that_was_repaired_is_not_overwritten_by_the_supervisor_that_could_not_read_it(host):
    paths.cycle_record("one").write_text("{")
    reporter = Reporter("one")
    paths.cycle_record("one").write_text('{"schema": 1, "quarantine": "A card is wrong."}')
    reporter.save()
    assert state.read_record("one").quarantine == "A card is wrong."
