"""Which version of each package a request gets from apt's sources."""

from collections.abc import Mapping
from dataclasses import dataclass

from ..errors import XpuciError
from ..packages import Package, fits, names_in
from ..provision.apt import Apt, Offer
from ..spec.request import DISTRIBUTION, Request
from ..spec.source_entries import address, lies_within


@dataclass(frozen=True)
class Choice:
    request: Request
    apt: Apt
    installed: Mapping[str, Package]
    # The versions of the pinned set that is being repaired, if that is what happens.
    proven: Mapping[str, str]

    def present(self, name: str) -> str | None:
        """The version that is wholly installed."""
        return self.installed[name].version if name in self.installed and self.installed[name].complete else None

    def versions(self, wanted: Mapping[str, str]) -> dict[str, str]:
        """An installed version stays if it fits and comes from the right source."""
        request, chosen = self.request, {}
        for name, offers in self.apt.offers(wanted).items():
            offered = [offer.version for offer in offers if self._is_eligible(name, offer)]
            if not (offered or request.is_own(name)):
                # Like apt, take from backports what no other suite has, such as one of Debian's newer kernels.
                offered = [offer.version for offer in offers]
            version, installed = self.proven.get(name, wanted[name]), self.present(name)
            any_source = name in self.proven or not (request.origin and request.is_own(name))
            if (
                installed
                and fits(installed, version)
                and (any_source or installed in offered)
                and name not in request.newest
            ):
                chosen[name] = installed
            elif fitting := [offer for offer in offered if fits(offer, version)]:
                chosen[name] = fitting[0]
            else:
                raise self._not_offered(name, version, offered)
        return chosen

    def parts(self, package: str, version: str) -> dict[str, str]:
        """The set's packages that `package` needs, directly or not, and that were built with it."""
        parts: dict[str, str] = {}
        found = {package: version}
        while found:
            parts |= found
            needed = names_in(", ".join(self.apt.dependencies(found).values()))
            offers = self.apt.offers(name for name in needed if self.request.is_own(name) and name not in parts)
            found = {
                name: version
                for name, offered in offers.items()
                if version in (self.present(name), *(offer.version for offer in offered))
            }
        return parts

    def preferences(self, moving: Mapping[str, str]) -> dict[str, str]:
        """apt takes the newest of each dependency from any source, unless it is told otherwise."""
        family = self.apt.offers(name for name in self.request.owns if "*" not in name) if self.request.origin else {}
        eligible = {
            name: [it.version for it in offers if self._is_eligible(name, it)] for name, offers in family.items()
        }
        newest = {name: versions[0] for name, versions in eligible.items() if versions}
        return newest | self.apt.exact_dependencies(moving)

    def _is_eligible(self, name: str, offer: Offer) -> bool:
        if not self.request.is_own(name) or self.request.origin is None:
            return self.request.backports or "-backports/" not in offer.origin
        if self.request.origin == DISTRIBUTION:
            return not lies_within(offer.origin.split()[0], self.request.vendors)
        return address(offer.origin).startswith(self.request.origin)

    def _not_offered(self, name: str, version: str, offered: list[str]) -> XpuciError:
        if not offered and name in self.request.advice:
            return self.apt.failure(f"apt's sources have no {name}. {self.request.advice[name]}, and run again.")
        return self.apt.not_offered(name, version, offered)
