"""A decision as the lines of a plan."""

from collections.abc import Iterator, Sequence

from ...module_utils.xpuci.spec.registration import FORGETTING, Repair, Step
from ...module_utils.xpuci.spec.work import Change, Diff, Kind
from .decision import Decision, Task


def of(decision: Decision) -> list[Change]:
    changes = [FORGETTING] if decision.is_copy else []
    changes += [change for task in decision.tasks for change in _of_runner(task)]
    changes += [Change(Kind.REMOVAL, f"the runner {it.name} of {it.url}, and its folder") for it in decision.retired]
    # A first registration stamps the disk too, which needs no line of its own.
    if decision.needs_stamp and decision.holdings.by_name and not decision.is_copy:
        waits = bool(decision.doubted)
        changes.append(Change(Kind.RUNNER, "note which machine the runners belong to", waits_for_jobs=waits))
    return changes


def _of_runner(task: Task) -> Iterator[Change]:
    runner, local = task.runner, task.local

    def change(text: str, *, waits: bool = True, disturbs: bool = False, diff: Diff | None = None) -> Change:
        return Change(Kind.RUNNER, f"{runner.name}: {text}", disturbs, waits, diff)

    if task.step is Step.ADOPT:
        whose = f"from {local.found_in}, whose service is disabled" if local.found_in else "from its own folder"
        yield change(f"take over {whose}; then it follows the inventory", disturbs=bool(local.found_in))
    elif task.step is Step.REGISTER:
        before = local.held.labels if local.held else []
        diff = _labels_diff(runner.name, before, runner.labels)
        yield change(_registering(task), disturbs=task.may_displace_another, diff=diff)
    if task.has_moved and local.held:
        yield change(f"leave {local.held.url}")
    if release := task.choice.release:
        had, gets = local.updated_to or local.version, release.version or release.sha256[:12]
        yield change(f"version {had} -> {gets}" if had not in ("", gets) else f"install version {gets}")
    if Repair.IDENTITY in local.repairs and task.step is Step.KEEP:
        yield change("restore its identity")
    if task.relabels and task.remote:
        text = f"labels {', '.join(task.remote.labels) or 'none'} -> {', '.join(runner.labels) or 'none'}"
        yield change(text, waits=False, diff=_labels_diff(runner.name, task.remote.labels, runner.labels))
    if task.regroups and task.group:
        yield change(f"move to the group {task.group.name}", waits=False)
    if task.is_record_behind and task.step is Step.KEEP and not task.choice.release:
        # An ephemeral runner's supervisor writes the record for each job.
        yield change("update its record", waits=runner.ephemeral)


def _registering(task: Task) -> str:
    runner = task.runner
    where = f"at {runner.url}" + (f" in the group {runner.group}" if runner.group else "")
    if task.may_displace_another:
        other = f"the runner with the id {task.remote.id}" if task.remote else "any runner of that name"
        return f"register {where}, in place of {other}"
    return f"register again {where}" if task.held_here else f"register {where}"


def _labels_diff(name: str, before: Sequence[str], after: Sequence[str]) -> Diff | None:
    old, new = ("".join(f"{label}\n" for label in sorted(labels)) for labels in (before, after))
    return Diff(f"the labels of {name}", old, new) if old != new else None
