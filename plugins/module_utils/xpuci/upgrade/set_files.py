"""Gets into the deb cache the files that a set needs, and those of the set to go back to. Each is by package."""

from collections.abc import Mapping
from dataclasses import replace

from ..errors import XpuciError
from ..provision.apt import Apt
from ..spec import firmware_files, stack_records
from ..spec.set_comparison import SetComparison
from ..spec.stack_records import PackageSet
from . import deb_cache, firmware, integrity
from .resolution import Resolution


def at_hand(comparison: SetComparison) -> dict[str, str]:
    """The files that do not come through apt. A repair uses the proven ones, whatever a repository offers today."""
    request, known = comparison.request, comparison.known
    files = {deb_cache.fetch(sha256, url)[0]: sha256 for sha256, url in request.files.items()}
    if wanted := request.firmware_files:
        firmware.require_free(wanted, integrity.files_of(firmware_files.PACKAGE))
        kept = _recorded({firmware_files.PACKAGE: firmware_files.version(wanted)})
        files[firmware_files.PACKAGE] = kept.get(firmware_files.PACKAGE) or deb_cache.build_firmware(wanted)
    for name, version in comparison.proven_versions.items():
        if known and comparison.installed.whole(name) != version and deb_cache.is_sound(known.files.get(name)):
            files[name] = known.files[name]
    return files


def fetch(
    comparison: SetComparison, resolution: Resolution, members: Mapping[str, str], given: Mapping[str, str], apt: Apt
) -> dict[str, str]:
    """Add to `given` all that arrives or is installed again."""
    files = _recorded(members) | dict(given)
    needed = resolution.arriving | {name: members[name] for name in comparison.damaged if name in members}
    files |= deb_cache.fetch_from_apt({name: it for name, it in needed.items() if name not in files}, apt)
    if comparison.request.exclusive:
        # Also what was there already: a rolling repository will have deleted it by the time it is needed.
        files |= deb_cache.obtain({name: version for name, version in members.items() if name not in files}, apt)
    deb_cache.flush(files.values())
    return files


def fallback(
    comparison: SetComparison, members: Mapping[str, str], removed: list[str], apt: Apt, allow_no_rollback: bool
) -> PackageSet | None:
    """The known-good set, and whatever else was installed before the change and is touched by it."""
    if comparison.unfinished:
        return comparison.unfinished.fallback
    if (old := _set_before(comparison, [*members, *removed])) is None:
        return None
    going = {name: it for name, it in old.packages.items() if members.get(name, it) != it or name in removed}
    lacking = {name: version for name, version in going.items() if not deb_cache.is_sound(old.files.get(name))}
    fetched = deb_cache.obtain(lacking, apt)
    lost = ", ".join(f"{name} {version}" for name, version in lacking.items() if name not in fetched)
    if lost and not allow_no_rollback:
        raise XpuciError(
            f"This change could not be rolled back: neither the host nor apt's sources have a file of {lost}. "
            "The set was left as it is. To go ahead all the same, run with `-e xpuci_allow_no_rollback=true`."
        )
    return replace(old, files=old.files | fetched)


def _set_before(comparison: SetComparison, touched: list[str]) -> PackageSet | None:
    if (known := comparison.known) is None:
        return None
    versions = comparison.installed.versions
    others = {} if comparison.is_same_set else {name: versions[name] for name in touched if name in versions}
    # Taking back what needed a boot needs one too, even if the old set never had that package.
    reboot_after = list(dict.fromkeys([*known.reboot_after, *comparison.request.reboot_after]))
    return replace(known, packages=others | known.packages, reboot_after=reboot_after)


def _recorded(versions: Mapping[str, str]) -> dict[str, str]:
    """The sound files that any recorded set has of these packages."""
    journal = stack_records.journal()
    kept = [*stack_records.in_place().values(), *stack_records.previous().values()]
    kept += [plan.target for plan in journal.plans.values()] if journal else []
    return {
        name: sha256
        for other in kept
        for name, sha256 in other.files.items()
        if versions.get(name) == other.packages.get(name) and deb_cache.is_sound(sha256)
    }
