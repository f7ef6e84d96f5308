"""Turns the prepared plans into the journal with which a change starts."""

from collections.abc import Mapping
from dataclasses import replace

from ..spec import kernel_packages, stack_records
from ..spec.stack_records import Journal, Phase, Plan, Start
from . import footprint, trial


def has_upgrade(plans: Mapping[str, Plan]) -> bool:
    return any(plan.is_upgrade for plan in plans.values())


def with_proven_fallbacks(plans: Mapping[str, Plan]) -> dict[str, Plan]:
    unproven = stack_records.unproven()
    return {role: replace(plan, fallback=None) if role in unproven else plan for role, plan in plans.items()}


def journal(plans: dict[str, Plan], baseline: dict[str, object] | None, undo: bool, earlier: Journal | None) -> Journal:
    """The journal of a change, which takes in the one that an earlier run left unfinished."""
    kernels = kernel_packages.releases(name for plan in plans.values() for name in plan.extras)
    kernels += [plan.kernel for plan in plans.values() if plan.kernel]
    if earlier:
        kernels += earlier.kernels
    on_trial = trial.planned(kernels, earlier.trial if earlier else None)
    start = earlier.start if earlier else Start({}, stack_records.reboot_owed())
    if start:
        start.footprint = footprint.of(plans.values()) | start.footprint
    return Journal(Phase.INSTALLING, plans, baseline, kernels=kernels, undo=undo, trial=on_trial, start=start)
