"""What each of the host's runners is doing, as a report."""

import json
import time
from dataclasses import asdict, dataclass, replace

from .. import paths, process, shapes
from ..doctor.versions import stack_versions
from ..errors import CannotTellError
from ..findings import Check, Finding, Report, Status
from ..health import standing
from ..health.standing import Standing
from ..spec import config
from ..spec.levels import Level
from . import drain, quarantine, self_update, state
from .state import LastCheck, Phase

STATE = Check("runner.state", "The runner listens or has a job. Drained or on its way is a warning; offline fails.")
WAIVED = Check("runner.waived", "Lists the checks that smoke_waived_checks keeps from running. It is always skipped.")

ONLINE = (Phase.LISTENING, Phase.BUSY, Phase.CLEANING)
_OFFLINE = (Phase.QUARANTINED, Phase.RETRYING, Phase.STOPPED)
_LONG_OFFLINE_SECONDS = 7 * 86400
_EXPIRY = "GitHub drops a runner after 14 days offline; site.yml then needs a credential to register it again."


@dataclass(frozen=True)
class RunnerStatus:
    """A row of `facts.runners`, field for field."""

    name: str
    user: str
    cards: list[str]
    state: Phase
    since: float | None
    reason: str
    update_failure: str | None
    quarantined_at: float | None
    job: str | None
    drains: list[drain.Drain]
    last_check: LastCheck | None
    # The level that each card has yet to pass.
    owed: dict[str, Level]
    jobs: dict[str, int]


def runners_in(report: Report) -> list[RunnerStatus]:
    return shapes.build(list[RunnerStatus], report.facts["runners"])


def read(names: list[str] | None = None) -> Report:
    if (host := config.load()) is None:
        raise CannotTellError("This host has no runners, because site.yml has not set it up.")
    seats = [seat for seat in host.seats if names is None or seat.name in names]
    standings = [standing.of(seat.name, host.cards_of(seat), host.waived) for seat in seats]
    runners = [_describe(host, seat, cards) for seat, cards in zip(seats, standings, strict=True)]
    findings = [_with_expiry(_judge(runner), runner) for runner in runners]
    findings += dict.fromkeys(finding for cards in standings for finding in standing.findings(cards))
    if host.waived:
        findings.append(WAIVED.skipped(f"smoke_waived_checks waives {', '.join(host.waived)}."))
    # By way of JSON, each enum becomes its text.
    rows = json.loads(json.dumps([asdict(runner) for runner in runners]))
    facts = {"profile": host.profile, "cards": list(host.cards), "versions": stack_versions(), "runners": rows}
    return Report(findings, facts | {"waived": list(host.waived)})


def _describe(host: config.HostConfig, seat: config.Seat, cards: list[Standing]) -> RunnerStatus:
    now = state.read(seat.name)
    try:
        record = state.read_record(seat.name)
    except CannotTellError as error:
        record = state.RunnerRecord(quarantine=str(error))
    # The supervisor may not have seen these yet, or may be busy with a job or stopped.
    failures = [f"{it.summary} {it.remedy}" for it in standing.findings(cards) if it.status is Status.FAIL]
    reasons = [now.reason if now else "", quarantine.host_hold(), *failures, record.quarantine, record.update_failure]
    return RunnerStatus(
        name=seat.name,
        user=seat.user,
        cards=list(host.cards_of(seat)),
        state=now.phase if now else _phase_of_unit(seat.name),
        since=now.since if now else None,
        reason=next(filter(None, reasons), ""),
        update_failure=record.update_failure,
        quarantined_at=record.quarantined_at,
        job=now.job if now else None,
        drains=list(drain.covering(seat.name)),
        last_check=record.last_check,
        owed={card.subject: card.owed for card in cards if card.owed},
        jobs=record.jobs,
    )


def _phase_of_unit(name: str) -> Phase:
    """A supervisor has no state between two starts."""
    outcome = process.run(["systemctl", "is-active", paths.runner_unit(name)], timeout=30)
    if not (answer := outcome.stdout.strip()):
        raise CannotTellError(f"systemd does not say whether {name} runs: {outcome.tail(1) or 'it timed out'}")
    return Phase.STARTING if answer in ("active", "activating", "deactivating") else Phase.STOPPED


def _with_expiry(finding: Finding, runner: RunnerStatus) -> Finding:
    moments = [runner.quarantined_at, *(entry.since for entry in runner.drains)]
    if any(moment and time.time() - moment > _LONG_OFFLINE_SECONDS for moment in moments):
        return replace(finding, remedy=f"{finding.remedy} {_EXPIRY}")
    return finding


def _judge(runner: RunnerStatus) -> Finding:
    name, phase = runner.name, runner.state
    detail = runner.reason or runner.job
    summary = f"{name} is {phase.value}" + (f": {detail}" if detail else ".")
    journal = f"See `journalctl --unit {paths.runner_unit(name)}`."
    if runner.reason == runner.update_failure and phase is not Phase.STOPPED:
        return STATE.failed(summary, remedy=self_update.REMEDY)
    if phase in _OFFLINE or (runner.reason and phase is not Phase.DRAINED):
        restart = f"Run `systemctl start {paths.runner_unit(name)}`, or rerun site.yml."
        return STATE.failed(
            summary, remedy=restart if phase is Phase.STOPPED else f"It tries again by itself. {journal}"
        )
    if owners := [entry.owner for entry in runner.drains]:
        if drain.UPGRADE in owners or drain.PLAY in owners:
            return STATE.warned(summary, remedy="A playbook has drained it. Let that finish, or run it again.")
        return STATE.warned(summary, remedy=f"Lift the drain with `xpuci resume --owner {owners[0]}`.")
    return STATE.passed(summary) if phase in ONLINE else STATE.warned(summary, remedy=f"Wait a moment. {journal}")
