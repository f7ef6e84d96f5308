"""The check that stands between a runner and its next job."""

import time
from collections.abc import Callable
from dataclasses import replace

from ..doctor.versions import stack_versions
from ..errors import XpuciError
from ..findings import Finding, Overall, Report, Status
from ..hardware import pci
from ..health import moves, requests, standing, verdict
from ..health import record as health
from ..health.standing import Standing
from ..health.verdict import Verdict
from ..smoke import blame, smoke_run
from ..smoke.target import Target
from ..spec import checks
from ..spec.config import HostConfig, Seat
from ..spec.levels import Level, deepest
from . import locks
from .runner import Runner
from .state import LastCheck, RunnerRecord

# Between two passed checks. A card that needs more is broken.
MAX_RESETS = 3
UNCHECKED = "The check could not run, so no card is blamed:"


def standings(runner: Runner) -> list[Standing]:
    return standing.of(runner.name, runner.cards, runner.host.waived)


def is_open(host: HostConfig, seat: Seat) -> bool:
    """Whether the health records let the runner listen."""
    return all(card.is_fit for card in standing.of(seat.name, host.cards_of(seat), host.waived))


def refusal(runner: Runner) -> Report | None:
    """The failures that are on record for the runner's cards, as a report."""
    if not any(card.faults for card in standings(runner)):
        return None
    facts: dict[str, object] = {"cards": list(runner.cards), "versions": stack_versions(), "verdict": Verdict.FAILED}
    return Report(standing.findings(standings(runner)), facts)


def check(runner: Runner, record: RunnerRecord) -> Report:
    """The caller holds the seat. The report is healthy only if the health records are clear afterwards."""
    subjects, versions = health.subjects(runner.name, runner.cards), stack_versions()
    moves.allow_for(runner.host)
    for subject in subjects:
        requests.take(subject)
    before = standings(runner)
    if unreadable := next((card.unreadable for card in before if card.unreadable), None):
        raise XpuciError(unreadable)
    faults = [fault for card in before for fault in card.faults]
    # A runner that failed, or whose stack changed, must pass the standard level at least.
    in_doubt = faults or _is_offline_for_its_check(record) or versions != record.versions
    level = deepest(Level.STANDARD if in_doubt else Level.QUICK, *(card.owed for card in before))
    images = sorted({fault.image for fault in faults if fault.image})
    report = smoke_run.run(Target.of_seat(runner.host, runner.seat), level, images, versions=versions)
    verdict.enter(report, level, subjects, runner.host.waived)
    found = verdict.of(report)
    if found is Verdict.PASSED and (left := refusal(runner)):
        report, found = replace(report, findings=left.findings + report.findings), Verdict.FAILED
    elif found is Verdict.PASSED and (unanswered := _unanswered(before, report)):
        report, found = replace(report, findings=unanswered + report.findings), Verdict.UNCHECKED
    report.facts["verdict"] = found
    record.last_check = LastCheck(time.time(), level, report.status)
    if report.healthy:
        record.versions, record.affinity_mask, record.resets = versions, report.affinity_mask, 0
    return report


def _unanswered(cards: list[Standing], report: Report) -> list[Finding]:
    """Where the full level was asked for, and could not be run whole."""
    asked = {card.subject for card in cards if card.requested is Level.FULL}
    return [
        standing.VERDICT.could_not_run(f"Card {gap.device} owes a full check. {gap.summary}", remedy=gap.remedy)
        for gap in checks.gaps(report)
        if gap.device in asked
    ]


def _is_offline_for_its_check(record: RunnerRecord) -> bool:
    """A runner that only lacked Docker or room on the disk owes no deeper check."""
    has_passed = record.last_check is not None and record.last_check.status in (Overall.PASS, Overall.WARN)
    return bool(record.quarantine) and not has_passed


def reason(runner: Runner, report: Report) -> str:
    """Why a report that is not healthy keeps the runner offline, and the way out."""
    on_record = [it for it in standing.findings(standings(runner)) if it.status is Status.FAIL]
    if verdict.of_gate(report) is Verdict.UNCHECKED:
        # An image that is owed and can no longer be had has its way out only in the record.
        findings = (report.failures or report.troubles or report.findings)[:1] + on_record[:1]
        return " ".join([UNCHECKED, *(f"{it.summary} {it.remedy}".strip() for it in findings)])
    # The doctor's findings come first in a report, so this is the cause and not the symptom.
    first = (on_record or report.failures)[0]
    gaps = [gap for gap in checks.gaps(report) if gap.device == first.device]
    return " ".join(f"{it.summary} {it.remedy}".strip() for it in [first, *gaps[:1]])


def reset_failed_cards(runner: Runner, record: RunnerRecord, report: Report, log: Callable[[str], None]) -> None:
    # A card that reaches an image's check has just computed with the host's own driver.
    failures = [finding for finding in verdict.failed_checks(report) if finding.id != checks.IMAGE.id]
    failed = {finding.device for finding in failures} & set(runner.cards)
    failed -= {finding.device for finding in failures if blame.clears_the_card(finding)}
    if not (runner.settings.reset_cards and failed and record.resets < MAX_RESETS):
        return
    from . import reset

    with locks.idle_host() as idle:
        if not idle:
            return
        record.resets += 1
        for card in pci.find_cards():
            if card.address in failed:
                try:
                    reset.reset(card)
                    log(f"Card {card} was reset. The next check shows whether that helped.")
                except XpuciError as error:
                    log(str(error))
