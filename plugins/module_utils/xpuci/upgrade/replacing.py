"""Replacing someone else's packages: their files are kept first, and their holds and marks are recorded."""

from collections.abc import Collection, Iterable, Mapping

from .. import packages
from ..errors import XpuciError
from ..ownership import Claim
from ..packages import Package
from ..provision import holds, package_claims
from ..provision.apt import Apt
from ..provision.package_claims import INSTALLED, KEPT, MARKS
from ..spec import families
from . import deb_cache


def kept_versions() -> dict[str, str]:
    return {name: claim.before for name, claim in KEPT.read().items() if claim.before}


def keep(changing: Collection[str], obstacles: Collection[str], apt: Apt, allow_no_rollback: bool) -> None:
    """Cache the file of each package that was there before xpuci and is about to change."""
    installed, kept, claims = packages.require_installed(), kept_versions(), INSTALLED.read()
    foreign = package_claims.foreign_stack(installed)
    found_there = {name for name, claim in claims.items() if name not in kept and families.is_stack(name)}
    found_there = {name for name in found_there & installed.keys() if claims[name].before == installed[name].version}
    names = {*obstacles, *(name for name in changing if name in foreign or name in found_there)}
    outdated: list[str] = []
    for family in (families.DRIVER, families.KERNEL_DRIVER):
        # A run that was cut short has replaced a part already, and has the record of the whole.
        if any(name in family and families.is_driver(name) and kept.get(name) != foreign[name] for name in obstacles):
            # A driver works as a whole, so all of it is to come back as it stands now.
            names.update(name for name in family if name in installed)
            outdated += family
    versions = {name: installed[name].version for name in sorted(names)}
    files = deb_cache.obtain(versions, apt)
    lost = [f"{name} {version}" for name, version in versions.items() if name not in files and name in changing]
    if lost and not allow_no_rollback:
        raise XpuciError(
            f"{', '.join(lost)} could not be given back later: xpuci did not install that, and neither the host nor "
            f"apt's sources have its .deb files. It was left as it is. Copy those files into {deb_cache.APT_ARCHIVES}, "
            "and run again. To go ahead without them, run with `-e xpuci_allow_no_rollback=true`."
        )
    if versions:
        deb_cache.flush(files.values())
        KEPT.release([*outdated, *versions])
        KEPT.claim({name: Claim(files.get(name, ""), version) for name, version in versions.items()})


def announce(changes: Mapping[str, str | None], apt: Apt) -> None:
    """Record an install before it starts. If it then never begins, other people's holds are still in place."""
    installed, kept = packages.require_installed(), kept_versions()
    foreign = package_claims.foreign_stack(installed)
    if unforeseen := [
        f"{name} {version}"
        for name, version in foreign.items()
        if changes.get(name, version) != version and kept.get(name) != version
    ]:
        raise XpuciError(
            f"Someone else has installed {', '.join(unforeseen)}, which this change would replace. It was left as it "
            "is. Run site.yml, which names the choices."
        )
    package_claims.claim(changes)
    apt.record_marks(changes)
    apt.record_holds([name for name in changes if name in foreign and name in kept])


def adopt(members: Iterable[str], apt: Apt) -> None:
    """The consent to replace a driver also covers those of its packages that have the right version already."""
    foreign, kept = package_claims.foreign_stack(packages.require_installed()), kept_versions()
    if taken := {name: foreign[name] for name in members if name in foreign and kept.get(name) == foreign[name]}:
        apt.lift_holds(taken)
        package_claims.claim(taken)


def hand_over(names: Collection[str], apt: Apt) -> list[str]:
    """Of these packages, give up those that are as they were found, with their holds and marks. Return them."""
    installed, kept = packages.require_installed(), kept_versions()
    back = [name for name in names if is_as_found(installed.get(name), kept.get(name))]
    if back:
        apt.mark("unhold", back)
        apt.restore_holds(back)
        apt.restore_marks(back)
        INSTALLED.release(back)
        KEPT.release(back)
    return back


def forget_removed() -> None:
    """If someone installs one of these again, it is theirs."""
    installed, kept = packages.require_installed(), kept_versions()
    if gone := [name for name in INSTALLED.read() if name not in installed and name not in kept]:
        for ledger in (holds.LEDGER, MARKS, INSTALLED):
            ledger.release(gone)


def is_as_found(package: Package | None, version: str | None) -> bool:
    return package is not None and package.complete and package.version == version
