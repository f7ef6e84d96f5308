"""Works out what a role's packages need, and fetches every file. It installs nothing, so jobs keep running."""

from __future__ import annotations

import platform
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from .. import packages
from ..errors import XpuciError
from ..packages import Package, leading_numbers
from ..provision import sources
from ..provision.apt import Apt, Offer, fits
from . import drift, records, shelf
from .records import PackageSet, Plan
from .request import DISTRIBUTION, Request, matches


@dataclass
class Staging:
    role: str
    request: Request
    apt: Apt
    # Go on although the files for a rollback cannot be had.
    allow_no_rollback: bool = False
    installed: dict[str, Package] = field(default_factory=lambda: packages.installed() or {})

    def __post_init__(self) -> None:
        self.known = records.known_good().get(self.role)
        journal = records.journal()
        self.unfinished = journal.plans.get(self.role) if journal else None
        if self.known and not self.known.pinned:
            # The distribution moves these, so what is there now is what to go back to.
            now = {name: self.installed[name].version for name in self.known.packages if name in self.installed}
            self.known = self.known if now == self.known.packages else replace(self.known, packages=now, files={})
        self.unchanged = self.known is not None and self.known.identity == self.request.identity
        self.damaged = drift.damaged(self.known.packages) if self.known and self.unchanged else []

    def reason(self) -> str | None:
        """Say what is due, without asking apt or the network."""
        request, known = self.request, self.known
        if not request.owns:
            # The admin looks after these packages.
            self._require_floor({name: package.version for name, package in self.installed.items()})
        if not (known and self.unchanged):
            return f"{known.name} -> {request.label}" if known else f"install {request.label}" if request.owns else None
        strays = [name for name in self.installed if name not in known.packages and self._is_unwanted(name)]
        if self.damaged or strays or drift.has_moved(known, self.installed):
            return f"repair {request.label}"
        lacking = [name for name in request.packages if name not in self.installed] + request.newest
        if lacking:
            return f"install {', '.join(lacking)}"
        return f"go back to {request.label}" if self.unfinished else request.reboot_now

    def plan(self) -> Plan:
        request, files = self.request, self._files_at_hand()
        local = {name: shelf.describe(sha256)[1] for name, sha256 in files.items()}
        if request.backports:
            sources.add_backports(platform.freedesktop_os_release()["VERSION_CODENAME"])
        self.apt.update()
        chosen = self._choose({name: version for name, version in request.packages.items() if name not in local})
        unwanted = [name for name in self.installed if name not in {**local, **chosen} and self._is_unwanted(name)]
        moving = {name: version for name, version in chosen.items() if version != self._version(name)}
        arguments = [*(str(shelf.path(it)) for it in files.values()), *(f"{n}={v}" for n, v in moving.items())]
        arguments += [f"{name}-" for name in unwanted]
        changes = self.apt.simulate(arguments, self._preferences(moving)) if arguments else {}
        removed = [name for name, version in changes.items() if version is None]
        if foreign := [name for name in removed if not request.is_own(name)]:
            raise XpuciError(
                f"Installing {request.label} would remove {', '.join(foreign)}, which xpuci does not manage. "
                "Nothing was changed. Remove that yourself, or choose a set that it works with."
            )
        arriving = {name: version for name, version in changes.items() if version}
        depends = self.apt.dependencies({name: it for name, it in arriving.items() if name not in local})
        own = self._own_packages({**local, **chosen, **arriving}, depends, removed)
        if request.owns:
            self._require_floor(own)
        files = self._known_files(own) | files
        needed = arriving | {name: own[name] for name in self.damaged if name in own}
        files |= shelf.fetch_from_apt(
            {name: version for name, version in needed.items() if name not in files}, self.apt
        )
        if request.exclusive:
            # Also what was there already: a rolling repository will have deleted it by the time it is needed.
            files |= self._obtainable({name: version for name, version in own.items() if name not in files})
        shelf.flush(files.values())
        target = PackageSet(
            request.label, request.identity, own, {}, request.links, request.pinned, request.reboot_after
        )
        target.files = {name: sha256 for name, sha256 in files.items() if name in own}
        rebooting = [
            f"{name} {version} takes effect at a boot"
            for name, version in arriving.items()
            if matches(name, request.reboot_after)
        ]
        return Plan(
            target=target,
            fallback=self._fallback(own, removed),
            extras={name: sha256 for name, sha256 in files.items() if name not in own},
            remove=removed,
            damaged=self.damaged,
            reboot=[request.reboot_now] if request.reboot_now else rebooting,
        )

    def _version(self, name: str) -> str | None:
        return self.installed[name].version if name in self.installed and self.installed[name].complete else None

    def _is_unwanted(self, name: str) -> bool:
        return matches(name, self.request.clears) and name not in self.request.packages

    def _files_at_hand(self) -> dict[str, str]:
        """A repair uses the files that were proven, whatever the repository offers today."""
        files = {shelf.fetch(sha256, url)[0]: sha256 for sha256, url in self.request.files.items()}
        if self.known and self.unchanged and self.known.pinned:
            moved = [name for name, version in self.known.packages.items() if self._version(name) != version]
            files |= {
                name: sha256 for name, sha256 in self.known.files.items() if name in moved and shelf.is_sound(sha256)
            }
        return files

    def _known_files(self, own: Mapping[str, str]) -> dict[str, str]:
        journal = records.journal()
        kept = [*records.known_good().values(), *records.previous().values()]
        kept += [plan.target for plan in journal.plans.values()] if journal else []
        return {
            name: sha256
            for other in kept
            for name, sha256 in other.files.items()
            if own.get(name) == other.packages.get(name) and shelf.is_sound(sha256)
        }

    def _choose(self, wanted: Mapping[str, str]) -> dict[str, str]:
        """An installed version stays if it fits and comes from the right source."""
        request, chosen = self.request, {}
        proven = self.known.packages if self.known and self.unchanged and self.known.pinned else {}
        for name, offers in self.apt.offers(wanted).items():
            offered = [offer.version for offer in offers if self._is_eligible(name, offer)]
            version, installed = proven.get(name, wanted[name]), self._version(name)
            any_source = name in proven or not (request.origin and request.is_own(name))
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
                raise self.apt.not_offered(name, version, offered)
        return chosen

    def _is_eligible(self, name: str, offer: Offer) -> bool:
        if not self.request.is_own(name) or self.request.origin is None:
            return self.request.backports or "-backports/" not in offer.origin
        if self.request.origin == DISTRIBUTION:
            # The component of Intel's repository, which a Max or Flex host has for its kernel driver.
            return "/unified " not in offer.origin
        return offer.origin.startswith(self.request.origin)

    def _preferences(self, moving: Mapping[str, str]) -> dict[str, str]:
        """apt takes the newest of each dependency from any source, unless it is told otherwise."""
        family = self.apt.offers(name for name in self.request.owns if "*" not in name) if self.request.origin else {}
        eligible = {
            name: [it.version for it in offers if self._is_eligible(name, it)] for name, offers in family.items()
        }
        return {name: versions[0] for name, versions in eligible.items() if versions} | self.apt.exact_dependencies(
            moving
        )

    def _own_packages(self, named: Mapping[str, str], depends: Mapping[str, str], removed: list[str]) -> dict[str, str]:
        after = {name: package.version for name, package in self.installed.items() if name not in removed} | dict(named)
        pending, own = list(after if self.request.exclusive else named), {}
        while pending:
            if (name := pending.pop()) in after and name not in own and self.request.is_own(name):
                own[name] = after[name]
                needs = depends.get(name) or (self.installed[name].depends if name in self.installed else "")
                pending += re.findall(r"(?:^|[,|])\s*([a-z0-9+.-]+)", needs)
        return dict(sorted(own.items()))

    def _require_floor(self, versions: Mapping[str, str]) -> None:
        if floor := self.request.floor:
            found = versions.get(floor.package)
            if found is None or leading_numbers(found) < tuple(floor.version):
                raise XpuciError(floor.complaint(found))

    def _fallback(self, own: Mapping[str, str], removed: list[str]) -> PackageSet | None:
        """The known-good set, and whatever else was installed before the change and is touched by it."""
        if self.unfinished or self.known is None:
            return self.unfinished.fallback if self.unfinished else None
        touched = {name: self.installed[name].version for name in (*own, *removed) if name in self.installed}
        old = replace(self.known, packages=({} if self.unchanged else touched) | self.known.packages)
        going = {name: it for name, it in old.packages.items() if own.get(name, it) != it or name in removed}
        lacking = {name: version for name, version in going.items() if not shelf.is_sound(old.files.get(name))}
        fetched = self._obtainable(lacking)
        old.files = old.files | fetched
        lost = ", ".join(f"{name} {version}" for name, version in lacking.items() if name not in fetched)
        if lost and not self.allow_no_rollback:
            raise XpuciError(
                f"This change could not be rolled back: neither the host nor apt's sources have a file of {lost}. "
                "Nothing was installed. To go ahead all the same, run with `-e xpuci_allow_no_rollback=true`."
            )
        return old

    def _obtainable(self, versions: Mapping[str, str]) -> dict[str, str]:
        offers = self.apt.offers(versions)
        offered = {name: it for name, it in versions.items() if it in (offer.version for offer in offers[name])}
        return shelf.fetch_from_apt(offered, self.apt)
