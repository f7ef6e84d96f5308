"""Asks apt what one role's request comes to on this host. Nothing is installed."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from ..packages import Package, names_in
from ..provision.apt import Apt
from ..spec.set_comparison import SetComparison, lacking_gcc_headers
from . import deb_cache
from .choice import Choice


@dataclass(frozen=True)
class Resolution:
    # The versions of the packages that were asked for, whether they move or not.
    named: dict[str, str]
    arriving: dict[str, str]
    removed: list[str]

    @property
    def versions(self) -> dict[str, str | None]:
        return {**self.arriving, **dict.fromkeys(self.removed)}


@dataclass(frozen=True)
class Resolver:
    comparison: SetComparison
    installed: Mapping[str, Package]
    apt: Apt
    # By package, the SHA-256 of a file in the deb cache that is used whatever apt's sources offer.
    at_hand: Mapping[str, str]

    def resolve(self) -> Resolution:
        chosen = self._chosen_versions()
        resolution = self._simulate(chosen)
        if self.comparison.request.newest_gcc_headers and (
            headers := lacking_gcc_headers([*self.installed, *resolution.arriving])
        ):
            return self._simulate(chosen | self._choice.versions(dict.fromkeys(headers, "")))
        return resolution

    def members(self, resolution: Resolution) -> dict[str, str]:
        """The version of each package that belongs to the set after the change."""
        request, installed = self.comparison.request, self.installed
        from_apt = {name: it for name, it in resolution.arriving.items() if name not in self.at_hand}
        depends = self.apt.dependencies(from_apt)
        named = resolution.named | resolution.arriving
        after = {name: it.version for name, it in installed.items() if name not in resolution.removed} | named
        pending, members = list(after if request.exclusive else named), {}
        while pending:
            if (name := pending.pop()) in after and name not in members and request.is_own(name):
                members[name] = after[name]
                pending += names_in(depends.get(name) or (installed[name].depends if name in installed else ""))
        return dict(sorted(members.items()))

    @cached_property
    def _choice(self) -> Choice:
        return Choice(self.comparison.request, self.apt, self.installed, self.comparison.proven_versions)

    def _chosen_versions(self) -> dict[str, str]:
        request, at_hand = self.comparison.request, self.at_hand
        chosen = self._choice.versions({name: it for name, it in request.packages.items() if name not in at_hand})
        if request.lockstep:
            version = chosen.get(request.lockstep) or deb_cache.describe(at_hand[request.lockstep])[1]
            parts = self._choice.parts(request.lockstep, version)
            chosen |= {name: it for name, it in parts.items() if name not in at_hand}
        return chosen

    def _simulate(self, chosen: Mapping[str, str]) -> Resolution:
        named = {name: deb_cache.describe(sha256)[1] for name, sha256 in self.at_hand.items()} | dict(chosen)
        moving = {name: version for name, version in chosen.items() if version != self._choice.present(name)}
        arguments = [
            *(str(deb_cache.path(sha256)) for sha256 in self.at_hand.values()),
            *(f"{name}={version}" for name, version in moving.items()),
            *(f"{name}-" for name in self.comparison.unwanted if name not in named),
        ]
        # Whether a hold on one of these may be lifted is a matter of consent, which is asked for afterwards.
        may_move = self.comparison.theirs.packages
        changes = self.apt.simulate(arguments, self._choice.preferences(moving), may_move) if arguments else {}
        return Resolution(
            named,
            arriving={name: version for name, version in changes.items() if version},
            removed=[name for name, version in changes.items() if version is None],
        )
