"""What an admin asks of a host that is in service: to drain, to resume, or to report. None of it needs the lease."""

from collections.abc import Sequence

from ..cycle import drain, state
from ..provision import inspection
from ..spec import config
from ..spec.inspection import Inspection
from ..spec.orders import DrainRunners, Inspect, ResumeRunners
from ..spec.replies import Resumed
from ..spec.work import Change, Diff, Kind, Work
from .context import Context


def carry_out(order: DrainRunners | ResumeRunners | Inspect, context: Context) -> Work | Resumed | Inspection:
    if isinstance(order, Inspect):
        # A smoke run writes each card's record, and may take a card out of service.
        return Inspection.of(inspection.whole(None if context.check_mode else order.level, order.images))
    # One list may name the runners of several hosts.
    runners = [seat.name for seat in (config.load() or config.HostConfig()).seats if seat.name in order.runners]
    if order.runners and not runners:
        nothing = Work(warnings=[f"This host has none of the runners {', '.join(order.runners)}."])
        return nothing if isinstance(order, DrainRunners) else Resumed(nothing, [])
    return _drain(order, runners, context) if isinstance(order, DrainRunners) else _resume(order, runners, context)


def _drain(order: DrainRunners, runners: Sequence[str], context: Context) -> Work:
    owner, before = drain.person(order.owner), drain.current()
    if not drain.drain(owner, order.reason, runners, context.terms.drain_timeout, dry_run=context.check_mode):
        return Work()
    diff = _diff(before, drain.added(before, owner, order.reason, runners))
    return Work([Change(Kind.RUNNER, f"{_names(runners)}: drained by {owner}", diff=diff)])


def _resume(order: ResumeRunners, runners: Sequence[str], context: Context) -> Resumed:
    before = drain.current()
    is_lifted = drain.resume(order.owner, runners, order.force, dry_run=context.check_mode)
    if context.check_mode:
        after = drain.lifted(before, order.owner, runners, order.force)
    else:
        state.request_rechecks(runners)
        after = drain.current()
    change = Change(Kind.RUNNER, f"{_names(runners)}: resumed", waits_for_jobs=False, diff=_diff(before, after))
    return Resumed(Work([change] if is_lifted else []), drain.obstacles(runners, after))


def _names(runners: Sequence[str]) -> str:
    return ", ".join(runners) or "all"


def _diff(before: Sequence[drain.Drain], after: Sequence[drain.Drain]) -> Diff:
    def lines(drains: Sequence[drain.Drain]) -> str:
        return "".join(f"{entry.runner or 'the whole host'}, by {entry}\n" for entry in drains)

    return Diff("drains", lines(before), lines(after))
