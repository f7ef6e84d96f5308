"""JUnit XML: a test case for each finding."""

from xml.etree import ElementTree

from ..findings import Overall, Report, Status
from .text import one_line, printable, verdict


def render(report: Report, *, title: str = "xpuci") -> str:
    suites = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(suites, "testsuite", name=one_line(title))
    for finding in report.findings:
        case = _case(suite, f"{finding.id} {finding.device or ''}")
        details = printable("\n".join(filter(None, [finding.summary, finding.evidence, finding.remedy])))
        if finding.status is Status.FAIL:
            ElementTree.SubElement(case, "failure", message=one_line(finding.summary)).text = details
        elif finding.status is Status.SKIP:
            ElementTree.SubElement(case, "skipped", message=one_line(finding.summary))
        else:
            ElementTree.SubElement(case, "system-out").text = f"{finding.status.value}: {details}"
    if report.status is Overall.UNKNOWN:
        # Readers of JUnit show a suite of skipped cases as green.
        ElementTree.SubElement(_case(suite, "verdict"), "error", message=verdict(report))
    for attribute, tag in {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}.items():
        suite.set(attribute, str(len(suite.findall(f".//{tag}"))))
    ElementTree.indent(suites)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(suites, encoding="unicode")}\n'


def _case(suite: ElementTree.Element, name: str) -> ElementTree.Element:
    return ElementTree.SubElement(suite, "testcase", classname=suite.attrib["name"], name=one_line(name))
