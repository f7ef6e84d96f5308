"""Gives back the packages, holds and apt sources that xpuci replaced, and takes off those that it added."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from .. import packages
from ..errors import XpuciError
from ..ownership import Handback
from ..packages import Package, names_in
from ..provision import holds, package_claims, sources
from ..provision.apt import Apt
from ..provision.package_claims import INSTALLED, KEPT, MARKS
from ..spec import families, firmware_files, stack_records
from ..spec.stack_records import Plan
from . import deb_cache, installation, replacing


@dataclass(frozen=True)
class _Group:
    """Packages that work only together, and so go back together."""

    title: str
    names: Collection[str]
    sources: tuple[str, ...] = ()
    takes_effect_at_boot: bool = False

    def has_replaced_something(self) -> bool:
        """A library that only moved forward does not count: the set needs it for as long as the set stays."""
        kept, claims = replacing.kept_versions(), INSTALLED.read()
        return any(
            name in kept and name in claims and (families.is_driver(name) or name.startswith(families.COMPILER))
            for name in self.names
        )


def give_back(stack: bool, apt: Apt, check_mode: bool) -> Handback:
    """Without `stack`, a set that has replaced nothing stays."""
    groups = [group for group in _groups() if stack or group.has_replaced_something()]
    handback = _give_back(groups, apt, check_mode)
    handback += _release_holds(stack, apt, check_mode)
    if stack and not check_mode:
        apt.restore_marks(list(MARKS.read()))
    handback.left += _staying({name for group in groups for name in group.names}, apt)
    return handback


def undo_first_install(plans: Iterable[Plan], apt: Apt) -> list[str]:
    """A failed first install has no set to go back to, but may have replaced someone's. Say what became of that."""
    names = {name for plan in plans if plan.fallback is None for name in plan.target.packages}
    try:
        groups = [group for group in _groups() if names.intersection(group.names) and group.has_replaced_something()]
        if not groups:
            return []
        handback = _give_back(groups, apt, check_mode=False)
    except XpuciError as error:
        return [f"What the host had before could not be put back. remove.yml tries again. {error}"]
    restored = [f"What the host had before is back: {', '.join(handback.restored)}."] if handback.restored else []
    return restored + [f"Left: {line}." for line in handback.left if line.startswith(tuple(it.title for it in groups))]


def _groups() -> list[_Group]:
    compiler = stack_records.in_place().get("oneapi")
    parts = {name for name in INSTALLED.read() if name.startswith(families.COMPILER_PREFIX)}
    # The compiler comes first, because its parts may need the driver's.
    return [
        _Group("the compiler", parts.union(compiler.packages if compiler else ()), ("oneapi",)),
        _Group("the driver", families.DRIVER, ("intel-ppa", "intel-omix", "intel-lts")),
        _Group("the kernel driver", families.KERNEL_DRIVER, ("intel-lts",), takes_effect_at_boot=True),
        _Group("the pinned firmware", [firmware_files.PACKAGE], takes_effect_at_boot=True),
    ]


def _give_back(groups: list[_Group], apt: Apt, check_mode: bool) -> Handback:
    unneeded = {source for group in groups for source in group.sources}
    ours = package_claims.ours(packages.require_installed())
    if families.DKMS_DRIVER in ours and not any(families.DKMS_DRIVER in group.names for group in groups):
        unneeded.discard("intel-lts")
    handback = sources.give_back(unneeded, check_mode)
    if groups and not check_mode:
        apt.repair()
    for group in groups:
        handback += _give_back_group(group, apt, check_mode)
    return handback


class _MustStayError(XpuciError):
    """Why a group cannot go back. The other groups still can."""


def _give_back_group(group: _Group, apt: Apt, check_mode: bool) -> Handback:
    installed = packages.require_installed()
    returning, added = _due(group, installed)
    changed = _changed_since(group, [*returning, *added], installed, apt) if returning or added else []
    # What is left of our set may be what makes their driver work, even where dpkg knows of no dependency.
    if changed and (returning or any(map(families.is_driver, changed))):
        return Handback(left=[f"{group.title}: someone has installed, changed or held {', '.join(changed)} since"])
    added = [name for name in added if name not in changed]
    try:
        files = _sound_files(returning, apt, check_mode)
        needed = _needed_by_others(added, files, installed, apt)
    except _MustStayError as error:
        return Handback(left=[f"{group.title}: {error}"])
    removing = [name for name in added if name not in needed]
    if not check_mode:
        _carry_out(group, files, removing, apt)
    reasons = {name: _need(users) for name, users in needed.items()}
    reasons |= dict.fromkeys(changed, "someone has changed or held it since")
    boot = " (takes effect at the next boot)" if group.takes_effect_at_boot else ""
    return Handback(
        removed=[f"{name} {installed[name].version}{boot}" for name in removing],
        restored=[f"{name} {version}{boot}" for name, version in returning.items()],
        left=[f"{name} {installed[name].version}: {reason}" for name, reason in reasons.items()],
    )


def _due(group: _Group, installed: Mapping[str, Package]) -> tuple[dict[str, str], list[str]]:
    """The versions that are to come back, and the packages that xpuci added."""
    kept, returning, added = replacing.kept_versions(), {}, []
    for name, claim in INSTALLED.read().items():
        if name not in group.names:
            continue
        if name in kept:
            if not replacing.is_as_found(installed.get(name), kept[name]):
                returning[name] = kept[name]
        elif name in installed and claim.before is None:
            added.append(name)
    return returning, added


def _changed_since(group: _Group, moving: list[str], installed: Mapping[str, Package], apt: Apt) -> list[str]:
    theirs, kept = installed.keys() - package_claims.ours(installed), replacing.kept_versions()
    theirs = {name for name in theirs if kept.get(name) != installed[name].version}
    held = apt.held() - holds.own() - holds.LIFTED.read().keys()
    changed = {name for name in moving if name in theirs or name in held}
    changed.update(name for name in theirs if name in group.names and families.is_driver(name))
    return sorted(changed)


def _sound_files(versions: dict[str, str], apt: Apt, check_mode: bool) -> dict[str, Path]:
    """A file that no longer has its hash is never used. The host or a repository may have a sound copy."""
    hashes = {name: claim.value for name, claim in KEPT.read().items() if name in versions}
    lacking = {name: versions[name] for name, sha256 in hashes.items() if not deb_cache.is_sound(sha256)}
    if lacking and not check_mode:
        apt.update()
        # A package that was replaced with no file has no hash to match.
        hashes |= {name: sha256 for name, sha256 in deb_cache.obtain(lacking, apt).items() if not hashes[name]}
    if lost := [f"{name} {version}" for name, version in lacking.items() if not deb_cache.is_sound(hashes[name])]:
        raise _MustStayError(f"the file of {', '.join(lost)}, which it replaced, is missing or damaged")
    return {name: deb_cache.path(sha256) for name, sha256 in hashes.items()}


def _needed_by_others(
    added: list[str], files: Mapping[str, Path], installed: Mapping[str, Package], apt: Apt
) -> dict[str, list[str]]:
    """For each added package that must stay, the other people's packages that need it."""
    moving = {*added, *files}
    if not all(installed[name].complete for name in moving if name in installed):
        # apt answers no question after an install that stopped half-way.
        return _dependents(added, {name: it for name, it in installed.items() if name not in files})
    try:
        needed = {}
        if added and apt.removals(added) - moving:
            needed = {name: users for name in added if (users := sorted(apt.removals([name]) - moving))}
        removing = [name for name in added if name not in needed]
        changes = apt.simulate_files(list(files.values()), removing) if files or removing else {}
    except XpuciError as error:
        raise _MustStayError(f"apt finds no way back. {error}") from error
    if others := sorted(changes.keys() - {*files, *removing}):
        raise _MustStayError(_need(others))
    return needed


def _dependents(added: list[str], installed: Mapping[str, Package]) -> dict[str, list[str]]:
    needed: dict[str, list[str]] = {}
    staying = [name for name in installed if name not in added]
    while staying:
        user = staying.pop()
        for name in set(added).intersection(names_in(installed[user].depends)) - needed.keys():
            needed[name] = [user]
            staying.append(name)
    return needed


def _need(users: list[str]) -> str:
    return f"{', '.join(users)} cannot do without it"


def _carry_out(group: _Group, files: Mapping[str, Path], removing: list[str], apt: Apt) -> None:
    if files or removing:
        installation.put_in_place(files, removing, apt)
    replacing.hand_over(group.names, apt)
    # Such files were kept for an install that never took place.
    if unused := [name for name in KEPT.read() if name in group.names]:
        KEPT.release(unused)
    replacing.forget_removed()
    apt.mark("unhold", list(group.names))
    # A later site.yml or rollback.yml must not take the set to be still there.
    touched = {*files, *removing}
    stack_records.forget(
        [role for role, kept in stack_records.in_place().items() if touched.intersection(kept.packages)]
    )


def _release_holds(stack: bool, apt: Apt, check_mode: bool) -> Handback:
    """Without `stack`, the sets that stay are still held, and so is the kernel under a DKMS driver of ours."""
    installed = packages.require_installed()
    ours = package_claims.ours(installed)
    names = sorted(name for name in holds.own() if installed[name].held)
    if not stack:
        claims = INSTALLED.read()
        brought = {name for name in ours if claims[name].before != installed[name].version}
        if families.DKMS_DRIVER in ours:
            brought.update(name for name in names if not families.is_stack(name))
        names = [name for name in names if name not in brought]
    if names and not check_mode:
        apt.mark("unhold", names)
    return Handback(removed=[f"the hold on {', '.join(names)}"] if names else [])


def _staying(dealt_with: set[str], apt: Apt) -> list[str]:
    installed = packages.require_installed()
    claims = {name: it for name, it in INSTALLED.read().items() if name in installed and name not in dealt_with}
    names = [name for name, claim in claims.items() if claim.before != installed[name].version]
    sets = [name for name in names if any(name in group.names for group in _groups())]
    lines = [f"{', '.join(sets)}: xpuci_remove_stack takes these off, or back to their old versions"] if sets else []
    by_origin: dict[str, list[str]] = {}
    for name, offers in apt.offers(name for name in names if name not in sets).items():
        origin = offers[0].origin.removesuffix(" Packages") if offers else "no apt source"
        by_origin.setdefault(origin, []).append(name)
    return lines + [
        f"{', '.join(names)}: other software may use these by now. Updates come from {origin}"
        for origin, names in by_origin.items()
    ]
