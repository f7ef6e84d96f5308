"""The main process of a runner's unit. It runs as root, serves one job and exits; systemd then starts it again."""

import contextlib
import signal
import threading
import time
from collections.abc import Callable

from ..errors import XpuciError
from ..findings import Report
from ..runner import records
from . import cdi, containers, disk, drain, gate, hook, layout, locks, processes, quarantine, state, workspace
from .listener import UPDATE_EXITS, Listener
from .reporter import Reporter, log, notify
from .runner import Runner
from .state import Phase

_POLL_SECONDS = 0.2
_LONGEST_BACK_OFF = 300
_UPDATE_SECONDS = 180
# A listener that has lasted this long has proven its registration and its version.
_STEADY_SECONDS = 60


class Supervisor:
    def __init__(self, name: str) -> None:
        self._name = name
        self._reporter = Reporter(name)
        self._record = self._reporter.record
        self._stopping = False
        self._refused = False
        self._checked_at = 0.0

    def run(self) -> None:
        signal.signal(signal.SIGTERM, self._stop_after_job)
        self._reporter.enter(Phase.STARTING)
        try:
            if runner := self._prepare():
                self._serve(runner)
        except _ListenerError as error:
            self._sit_out(Phase.RETRYING, str(error))
        except (XpuciError, OSError) as error:
            self._record.quarantine = str(error)
            self._record.quarantined_at = self._record.quarantined_at or time.time()
            self._sit_out(Phase.QUARANTINED, str(error))
        if self._stopping:
            self._reporter.enter(Phase.STOPPED)

    def _prepare(self) -> Runner | None:
        """Return None if the supervisor should start afresh instead of listening."""
        try:
            runner = Runner.load(self._name)
        except XpuciError:
            # site.yml writes a host's files one after the other, and drains the runners while it does.
            if self._wait_while_barred():
                return None
            raise
        self._reporter.cards = runner.cards
        self._clean_up(runner)
        self._reporter.enter(Phase.CHECKING)
        if self._wait_while_barred():
            return None
        workspace.reclaim(runner.folder, runner.account.pw_uid, runner.account.pw_gid)
        disk.make_room(runner, log)
        disk.require_room(runner)
        if runner.host.docker:
            containers.require_engine()
        with locks.seat(self._name):
            report = self._check(runner)
            if not report.healthy:
                gate.reset_failed_cards(runner, self._record, report, log)
                raise XpuciError(gate.reason(report))
        if self._record.quarantine:
            log("The runner is healthy again.")
            self._record.quarantine = self._record.quarantined_at = None
            self._record.setbacks = 0
            self._reporter.save()
        cdi.publish(self._name, runner.cards)
        return None if self._should_leave() else runner

    def _serve(self, runner: Runner) -> None:
        with hook.Door(self._name, runner.account.pw_uid) as door, contextlib.ExitStack() as job_locks:
            record = records.load(self._name)
            registration = record.registration if record else None
            listener = self._start_listener(runner, record)
            dismissed = False
            while listener.exit_code is None and not dismissed:
                knocked = listener.follow(_POLL_SECONDS, *door.waiting())
                if (knocked or listener.said.job is not None) and not self._record.job_uncounted:
                    self._begin_job(listener.said.job or "", job_locks)
                if knocked:
                    door.answer(lambda refusal: self._admit(runner, refusal))
                if not self._record.job_uncounted:
                    dismissed = self._tend_idle(runner, listener)
            listener.follow(0)
            if listener.said.job is not None and not self._record.job_uncounted:
                self._begin_job(listener.said.job, job_locks)
            if listener.said.rejected and registration:
                self._record.rejected_id = registration.id
            had_job = self._record.job_uncounted
            self._count_job("refused" if self._refused else listener.said.result)
            if listener.exit_code in UPDATE_EXITS:
                self._await_update(runner)
            self._clean_up(runner)
        if listener.exit_code in UPDATE_EXITS and registration and registration.ephemeral:
            raise _ListenerError("GitHub wants a newer runner. Raise actions_runner_version and rerun site.yml.")
        if not (dismissed or listener.exit_code in UPDATE_EXITS or (had_job and listener.said.result)):
            raise _ListenerError(listener.failure())

    def _start_listener(self, runner: Runner, record: records.Record | None) -> Listener:
        self._reporter.enter(Phase.CONNECTING)
        try:
            if record and record.registration.ephemeral:
                from ..runner import ephemeral

                ephemeral.renew(record, runner.seat.environment)
            return Listener(runner, self._record.affinity_mask)
        except XpuciError as error:
            raise _ListenerError(str(error)) from error

    def _tend_idle(self, runner: Runner, listener: Listener) -> bool:
        """Return whether the listener was sent away."""
        said = listener.said
        if said.updating:
            self._reporter.enter(Phase.UPDATING)
        elif said.listened and not said.trouble:
            self._reporter.enter(Phase.LISTENING)
            if time.time() - self._reporter.now.since > _STEADY_SECONDS:
                self._record.setbacks = 0
        else:
            self._reporter.enter(Phase.CONNECTING, listener.connection_trouble)
        if not self._record.quarantine and time.monotonic() - self._checked_at > runner.settings.idle_check_seconds:
            with locks.seat(self._name, wait=False) as free:
                if free:
                    self._recheck(runner)
        # Another runner's card may have dropped out, and so renumbered ours.
        renumbered = self._record.affinity_mask != listener.mask
        if not (self._record.quarantine or renumbered or self._should_leave()):
            return False
        with listener.paused() as idle:
            if idle:
                listener.interrupt()
        if idle:
            listener.await_exit()
        else:
            # Let it get on with the job that it is fetching.
            listener.follow(1)
        return idle

    def _begin_job(self, job: str, held: contextlib.ExitStack) -> None:
        self._record.job_uncounted, self._record.job_started_at = True, time.time()
        self._reporter.save()
        # An admin's smoke run may hold the seat. The job then waits for it in its hook.
        held.enter_context(locks.seat(self._name))
        held.enter_context(locks.running_job())
        self._reporter.enter(Phase.BUSY, job=job)

    def _admit(self, runner: Runner, refusal: str | None) -> Report | None:
        self._refused = True
        if refusal:
            log(f"Refused a job: {refusal}.")
            return None
        report = self._recheck(runner)
        self._refused = not (report and report.healthy)
        return report

    def _recheck(self, runner: Runner) -> Report | None:
        """Raises nothing: the listener is running, and must be sent away in good order."""
        try:
            report = self._check(runner)
            reason = None if report.healthy else gate.reason(report)
        except (XpuciError, OSError) as error:
            report, reason = None, f"The hardware could not be checked: {error}"
        if reason:
            self._record.quarantine, self._record.quarantined_at = reason, time.time()
            self._reporter.save()
        return report

    def _check(self, runner: Runner) -> Report:
        report = gate.check(runner, self._record)
        self._checked_at = time.monotonic()
        self._reporter.checked(report)
        return report

    def _count_job(self, result: str | None) -> None:
        if self._record.job_uncounted:
            self._record.jobs[result if result and result in state.JOB_RESULTS else "interrupted"] += 1
            self._record.job_uncounted = False
            self._record.setbacks = 0 if result else self._record.setbacks
            self._reporter.save()

    def _clean_up(self, runner: Runner) -> None:
        """Also at the start: a crash or a reboot may have cut the last clean-up short."""
        self._count_job(None)
        if started_at := self._record.job_started_at:
            self._reporter.enter(Phase.CLEANING)
        grace = runner.settings.stop_grace_seconds
        if started_at and runner.host.docker:
            for name in containers.remove_from_job(self._name, runner.folder / "_work", started_at, grace):
                log(f"Removed the container {name}, which the job left.")
        if count := processes.end_leftovers(self._name, grace):
            log(f"Ended {count} leftover processes.")
        if started_at:
            self._record.job_started_at = None
            self._reporter.save()

    def _await_update(self, runner: Runner) -> None:
        """The update script outlives the listener, and would be killed with the unit."""
        self._reporter.enter(Phase.UPDATING)
        deadline = time.monotonic() + _UPDATE_SECONDS
        while processes.in_unit(self._name) and time.monotonic() < deadline:
            if (runner.folder / "update.finished").exists():
                return
            time.sleep(_POLL_SECONDS)

    def _wait_while_barred(self) -> bool:
        """Return whether it had to wait. What it read before the wait is then out of date."""

        def is_barred() -> bool:
            if hold := quarantine.host_hold():
                self._reporter.enter(Phase.QUARANTINED, hold)
            elif drains := drain.covering(self._name):
                self._reporter.enter(Phase.DRAINED, "; ".join(map(str, drains)))
            return bool(hold or drains)

        if barred := is_barred():
            self._wait_while(is_barred)
        return barred

    def _sit_out(self, phase: Phase, reason: str) -> None:
        self._record.setbacks += 1
        self._reporter.save()
        self._reporter.enter(phase, reason)
        until = time.monotonic() + quarantine.back_off(self._record.setbacks, _LONGEST_BACK_OFF)
        self._wait_while(lambda: time.monotonic() < until and not layout.recheck(self._name).exists())

    def _wait_while(self, condition: Callable[[], bool]) -> None:
        while not self._stopping and condition():
            time.sleep(_POLL_SECONDS)

    def _should_leave(self) -> bool:
        try:
            barred = bool(drain.obstacles([self._name]))
        except XpuciError:
            # The next start reports the damaged file. Raising here could cost a job that is just arriving.
            barred = True
        return self._stopping or barred or state.configuration_stamp(self._name) != self._reporter.stamp

    def _stop_after_job(self, *_: object) -> None:
        self._stopping = True
        threading.Thread(target=self._hold_off_systemd, daemon=True).start()

    def _hold_off_systemd(self) -> None:
        """In a thread, because a job's check, its wait for a lock or its clean-up may each outlast the stop timeout."""
        while True:
            if self._record.job_started_at or self._reporter.now.phase is Phase.UPDATING:
                notify("EXTEND_TIMEOUT_USEC=90000000")
            time.sleep(5)


class _ListenerError(XpuciError):
    """The trouble is with GitHub or the registration. The hardware is not in doubt."""
