"""GitHub-flavoured Markdown, for a step summary or a bug report."""

import re
from collections.abc import Sequence

from ..findings import Report
from .text import measurement_rows, one_line, printable, problems, verdict

_MARKS = {"pass": "\u2705", "warn": "\u26a0\ufe0f", "fail": "\u274c", "skip": "\u2796", "unknown": "\u2754"}


def render(report: Report, *, title: str = "xpuci") -> str:
    lines = [f"### {_MARKS[report.status.value]} {escape(title)}", "", verdict(report), ""]
    for finding in problems(report):
        subject = escape(f"{finding.id} {finding.device or ''}")
        lines += [f"{_MARKS[finding.status.value]} **{subject}**: {escape(finding.summary)}", ""]
        if finding.evidence:
            lines += [_fenced(finding.evidence), ""]
        if finding.remedy:
            lines += [f"Fix: {escape(finding.remedy)}", ""]
    if measurements := measurement_rows(report):
        lines += [*table(measurements), ""]
    rows = [
        [f"{_MARKS[finding.status.value]} {finding.status.value}", finding.id, finding.device or "", finding.summary]
        for finding in report.findings
    ]
    everything = table([["Result", "Check", "Device", "Summary"], *rows])
    return "\n".join([*lines, "<details><summary>All findings</summary>", "", *everything, "", "</details>", ""])


def escape(text: str) -> str:
    """Keep text from becoming a tag, link, image, emphasis, formula or table cell."""
    return re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", one_line(text))


def table(rows: Sequence[Sequence[str]]) -> list[str]:
    heading, *body = ("| " + " | ".join(map(escape, row)) + " |" for row in rows)
    return [heading, "|" + "---|" * len(rows[0]), *body]


def _fenced(text: str) -> str:
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}text\n{printable(text)}\n{fence}"
