"""What one smoke run, made by root with the host's own settings, does to the health records."""

from __future__ import annotations

import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from enum import Enum

from ..findings import Finding, Report, Status
from ..render.text import one_line
from ..spec import checks
from ..spec.levels import Level, deepest
from . import record
from .record import Fault, HealthRecord

_LONGEST_TEXT = 1000


class Verdict(str, Enum):
    PASSED = "passed"
    FAILED = "failed"
    # The check could not run. That is neither a pass nor a broken card.
    UNCHECKED = "unchecked"


def of(report: Report) -> Verdict:
    if failed_checks(report):
        return Verdict.FAILED
    return Verdict.PASSED if report.healthy else Verdict.UNCHECKED


def of_gate(report: Report) -> Verdict:
    """The gate weighs the health records too, and notes its verdict in the report. Any other report is judged anew."""
    noted = report.facts.get("verdict")
    return of(report) if noted is None else Verdict(noted)


def failed_checks(report: Report) -> list[Finding]:
    """The doctor's findings in a report only explain these."""
    return [finding for finding in report.failures if finding.id.startswith("smoke.")]


def failed_subjects(report: Report, subjects: Sequence[str]) -> list[str]:
    failures = failed_checks(report)
    return [subject for subject in subjects if any(_is_about(failure, subject) for failure in failures)]


def enter(report: Report, level: Level, subjects: Sequence[str], waived: Collection[str]) -> bool:
    """Return whether any record changed."""
    changes = [record.update(subject, _Run(report, level, subject, waived).applied_to) for subject in subjects]
    return any(changes)


def forget_images(keep: Collection[str]) -> bool:
    """Drop the failures in images that no job uses. Return whether there was one."""

    def without_others(old: HealthRecord) -> HealthRecord:
        return replace(old, faults=tuple(fault for fault in old.faults if fault.image in (None, *keep)))

    changes = [record.update(subject, without_others) for subject in record.recorded_subjects()]
    return any(changes)


def is_waived(fault: Fault, subject: str, waived: Collection[str]) -> bool:
    return fault.check in waived and can_be_waived(fault, subject)


def can_be_waived(fault: Fault, subject: str) -> bool:
    is_basic_kernel = record.is_cpu(subject) and fault.check == checks.SYCL.id
    return not is_basic_kernel and any(check.id == fault.check for check in checks.WAIVABLE)


def _is_about(finding: Finding, subject: str) -> bool:
    """A finding that names no card, such as cards that fail only together, is about all of the runner's."""
    return finding.device in (None, subject) or record.is_cpu(subject)


@dataclass(frozen=True)
class _Run:
    """A report as it concerns one card."""

    report: Report
    level: Level
    subject: str
    waived: Collection[str]

    def applied_to(self, old: HealthRecord) -> HealthRecord:
        earlier = {(fault.check, fault.image): fault for fault in old.faults}
        faults = {key: fault for key, fault in earlier.items() if not self._clears(fault)}
        for fault in reversed(self._faults()):
            before = earlier.get((fault.check, fault.image), fault)
            level = deepest(before.level, fault.level)
            faults[fault.check, fault.image] = replace(fault, level=level, since=before.since)
        answered = old.requested and self._is_conclusive and self.level.covers(old.requested)
        is_owed = not answered or (old.requested is Level.FULL and self._is_partial)
        return HealthRecord(tuple(faults.values()), old.requested if is_owed else None)

    @property
    def _is_partial(self) -> bool:
        """A test that could cover only part of the card says nothing about the rest."""
        return any(gap.device == self.subject for gap in checks.gaps(self.report))

    @property
    def _is_conclusive(self) -> bool:
        return of(self.report) is not Verdict.UNCHECKED and not (self.report.inconclusive or self.report.troubles)

    def _clears(self, fault: Fault) -> bool:
        if not self._is_conclusive or not self.level.covers(fault.level) or is_waived(fault, self.subject, self.waived):
            return False
        findings = self.report.findings if fault.image is None else self.report.images.get(fault.image, [])
        results = {it.status for it in findings if it.id == fault.check and _is_about(it, self.subject)}
        if results == {Status.PASS}:
            return True
        # The check may no longer apply, as copies between cards do not once a card is its runner's only one.
        return self.report.healthy and fault.image is None and not self._is_partial

    def _faults(self) -> list[Fault]:
        # A NUMA node that is gone is one runner's trouble, and its own check finds that before every job.
        failures = [it for it in failed_checks(self.report) if it.id not in (checks.IMAGE.id, checks.NUMA.id)]
        faults = [self._fault(it, self.level, None) for it in failures if _is_about(it, self.subject)]
        for image, findings in self.report.images.items():
            failures = [it for it in findings if it.status is Status.FAIL and _is_about(it, self.subject)]
            faults += [self._fault(it, Level.QUICK, image) for it in failures]
        return faults

    def _fault(self, failure: Finding, level: Level, image: str | None) -> Fault:
        # Of the doctor's findings, those about the host's disks and Docker explain no wrong answer.
        explanations = [it for it in self.report.failures if not it.id.startswith(("smoke.", "host."))]
        causes = [it for it in explanations if _is_about(it, self.subject)]
        summary, remedy = failure.summary, failure.remedy
        if causes:
            # The doctor and the check have the same words for a card that is gone.
            summary, remedy = " ".join(dict.fromkeys([causes[0].summary, summary])), causes[0].remedy
        summary, remedy = (one_line(text)[:_LONGEST_TEXT] for text in (summary, remedy))
        return Fault(failure.id, level, summary, remedy, time.time(), image)
