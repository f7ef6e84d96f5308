"""A plan as the few lines that a person approves."""

from collections.abc import Sequence

from ...module_utils.xpuci.render.text import columns, one_line
from ...module_utils.xpuci.spec.work import Change, Item, Kind
from .whole import Plan

_KINDS = list(Kind)
_WIDTH = 105


def render(host_name: str, plan: Plan) -> str:
    changes = list(dict.fromkeys(change for work in plan.steps.values() for change in work.changes))
    warnings = dict.fromkeys([*plan.warnings, *(warning for work in plan.steps.values() for warning in work.warnings)])
    notes = [f"  Note: {one_line(warning)}" for warning in warnings]
    if not changes:
        return "\n".join([f"Plan for {host_name}: nothing to change.", *notes])
    changes.sort(key=lambda change: _KINDS.index(change.kind))
    # Nothing that disturbs other people is tucked into a list.
    disturbing = [[change.kind.value, change.text] for change in changes if change.disturbs_others]
    rest = _with_lists([change for change in changes if not change.disturbs_others])
    rows = [f"    {row}" for row in columns([*disturbing, *rest])]
    lines = [f"Plan for {host_name}:"]
    if disturbing:
        lines += ["  Other users of the host would notice:", *rows[: len(disturbing)]]
    if rest:
        lines += ["  Other changes:" if disturbing else "  Changes:", *rows[len(disturbing) :]]
    return "\n".join([*lines, f"  {_jobs(changes, plan.busy_runners)}", *notes])


def _with_lists(changes: Sequence[Change]) -> list[list[str]]:
    """Changes that have a short form become one list, in the place of the first."""
    groups: dict[object, list[Change]] = {}
    for change in changes:
        groups.setdefault((change.kind, change.item.heading) if change.item else change, []).append(change)
    rows = []
    for group in groups.values():
        items = [change.item for change in group if change.item]
        first, *more = _listed(items) if items else [group[0].text]
        rows += [[group[0].kind.value, first], *(["", line] for line in more)]
    return rows


def _listed(items: Sequence[Item]) -> list[str]:
    """A line ends only between two items, so that each can be searched for."""
    lines = [f"{items[0].heading}: {items[0].name}"]
    for item in items[1:]:
        if len(f"{lines[-1]}, {item.name}") <= _WIDTH:
            lines[-1] += f", {item.name}"
        else:
            lines[-1] += ","
            lines.append(item.name)
    return lines


def _jobs(changes: Sequence[Change], busy: Sequence[str]) -> str:
    if not any(change.waits_for_jobs for change in changes):
        return "Jobs go on running, and none is waited for."
    running = f"Busy now: {', '.join(busy)}." if busy else "No runner is busy now."
    return f"Running jobs are waited for, and the runners take no new one until the run ends. {running}"
