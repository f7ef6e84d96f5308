"""The main process of a runner's unit. It runs as root, serves one job and exits; systemd then starts it again."""

import contextlib
import signal
import time
from collections.abc import Callable

from .. import paths
from ..errors import XpuciError
from ..findings import Report
from ..health import requests
from ..runner import records, upkeep
from ..system_log import log
from . import after_job, cdi, disk, drain, gate, hook, hook_watch, locks, quarantine, self_update, state, workspace
from .checkpoint import Checkpoint
from .hook_watch import HookWatch
from .listener import UPDATE_EXITS, Listener
from .listener_log import RAISE_VERSION
from .readiness import NotReadyError, Readiness
from .reporter import Reporter
from .runner import Runner
from .state import Phase
from .stop_timeout import StopTimeout

_POLL_SECONDS = 0.2
_LONGEST_BACK_OFF = 300
# Looking whether Docker or room on the disk is back loads no card.
_LONGEST_BACK_OFF_UNTIL_READY = 15
# A listener that has lasted this long has proven its registration and its version.
_STEADY_SECONDS = 60
# New releases of the runner are looked for only between two listeners.
_LONGEST_IDLE_SECONDS = 24 * 3600


class Supervisor:
    # Both are there once the runner's configuration has been read.
    _readiness: Readiness
    _checkpoint: Checkpoint

    def __init__(self, name: str) -> None:
        self._name = name
        self._reporter = Reporter(name)
        self._record = self._reporter.record
        self._stopping = False
        self._refused = self._admitted = False
        self._listener: Listener | None = None
        self._stop_timeout = StopTimeout(name, self._has_job)

    def run(self) -> None:
        with self._stop_timeout:
            self._run()

    def _run(self) -> None:
        signal.signal(signal.SIGTERM, self._stop_after_job)
        self._reporter.enter(Phase.STARTING)
        try:
            if runner := self._prepare():
                self._serve(runner)
        except _ListenerError as error:
            self._sit_out(Phase.RETRYING, str(error))
        except (XpuciError, OSError) as error:
            self._reporter.quarantine(str(error))
            longest = _LONGEST_BACK_OFF_UNTIL_READY if isinstance(error, NotReadyError) else _LONGEST_BACK_OFF
            self._sit_out(Phase.QUARANTINED, str(error), longest)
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
        self._readiness, self._checkpoint = Readiness(runner), Checkpoint(runner, self._reporter)
        after_job.clean_up(self._reporter, runner)
        self._reporter.enter(Phase.CHECKING)
        if self._wait_while_barred():
            return None
        if self._reporter.record_trouble:
            raise XpuciError(self._reporter.record_trouble)
        workspace.reclaim(runner.folder, runner.account.pw_uid, runner.account.pw_gid)
        disk.make_room(runner, log)
        self._readiness.require()
        requests.open_folder()
        self._checkpoint.before_listening()
        cdi.publish(self._name, runner.cards)
        return None if self._should_leave(runner) else runner

    def _serve(self, runner: Runner) -> None:
        with hook.HookSocket(self._name, runner.account.pw_uid) as hook_socket, contextlib.ExitStack() as job_locks:
            record = records.load(self._name)
            registration = record.registration if record else None
            listener = self._listener = self._start_listener(runner, record)
            with HookWatch(runner, listener, self._readiness.hook_stamp) as watch:
                dismissed = self._attend(runner, listener, hook_socket, watch, job_locks)
            said, had_job = listener.said, self._record.job_uncounted
            unadmitted = not self._admitted and (watch.ended_a_job or said.result == "succeeded")
            try:
                if said.rejected and registration:
                    self._record.rejected_id = registration.id
                self._note_ending(runner, listener, unadmitted)
            finally:
                after_job.clean_up(self._reporter, runner)
        if unadmitted:
            raise XpuciError(watch.trouble or hook_watch.NOT_ADMITTED)
        if dismissed and said.lost_contact:
            self._record.lost_contacts += 1
            raise _ListenerError(f"{said.trouble} The listener is started afresh.")
        if dismissed and said.update_error and self._record.update_failure:
            # After a failed start, the next start looks for the release itself.
            raise _ListenerError(self._record.update_failure)
        if not (dismissed or (had_job and said.result)):
            _require_good_exit(listener, ephemeral=bool(registration and registration.ephemeral))

    def _note_ending(self, runner: Runner, listener: Listener, unadmitted: bool) -> None:
        said = listener.said
        after_job.count(self._reporter, "unadmitted" if unadmitted else "refused" if self._refused else said.result)
        if listener.exit_code in UPDATE_EXITS:
            self._reporter.enter(Phase.UPDATING)
            self_update.await_script(runner, self._record, said)
        elif not listener.download_was_stopped:
            self_update.note(self._record, said)
        self._reporter.save()

    def _attend(
        self,
        runner: Runner,
        listener: Listener,
        hook_socket: hook.HookSocket,
        watch: HookWatch,
        held: contextlib.ExitStack,
    ) -> bool:
        """Stay with the listener until it has gone. Return whether it was sent away."""
        dismissed, was_outdated = False, bool(self._record.update_failure)
        while listener.exit_code is None and not dismissed:
            knocked = listener.follow(_POLL_SECONDS, *hook_socket.waiting())
            if (knocked or listener.said.job is not None) and not self._record.job_uncounted:
                self._begin_job(listener.said.job or "", held)
            if knocked:
                hook_socket.answer(lambda refusal: self._admit(runner, watch, refusal))
            if not self._record.job_uncounted:
                self._tend_idle(listener)
                newly_outdated = bool(self._record.update_failure) and not was_outdated
                if watch.trouble or newly_outdated or self._needs_restart(runner, listener):
                    # An update that fails again and again must not hold up the drain that site.yml needs to mend it.
                    dismissed = listener.dismiss(even_if_downloading=bool(self._record.update_failure))
        listener.follow(0)
        if listener.said.job is not None and not self._record.job_uncounted:
            self._begin_job(listener.said.job, held)
        return dismissed

    def _start_listener(self, runner: Runner, record: records.RegistrationRecord | None) -> Listener:
        self._reporter.enter(Phase.CONNECTING)
        if record and not record.registration.self_update:
            self_update.forget(self._record)
        try:
            upkeep.before_listening(self._name, runner.seat.environment, self._record.setbacks)
            return Listener(runner, self._record.affinity_mask)
        except XpuciError as error:
            raise _ListenerError(str(error)) from error

    def _tend_idle(self, listener: Listener) -> None:
        said = listener.said
        if self_update.note(self._record, said):
            self._reporter.save()
        if said.updating:
            self._reporter.enter(Phase.UPDATING, self._record.update_failure or "")
        elif said.listened and not said.trouble:
            self._reporter.enter(Phase.LISTENING, self._record.update_failure or "")
            # A runner that is registered again keeps its id, so an old rejection would outlive its cause.
            if self._record.rejected_id is not None:
                self._record.rejected_id = None
                self._reporter.save()
            if time.time() - self._reporter.now.since > _STEADY_SECONDS:
                self._record.setbacks = 0
        else:
            self._reporter.enter(Phase.CONNECTING, listener.connection_trouble)
        self._checkpoint.while_idle()

    def _needs_restart(self, runner: Runner, listener: Listener) -> bool:
        # Another runner's card may have dropped out, and so renumbered ours.
        renumbered = self._record.affinity_mask != listener.mask
        # Only a new listener says when GitHub is back. The old one rests 15 s after its complaint, with no poll open.
        stale = listener.said.lost_contact or listener.age > _LONGEST_IDLE_SECONDS
        if not self._record.quarantine and (obstacle := self._readiness.obstacle()):
            self._reporter.quarantine(obstacle)
        return bool(self._record.quarantine or renumbered or stale or self._should_leave(runner))

    def _begin_job(self, job: str, held: contextlib.ExitStack) -> None:
        self._record.job_uncounted, self._record.job_started_at = True, time.time()
        self._reporter.save()
        # An admin's smoke run may hold the seat. The job then waits for it in its hook.
        held.enter_context(locks.seat(self._name))
        held.enter_context(locks.running_job())
        self._reporter.enter(Phase.BUSY, job=job)

    def _admit(self, runner: Runner, watch: HookWatch, refusal: str | None) -> Report | None:
        # First, because only a Docker that answers can tell which images were there before the job.
        if not refusal and (trouble := self._readiness.await_docker()):
            log(trouble)
        after_job.begin(runner)
        self._refused = True
        if refusal:
            log(f"Refused a job: {refusal}.")
            return None
        report = self._checkpoint.for_job()
        if report and report.healthy:
            self._refused, self._admitted = False, True
            watch.stand_down()
        return report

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

    def _sit_out(self, phase: Phase, reason: str, longest: int = _LONGEST_BACK_OFF) -> None:
        self._record.setbacks += 1
        self._reporter.save()
        self._reporter.enter(phase, reason)
        until = time.monotonic() + quarantine.back_off(self._record.setbacks, longest)
        self._wait_while(lambda: time.monotonic() < until and not paths.recheck_request(self._name).exists())

    def _wait_while(self, condition: Callable[[], bool]) -> None:
        while not self._stopping and condition():
            time.sleep(_POLL_SECONDS)

    def _should_leave(self, runner: Runner) -> bool:
        try:
            is_held = bool(drain.obstacles([self._name]) or self._reporter.record_trouble)
            barred = is_held or not gate.is_open(runner.host, runner.seat)
        except XpuciError:
            # The next start reports the damaged file. Raising here could cost a job that is just arriving.
            barred = True
        return self._stopping or barred or state.configuration_stamp(self._name) != self._reporter.stamp

    def _stop_after_job(self, *_: object) -> None:
        self._stopping = True
        self._stop_timeout.hold_off()

    def _has_job(self) -> bool:
        job_is_coming = self._listener is not None and self._listener.was_fetching
        return bool(job_is_coming or self._record.job_started_at or self._reporter.now.phase is Phase.UPDATING)


def _require_good_exit(listener: Listener, ephemeral: bool) -> None:
    """For a listener that left by itself and finished no job."""
    if listener.exit_code in UPDATE_EXITS:
        if ephemeral:
            raise _ListenerError(f"GitHub wants a newer runner. {RAISE_VERSION}")
    elif ephemeral and listener.offer_was_withdrawn:
        log("GitHub withdrew the job that it had offered.")
    else:
        raise _ListenerError(listener.failure())


class _ListenerError(XpuciError):
    """The trouble is with GitHub or the registration. The hardware is not in doubt."""
