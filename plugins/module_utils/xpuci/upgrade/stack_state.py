"""Reads how the stack stands. It changes nothing and takes no lock."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from .. import paths
from ..cycle import drain, quarantine
from ..errors import XpuciError
from ..hardware.files import read_link
from ..packages import Package, names_in
from ..provision import holds
from ..spec import kernel_packages, stack_records
from ..spec.stack_facts import BootFacts, StackFacts
from . import boot, grub, integrity, trial, undo


def read(installed: Mapping[str, Package]) -> StackFacts:
    """All of it, for the plan. What cannot be told is part of the answer."""
    try:
        facts = of_sets(installed)
        obstacle = grub.obstacle(facts.boot.running)
        facts = replace(
            facts,
            unproven=list(stack_records.unproven()),
            own_holds=sorted(holds.own()),
            boot=replace(facts.boot, trial_obstacle=obstacle, next_kernel=None if obstacle else boot.next_kernel()),
            has_trial_failed=bool(facts.journal and trial.has_failed(facts.journal)),
            is_drained_for_upgrade=any(entry.owner == drain.UPGRADE for entry in drain.current()),
            is_quarantined=bool(quarantine.host_hold()),
            has_check=has_check(),
        )
    except (XpuciError, OSError) as error:
        return StackFacts(problem=str(error))
    try:
        return replace(facts, undo=undo.plans())
    except XpuciError as error:
        return replace(facts, undo_problem=str(error))


def of_sets(installed: Mapping[str, Package], role: str | None = None) -> StackFacts:
    """As much as a `SetComparison` needs, for one role or for all."""
    sets = {name: kept for name, kept in stack_records.in_place().items() if role in (None, name)}
    journal = stack_records.journal()
    return StackFacts(
        sets=sets,
        damaged=integrity.damaged(name for kept in sets.values() for name in kept.packages if name in installed),
        links={link: read_link(Path(link)) for kept in sets.values() for link in kept.links},
        journal=replace(journal, baseline=None) if journal else None,
        boot=BootFacts(
            running=boot.running(),
            kernel_left=stack_records.kernel_left(),
            kernel_depends={
                name: names_in(it.depends) for name, it in installed.items() if kernel_packages.brings_kernel(name)
            },
            reboot_owed=stack_records.reboot_owed(),
        ),
    )


def has_check() -> bool:
    return paths.TOOL.exists() and paths.HOST_CONFIG.exists()
