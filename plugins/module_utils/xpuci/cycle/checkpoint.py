"""When a runner's cards are checked, and what follows: before it listens, while it is idle, and as a job arrives."""

import contextlib
import time
from collections.abc import Callable

from .. import apt_locks
from ..errors import XpuciError
from ..findings import Report
from ..spec import checks
from ..system_log import log
from . import gate, locks
from .reporter import Reporter
from .runner import Runner

_APT_WAIT_SECONDS = 600


class Checkpoint:
    def __init__(self, runner: Runner, reporter: Reporter) -> None:
        self._runner, self._reporter, self._record = runner, reporter, reporter.record
        self._checked_at = 0.0

    def before_listening(self) -> None:
        """Raise unless the cards are fit for a job."""
        runner, record = self._runner, self._record
        if not record.quarantine and (refusal := gate.refusal(runner)):
            # Someone else's check has just failed. The runner says so, and waits before it loads the cards again.
            raise XpuciError(gate.reason(runner, refusal))
        with locks.seat(runner.name):
            report = self._check()
            if not report.healthy:
                gate.reset_failed_cards(runner, record, report, log)
                raise XpuciError(gate.reason(runner, report))
        if record.quarantine:
            log("The runner is healthy again.")
            record.quarantine = record.quarantined_at = None
            record.setbacks = 0
            self._reporter.save()

    def while_idle(self) -> None:
        is_due = time.monotonic() - self._checked_at > self._runner.settings.idle_check_seconds
        if is_due and not self._record.quarantine:
            with locks.seat(self._runner.name, wait=False) as free:
                # A level that is owed may take minutes, so the listener leaves for it first.
                if free and gate.is_open(self._runner.host, self._runner.seat):
                    self._recheck(self._check)

    def for_job(self) -> Report | None:
        """The caller holds the seat. Return None if the check could not even report."""
        if refusal := gate.refusal(self._runner):
            self._reporter.quarantine(gate.reason(self._runner, refusal))
            return refusal
        return self._recheck(self._check_around_apt)

    def _check_around_apt(self) -> Report:
        """While apt replaces libc or g++, the check has to be compiled again and cannot be. That must cost no job."""
        report = self._check()
        if not any(finding.id == checks.BUILD.id for finding in report.troubles):
            return report
        with contextlib.suppress(XpuciError):
            apt_locks.wait(apt_locks.DPKG, time.monotonic(), _APT_WAIT_SECONDS)
        return self._check()

    def _recheck(self, check: Callable[[], Report]) -> Report | None:
        """Raises nothing: the listener is running, and must be sent away in good order."""
        try:
            report = check()
        except (XpuciError, OSError) as error:
            self._reporter.quarantine(f"{gate.UNCHECKED} {error}")
            return None
        if not report.healthy:
            self._reporter.quarantine(gate.reason(self._runner, report))
        return report

    def _check(self) -> Report:
        report = gate.check(self._runner, self._record)
        self._checked_at = time.monotonic()
        self._reporter.checked(report)
        return report
