"""The table for a terminal: a line for each result, then evidence and remedy for each problem."""

import textwrap

from ..findings import Finding, Report, Status
from .text import columns, measurement_rows, one_line, printable, problems, verdict

_COLOURS = {"pass": "32", "warn": "33", "fail": "1;31", "skip": "2", "unknown": "1;35"}
_NARROWEST_TEXT = 40


def render(report: Report, *, colour: bool = False, width: int = 120) -> str:
    def paint(text: str, status: str) -> str:
        return f"\x1b[{_COLOURS[status]}m{text}\x1b[0m" if colour else text

    rows = _merge_cards(report.findings)
    id_width = max((len(finding.id) for finding, _ in rows), default=0)
    device_width = max((len(device) for _, device in rows), default=0)
    lines = []
    for finding, device in rows:
        status = finding.status.value
        lead = f"  {one_line(finding.id):{id_width}}  " + (f"{device:{device_width}}  " if device_width else "")
        lines.append(paint(status.upper(), status) + _hang(status + lead, finding.summary, width)[len(status) :])
    if measurements := measurement_rows(report):
        lines += ["", *columns(measurements)]
    for finding in problems(report):
        if finding.evidence or finding.remedy:
            heading = one_line(f"{finding.status.value.upper()} {finding.id} {finding.device or ''}")
            lines += ["", paint(heading, finding.status.value), _hang("  ", finding.summary, width)]
            lines += [f"    | {line}" for line in printable(finding.evidence).splitlines()]
            if finding.remedy:
                lines.append(_hang("  Fix: ", finding.remedy, width))
    return "\n".join([*lines, "", paint(verdict(report), report.status.value)]).lstrip("\n") + "\n"


def _merge_cards(findings: list[Finding]) -> list[tuple[Finding, str]]:
    """Eight cards that pass or skip a check in the same words get one line. Problems are never merged."""
    groups: dict[object, list[Finding]] = {}
    for index, finding in enumerate(findings):
        mergeable = finding.device and finding.status in (Status.PASS, Status.SKIP)
        groups.setdefault((finding.id, finding.status, finding.summary) if mergeable else index, []).append(finding)
    return [
        (group[0], f"{len(group)} cards" if len(group) > 1 else one_line(group[0].device or ""))
        for group in groups.values()
    ]


def _hang(lead: str, text: str, width: int) -> str:
    room = max(width - len(lead), _NARROWEST_TEXT)
    lines = textwrap.wrap(one_line(text), room, break_long_words=False, break_on_hyphens=False)
    return (lead + f"\n{' ' * len(lead)}".join(lines)).rstrip()
