"""What a host says of itself for the fleet's report."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from .. import shapes
from ..findings import Finding, Report


@dataclass(frozen=True)
class RunnerRow:
    name: str
    state: str
    # Why it is offline. Empty if nothing keeps it so.
    reason: str
    # The whole row of `xpuci status --json`, for fleet.json. Its fields depend on the release that the host has.
    as_reported: dict[str, Any]

    @property
    def is_online(self) -> bool:
        return not self.reason and self.state != "stopped"


@dataclass(frozen=True)
class Inspection:
    findings: list[Finding] = field(default_factory=list)
    inconclusive: bool = False
    profile: str | None = None
    cards: list[str] = field(default_factory=list)
    versions: dict[str, str] = field(default_factory=dict)
    runners: list[RunnerRow] = field(default_factory=list)

    @classmethod
    def of(cls, report: Report) -> Inspection:
        """The report's facts are those of `xpuci status`."""
        rows = shapes.build(list[dict[str, Any]], report.facts.get("runners", []))
        runners = [RunnerRow(row["name"], row["state"], row["reason"], row) for row in rows]
        profile = shapes.build(str, report.facts.get("profile") or "") or None
        return cls(report.findings, report.inconclusive, profile, report.cards, report.versions, runners)
