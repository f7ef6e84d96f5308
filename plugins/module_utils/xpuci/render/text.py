"""What the renderers share. Findings quote logs and tool output, so any character may be in them."""

import re
from collections import Counter
from collections.abc import Sequence

from ..findings import Finding, Overall, Report, Status

# Controls that steer a terminal or that XML forbids, direction overrides, and lone surrogates.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_VERDICTS = {
    Overall.PASS: "Healthy",
    Overall.WARN: "Healthy, with warnings",
    Overall.FAIL: "Unhealthy",
    Overall.UNKNOWN: "Could not tell",
}
_COUNTED_AS = {Status.FAIL: "failed", Status.WARN: "warned", Status.PASS: "passed", Status.SKIP: "skipped"}


def printable(text: str) -> str:
    return _UNPRINTABLE.sub("\ufffd", text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    return printable(" ".join(text.split()))


def first_few(names: Sequence[str], limit: int) -> str:
    """Such as `a, b and 3 more`."""
    shown = ", ".join(names[:limit])
    return f"{shown} and {len(names) - limit} more" if len(names) > limit else shown


def verdict(report: Report) -> str:
    """Such as `Unhealthy: 1 failed, 12 passed, 3 skipped.`"""
    counts = Counter(finding.status for finding in report.findings)
    tally = ", ".join(f"{counts[status]} {word}" for status, word in _COUNTED_AS.items() if counts[status])
    return f"{_VERDICTS[report.status]}: {tally or 'nothing was checked'}."


def problems(report: Report) -> list[Finding]:
    """Failures first, then checks that could not run, then warnings."""
    return report.failures + report.troubles + [finding for finding in report.findings if finding.status is Status.WARN]


def columns(rows: Sequence[Sequence[str]]) -> list[str]:
    """Line the cells up, two spaces apart."""
    cells = [[one_line(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in cells]


def measurement_rows(report: Report) -> list[list[str]]:
    """A heading and a row for each measurement of a full smoke run; nothing if there are none."""
    rows = [[it.device or "host", it.metric, f"{it.median:.4g} {it.unit}"] for it in report.measurements]
    return [["Device", "Measurement", "Median"], *rows] if rows else []
