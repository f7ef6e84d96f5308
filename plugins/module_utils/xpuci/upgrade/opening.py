"""Turns the staged plans into the journal with which a change starts."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from . import footprint, records, trial
from .records import Journal, Phase, Plan, Start


def has_upgrade(plans: Mapping[str, Plan]) -> bool:
    return any(plan.is_upgrade for plan in plans.values())


def with_proven_fallbacks(plans: Mapping[str, Plan]) -> dict[str, Plan]:
    unproven = records.unproven()
    return {role: replace(plan, fallback=None) if role in unproven else plan for role, plan in plans.items()}


def journal(plans: dict[str, Plan], baseline: dict[str, Any] | None, undo: bool, earlier: Journal | None) -> Journal:
    """The journal of a change, which takes in the one that an earlier run left unfinished."""
    kernels = trial.releases(name for plan in plans.values() for name in plan.extras)
    kernels += [plan.kernel for plan in plans.values() if plan.kernel] + (earlier.kernels if earlier else [])
    on_trial = trial.planned(kernels, earlier.trial if earlier else None)
    start = earlier.start if earlier else Start({}, records.reboot_owed())
    if start:
        start.footprint = footprint.of(plans.values()) | start.footprint
    return Journal(Phase.INSTALLING, plans, baseline, kernels=kernels, undo=undo, trial=on_trial, start=start)
