"""Which of dpkg's holds xpuci has placed. Every other one is the admin's, and is neither released nor overridden."""

from collections.abc import Collection, Iterable

from .. import packages
from ..errors import XpuciError
from ..ownership import Claim, Ledger
from . import package_claims


def _of_first_release() -> dict[str, Claim]:
    """It held the packages of its pinned sets, also while it was judging an upgrade."""
    installed = packages.require_installed()
    return {
        name: Claim(version)
        for kept in package_claims.recorded_sets()
        for name, version in kept.packages.items()
        if kept.pinned and name in installed and installed[name].version == version
    }


# Each with the version that was held. Whoever installs another version ends that hold, so a later one is theirs.
LEDGER = Ledger("holds", _of_first_release)
# Someone else's holds, which were lifted with consent.
LIFTED = Ledger("lifted-holds")


def own() -> set[str]:
    installed = packages.require_installed()
    return {name for name, it in LEDGER.read().items() if name in installed and installed[name].version == it.value}


def claim(names: Iterable[str]) -> None:
    installed = packages.require_installed()
    LEDGER.claim({name: Claim(installed[name].version) for name in names})


def refuse_to_change(changing: Iterable[str], held: Collection[str]) -> None:
    """dpkg forgets the hold of a package that it installs or removes."""
    blocked = sorted(name for name in changing if name in held)
    if pinned := sorted(own().intersection(blocked)):
        raise XpuciError(
            f"This would change {', '.join(pinned)}, which xpuci holds as part of a proven set. "
            "Choose packages that work with that set, or upgrade the set first."
        )
    if blocked:
        raise XpuciError(
            f"This would change {', '.join(blocked)}, which someone has put on hold. xpuci leaves such packages "
            f"alone. To allow it, run `apt-mark unhold {' '.join(blocked)}` on the host, and run again."
        )
