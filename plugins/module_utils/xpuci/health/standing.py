"""What the records say about a runner's cards now. The gate, status, doctor, metrics and the fleet page read this."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from ..errors import CannotTellError
from ..findings import Check, Finding, Status
from ..spec.levels import Level, deepest
from . import record, requests, verdict
from .record import Fault

VERDICT = Check("card.verdict", "No check of the card, or of the CPU, has failed without passing again since.")


@dataclass(frozen=True)
class Standing:
    subject: str
    # Those that keep it from jobs. A waived one stays in the record, and counts again if its waiver is dropped.
    faults: tuple[Fault, ...] = ()
    requested: Level | None = None
    # Why its record cannot be read.
    unreadable: str | None = None

    @property
    def is_fit(self) -> bool:
        return not (self.faults or self.requested or self.unreadable)

    @property
    def owed(self) -> Level | None:
        if not (self.faults or self.requested):
            return None
        return deepest(self.requested, *(fault.level for fault in self.faults))

    def findings(self) -> list[Finding]:
        device = None if record.is_cpu(self.subject) else self.subject
        name = f"Card {device}" if device else "The CPU"
        found = [
            VERDICT.failed(fault.summary, device=device, remedy=f"{fault.remedy} {self._way_out(fault)}".strip())
            for fault in self.faults
        ]
        if self.unreadable:
            found.append(VERDICT.could_not_run(f"{name} has no verdict.", remedy=self.unreadable))
        if self.requested:
            level = self.requested.value
            summary = f"{name} gets no job until root has repeated a {level} check that it may have failed."
            remedy = f"Its runner does that before its next job, and so does `sudo xpuci smoke --level {level}`."
            found.append(VERDICT.could_not_run(summary, remedy=remedy))
        return found

    def _way_out(self, fault: Fault) -> str:
        if fault.image:
            return (
                f"It gets no job until `sudo xpuci smoke --image {fault.image}` passes; its runner retries that. "
                "If no job uses that image, rerun site.yml without it in smoke_images."
            )
        way = f"It gets no job until `sudo xpuci smoke --level {fault.level.value}` passes; its runner retries that."
        if verdict.can_be_waived(fault, self.subject) and "smoke_waived_checks" not in fault.remedy:
            return f"{way} If no job needs this, add {fault.check} to smoke_waived_checks and rerun site.yml."
        return way


def of(runner: str, cards: Sequence[str], waived: Collection[str]) -> list[Standing]:
    """For a runner with these cards. Raises nothing."""
    return [of_one(subject, waived) for subject in record.subjects(runner, cards)]


def findings(standings: Sequence[Standing]) -> list[Finding]:
    """Failures first."""
    found = [finding for standing in standings for finding in standing.findings()]
    return sorted(found, key=lambda finding: finding.status is not Status.FAIL)


def of_one(subject: str, waived: Collection[str]) -> Standing:
    # Root moves a request into the record, so in this order none is missed on its way.
    asked = requests.waiting(subject)
    try:
        stored = record.read(subject)
    except CannotTellError as error:
        return Standing(subject, unreadable=str(error))
    faults = tuple(fault for fault in stored.faults if not verdict.is_waived(fault, subject, waived))
    return Standing(subject, faults, deepest(stored.requested, *asked) if stored.requested or asked else None)
