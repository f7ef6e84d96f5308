"""What a playbook asks of a host's installed tool."""

from collections.abc import Sequence

from ..cycle.status import STATE
from ..findings import Report, Status
from ..health.standing import VERDICT
from ..spec.checks import BUSY
from . import tool


def smoke(level: str, images: Sequence[str]) -> Report:
    """A runner with a job passed its check when the job began, so leaving it alone is no reason for doubt."""
    report = tool.report(["smoke", "--level", level, *(f"--image={image}" for image in images)])
    if any(finding.id == BUSY.id for finding in report.findings) and not report.troubles:
        passed = [BUSY.passed(it.summary) if it.id == BUSY.id else it for it in report.findings]
        return Report(passed, report.facts)
    return report


def whole(level: str | None, images: Sequence[str]) -> Report:
    """Status and doctor and, at a `level`, smoke. The facts are those of the status."""
    # The smoke run goes first, because the other two report its verdict.
    checked = [smoke(level, images)] if level else []
    doctor, status = tool.report(["doctor"]), tool.report(["status"])
    # The doctor repeats what the status said a moment earlier.
    doctor.findings = [finding for finding in doctor.findings if finding.id not in (STATE.id, VERDICT.id)]
    # So does a smoke run that passed, as a warning.
    for report in checked:
        report.findings = [it for it in report.findings if (it.id, it.status) != (VERDICT.id, Status.WARN)]
    reports = [doctor, *checked, status]
    findings = list(dict.fromkeys(finding for report in reports for finding in report.findings))
    return Report(findings, reports[-1].facts, inconclusive=any(report.inconclusive for report in reports))
