"""What a check concludes, and the report that every command prints."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from enum import Enum
from typing import Any

from . import shapes
from .errors import Exit

REPORT_SCHEMA = 1


class Status(str, Enum):
    PASS = "pass"
    WARN = "warn"
    FAIL = "fail"
    SKIP = "skip"


class Overall(str, Enum):
    """The status of a whole report."""

    PASS = "pass"
    WARN = "warn"
    FAIL = "fail"
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class Finding:
    id: str
    status: Status
    summary: str
    device: str | None = None
    evidence: str = ""
    remedy: str = ""

    def to_json(self) -> dict[str, object]:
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


@dataclass(frozen=True)
class Measurement:
    # None for the CPU.
    device: str | None
    metric: str
    unit: str
    samples: list[float]
    median: float
    # The range of the middle half of the samples.
    spread: float

    @property
    def key(self) -> tuple[str | None, str]:
        return self.device, self.metric


@dataclass
class Report:
    findings: list[Finding] = field(default_factory=list)
    # Public JSON, whose keys differ from command to command. Code reads it through the typed properties below.
    facts: dict[str, object] = field(default_factory=dict)
    # Set when something that the verdict depends on could not be looked at.
    inconclusive: bool = False

    @property
    def cards(self) -> list[str]:
        return shapes.build(list[str], self.facts.get("cards", []))

    @property
    def versions(self) -> dict[str, str]:
        return shapes.build(dict[str, str], self.facts.get("versions", {}))

    @property
    def waived(self) -> list[str]:
        return shapes.build(list[str], self.facts.get("waived", []))

    @property
    def affinity_mask(self) -> str | None:
        mask = self.facts.get("affinity_mask")
        return None if mask is None else shapes.build(str, mask)

    @property
    def measurements(self) -> list[Measurement]:
        return shapes.build(list[Measurement], self.facts.get("measurements", []))

    @measurements.setter
    def measurements(self, measurements: list[Measurement]) -> None:
        self.facts["measurements"] = [asdict(measurement) for measurement in measurements]

    @property
    def images(self) -> dict[str, list[Finding]]:
        """The findings in each image that could be had."""
        return shapes.build(dict[str, list[Finding]], self.facts.get("images", {}))

    @images.setter
    def images(self, images: dict[str, list[Finding]]) -> None:
        self.facts["images"] = {name: [finding.to_json() for finding in found] for name, found in images.items()}

    @property
    def failures(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.status is Status.FAIL]

    @property
    def troubles(self) -> list[Finding]:
        """Why a check could not run."""
        return [finding for finding in self.findings if finding.status is Status.SKIP and finding.remedy]

    @property
    def status(self) -> Overall:
        """A report in which nothing was judged is unknown."""
        seen = {finding.status for finding in self.findings}
        if Status.FAIL in seen:
            return Overall.FAIL
        if self.inconclusive or self.troubles or seen <= {Status.SKIP}:
            return Overall.UNKNOWN
        return Overall.WARN if Status.WARN in seen else Overall.PASS

    @property
    def exit_status(self) -> Exit:
        return {Overall.FAIL: Exit.UNHEALTHY, Overall.UNKNOWN: Exit.UNKNOWN}.get(self.status, Exit.HEALTHY)

    @property
    def healthy(self) -> bool:
        return self.exit_status is Exit.HEALTHY

    def to_json(self) -> dict[str, object]:
        return {
            "schema": REPORT_SCHEMA,
            "status": self.status.value,
            "findings": [finding.to_json() for finding in self.findings],
            "facts": self.facts,
        }

    @classmethod
    def from_json(cls, document: Mapping[str, Any]) -> Report:
        findings = [Finding(**{**entry, "status": Status(entry["status"])}) for entry in document["findings"]]
        report = cls(findings, document["facts"])
        report.inconclusive = document["status"] == Overall.UNKNOWN or bool(report.troubles)
        return report
