"""Counts test cases in JUnit files. Totals in the files' own attributes are not believed."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from xml.etree import ElementTree

from plugins.module_utils.xpuci.errors import XpuciError

MAX_BYTES = 64 << 20


def count(reports: Iterable[Path]) -> Counter[str]:
    """Return the numbers of `passed`, `failed` and `skipped` cases."""
    counts: Counter[str] = Counter()
    for report in reports:
        if report.stat().st_size > MAX_BYTES:
            raise XpuciError(f"{report.name} is larger than {MAX_BYTES >> 20} MiB. Leave captured output out of it.")
        try:
            counts.update(map(_outcome, ElementTree.parse(report).iter("testcase")))
        except (ElementTree.ParseError, LookupError, ValueError) as error:
            raise XpuciError(f"{report.name} is not JUnit XML ({error}). Did the tests end early?") from error
    return counts


def _outcome(case: ElementTree.Element) -> str:
    children = {child.tag for child in case}
    if children & {"failure", "error"}:
        return "failed"
    # GoogleTest and CTest mark a disabled case only by an attribute.
    if "skipped" in children or case.get("status") in ("notrun", "disabled"):
        return "skipped"
    return "passed"
