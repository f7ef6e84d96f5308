"""Whether the host is as good after a change as it was before."""

from collections.abc import Callable, Mapping
from typing import Any

from ..errors import XpuciError
from ..findings import Report
from ..render.text import columns
from ..smoke import measure
from .records import Journal


def judge(
    check: Callable[[], Report], baseline: Mapping[str, Any] | None, limit_percent: float | None
) -> dict[str, Any]:
    """Return the `problems`, the `comparison` and the versions. A slowdown counts only if a second run shows it too."""
    before = baseline["facts"] if baseline else {}

    def attempt() -> tuple[Report, list[dict[str, Any]]]:
        report = check()
        return report, measure.compare(
            before.get("measurements", []), report.facts.get("measurements", []), limit_percent or 100
        )

    report, rows = attempt()
    if report.healthy and any(row["slower"] for row in rows):
        slow = {(row["device"], row["metric"]) for row in rows if row["slower"]}
        report, rows = attempt()
        rows = [row | {"slower": row["slower"] and (row["device"], row["metric"]) in slow} for row in rows]
    measured = {(row["device"], row["metric"]) for row in rows}
    # Such as copies between cards, if the new driver no longer offers them. A card that is gone has its own finding.
    lost = [
        f"{old['device']} {old['metric']} can no longer be measured."
        for old in before.get("measurements", [])
        if limit_percent and any(device == old["device"] for device, _ in measured)
        if (old["device"], old["metric"]) not in measured and not measure.is_waived(old, report)
    ]
    return {
        "problems": (problems(report) or lost) + [f"{measure.describe(row)}." for row in rows if row["slower"]],
        "comparison": rows,
        "before": {"status": baseline["status"] if baseline else None, **before.get("versions", {})},
        "after": {"status": report.status, **report.facts.get("versions", {})},
    }


def problems(report: Report) -> list[str]:
    if report.healthy:
        return []
    skipped = [finding for finding in report.findings if finding.status == "skip"]
    findings = report.failures or report.troubles or skipped
    # The first is the cause, where the doctor found one.
    details = [text for finding in findings[:1] for text in (finding.evidence, finding.remedy) if text]
    return [*(finding.summary for finding in findings), *details] or ["Nothing could be checked."]


def could_not_check(verdict: Mapping[str, Any]) -> bool:
    """That is no pass, and no evidence against the change either."""
    return bool(verdict.get("after", {}).get("status") == "unknown")


def require_usable(baseline: Report) -> None:
    """A host whose check does not compile may go on: the change may be the very repair of its compiler."""
    if baseline.status == "unknown" and {finding.id for finding in baseline.troubles} != {"smoke.build"}:
        raise XpuciError(
            "\n".join(["The change was not installed, because the host cannot be checked now.", *problems(baseline)])
        )


def rejection(journal: Journal) -> str:
    change = ", ".join(f"{role} {plan.target.name}" for role, plan in journal.plans.items()) or "the host as it is"
    found = journal.rejection or {}
    opening = f"The change to {change} was rejected."
    if could_not_check(found):
        opening = f"The change to {change} could not be checked, so it is not kept."
    figures = [table(found)] if found.get("after") else []
    kernel = [f"Kernel {journal.trial.proven} stays the default."] if journal.trial else []
    return "\n".join([opening, *found.get("problems", []), *figures, *kernel])


def table(verdict: Mapping[str, Any]) -> str:
    before, after = verdict["before"], verdict["after"]
    rows = [["", "Before", "After", ""]]
    rows += [[part, before.get(part) or "-", after.get(part) or "-", ""] for part in {**before, **after}]
    for row in verdict["comparison"]:
        figures = [f"{row[side]:.4g} {row['unit']}" for side in ("before", "after")]
        rows.append([f"{row['device'] or 'CPU'} {row['metric']}", *figures, "SLOWER" * row["slower"]])
    return "\n".join(columns(rows))
