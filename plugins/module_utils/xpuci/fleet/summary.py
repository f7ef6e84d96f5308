"""One document for a fleet, from what each host reported, and its table."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from ..findings import REPORT_SCHEMA, Check, Report
from ..render.text import columns

REACHABLE = Check("fleet.reachable", "The host answered, and gave its report.")
UPGRADE = Check("fleet.upgrade", "The host's upgrade was proven. A host that the rollout did not reach is skipped.")
PARTS = ("kernel", "firmware", "driver", "loader", "igc", "compiler")


def build(results: Mapping[str, Mapping[str, Any]], upgrades: Mapping[str, Mapping[str, Any]]) -> dict[str, Any]:
    """`results` has each host's result of the module `inspection`, and `upgrades` what became of its upgrade."""
    hosts = [_host(name, result, upgrades.get(name)) for name, result in results.items()]
    for host in hosts:
        host["differs"] = _differences(host, [peer for peer in hosts if peer["profile"] == host["profile"]])
    findings = [{**finding, "host": host["name"]} for host in hosts for finding in host["findings"]]
    statuses = {"unknown" if host["status"] == "unreachable" else host["status"] for host in hosts}
    status = next((status for status in ("fail", "unknown", "warn", "pass") if status in statuses), "unknown")
    return {"schema": REPORT_SCHEMA, "status": status, "findings": findings, "hosts": hosts}


def problems(host: Mapping[str, Any]) -> list[dict[str, Any]]:
    shown = ("fail", "warn", "skip") if host["status"] in ("unknown", "unreachable") else ("fail", "warn")
    return [finding for status in shown for finding in host["findings"] if finding["status"] == status]


def table(fleet: Mapping[str, Any]) -> str:
    rows = [["Host", "Status", "Profile", "Cards", *(part.title() for part in PARTS), "Runners", "Upgrade"]]
    notes = []
    for host in fleet["hosts"]:
        cards = f"{sum(verdict in ('pass', 'warn') for verdict in host['cards'].values())}/{len(host['cards'])}"
        versions = [host["versions"].get(part, "-") + "*" * (part in host["differs"]) for part in PARTS]
        states = Counter(runner["state"] for runner in host["runners"])
        runners = ", ".join(f"{count} {state}" for state, count in states.items()) or "-"
        facts = [host["profile"] or "-", cards + "*" * ("cards" in host["differs"]), *versions, runners]
        rows.append([host["name"], host["status"], *facts, (host["upgrade"] or {}).get("state", "-")])
        notes += [[host["name"], it["status"].upper(), it["id"], it["summary"][:300]] for it in problems(host)]
    legend = ["* differs from the other hosts of its profile"] * any(host["differs"] for host in fleet["hosts"])
    return "\n".join([*columns(rows), *legend, *(["", *columns(notes)] if notes else [])])


def _host(name: str, result: Mapping[str, Any], upgrade: Mapping[str, Any] | None) -> dict[str, Any]:
    if "report" in result:
        report = Report.from_json(result["report"])
    else:
        report = Report([REACHABLE.skipped(str(result.get("msg", "It was not asked.")))])
    if upgrade and upgrade["state"] not in ("proven", "unchanged", "planned", "not reached"):
        summary, _, evidence = upgrade["message"].partition("\n")
        report.findings.append(
            UPGRADE.failed(summary, evidence=evidence, remedy="Mend the cause, or choose another version.")
        )
    return {
        "name": name,
        "status": "unreachable" if result.get("unreachable") else report.status,
        "profile": report.facts.get("profile"),
        "cards": {card: _card_status(report, card) for card in report.facts.get("cards", [])},
        "versions": report.facts.get("versions", {}),
        "runners": report.facts.get("runners", []),
        "findings": [finding.to_json() for finding in report.findings],
        "upgrade": upgrade,
    }


def _card_status(report: Report, card: str) -> str:
    return Report([finding for finding in report.findings if finding.device == card]).status


def _differences(host: Mapping[str, Any], peers: list[dict[str, Any]]) -> list[str]:
    """Where no value has a majority, every host is marked."""

    def value(of: Mapping[str, Any], part: str) -> object:
        return len(of["cards"]) if part == "cards" else of["versions"].get(part)

    answering = [peer for peer in peers if peer["versions"]]
    return [
        part
        for part in (*PARTS, "cards")
        if host["versions"] and sum(value(peer, part) == value(host, part) for peer in answering) * 2 <= len(answering)
    ]
