"""Packages that are simply wanted, such as Docker and git. They are neither held nor rolled back."""

import re
from collections.abc import Callable, Mapping, Sequence

from .. import packages
from ..errors import XpuciError
from . import families, package_claims, sources
from .apt import Apt, fits
from .sources import Source

# Checking a key and reaching a repository need these.
_FOR_SOURCES = {"gpg": "", "ca-certificates": ""}


def ensure(
    wanted: Mapping[str, str], patterns: Sequence[str], apt: Apt, quiesce: Callable[[], None], check_mode: bool
) -> list[str]:
    """`wanted` maps names to versions, "" for any. Some package must match each pattern. Return what lacked."""
    installed = {name: package for name, package in packages.require_installed().items() if package.complete}
    lacking = [
        name for name, version in wanted.items() if name not in installed or not fits(installed[name].version, version)
    ]
    unmatched = [pattern for pattern in patterns if not any(re.fullmatch(pattern, name) for name in installed)]
    if check_mode or not (lacking or unmatched):
        return lacking + unmatched
    apt.update()
    offers = apt.offers(lacking)
    versions = {name: _version(name, wanted[name], [offer.version for offer in offers[name]], apt) for name in lacking}
    arguments = [f"{name}={version}" for name, version in versions.items()] + [_newest(it, apt) for it in unmatched]
    _simulate(arguments, apt)
    # Fetch while jobs still run.
    apt.install_pinned(["--download-only", *arguments])
    quiesce()
    apt.repair()
    # Again, because the wait for the jobs may have been long.
    package_claims.claim(_simulate(arguments, apt))
    apt.record_marks(lacking)
    apt.install_pinned(arguments)
    return lacking + unmatched


def ensure_sources(
    wanted: Sequence[Source], conflicting: Sequence[str], apt: Apt, quiesce: Callable[[], None], check_mode: bool
) -> list[str]:
    changes = ensure(_FOR_SOURCES, (), apt, quiesce, check_mode) if wanted else []
    if written := sources.ensure(wanted, conflicting, check_mode, apt.warnings.append):
        apt.forget_update()
    return changes + [str(path) for path in written]


def _simulate(arguments: Sequence[str], apt: Apt) -> dict[str, str | None]:
    changes = apt.simulate_beside_sets(arguments)
    foreign = package_claims.foreign_stack(packages.require_installed())
    if harmed := [
        name
        for name, version in changes.items()
        if (name in foreign and families.is_driver(name)) or (version is None and not package_claims.was_added(name))
    ]:
        raise XpuciError(
            f"Installing {', '.join(arguments)} would replace or remove {', '.join(harmed)}, which xpuci did not "
            "install. That was left as it is. Remove or update it yourself, or choose packages that work with it."
        )
    return changes


def _version(name: str, wanted: str, offered: Sequence[str], apt: Apt) -> str:
    for version in offered:
        if fits(version, wanted):
            return version
    raise apt.not_offered(name, wanted, offered)


def _newest(pattern: str, apt: Apt) -> str:
    """Each release of a distribution has its own name for some libraries, such as libicu76."""
    prefix = re.split(r"[^a-z0-9-]", pattern)[0]
    offers = apt.offers(name for name in apt.names(prefix) if re.fullmatch(pattern, name))
    if names := [name for name, offered in offers.items() if offered]:
        return max(names, key=lambda name: (len(name), name))
    raise apt.not_offered(pattern, "", [])
