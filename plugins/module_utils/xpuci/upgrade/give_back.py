"""Gives back the packages, holds and apt sources that xpuci replaced, and takes off those that it added."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from .. import packages
from ..errors import XpuciError
from ..ownership import Handback
from ..provision import families, holds, package_claims, sources
from ..provision.apt import Apt
from ..provision.package_claims import INSTALLED, KEPT, MARKS
from . import firmware, records, replacing, shelf, switch
from .records import Plan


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
    compiler = records.in_place().get("oneapi")
    parts = {name for name in INSTALLED.read() if name.startswith(families.COMPILER_PREFIX)}
    # The compiler comes first, because its parts may need the driver's.
    return [
        _Group("the compiler", parts.union(compiler.packages if compiler else ()), ("oneapi",)),
        _Group("the driver", families.DRIVER, ("intel-ppa", "intel-omix", "intel-lts")),
        _Group("the kernel driver", families.KERNEL_DRIVER, ("intel-lts",), takes_effect_at_boot=True),
        _Group("the pinned firmware", [firmware.PACKAGE], takes_effect_at_boot=True),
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


def _give_back_group(group: _Group, apt: Apt, check_mode: bool) -> Handback:
    installed, claims, kept = packages.require_installed(), INSTALLED.read(), replacing.kept_versions()
    present = {name: installed[name].version for name in group.names if name in installed}
    ours, claimed = package_claims.ours(installed), sorted(name for name in group.names if name in claims)
    returning = {
        name: kept[name]
        for name in claimed
        if name in kept and (present.get(name) != kept[name] or not installed[name].complete)
    }
    added = [name for name in claimed if name in present and name not in kept and claims[name].before is None]
    theirs = (present.keys() - ours) | (apt.held() - holds.own() - holds.LIFTED.read().keys())
    # What is left of our set may be what makes their driver work, even where dpkg knows of no dependency.
    changed = [name for name in (*returning, *added) if name in theirs]
    changed += [name for name in present if families.is_driver(name) and name not in ours and name not in claims]
    if changed and (returning or added):
        return Handback(left=[f"{group.title}: someone has installed, changed or held {', '.join(changed)} since"])

    files = _sound_files(returning, apt, check_mode)
    if lost := [f"{name} {version}" for name, version in returning.items() if name not in files]:
        return Handback(
            left=[f"{group.title}: the file of {', '.join(lost)}, which it replaced, is missing or damaged"]
        )
    paths = [shelf.path(sha256) for sha256 in files.values()]
    needed = _needed_by_others(added, returning, apt)
    removing = [name for name in added if name not in needed]
    try:
        changes = apt.simulate_files(paths, removing) if paths or removing else {}
    except XpuciError as error:
        return Handback(left=[f"{group.title}: apt finds no way back. {error}"])
    if others := sorted(changes.keys() - {*returning, *removing}):
        return Handback(left=[f"{group.title}: {', '.join(others)} cannot do without it"])

    if not check_mode:
        _carry_out(group, returning, files, removing, apt)
    boot = " (takes effect at the next boot)" if group.takes_effect_at_boot else ""
    return Handback(
        removed=[f"{name} {present[name]}{boot}" for name in removing],
        restored=[f"{name} {version}{boot}" for name, version in returning.items()],
        left=[f"{name} {present[name]}: {', '.join(users)} cannot do without it" for name, users in needed.items()],
    )


def _sound_files(versions: dict[str, str], apt: Apt, check_mode: bool) -> dict[str, str]:
    """A file that no longer has its hash is never used. The host or a repository may have a sound copy."""
    hashes = {name: claim.value for name, claim in KEPT.read().items() if name in versions}
    lacking = {name: versions[name] for name, sha256 in hashes.items() if not shelf.is_sound(sha256)}
    if lacking and not check_mode:
        apt.update()
        # A package that was replaced with no file has no hash to match.
        hashes |= {name: sha256 for name, sha256 in shelf.obtain(lacking, apt).items() if not hashes[name]}
    return {name: sha256 for name, sha256 in hashes.items() if name not in lacking or shelf.is_sound(sha256)}


def _needed_by_others(added: list[str], returning: Collection[str], apt: Apt) -> dict[str, list[str]]:
    """For each added package that must stay, the packages that apt would remove with it."""

    def casualties(names: list[str]) -> list[str]:
        return sorted(apt.removals(names) - {*added, *returning})

    if not (added and casualties(added)):
        return {}
    return {name: users for name in added if (users := casualties([name]))}


def _carry_out(group: _Group, returning: dict[str, str], files: dict[str, str], removing: list[str], apt: Apt) -> None:
    if files or removing:
        switch.put_in_place({name: shelf.path(sha256) for name, sha256 in files.items()}, removing, apt)
    replacing.hand_over(group.names, apt)
    replacing.forget_removed()
    apt.mark("unhold", list(group.names))
    # A later site.yml or rollback.yml must not take the set to be still there.
    touched = {*returning, *removing}
    proven = records.known_good()
    if roles := [role for role, kept in proven.items() if touched.intersection(kept.packages)]:
        earlier = {role: kept for role, kept in records.previous().items() if role not in roles}
        records.save_previous(earlier, records.previous_kernel())
        records.save_known_good({role: kept for role, kept in proven.items() if role not in roles})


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
