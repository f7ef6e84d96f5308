"""The fleet as one HTML page that needs no other file and runs no script."""

import html
from collections.abc import Iterable

from ...module_utils.xpuci.findings import Finding
from ...module_utils.xpuci.render.text import printable
from ...module_utils.xpuci.spec.judgement import Comparison
from .notes import Upgrade
from .summary import PARTS, Fleet, HostRow

_STYLE = """
body{font:15px/1.45 system-ui,sans-serif;margin:2rem;color:#1b1f24;background:#fff}
table{border-collapse:collapse;margin:.5rem 0 1.5rem}
th,td{border:1px solid #d0d7de;padding:.3rem .6rem;text-align:left;vertical-align:top}
pre{margin:.3rem 0;white-space:pre-wrap;overflow-wrap:anywhere;font-size:13px}
.pass{background:#dafbe1}.warn,.differs{background:#fff8c5}.fail{background:#ffd8d3}
.unknown,.unreachable,.skip{background:#eaeef2}
.bar{height:.7rem;margin:2px 0;background:#8c959f}.after{background:#0969da}.slower{background:#cf222e}
"""
_BAR_PIXELS = 240


def render(fleet: Fleet, written_at: str) -> str:
    hosts = fleet.hosts
    width = max((len(host.cards) for host in hosts), default=0)
    findings = [_finding_row(host, finding) for host in hosts for finding in host.problems]
    return "\n".join(
        [
            '<!doctype html><html lang="en"><meta charset="utf-8"><title>xpuci fleet</title>',
            """<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">""",
            f"<style>{_STYLE}</style><h1>Fleet: {_text(fleet.status.value)}</h1><p>Written {_text(written_at)}.</p>",
            _table("Hosts", ["Host", "Status", "Profile", *map(str.title, PARTS), "Runners"], map(_host_row, hosts)),
            _table(
                "Cards", ["Host", *(f"Card {n}" for n in range(1, width + 1))], (_card_row(it, width) for it in hosts)
            ),
            _table("Findings", ["Host", "Status", "Check", "What was found"], findings),
            *(_comparison(host.name, host.upgrade) for host in hosts if host.upgrade),
            "</html>\n",
        ]
    )


def _text(value: object) -> str:
    return html.escape(printable(str(value)))


def _cell(value: object, kind: str = "") -> str:
    return f'<td class="{_text(kind)}">{_text(value)}</td>'


def _table(title: str, headings: list[str], rows: Iterable[str]) -> str:
    body = "".join(f"<tr>{row}</tr>\n" for row in rows)
    head = "".join(f"<th>{_text(heading)}</th>" for heading in headings)
    return f"<h2>{_text(title)}</h2><table><tr>{head}</tr>\n{body}</table>" if body else ""


def _host_row(host: HostRow) -> str:
    versions = [
        _cell(f"{host.versions.get(part, '-')} (differs)", "differs")
        if part in host.differs
        else _cell(host.versions.get(part, "-"))
        for part in PARTS
    ]
    runners = ", ".join(f"{runner.name}: {runner.state}" for runner in host.runners)
    return "".join(
        [
            _cell(host.name),
            _cell(host.status.value, host.status.value),
            _cell(host.profile or "-"),
            *versions,
            _cell(runners),
        ]
    )


def _card_row(host: HostRow, width: int) -> str:
    cards = [_cell(f"{address} {status.value}", status.value) for address, status in host.cards.items()]
    return "".join([_cell(host.name), *cards, _cell("") * (width - len(cards))])


def _finding_row(host: HostRow, finding: Finding) -> str:
    detail = f"<td>{_text(finding.summary)}<pre>{_text(finding.evidence)}</pre>{_text(finding.remedy)}</td>"
    return _cell(host.name) + _cell(finding.status.value, finding.status.value) + _cell(finding.id) + detail


def _comparison(host_name: str, upgrade: Upgrade) -> str:
    def row(entry: Comparison) -> str:
        longest = max(entry.before, entry.after) or 1
        bars = "".join(
            f'<div class="bar {kind}" style="width:{median / longest * _BAR_PIXELS:.0f}px"></div>'
            for median, kind in ((entry.before, ""), (entry.after, "slower" if entry.slower else "after"))
        )
        figures = (_cell(f"{median:.4g} {entry.unit}") for median in (entry.before, entry.after))
        return "".join([_cell(entry.device or "CPU"), _cell(entry.metric), *figures, f"<td>{bars}</td>"])

    rows = map(row, upgrade.verdict.comparison if upgrade.verdict else [])
    title = f"Upgrade of {host_name}: {upgrade.state.value}"
    return _table(title, ["Device", "Measurement", "Before", "After", "Before (grey) and after"], rows)
