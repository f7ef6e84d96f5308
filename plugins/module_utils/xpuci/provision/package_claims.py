"""The record of the packages that xpuci has installed, replaced or removed."""

from collections.abc import Mapping

from .. import packages
from ..ownership import Claim, Ledger
from ..packages import Package
from ..spec import families, stack_records
from ..spec.stack_records import PackageSet


def recorded_sets() -> list[PackageSet]:
    """The installed sets, and then those of a change that is under way."""
    journal = stack_records.journal()
    sets = list(stack_records.in_place().values())
    if journal:
        sets += [plan.target for plan in journal.plans.values()]
    return sets


def _of_first_release() -> dict[str, Claim]:
    """It fetched a file for each package that it installed. One without a file was on the host already."""
    claims: dict[str, Claim] = {}
    for kept in recorded_sets():
        for name, version in kept.packages.items():
            claims.setdefault(name, Claim(version, None if name in kept.files else version))
    return claims


# The version that xpuci installed, or "" if it removed the package, with the version that was there.
INSTALLED = Ledger("packages", _of_first_release)
# What a removal puts back: the SHA-256 of the package's file, or "" if none could be had, with its version.
KEPT = Ledger("kept-packages")
# Packages that apt had installed by itself, and that became manual when xpuci named them.
MARKS = Ledger("package-marks")


def ours(installed: Mapping[str, Package]) -> set[str]:
    """A claim names the next version before that arrives, so the version of a recorded set counts too."""
    sets = recorded_sets()
    return {
        name
        for name, claim in INSTALLED.read().items()
        if name in installed and installed[name].version in (claim.value, *(it.packages.get(name) for it in sets))
    }


def foreign_stack(installed: Mapping[str, Package]) -> dict[str, str]:
    """The version of each package of a driver or of oneAPI that someone else has installed."""
    own = ours(installed)
    return {name: it.version for name, it in sorted(installed.items()) if families.is_stack(name) and name not in own}


def was_added(name: str) -> bool:
    """Whether xpuci brought the package, wherever updates have moved it since."""
    claim = INSTALLED.read().get(name)
    return claim is not None and claim.before is None


def claim(changes: Mapping[str, str | None]) -> None:
    """`changes` has each package's next version, or None for one that goes."""
    before = {name: package.version for name, package in packages.require_installed().items()}
    INSTALLED.claim({name: Claim(version or "", before.get(name)) for name, version in changes.items()})
