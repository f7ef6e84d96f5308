"""The supervisor with a scripted listener, for what only runners newer than the lab's do."""

import json
import os
import pwd
import signal
import socket
import subprocess
import threading
import time
from types import SimpleNamespace

import pytest

from lab.waiting import wait_for
from plugins.module_utils.xpuci import paths, processes
from plugins.module_utils.xpuci.cycle import (
    drain,
    hook,
    hook_watch,
    listener,
    metrics,
    state,
    status,
    supervisor,
)
from plugins.module_utils.xpuci.cycle.checkpoint import Checkpoint
from plugins.module_utils.xpuci.errors import CannotTellError, XpuciError
from plugins.module_utils.xpuci.health import record as health
from plugins.module_utils.xpuci.health import requests
from plugins.module_utils.xpuci.runner import records, upkeep
from plugins.module_utils.xpuci.spec import config
from plugins.module_utils.xpuci.spec.levels import Level
from plugins.module_utils.xpuci.spec.policy import Policy

LISTENS = """
echo "SessionCreated:$(date -u +%FT%T.0Z)" >$RUNNER_PERFLOG/Runner.perf
echo "Current runner version: '2.336.0'"; echo "$(date -u '+%F %TZ'): Listening for Jobs"
"""
IS_OFFERED_A_JOB = 'echo "MessageReceived_RunnerJobRequest:$(date -u +%FT%T.0Z)" >>$RUNNER_PERFLOG/Runner.perf\n'
DOWNLOADS = "echo 'Runner update in progress, do not shutdown runner.'; echo 'Downloading 2.337.0 runner'\n"
FAILS = "echo 'Runner update failed: No route.'; echo 'Runner update process finished.'\n"


@pytest.fixture
def runner(host_root, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (paths.LIVE_RUNNERS / "one").mkdir(parents=True)
    paths.JOB_SCRIPTS.mkdir(parents=True)
    paths.STATE_DIR.mkdir(parents=True)
    paths.JOB_STARTED_HOOK.write_text(f"echo {hook.REHEARSED}")
    account = pwd.getpwuid(os.getuid())
    return SimpleNamespace(
        name="one",
        folder=tmp_path,
        account=account,
        seat=config.Seat("one", account.pw_name),
        host=config.HostConfig(docker=False),
        cards=(),
        obstacle=None,
        settings=SimpleNamespace(idle_check_seconds=float("inf"), stop_grace_seconds=1, policy=None),
        environment=lambda _: {"PATH": os.defpath},
    )


@pytest.fixture
def serve(runner, monkeypatch):
    """Run one start of the supervisor, and return each state that it published."""
    published = []
    monkeypatch.setattr(metrics, "publish", published.append)
    monkeypatch.setattr(upkeep, "before_listening", lambda *_: None)
    monkeypatch.setattr(processes, "in_unit", lambda _: [])
    monkeypatch.setattr(supervisor, "signal", SimpleNamespace(signal=lambda *_: None, SIGTERM=None))

    def prepare(self):
        self._readiness = SimpleNamespace(hook_stamp="", obstacle=lambda: runner.obstacle, await_docker=lambda: None)
        self._checkpoint = Checkpoint(runner, self._reporter)
        return runner

    monkeypatch.setattr(supervisor.Supervisor, "_prepare", prepare)
    monkeypatch.setattr(supervisor.Supervisor, "_wait_while", lambda *_: None)
    monkeypatch.setattr(listener, "subprocess", SimpleNamespace(**vars(subprocess) | {"Popen": start_with_own_groups}))

    def run(script, start=LISTENS, **registered):
        registration = records.Registration("one", runner.seat.user, "http://127.0.0.1/acme", **registered)
        monkeypatch.setattr(records, "load", lambda _: records.RegistrationRecord(registration))
        program = runner.folder / "bin/Runner.Listener"
        program.parent.mkdir()
        # In the background, because bash can lose a SIGINT that comes while it waits for a foreground command.
        body = f"{{ :\n{start}{script}\n}} &\nwait $!"
        program.write_text(f"#!/bin/bash\ntrap 'touch dismissed; kill $!; exit 0' INT\n{body}")
        program.chmod(0o755)
        supervisor.Supervisor("one").run()
        return published

    return run


def start_with_own_groups(command, *, extra_groups, **options):
    """Only root may set a child's groups. And unlike systemd, a shell has its background jobs ignore SIGINT."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        return subprocess.Popen(command, **options)
    finally:
        signal.signal(signal.SIGINT, before)


def idles(seconds):
    return f"for _ in $(seq {int(seconds * 10)}); do sleep 0.1; done\n"


def test_a_withdrawn_offer_is_no_failure_for_an_ephemeral_runner(serve):
    assert "retrying" not in [sample.state for sample in serve(IS_OFFERED_A_JOB, ephemeral=True)]
    assert state.read_record("one").setbacks == 0


@pytest.mark.parametrize(
    ("script", "is_ephemeral"),
    [
        ("", True),
        (IS_OFFERED_A_JOB, False),
        (f"{IS_OFFERED_A_JOB}echo 'The runner no longer exists on the server. Cleaning up local configuration.'", True),
    ],
)
def test_any_other_exit_without_a_job_is_a_failure(serve, script, is_ephemeral):
    assert "exited with status 0" in serve(script, ephemeral=is_ephemeral)[-1].reason
    assert state.read_record("one").setbacks == 1


def test_a_retired_version_is_known_by_its_exit_status_whatever_githubs_words(serve):
    script = (
        "echo 'An error occurred: Forbidden'; [ $ACTIONS_RUNNER_RETURN_VERSION_DEPRECATED_EXIT_CODE ] && exit 7; exit 1"
    )
    assert "Raise actions_runner_version" in serve(script)[-1].reason


OUTDATED = state.RunnerRecord(update_failure="It could not.", outdated_version="2.336.0")


def test_the_first_failed_update_is_a_failure_so_that_the_next_start_looks_for_the_release(serve):
    last = serve(DOWNLOADS + FAILS + idles(20))[-1]
    assert last.state == "retrying"
    assert last.reason == "The runner could not update itself: No route."
    assert state.read_record("one").setbacks == 1


def test_after_a_later_one_it_listens_on_with_a_reason(serve, runner):
    state.write_record("one", OUTDATED)
    listening = [sample for sample in serve(DOWNLOADS + FAILS + idles(1)) if sample.state == "listening"][-1]
    assert listening.reason == "The runner could not update itself: No route."
    assert listening.update_failed
    assert not (runner.folder / "dismissed").exists()


def test_a_listener_that_has_idled_for_a_day_is_started_afresh(serve, runner, monkeypatch):
    monkeypatch.setattr(supervisor, "_LONGEST_IDLE_SECONDS", 1)
    serve(idles(20))
    assert (runner.folder / "dismissed").exists()
    assert state.read_record("one").setbacks == 0


def test_an_update_script_that_does_not_finish_is_a_failed_update(serve):
    serve(f"{DOWNLOADS}exit 4")
    assert "its script did not finish" in state.read_record("one").update_failure


def test_a_runner_that_may_no_longer_update_itself_forgets_that_it_could_not(serve):
    state.write_record("one", OUTDATED)
    serve("", self_update=False)
    assert state.read_record("one").update_failure is None


@pytest.mark.parametrize(("record", "dismissed"), [(state.RunnerRecord(), False), (OUTDATED, True)])
def test_a_drain_waits_for_an_update_but_not_for_one_that_keeps_failing(serve, runner, record, dismissed):
    state.write_record("one", record)
    drain.drain("ops", "")
    paths.DRAINS.rename("drains")
    serve(f"{DOWNLOADS}mv drains {paths.DRAINS}\n{idles(2)}")
    assert (runner.folder / "dismissed").exists() is dismissed


@pytest.mark.parametrize(("offer", "dismissed"), [("", True), (IS_OFFERED_A_JOB, False)])
def test_a_listener_that_lost_contact_is_started_afresh_unless_a_job_is_coming(serve, runner, offer, dismissed):
    serve(f"{offer}echo 'Runner connect error: Service Unavailable. Retrying until reconnected.'\n{idles(2)}")
    assert (runner.folder / "dismissed").exists() is dismissed


def after_start(runner, action):
    """Act once the scripted listener has run the line that this returns."""

    def wait():
        wait_for((runner.folder / "started").exists, "the listener")
        action()

    threading.Thread(target=wait, daemon=True).start()
    return "touch started\n"


def fail_a_check():
    fault = health.Fault("smoke.sycl", Level.FULL, "Wrong.", "Mend it.", 0)
    health.update("cpu-one", lambda _: health.HealthRecord((fault,)))


def request_a_check():
    requests.open_folder()
    requests.leave(["cpu-one"], Level.FULL)


@pytest.mark.parametrize("action", [fail_a_check, request_a_check])
@pytest.mark.parametrize(
    ("job", "dismissed"), [("", True), ("""echo "$(date -u '+%F %TZ'): Running job: a"\n""", False)]
)
def test_anothers_failed_check_sends_an_idle_listener_away_and_ends_no_job(serve, runner, action, job, dismissed):
    serve(job + after_start(runner, action) + idles(20 if dismissed else 1))
    assert (runner.folder / "dismissed").exists() is dismissed


def test_a_listener_leaves_with_the_reason_when_a_job_would_lack_something(serve, runner):
    runner.obstacle = "Docker does not answer."
    serve(idles(20))
    assert (runner.folder / "dismissed").exists()
    assert state.read_record("one").quarantine == "Docker does not answer."


def test_a_listener_that_says_nothing_at_its_start_has_a_reason(serve, monkeypatch):
    monkeypatch.setattr(listener, "_CONNECT_SECONDS", 0)
    assert any("GitHub does not answer" in sample.reason for sample in serve(idles(1), start=""))


def test_a_job_that_succeeds_without_asking_takes_the_runner_offline(serve):
    script = """echo "$(date -u '+%F %TZ'): Running job: a"; echo 'Job a completed with result: Succeeded'"""
    assert serve(script)[-1].state == "quarantined"
    assert state.read_record("one").jobs["unadmitted"] == 1


def test_a_job_that_fails_before_its_hook_is_an_ordinary_failure(serve):
    script = """echo "$(date -u '+%F %TZ'): Running job: a"; echo 'Job a completed with result: Failed'"""
    assert "quarantined" not in [sample.state for sample in serve(script)]
    assert state.read_record("one").jobs["failed"] == 1


DEBUGGED_JOB = """
mkdir _diag; cp /bin/bash Runner.Worker
echo "$(date -u '+%F %TZ'): Running job: a"
./Runner.Worker -c 'exec 3>_diag/Worker_1.log
    echo "[$(date -u "+%F %TZ") INFO JobExtension] Debugger enabled — starting inside Set up job" >&3
    for _ in {1..20}; do sleep 0.1; done; touch debugged'
echo 'Job a completed with result: Failed'
"""


@pytest.mark.parametrize(("policy", "is_debugged"), [(None, True), (Policy(), False)])
def test_the_debugger_cannot_run_commands_before_a_policy_has_seen_the_job(serve, runner, policy, is_debugged):
    runner.settings.policy = policy
    assert "quarantined" not in [sample.state for sample in serve(DEBUGGED_JOB)]
    assert (runner.folder / "debugged").exists() is is_debugged


@pytest.mark.parametrize("script", ["", "if true; then", f"echo {hook.REHEARSED}; false", None])
def test_a_hook_that_does_not_reach_the_tool_fails_its_rehearsal(runner, script):
    hook_watch.rehearse(runner)
    paths.JOB_STARTED_HOOK.unlink()
    if script is not None:
        paths.JOB_STARTED_HOOK.write_text(script)
    with pytest.raises(XpuciError, match="could not keep a job out"):
        hook_watch.rehearse(runner)


def test_a_hook_that_hangs_up_has_not_passed_the_policy(runner):
    refusals = []
    with hook.HookSocket("one", os.getuid()) as hook_socket:
        with socket.socket(socket.AF_UNIX) as caller:
            caller.connect(str(paths.hook_socket("one")))
        hook_socket.answer(refusals.append)
    assert refusals == ["its hook broke off"]


def test_the_first_releases_record_keeps_its_counts(runner):
    jobs = {"succeeded": 7, "failed": 1, "canceled": 0, "refused": 0, "interrupted": 0}
    paths.CYCLE_RECORDS.mkdir()
    paths.cycle_record("one").write_text(json.dumps({"schema": 1, "jobs": jobs}))
    assert state.read_record("one").jobs == jobs | {"unadmitted": 0}


@pytest.mark.parametrize(("days", "warned"), [(6, False), (8, True)])
def test_a_runner_that_has_long_been_offline_is_told_that_github_will_drop_it(runner, monkeypatch, days, warned):
    monkeypatch.setattr(config, "load", lambda: config.HostConfig(seats=(runner.seat,)))
    state.write("one", state.State(state.Phase.QUARANTINED, time.time(), "", "A card is broken."))
    state.write_record("one", state.RunnerRecord(quarantined_at=time.time() - days * 86400))
    assert ("14 days" in status.read().findings[0].remedy) is warned


def test_a_silent_systemd_does_not_mean_that_a_runner_is_stopped(runner, monkeypatch):
    monkeypatch.setattr(config, "load", lambda: config.HostConfig(seats=(runner.seat,)))
    monkeypatch.setenv("PATH", str(runner.folder))
    with pytest.raises(CannotTellError, match="systemd does not say"):
        status.read()
