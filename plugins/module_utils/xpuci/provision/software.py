"""Packages that are simply wanted, such as Docker and git. They are neither held nor rolled back."""

import re
from collections.abc import Callable, Mapping, Sequence

from .. import packages
from ..cycle import state
from ..errors import XpuciError
from ..packages import fits
from ..spec import families, own_sources, software
from ..spec.apt_source import Source
from ..spec.installed import Installed
from ..spec.work import Change, Work
from . import package_claims, sources
from .apt import Apt


def ensure(wanted: Mapping[str, str], patterns: Sequence[str], apt: Apt, quiesce: Callable[[], None]) -> list[Change]:
    """`wanted` maps names to versions, "" for any. Some package must match each pattern."""
    installed = Installed.of(packages.require_installed())
    lacking, unmatched = software.lacking(wanted, installed), software.unmatched(patterns, installed)
    if not (lacking or unmatched):
        return []
    apt.update()
    offers = apt.offers(lacking)
    versions = {name: _version(name, wanted[name], [offer.version for offer in offers[name]], apt) for name in lacking}
    matching = [_newest(pattern, apt) for pattern in unmatched]
    arguments = [*(f"{name}={version}" for name, version in versions.items()), *matching]
    changes = _simulate(arguments, apt)
    if has_runners := bool(state.live_runners()):
        # Fetch while jobs still run.
        apt.install_pinned(["--download-only", *arguments])
    quiesce()
    apt.repair()
    # A download and a drain take long enough for apt's lists to change too.
    if has_runners or Installed.of(packages.require_installed()) != installed:
        changes = _simulate(arguments, apt)
    package_claims.claim(changes)
    apt.record_marks(lacking)
    apt.install_pinned(arguments)
    return [software.change(name, changes.get(name) or "", installed) for name in (*lacking, *matching)]


def ensure_sources(wanted: Sequence[Source], conflicting: Sequence[str], apt: Apt, quiesce: Callable[[], None]) -> Work:
    tools = ensure(dict.fromkeys(own_sources.TOOLS, ""), (), apt, quiesce) if wanted else []
    work = sources.ensure(wanted, conflicting)
    apt.warnings += work.warnings
    if work.changes:
        apt.forget_update()
    return Work(tools + work.changes)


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
    offers = apt.offers(name for name in apt.names(software.stem(pattern)) if re.fullmatch(pattern, name))
    if names := [name for name, offered in offers.items() if offered]:
        return max(names, key=lambda name: (len(name), name))
    raise apt.not_offered(pattern, "", [])
