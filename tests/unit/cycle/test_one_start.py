"""One whole start of the supervisor, from its stored settings to the clean-up. The test plays the job's hook."""

import os
import signal
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from lab.waiting import wait_for
from plugins.module_utils.xpuci import paths, processes
from plugins.module_utils.xpuci.cli.main import main
from plugins.module_utils.xpuci.cycle import cdi, drain, gate, hook, listener, locks, quarantine, state, supervisor
from plugins.module_utils.xpuci.cycle.state import Phase
from plugins.module_utils.xpuci.findings import Report
from plugins.module_utils.xpuci.runner import upkeep
from plugins.module_utils.xpuci.smoke import smoke_run
from plugins.module_utils.xpuci.spec import checks

# It runs each line that the test writes to the pipe `orders`.
LISTENER = """#!/bin/bash
trap 'exit 0' INT
exec 3<>orders 4<> <(:)
touch started
echo "SessionCreated:$(date -u +%FT%T.0Z)" >$RUNNER_PERFLOG/Runner.perf
echo "$(date -u '+%F %TZ'): Listening for Jobs"
# A read that runs out of time would lose the start of a line.
while ((SECONDS < 30)); do if read -t 0 -u 3; then read -r -u 3 order; eval "$order"; else read -t 0.01 -u 4; fi; done
"""
RIGHT = checks.SYCL.passed("Right.")
WRONG = checks.SYCL.failed("The answers are wrong.", remedy="Mend it.")


def until(condition):
    return wait_for(condition, "the supervisor", timeout=20, pause=0.005)


class Unit:
    def __init__(self):
        self.folder = paths.runner_folder("one")
        self.finding = RIGHT

    def run(self, play):
        """The supervisor needs the main thread for its signals, so `play` gets another. Return what `play` does."""

        def guarded():
            try:
                return play()
            except BaseException:
                self.order("exit 1")
                self.stop()
                raise

        with ThreadPoolExecutor(1) as pool:
            played = pool.submit(guarded)
            supervisor.Supervisor("one").run()
            return played.result()

    def reaches(self, phase):
        return until(lambda: (now := state.read("one")) and now.phase is phase and now)

    def run_until(self, phase):
        """Return the state in that phase, and ask for the next start."""

        def play():
            now = self.reaches(phase)
            state.request_rechecks()
            return now

        return self.run(play)

    def order(self, line):
        with (self.folder / "orders").open("r+b", buffering=0) as pipe:
            pipe.write(f"{line}\n".encode())

    def stop(self):
        os.kill(os.getpid(), signal.SIGTERM)

    def job(self, before=lambda: None, during=lambda: None):
        """Serve one job, and return the exit status of its hook."""

        def play():
            self.reaches(Phase.LISTENING)
            before()
            self.order('''echo "$(date -u '+%F %TZ'): Running job: build"''')
            self.reaches(Phase.BUSY)
            status = main(["cycle", "started", "one"])
            during()
            self.order(f"echo 'Job build completed with result: {'Failed' if status else 'Succeeded'}'; exit 0")
            return status

        return self.run(play)

    @property
    def record(self):
        return state.read_record("one")

    def check(self, *_, **__):
        return Report([self.finding], {"cards": [], "affinity_mask": None, "versions": {}})


@pytest.fixture
def unit(provision, spawn, monkeypatch):
    provision()
    unit = Unit()
    for folder in (unit.folder / "bin", paths.LIVE_RUNNERS / "one", paths.JOB_SCRIPTS):
        folder.mkdir(parents=True)
    paths.JOB_STARTED_HOOK.write_text(f"echo {hook.REHEARSED}")
    (unit.folder / "bin/Runner.Listener").write_text(LISTENER)
    (unit.folder / "bin/Runner.Listener").chmod(0o755)
    os.mkfifo(unit.folder / "orders")
    monkeypatch.setattr(smoke_run, "run", unit.check)
    monkeypatch.setattr(gate, "stack_versions", dict)
    monkeypatch.setattr(cdi.pci, "find_cards", list)
    monkeypatch.setattr(upkeep, "before_listening", lambda *_: None)
    monkeypatch.setattr(supervisor, "_POLL_SECONDS", 0.01)
    monkeypatch.setattr(listener, "subprocess", SimpleNamespace(**vars(subprocess) | {"Popen": with_own_groups}))
    monkeypatch.delenv("NOTIFY_SOCKET", raising=False)
    monkeypatch.setenv("GITHUB_REPOSITORY", "acme/widgets")
    monkeypatch.setenv("GITHUB_EVENT_NAME", "push")
    # A shell has its background jobs ignore SIGINT, and the listener would inherit that.
    handlers = {
        signal.SIGINT: signal.signal(signal.SIGINT, signal.default_int_handler),
        signal.SIGTERM: signal.signal(signal.SIGTERM, lambda *_: None),
    }
    yield unit
    for number, handler in handlers.items():
        signal.signal(number, handler)


def with_own_groups(command, *, extra_groups, **options):
    """Only root may set a child's groups."""
    return subprocess.Popen(command, **options)


def test_a_job_on_sound_hardware_is_admitted_and_counted(unit):
    assert unit.job() == 0
    assert unit.record.jobs["succeeded"] == 1
    assert unit.record.quarantine is None
    assert unit.record.job_started_at is None


def test_while_a_job_runs_nobody_else_gets_its_cards_or_an_idle_host(unit):
    def try_both():
        with locks.borrow_seat("one") as has_seat, locks.idle_host() as is_idle:
            assert not has_seat
            assert not is_idle

    assert unit.job(during=try_both) == 0


def test_a_job_that_the_policy_refuses_leaves_the_runner_in_service(unit, provision, capsys):
    provision(policy={"repositories": ["acme/gadgets"], "events": [], "workflows": [], "forks": False})
    assert unit.job() == 1
    assert "::error::This runner's admission policy refuses the job" in capsys.readouterr().out
    assert unit.record.jobs["refused"] == 1
    assert unit.record.quarantine is None


def test_hardware_that_breaks_while_it_listens_stops_the_job_and_the_runner(unit, capsys):
    assert unit.job(before=lambda: setattr(unit, "finding", WRONG)) == 1
    assert "::error::The runner's hardware failed its check" in capsys.readouterr().out
    assert unit.record.jobs["refused"] == 1
    assert "The answers are wrong." in unit.record.quarantine


def test_what_a_job_leaves_running_is_ended_gently_and_a_neighbours_process_is_not(unit, spawn):
    left = []
    neighbours = spawn(["sleep", "60"], paths.runner_unit("one-b"))
    unit.job(during=lambda: left.append(spawn(["sleep", "60"], paths.runner_unit("one"))))
    assert left[0].poll() == -signal.SIGTERM
    assert neighbours.poll() is None


def test_a_stop_lets_the_running_job_finish(unit):
    assert unit.job(during=unit.stop) == 0
    assert unit.record.jobs["succeeded"] == 1
    assert state.read("one").phase is Phase.STOPPED


def test_a_stop_sends_an_idle_listener_away(unit):
    unit.run(lambda: unit.reaches(Phase.LISTENING) and unit.stop())
    assert state.read("one").phase is Phase.STOPPED
    assert unit.record.setbacks == 0


def test_new_settings_send_an_idle_listener_away(unit, provision):
    unit.run(lambda: unit.reaches(Phase.LISTENING) and provision(stop_grace_seconds=2))
    assert unit.record.setbacks == 0


def test_hardware_that_fails_at_the_start_gets_no_listener(unit):
    unit.finding = WRONG
    assert "The answers are wrong." in unit.run_until(Phase.QUARANTINED).reason
    assert not (unit.folder / "started").exists()


def test_a_hook_that_could_not_refuse_a_job_gets_no_listener(unit):
    paths.JOB_STARTED_HOOK.write_text("")
    assert "could not keep a job out" in unit.run_until(Phase.QUARANTINED).reason
    assert not (unit.folder / "started").exists()


def test_a_damaged_record_gets_no_listener_and_is_left_as_it_is(unit):
    paths.CYCLE_RECORDS.mkdir(parents=True)
    paths.cycle_record("one").write_text("{")
    assert "is damaged" in unit.run_until(Phase.QUARANTINED).reason
    assert paths.cycle_record("one").read_text() == "{"


def test_missing_settings_name_the_file_and_the_playbook(unit):
    paths.CYCLE_SETTINGS.unlink()
    assert "cycle.json does not exist. Run site.yml" in unit.run_until(Phase.QUARANTINED).reason


def test_a_listener_that_is_missing_is_no_fault_of_the_hardware(unit):
    (unit.folder / "bin/Runner.Listener").unlink()
    assert "The listener cannot be started" in unit.run_until(Phase.RETRYING).reason
    assert unit.record.quarantine is None


@pytest.mark.parametrize("has_settings", [True, False])
def test_a_drained_runner_waits_and_then_starts_afresh_to_read_the_new_settings(unit, has_settings):
    paths.LIVE_RUNNERS.rename(elsewhere := paths.LIVE_RUNNERS.with_name("elsewhere"))
    drain.drain("ops", "new firmware")
    elsewhere.rename(paths.LIVE_RUNNERS)
    if not has_settings:
        paths.CYCLE_SETTINGS.unlink()

    def play():
        assert unit.reaches(Phase.DRAINED).reason == "ops: new firmware"
        drain.resume("ops")

    unit.run(play)
    assert not (unit.folder / "started").exists()
    assert unit.record.quarantine is None


def test_a_hold_on_the_host_keeps_the_runner_offline(unit):
    quarantine.hold_host("No rollback.", None)

    def play():
        assert "No rollback." in unit.reaches(Phase.QUARANTINED).reason
        quarantine.release_host()

    unit.run(play)
    assert not (unit.folder / "started").exists()


def test_systemd_hears_that_the_runner_listens(unit, host_root, monkeypatch):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(str(host_root / "notify"))
        systemd.settimeout(20)
        monkeypatch.setenv("NOTIFY_SOCKET", str(host_root / "notify"))

        def play():
            message = next(it for it in iter(lambda: systemd.recv(999), b"") if b"listening" in it)
            unit.stop()
            return message

        assert unit.run(play) == b"READY=1\nSTATUS=listening "


WORKER = """exec 3>_diag/Worker_1.log
say() { echo "[$(date -u '+%F %TZ') INFO $1] $2" >&3; }
say Worker 'Listening for cancel message from the channel.'
say StepsRunner "Processing step: DisplayName='Set up runner'"
[ "$1" = skips-the-hook ] && say StepsRunner 'Step result: Failed'
sleep 10 & trap 'kill $!; touch cancelled; exit' TERM; touch working; wait; touch stepped
"""


def run_a_worker(unit, how):
    (unit.folder / "worker.sh").write_text(WORKER)

    def play():
        unit.reaches(Phase.LISTENING)
        unit.order(
            """mkdir _diag; cp /bin/bash Runner.Worker; echo "$(date -u '+%F %TZ'): Running job: a"; """
            f"./Runner.Worker worker.sh {how}; echo 'Job a completed with result: Failed'; exit 0"
        )
        now = unit.reaches(Phase.QUARANTINED)
        state.request_rechecks()
        return now

    return unit.run(play)


def test_a_worker_that_goes_past_its_hook_without_admission_is_killed(unit):
    assert "A job was not admitted" in run_a_worker(unit, "skips-the-hook").reason
    assert not (unit.folder / "stepped").exists()
    assert not (unit.folder / "cancelled").exists()
    assert unit.record.jobs["unadmitted"] == 1


def test_a_job_that_comes_as_the_hook_is_emptied_is_cancelled(unit, monkeypatch):
    open_file = processes.open_file

    def empty_the_hook_before_the_log_is_found(*_):
        if (unit.folder / "working").exists():
            paths.JOB_STARTED_HOOK.write_text("")
            monkeypatch.setattr(processes, "open_file", open_file)

    monkeypatch.setattr(processes, "open_file", empty_the_hook_before_the_log_is_found)
    assert "could not keep a job out" in run_a_worker(unit, "waits").reason
    assert (unit.folder / "cancelled").exists()
