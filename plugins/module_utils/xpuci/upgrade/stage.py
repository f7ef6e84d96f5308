"""Works out what a role's packages need, and fetches every file. It installs nothing, so jobs keep running."""

from __future__ import annotations

import platform
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from .. import packages
from ..errors import XpuciError
from ..packages import Package, leading_numbers
from ..provision import families, foreign, holds, package_claims, sources
from ..provision.apt import Apt
from . import drift, firmware, records, replacing, shelf, unpackaged
from .choice import Choice, lacking_gcc_headers, names_in
from .records import PackageSet, Plan
from .request import Request, kernel_releases, matches


@dataclass(frozen=True)
class Change:
    """What apt would do."""

    # The versions of the packages that were asked for, whether they move or not.
    named: dict[str, str]
    arriving: dict[str, str]
    removed: list[str]

    @property
    def versions(self) -> dict[str, str | None]:
        return {**self.arriving, **dict.fromkeys(self.removed)}


@dataclass
class Staging:
    role: str
    request: Request
    apt: Apt
    # Go on although the files for a rollback cannot be had.
    allow_no_rollback: bool = False
    # The admin agrees that packages which xpuci did not install are replaced.
    replace_existing: bool = False
    installed: dict[str, Package] = field(default_factory=packages.require_installed)

    def __post_init__(self) -> None:
        self.found = foreign.survey()
        known = records.in_place().get(self.role)
        self.known = self._as_it_stands(known) if known and not known.pinned else known
        journal = records.journal()
        self.unfinished = journal.plans.get(self.role) if journal else None
        self.unchanged = self.known is not None and self.known.identity == self.request.identity
        kept = self.known.packages if self.known and self.unchanged else {}
        self.damaged = drift.damaged(name for name in kept if name in self.installed)
        self.choice = Choice(self.request, self.apt, self.installed, kept if known and known.pinned else {})

    def reason(self) -> str | None:
        """Say what is due, without asking apt or the network."""
        request, known = self.request, self.known
        self._obstacles({})
        if not request.owns:
            # The admin looks after these packages.
            self._require_floor({name: package.version for name, package in self.installed.items()})
        if not (known and self.unchanged):
            return f"{known.name} -> {request.label}" if known else f"install {request.label}" if request.owns else None
        strays = [name for name in self.installed if name not in known.packages and self._is_unwanted(name)]
        if self.damaged or strays or drift.has_moved(known, self.installed) or self._has_other_firmware():
            return f"repair {request.label}"
        lacking = [name for name in request.packages if name not in self.installed] + request.newest
        if request.newest_gcc_headers:
            lacking += lacking_gcc_headers(self.installed)
        if lacking:
            return f"install {', '.join(lacking)}"
        return f"go back to {request.label}" if self.unfinished else request.reboot_now

    def plan(self) -> Plan:
        self._obstacles({})
        self._restore_vanished()
        request, at_hand = self.request, self._files_at_hand()
        if request.backports:
            sources.add_backports(platform.freedesktop_os_release()["VERSION_CODENAME"])
        self.apt.update()
        change = self._resolve(at_hand)
        self._refuse_foreign_removals(change)
        obstacles = self._obstacles(change.versions)
        self._check_kernels(change)
        own = self._own_packages(change, at_hand)
        if request.owns:
            self._require_floor(own)
        files = self._shelve(change, own, at_hand)
        # Listing a compiler's packages takes long, so that is done only if its folder is there already.
        if request.exclusive or any(map(unpackaged.exists, request.links.values())):
            new = [files[name] for name in own if name in files and name not in self.installed]
            unpackaged.refuse_to_overwrite(request.label, new)
        # From here on, a recorded set proves nothing about who installed its packages.
        package_claims.INSTALLED.claim({})
        holds.LEDGER.claim({})
        replacing.keep(change.versions, obstacles, self.apt, self.allow_no_rollback)
        target = PackageSet(
            request.label, request.identity, own, {}, request.links, request.pinned, request.reboot_after
        )
        target.files = {name: sha256 for name, sha256 in files.items() if name in own}
        return Plan(
            target=target,
            fallback=self._fallback(own, change.removed),
            extras={name: sha256 for name, sha256 in files.items() if name not in own},
            remove=change.removed,
            damaged=self.damaged,
            reboot=self._reasons_to_reboot(change),
        )

    def _obstacles(self, changes: Mapping[str, str | None]) -> list[str]:
        names = foreign.obstacles(self.found, self.request, changes)
        if names and not self.replace_existing:
            raise XpuciError(foreign.refusal(self.found, self.request, names))
        return names

    def _restore_vanished(self) -> None:
        """apt plans nothing while a package lacks what it depends on. No job can be using a package that is gone."""
        if not (self.known and self.request.owns):
            return
        gone = {name: sha256 for name, sha256 in self.known.files.items() if name not in self.installed}
        needed = (name for it in self.installed.values() for name in names_in(it.depends))
        if gone and any(name in gone for name in needed) and all(map(shelf.is_sound, gone.values())):
            package_claims.claim({name: self.known.packages[name] for name in gone})
            self.apt.finish_files([shelf.path(sha256) for sha256 in gone.values()], [])
            self.installed.update(packages.require_installed())

    def _as_it_stands(self, known: PackageSet) -> PackageSet:
        """The distribution moves a set that is not pinned, so what is there now is what to go back to."""
        now = {name: self.installed[name].version for name in known.packages if name in self.installed}
        # No distribution moves this one.
        now |= {name: version for name, version in known.packages.items() if name == firmware.PACKAGE}
        files = {name: sha256 for name, sha256 in known.files.items() if now.get(name) == known.packages.get(name)}
        return replace(known, packages=now, files=files)

    def _has_other_firmware(self) -> bool:
        """The pinned files stay pinned in a set that otherwise follows the distribution."""
        wanted = self.request.firmware_files
        return bool(wanted) and self.choice.present(firmware.PACKAGE) != firmware.version(wanted)

    def _resolve(self, at_hand: Mapping[str, str]) -> Change:
        request = self.request
        chosen = self.choice.versions({name: it for name, it in request.packages.items() if name not in at_hand})
        if request.lockstep:
            version = chosen.get(request.lockstep) or shelf.describe(at_hand[request.lockstep])[1]
            parts = self.choice.parts(request.lockstep, version)
            chosen |= {name: it for name, it in parts.items() if name not in at_hand}
        change = self._simulate(chosen, at_hand)
        if request.newest_gcc_headers and (headers := lacking_gcc_headers([*self.installed, *change.arriving])):
            return self._simulate(chosen | self.choice.versions(dict.fromkeys(headers, "")), at_hand)
        return change

    def _simulate(self, chosen: Mapping[str, str], at_hand: Mapping[str, str]) -> Change:
        named = {name: shelf.describe(sha256)[1] for name, sha256 in at_hand.items()} | dict(chosen)
        moving = {name: version for name, version in chosen.items() if version != self.choice.present(name)}
        arguments = [
            *(str(shelf.path(sha256)) for sha256 in at_hand.values()),
            *(f"{name}={version}" for name, version in moving.items()),
            *(f"{name}-" for name in self.installed if name not in named and self._is_unwanted(name)),
        ]
        # Whether a hold on one of these may be lifted is a matter of consent, which is asked for afterwards.
        may_move = self.found.packages
        changes = self.apt.simulate(arguments, self.choice.preferences(moving), may_move) if arguments else {}
        return Change(
            named,
            arriving={name: version for name, version in changes.items() if version},
            removed=[name for name, version in changes.items() if version is None],
        )

    def _refuse_foreign_removals(self, change: Change) -> None:
        if others := [name for name in change.removed if not self._may_remove(name)]:
            raise XpuciError(
                f"Installing {self.request.label} would remove {', '.join(others)}, which xpuci does not manage. "
                "That was left as it is. Remove it yourself, or choose a set that it works with."
            )

    def _may_remove(self, name: str) -> bool:
        """A name is not enough: the admin's own Fortran compiler is called intel-oneapi-* too."""
        sets = (self.known, self.unfinished.target if self.unfinished else None)
        recorded = any(kept and name in kept.packages for kept in sets)
        return self.request.is_own(name) and (self.request.exclusive or recorded or self._is_unwanted(name))

    def _check_kernels(self, change: Change) -> None:
        request = self.request
        if request.kernel_ceiling and (complaint := request.kernel_ceiling.complaint(kernel_releases(change.arriving))):
            raise XpuciError(f"{complaint} No kernel was installed.")
        # Ubuntu keeps the GPU drivers apart from the image.
        has_kernel = any(name.startswith(("linux-image-", "linux-modules-")) for name in change.arriving)
        if request.without_new_kernel and not has_kernel:
            raise self.apt.failure(request.without_new_kernel)

    def _shelve(self, change: Change, own: Mapping[str, str], at_hand: Mapping[str, str]) -> dict[str, str]:
        files = self._known_files(own) | dict(at_hand)
        needed = change.arriving | {name: own[name] for name in self.damaged if name in own}
        files |= shelf.fetch_from_apt({name: it for name, it in needed.items() if name not in files}, self.apt)
        if self.request.exclusive:
            # Also what was there already: a rolling repository will have deleted it by the time it is needed.
            files |= shelf.obtain({name: version for name, version in own.items() if name not in files}, self.apt)
        shelf.flush(files.values())
        return files

    def _reasons_to_reboot(self, change: Change) -> list[str]:
        if self.request.reboot_now:
            return [self.request.reboot_now]
        events = {name: name for name in change.arriving}
        events |= {name: f"removing {name}" for name in change.removed}
        return [
            f"{event} takes effect at a boot"
            for name, event in events.items()
            if matches(name, self.request.reboot_after)
        ]

    def _is_unwanted(self, name: str) -> bool:
        return matches(name, self.request.clears) and name not in self.request.packages

    def _files_at_hand(self) -> dict[str, str]:
        """A repair uses the files that were proven, whatever the repository offers today."""
        files = {shelf.fetch(sha256, url)[0]: sha256 for sha256, url in self.request.files.items()}
        if wanted := self.request.firmware_files:
            firmware.require_free(wanted, drift.files_of(firmware.PACKAGE))
            kept = self._known_files({firmware.PACKAGE: firmware.version(wanted)})
            files[firmware.PACKAGE] = kept.get(firmware.PACKAGE) or shelf.build_firmware(wanted)
        if self.known:
            moved = [name for name, version in self.choice.proven.items() if self.choice.present(name) != version]
            files |= {
                name: sha256 for name, sha256 in self.known.files.items() if name in moved and shelf.is_sound(sha256)
            }
        return files

    def _known_files(self, own: Mapping[str, str]) -> dict[str, str]:
        journal = records.journal()
        kept = [*records.in_place().values(), *records.previous().values()]
        kept += [plan.target for plan in journal.plans.values()] if journal else []
        return {
            name: sha256
            for other in kept
            for name, sha256 in other.files.items()
            if own.get(name) == other.packages.get(name) and shelf.is_sound(sha256)
        }

    def _own_packages(self, change: Change, at_hand: Mapping[str, str]) -> dict[str, str]:
        depends = self.apt.dependencies({name: it for name, it in change.arriving.items() if name not in at_hand})
        named = change.named | change.arriving
        after = {name: it.version for name, it in self.installed.items() if name not in change.removed} | named
        pending, own = list(after if self.request.exclusive else named), {}
        while pending:
            if (name := pending.pop()) in after and name not in own and self.request.is_own(name):
                own[name] = after[name]
                needs = depends.get(name) or (self.installed[name].depends if name in self.installed else "")
                pending += names_in(needs)
        return dict(sorted(own.items()))

    def _require_floor(self, versions: Mapping[str, str]) -> None:
        if floor := self.request.floor:
            # Under its old name the runtime has numbers of its own. The OpenCL driver is built with it.
            old = versions.get("intel-opencl-icd") if families.OLD_RUNTIME in versions else None
            found = versions.get(floor.package, old)
            if found is None or leading_numbers(found) < tuple(floor.version):
                raise XpuciError(floor.complaint(found))

    def _fallback(self, own: Mapping[str, str], removed: list[str]) -> PackageSet | None:
        """The known-good set, and whatever else was installed before the change and is touched by it."""
        if self.unfinished or self.known is None:
            return self.unfinished.fallback if self.unfinished else None
        touched = {name: self.installed[name].version for name in (*own, *removed) if name in self.installed}
        old = replace(self.known, packages=({} if self.unchanged else touched) | self.known.packages)
        # Taking back what needed a boot needs one too, even if the old set never had that package.
        old.reboot_after = list(dict.fromkeys([*old.reboot_after, *self.request.reboot_after]))
        going = {name: it for name, it in old.packages.items() if own.get(name, it) != it or name in removed}
        lacking = {name: version for name, version in going.items() if not shelf.is_sound(old.files.get(name))}
        fetched = shelf.obtain(lacking, self.apt)
        old.files = old.files | fetched
        lost = ", ".join(f"{name} {version}" for name, version in lacking.items() if name not in fetched)
        if lost and not self.allow_no_rollback:
            raise XpuciError(
                f"This change could not be rolled back: neither the host nor apt's sources have a file of {lost}. "
                "The set was left as it is. To go ahead all the same, run with `-e xpuci_allow_no_rollback=true`."
            )
        return old
