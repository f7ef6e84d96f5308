"""What the host remembers of its stack: the known-good sets, the ones before them, and an upgrade under way."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass, field
from enum import Enum
from pathlib import Path
from typing import Any

from .. import paths, store
from .judgement import Judgement

SCHEMA = 1
FOLDER = paths.STATE_DIR / "stack"
KNOWN_GOOD, PREVIOUS, JOURNAL = FOLDER / "known-good.json", FOLDER / "previous.json", paths.UPGRADE_JOURNAL
KERNEL_LEFT = FOLDER / "kernel-left.json"
# In /run, so that the reboot itself settles it.
REBOOT_OWED = paths.RUNTIME_DIR / "reboot-owed"


@dataclass
class PackageSet:
    name: str
    identity: dict[str, Any]
    # The set's own packages, with their versions.
    packages: dict[str, str] = field(default_factory=dict)
    # The SHA-256 of each one's file in the deb cache.
    files: dict[str, str] = field(default_factory=dict)
    links: dict[str, str] = field(default_factory=dict)
    pinned: bool = False
    reboot_after: list[str] = field(default_factory=list)


@dataclass
class Plan:
    """How to get one role's packages from where they are to `target`. Every file is in the deb cache."""

    target: PackageSet
    # The set to go back to. None on a host that has never proven one.
    fallback: PackageSet | None = None
    # Files of packages that are not the set's own, such as kernels and dependencies. These are never undone.
    extras: dict[str, str] = field(default_factory=dict)
    remove: list[str] = field(default_factory=list)
    # Installed again although their version is right, because files of theirs have changed.
    damaged: list[str] = field(default_factory=list)
    reboot: list[str] = field(default_factory=list)
    # The release of a kernel that is installed already, and that the host is to boot.
    kernel: str | None = None
    # The footprint of the plan when it was made.
    found: dict[str, str] = field(default_factory=dict)

    @property
    def is_upgrade(self) -> bool:
        """Whether it moves away from a proven state, and so needs a baseline and may need a rollback."""
        old, new = self.fallback, self.target
        return old is not None and ((old.packages, old.links) != (new.packages, new.links) or bool(self.reboot))

    def reverse(self) -> Plan | None:
        if (old := self.fallback) is None:
            return None
        added = [name for name in self.target.packages if name not in old.packages]
        return Plan(target=old, fallback=self.target, remove=added)


@dataclass
class Trial:
    """A kernel that boots once, and the one to which the host returns unless it passes."""

    proven: str
    candidate: str
    # How the host answered a panic before, by each setting's name. The trial's boot changes these.
    panic_settings: dict[str, str] = field(default_factory=dict)
    # GRUB has been told to start the candidate.
    armed: bool = False


class Phase(str, Enum):
    INSTALLING = "installing"
    JUDGING = "judging"
    RESTORING = "restoring"
    VERIFYING = "verifying"


@dataclass
class Start:
    """The host before a change."""

    footprint: dict[str, str]
    reboot_owed: list[str]


@dataclass
class Journal:
    phase: Phase
    plans: dict[str, Plan]
    # The smoke report from before the change, if it is an upgrade. It is stored as `xpuci smoke --json` prints it.
    baseline: dict[str, Any] | None = None
    # The verdict that led to the rollback.
    rejection: Judgement | None = None
    # The releases of the kernels that the change brings. One of them must be running when it is judged.
    kernels: list[str] = field(default_factory=list)
    # An admin asked to go back, so the older set need not be as fast as the newer.
    undo: bool = False
    # None also where the boot loader cannot start a kernel just once.
    trial: Trial | None = None
    # None once the install has run to its end, and in a journal of release 0.1.0.
    start: Start | None = None


@dataclass(frozen=True)
class _Sets:
    sets: dict[str, PackageSet] = field(default_factory=dict)
    # Only beside the previous sets.
    kernel: str | None = None


@dataclass(frozen=True)
class _KernelLeft:
    release: str | None = None


@dataclass(frozen=True)
class _RebootOwed:
    reasons: list[str] = field(default_factory=list)


def known_good() -> dict[str, PackageSet]:
    """The installed sets that have passed a check."""
    return _read_sets(KNOWN_GOOD).sets


def unproven() -> dict[str, PackageSet]:
    """The sets that were installed where no check could be made. Nothing is ever rolled back to one."""
    return _read_sets(_unproven_file()).sets


def in_place() -> dict[str, PackageSet]:
    return known_good() | unproven()


def previous() -> dict[str, PackageSet]:
    return _read_previous().sets


def save_known_good(sets: Mapping[str, PackageSet]) -> None:
    _save_sets(KNOWN_GOOD, sets)


def save_as_unproven(sets: Mapping[str, PackageSet]) -> None:
    _save_sets(_unproven_file(), unproven() | dict(sets))
    if (proven := known_good()).keys() & sets.keys():
        save_known_good({role: kept for role, kept in proven.items() if role not in sets})


def save_as_proven(sets: Mapping[str, PackageSet]) -> None:
    """A check covers the whole stack, so it also proves what was installed earlier without one."""
    save_known_good(in_place() | dict(sets))
    _unproven_file().unlink(missing_ok=True)


def save_previous(sets: Mapping[str, PackageSet], kernel: str | None = None) -> None:
    store.save(PREVIOUS, SCHEMA, asdict(_Sets(dict(sets), kernel)))


def forget(roles: Collection[str]) -> None:
    """For sets that have been taken off the host."""

    def without(sets: dict[str, PackageSet]) -> dict[str, PackageSet]:
        return {role: kept for role, kept in sets.items() if role not in roles}

    if (earlier := previous()).keys() & set(roles):
        save_previous(without(earlier), previous_kernel())
    for path in (KNOWN_GOOD, _unproven_file()):
        if (sets := _read_sets(path).sets).keys() & set(roles):
            _save_sets(path, without(sets))


def previous_kernel() -> str | None:
    """The kernel that ran before the last upgrade, if that brought another."""
    return _read_previous().kernel


def kernel_left() -> str | None:
    """The kernel that the host last went back from. It is still installed."""
    return (store.read(KERNEL_LEFT, SCHEMA, _KernelLeft, "Remove it, and run again.") or _KernelLeft()).release


def save_kernel_left(release: str | None) -> None:
    store.save(KERNEL_LEFT, SCHEMA, asdict(_KernelLeft(release)))


def journal() -> Journal | None:
    remedy = "Remove it and run site.yml, which puts the inventory's sets in place and checks them."
    return store.read(JOURNAL, SCHEMA, Journal, remedy)


def save_journal(entry: Journal) -> None:
    store.save(JOURNAL, SCHEMA, asdict(entry))


def reboot_owed() -> list[str]:
    return (store.read(REBOOT_OWED, SCHEMA, _RebootOwed, "Reboot the host, which removes it.") or _RebootOwed()).reasons


def owe_reboot(reasons: list[str]) -> None:
    if reasons:
        store.save(REBOOT_OWED, SCHEMA, {"reasons": list(dict.fromkeys([*reboot_owed(), *reasons]))})


def owe_reboot_only_for(reasons: list[str]) -> None:
    if kept := [reason for reason in reboot_owed() if reason in reasons]:
        store.save(REBOOT_OWED, SCHEMA, {"reasons": kept})
    else:
        REBOOT_OWED.unlink(missing_ok=True)


def _unproven_file() -> Path:
    return KNOWN_GOOD.with_name("unproven.json")


def _read_sets(path: Path) -> _Sets:
    remedy = "Restore it from a backup, or remove it and run site.yml, which then proves the sets as on a new host."
    return store.read(path, SCHEMA, _Sets, remedy) or _Sets()


def _read_previous() -> _Sets:
    remedy = "Restore it from a backup, or remove it. rollback.yml then has nothing to go back to."
    return store.read(PREVIOUS, SCHEMA, _Sets, remedy) or _Sets()


def _save_sets(path: Path, sets: Mapping[str, PackageSet]) -> None:
    store.save(path, SCHEMA, {"sets": {role: asdict(kept) for role, kept in sets.items()}})
