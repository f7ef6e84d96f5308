"""Tells everyone what a supervisor is doing: drains and `xpuci status`, Prometheus, systemd and the journal."""

import time

from ..errors import CannotTellError
from ..findings import Report
from ..render.text import one_line
from ..system_log import log
from ..systemd import notify
from . import metrics, state
from .state import Phase

# These last a moment, and would only make the metrics flicker.
_PASSING = (Phase.STARTING, Phase.CHECKING, Phase.CLEANING)


class Reporter:
    def __init__(self, name: str) -> None:
        self.name = name
        self.cards: tuple[str, ...] = ()
        # Why the stored record cannot be read. It may hold a quarantine, so it is left alone and no job is taken.
        self.record_trouble: str | None = None
        try:
            self.record = state.read_record(name)
        except CannotTellError as error:
            self.record, self.record_trouble = state.RunnerRecord(), str(error)
        self.stamp = state.configuration_stamp(name)
        self.now = state.State(Phase.STOPPED, time.time(), self.stamp)
        self._report: Report | None = None

    def enter(self, phase: Phase, reason: str = "", job: str | None = None) -> None:
        reason = one_line(reason)
        if (phase, reason) == (self.now.phase, self.now.reason):
            return
        self.now = state.State(phase, time.time(), self.stamp, reason, job)
        state.write(self.name, self.now)
        notify(f"READY=1\nSTATUS={phase.value} {reason}")
        if reason:
            log(f"{phase.value}: {reason}")
        if phase not in _PASSING:
            self._publish()

    def checked(self, report: Report) -> None:
        self._report = report
        self.save()
        if self.now.phase not in _PASSING:
            self._publish()

    def quarantine(self, reason: str) -> None:
        self.record.quarantine = reason
        self.record.quarantined_at = self.record.quarantined_at or time.time()
        self.save()

    def save(self) -> None:
        if self.record_trouble:
            return
        try:
            state.write_record(self.name, self.record)
        except CannotTellError as error:
            self.record_trouble = str(error)
        except OSError as error:
            # On a full disk the runner must go on, so that it can clean up and say why it is offline.
            log(f"The runner's record could not be saved: {error}")

    def _publish(self) -> None:
        checked_at = self.record.last_check.at if self.record.last_check else None
        sample = metrics.RunnerSample(
            self.name,
            self.now.phase,
            self.now.reason,
            self.cards,
            self._report,
            checked_at,
            None if self.record_trouble else self.record.jobs,
            update_failed=bool(self.record.update_failure),
            lost_contacts=None if self.record_trouble else self.record.lost_contacts,
        )
        metrics.publish(sample)
