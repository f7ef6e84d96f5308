"""How a host's kernel side, driver set and compiler stand, beyond what dpkg's database says."""

from __future__ import annotations

from dataclasses import dataclass, field

from .stack_records import Journal, PackageSet, Plan


@dataclass(frozen=True)
class BootFacts:
    running: str = ""
    # Why no kernel can boot on trial. None if one can.
    trial_obstacle: str | None = None
    # The kernel that a plain reboot would start, where GRUB tells.
    next_kernel: str | None = None
    # The kernel that the host last went back from.
    kernel_left: str | None = None
    # For each installed package that brings a kernel, the names that it depends on.
    kernel_depends: dict[str, list[str]] = field(default_factory=dict)
    reboot_owed: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class StackFacts:
    # By role, the recorded sets that are in place.
    sets: dict[str, PackageSet] = field(default_factory=dict)
    # The roles whose set has passed no check yet.
    unproven: list[str] = field(default_factory=list)
    # Of those sets: the packages with a missing or changed file, and where each link points.
    damaged: list[str] = field(default_factory=list)
    links: dict[str, str | None] = field(default_factory=dict)
    own_holds: list[str] = field(default_factory=list)
    boot: BootFacts = field(default_factory=BootFacts)

    # A change that was cut short, without its baseline.
    journal: Journal | None = None
    # Its kernel has had its chance, so it is only taken back. Any other such change is tried again.
    has_trial_failed: bool = False
    is_drained_for_upgrade: bool = False
    is_quarantined: bool = False
    # A role that is used alone, or by its tag, may run on a host that has no smoke check.
    has_check: bool = False
    # Why all this cannot be told.
    problem: str | None = None

    # By role, what rollback.yml would do, or why that cannot be told. The latter stops no other playbook.
    undo: dict[str, Plan] = field(default_factory=dict)
    undo_problem: str | None = None
