"""One document for a fleet, from what each host reported, and its table."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import Enum

from ...module_utils.xpuci.findings import REPORT_SCHEMA, Check, Finding, Overall, Report, Status
from ...module_utils.xpuci.render.text import columns
from ...module_utils.xpuci.spec.inspection import RunnerRow
from .notes import Answer, Upgrade, UpgradeState

UPGRADE = Check("fleet.upgrade", "The host's upgrade was proven. A host that the rollout did not reach is skipped.")
PARTS = ("kernel", "firmware", "driver", "loader", "igc", "compiler")
_LONGEST_NOTE = 300


class HostStatus(str, Enum):
    PASS = "pass"
    WARN = "warn"
    FAIL = "fail"
    UNKNOWN = "unknown"
    UNREACHABLE = "unreachable"


@dataclass(frozen=True)
class HostRow:
    name: str
    status: HostStatus
    profile: str | None
    # By address.
    cards: dict[str, Overall]
    versions: dict[str, str]
    runners: list[RunnerRow]
    findings: list[Finding]
    upgrade: Upgrade | None
    # The parts, and "cards", in which it is unlike most hosts of its profile.
    differs: list[str] = field(default_factory=list)

    @property
    def has_passed(self) -> bool:
        return self.status in (HostStatus.PASS, HostStatus.WARN)

    @property
    def problems(self) -> list[Finding]:
        """The worst first. What was skipped counts only where it explains why there is no verdict."""
        shown = [Status.FAIL, Status.WARN]
        if self.status in (HostStatus.UNKNOWN, HostStatus.UNREACHABLE):
            shown.append(Status.SKIP)
        return [finding for status in shown for finding in self.findings if finding.status is status]

    def to_json(self) -> dict[str, object]:
        return {
            "name": self.name,
            "status": self.status.value,
            "profile": self.profile,
            "cards": {address: status.value for address, status in self.cards.items()},
            "versions": self.versions,
            "runners": [runner.as_reported for runner in self.runners],
            "findings": [finding.to_json() for finding in self.findings],
            "upgrade": self.upgrade.to_json() if self.upgrade else None,
            "differs": self.differs,
        }


@dataclass(frozen=True)
class Fleet:
    hosts: list[HostRow]

    @property
    def status(self) -> Overall:
        seen = {host.status for host in self.hosts}
        if HostStatus.FAIL in seen:
            return Overall.FAIL
        if not seen or not all(host.has_passed for host in self.hosts):
            return Overall.UNKNOWN
        return Overall.WARN if HostStatus.WARN in seen else Overall.PASS

    def to_json(self) -> dict[str, object]:
        return {
            "schema": REPORT_SCHEMA,
            "status": self.status.value,
            "findings": [{**it.to_json(), "host": host.name} for host in self.hosts for it in host.findings],
            "hosts": [host.to_json() for host in self.hosts],
        }


def row(name: str, answer: Answer | None, upgrade: Upgrade | None = None) -> HostRow:
    answer = answer or Answer.missing("It was not asked.")
    found = answer.inspection
    findings = list(found.findings)
    if upgrade and not upgrade.has_succeeded and upgrade.state is not UpgradeState.PLANNED:
        summary, _, evidence = upgrade.message.partition("\n")
        findings.append(UPGRADE.failed(summary, evidence=evidence, remedy="Mend the cause, or choose another version."))
    status = HostStatus(Report(findings, inconclusive=found.inconclusive).status.value)
    return HostRow(
        name=name,
        status=HostStatus.UNREACHABLE if answer.is_unreachable else status,
        profile=found.profile,
        cards={card: Report([it for it in findings if it.device == card]).status for card in found.cards},
        versions=found.versions,
        runners=found.runners,
        findings=findings,
        upgrade=upgrade,
    )


def build(hosts: Sequence[HostRow]) -> Fleet:
    return Fleet([replace(host, differs=_differences(host, hosts)) for host in hosts])


def table(fleet: Fleet) -> str:
    headings = ["Host", "Status", "Profile", "Cards", *(part.title() for part in PARTS), "Runners", "Upgrade"]
    lines = list(columns([headings, *map(_cells, fleet.hosts)]))
    if any(host.differs for host in fleet.hosts):
        lines.append("* differs from the other hosts of its profile")
    notes = [
        [host.name, finding.status.value.upper(), finding.id, finding.summary[:_LONGEST_NOTE]]
        for host in fleet.hosts
        for finding in host.problems
    ]
    if notes:
        lines += ["", *columns(notes)]
    return "\n".join(lines)


def _cells(host: HostRow) -> list[str]:
    def marked(part: str, text: str) -> str:
        return f"{text}*" if part in host.differs else text

    working = sum(status in (Overall.PASS, Overall.WARN) for status in host.cards.values())
    states = Counter(runner.state for runner in host.runners)
    return [
        host.name,
        host.status.value,
        host.profile or "-",
        marked("cards", f"{working}/{len(host.cards)}"),
        *(marked(part, host.versions.get(part, "-")) for part in PARTS),
        ", ".join(f"{count} {state}" for state, count in states.items()) or "-",
        host.upgrade.state.value if host.upgrade else "-",
    ]


def _differences(host: HostRow, hosts: Sequence[HostRow]) -> list[str]:
    """Where no value has a majority, every host is marked."""

    def value(of: HostRow, part: str) -> object:
        return len(of.cards) if part == "cards" else of.versions.get(part)

    if not host.versions:
        return []
    peers = [peer for peer in hosts if peer.profile == host.profile and peer.versions]
    return [
        part
        for part in (*PARTS, "cards")
        if sum(value(peer, part) == value(host, part) for peer in peers) * 2 <= len(peers)
    ]
