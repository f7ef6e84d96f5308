"""What a check concludes, and the report that every command prints."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field
from enum import Enum
from typing import Any

from .errors import Exit

REPORT_SCHEMA = 1


class Status(str, Enum):
    PASS = "pass"
    WARN = "warn"
    FAIL = "fail"
    SKIP = "skip"


@dataclass(frozen=True)
class Finding:
    id: str
    status: Status
    summary: str
    device: str | None = None
    evidence: str = ""
    remedy: str = ""

    def to_json(self) -> dict[str, Any]:
        return {**asdict(self), "status": self.status.value}


@dataclass(frozen=True)
class Check:
    """A stable finding id. Declare each at module level: the manual's list is generated from them."""

    id: str
    description: str

    def passed(self, summary: str, *, device: str | None = None, evidence: str = "") -> Finding:
        return Finding(self.id, Status.PASS, summary, device, evidence)

    def skipped(self, summary: str, *, device: str | None = None, evidence: str = "") -> Finding:
        return Finding(self.id, Status.SKIP, summary, device, evidence)

    def could_not_run(self, summary: str, *, remedy: str, evidence: str = "") -> Finding:
        """Trouble with the check itself. It names no card, and unlike any other skip it has a remedy."""
        return Finding(self.id, Status.SKIP, summary, None, evidence, remedy)

    def warned(self, summary: str, *, remedy: str, device: str | None = None, evidence: str = "") -> Finding:
        return Finding(self.id, Status.WARN, summary, device, evidence, remedy)

    def failed(self, summary: str, *, remedy: str, device: str | None = None, evidence: str = "") -> Finding:
        return Finding(self.id, Status.FAIL, summary, device, evidence, remedy)


@dataclass
class Report:
    findings: list[Finding] = field(default_factory=list)
    # Measurements and versions, as JSON values.
    facts: dict[str, Any] = field(default_factory=dict)
    # Set when something that the verdict depends on could not be looked at.
    inconclusive: bool = False

    @property
    def failures(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.status is Status.FAIL]

    @property
    def troubles(self) -> list[Finding]:
        """Why a check could not run."""
        return [finding for finding in self.findings if finding.status is Status.SKIP and finding.remedy]

    @property
    def status(self) -> str:
        """`fail`, `unknown`, `warn` or `pass`. A report in which nothing was judged is `unknown`."""
        seen = {finding.status for finding in self.findings}
        if Status.FAIL in seen:
            return "fail"
        if self.inconclusive or self.troubles or seen <= {Status.SKIP}:
            return "unknown"
        return "warn" if Status.WARN in seen else "pass"

    @property
    def exit_status(self) -> Exit:
        return {"fail": Exit.UNHEALTHY, "unknown": Exit.UNKNOWN}.get(self.status, Exit.HEALTHY)

    @property
    def healthy(self) -> bool:
        return self.exit_status is Exit.HEALTHY

    def to_json(self) -> dict[str, Any]:
        return {
            "schema": REPORT_SCHEMA,
            "status": self.status,
            "findings": [finding.to_json() for finding in self.findings],
            "facts": self.facts,
        }

    @classmethod
    def from_json(cls, document: dict[str, Any]) -> Report:
        findings = [Finding(**{**entry, "status": Status(entry["status"])}) for entry in document["findings"]]
        report = cls(findings, document["facts"])
        report.inconclusive = document["status"] == "unknown" or bool(report.troubles)
        return report
