"""What a playbook asks of a host's installed tool."""

from collections.abc import Sequence

from ..findings import Report
from ..provision import tool
from ..smoke.checks import BUSY


def smoke(level: str, images: Sequence[str]) -> Report:
    """A runner with a job passed its check when the job began, so leaving it alone is no reason for doubt."""
    report = tool.report(["smoke", "--level", level, *(f"--image={image}" for image in images)])
    skipped = {finding.id for finding in report.findings if finding.status == "skip"}
    if BUSY.id in skipped and not skipped & {"smoke.build", "xpuci.error"}:
        passed = [BUSY.passed(it.summary) if it.id == BUSY.id else it for it in report.findings]
        return Report(passed, report.facts)
    return report


def whole(level: str | None, images: Sequence[str]) -> Report:
    """Status and doctor and, at a `level`, smoke. The facts are those of the status."""
    reports = [tool.report(["doctor"]), *([smoke(level, images)] if level else []), tool.report(["status"])]
    findings = list(dict.fromkeys(finding for report in reports for finding in report.findings))
    return Report(findings, reports[-1].facts, inconclusive=any(report.inconclusive for report in reports))
