"""Whether the host is as good after a change as it was before."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from ..errors import XpuciError
from ..findings import Measurement, Overall, Report, Status
from ..render.text import columns
from ..smoke import measure
from ..spec.judgement import Comparison, Judgement
from ..spec.stack_records import Journal


def judge(check: Callable[[], Report], baseline: Mapping[str, object] | None, limit_percent: float | None) -> Judgement:
    """A slowdown counts only if a second run shows it too."""
    before = Report.from_json(baseline) if baseline else None
    earlier = before.measurements if before else []

    def attempt() -> tuple[Report, list[Comparison]]:
        report = check()
        return report, measure.compare(earlier, report.measurements, limit_percent or 100)

    report, rows = attempt()
    if report.healthy and (slow := {row.key for row in rows if row.slower}):
        report, rows = attempt()
        rows = [replace(row, slower=row.slower and row.key in slow) for row in rows]
    found = problems(report)
    if limit_percent and not found:
        found = _lost(earlier, rows, report)
    found += [f"{row.describe()}." for row in rows if row.slower]
    return Judgement(found, rows, _column(before), _column(report))


def _lost(earlier: list[Measurement], rows: list[Comparison], report: Report) -> list[str]:
    """Such as copies between cards, if the new driver no longer offers them. A missing card has its own finding."""
    devices, measured = {row.device for row in rows}, {row.key for row in rows}
    return [
        f"{old.device} {old.metric} can no longer be measured."
        for old in earlier
        if old.device in devices and old.key not in measured and not measure.is_waived(old, report)
    ]


def _column(report: Report | None) -> dict[str, str | None]:
    return {"status": report.status.value, **report.versions} if report else {"status": None}


def problems(report: Report) -> list[str]:
    if report.healthy:
        return []
    skipped = [finding for finding in report.findings if finding.status is Status.SKIP]
    findings = report.failures or report.troubles or skipped
    # The first is the cause, where the doctor found one.
    details = [text for finding in findings[:1] for text in (finding.evidence, finding.remedy) if text]
    return [*(finding.summary for finding in findings), *details] or ["Nothing could be checked."]


def require_usable(baseline: Report) -> None:
    """A host whose check does not compile may go on: the change may be the very repair of its compiler."""
    if baseline.status is Overall.UNKNOWN and {finding.id for finding in baseline.troubles} != {"smoke.build"}:
        raise XpuciError(
            "\n".join(["The change was not installed, because the host cannot be checked now.", *problems(baseline)])
        )


def rejection(journal: Journal) -> str:
    change = ", ".join(f"{role} {plan.target.name}" for role, plan in journal.plans.items()) or "the host as it is"
    found = journal.rejection or Judgement()
    ending = "could not be checked, so it is not kept" if found.could_not_check else "was rejected"
    lines = [f"The change to {change} {ending}.", *found.problems]
    if found.after:
        lines.append(table(found))
    if journal.trial:
        lines.append(f"Kernel {journal.trial.proven} stays the default.")
    return "\n".join(lines)


def table(found: Judgement) -> str:
    rows = [["", "Before", "After", ""]]
    for part in found.before | found.after:
        rows.append([part, found.before.get(part) or "-", found.after.get(part) or "-", ""])
    for row in found.comparison:
        figures = [f"{median:.4g} {row.unit}" for median in (row.before, row.after)]
        rows.append([f"{row.device or 'CPU'} {row.metric}", *figures, "SLOWER" if row.slower else ""])
    return "\n".join(columns(rows))
