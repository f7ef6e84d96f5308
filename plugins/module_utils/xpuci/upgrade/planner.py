"""Works out what one role's packages need, and fetches every file. The set is not installed, so jobs keep running."""

import platform
from collections.abc import Mapping
from dataclasses import dataclass, replace

from .. import packages
from ..errors import XpuciError
from ..packages import names_in
from ..provision import foreign_stack, holds, package_claims, sources
from ..provision.apt import Apt
from ..spec.installed import Installed
from ..spec.request import Request, kernel_releases, takes_a_boot
from ..spec.set_comparison import SetComparison
from ..spec.stack_records import PackageSet, Plan
from . import deb_cache, replacing, set_files, stack_state, unpackaged
from .resolution import Resolution, Resolver


def compare(role: str, request: Request, replace_existing: bool = False) -> SetComparison:
    installed = packages.require_installed()
    stack = stack_state.of_sets(installed, role)
    return SetComparison(role, request, Installed.of(installed), stack, foreign_stack.survey(), replace_existing)


@dataclass
class Planner:
    comparison: SetComparison
    apt: Apt
    # Go on although the files for a rollback cannot be had.
    allow_no_rollback: bool = False

    def plan(self) -> Plan:
        self.comparison.obstacles({})
        self._restore_vanished()
        at_hand = set_files.at_hand(self.comparison)
        self._update_sources()
        resolver = Resolver(self.comparison, packages.require_installed(), self.apt, at_hand)
        resolution = resolver.resolve()
        members = resolver.members(resolution)
        obstacles = self._require_acceptable(resolution, members)
        files = set_files.fetch(self.comparison, resolution, members, at_hand, self.apt)
        self._refuse_to_overwrite(members, files)
        self._keep_what_is_replaced(resolution, obstacles)
        return Plan(
            target=self._target(members, files),
            fallback=set_files.fallback(self.comparison, members, resolution.removed, self.apt, self.allow_no_rollback),
            extras={name: sha256 for name, sha256 in files.items() if name not in members},
            remove=resolution.removed,
            damaged=self.comparison.damaged,
            reboot=self._reasons_to_reboot(resolution),
            kernel=self.comparison.kernel_to_retry,
        )

    @property
    def _request(self) -> Request:
        return self.comparison.request

    def _restore_vanished(self) -> None:
        """apt plans nothing while a package lacks what it depends on. No job can be using a package that is gone."""
        if not ((known := self.comparison.known) and self._request.owns):
            return
        installed = packages.require_installed()
        gone = {name: sha256 for name, sha256 in known.files.items() if name not in installed}
        needed = (name for it in installed.values() for name in names_in(it.depends))
        if gone and any(name in gone for name in needed) and all(map(deb_cache.is_sound, gone.values())):
            package_claims.claim({name: known.packages[name] for name in gone})
            self.apt.finish_files([deb_cache.path(sha256) for sha256 in gone.values()], [])
            self.comparison = replace(self.comparison, installed=Installed.of(packages.require_installed()))

    def _update_sources(self) -> None:
        if self._request.backports:
            sources.add_backports(platform.freedesktop_os_release()["VERSION_CODENAME"])
        self.apt.update()

    def _require_acceptable(self, resolution: Resolution, members: Mapping[str, str]) -> list[str]:
        """Return other people's packages that the admin has agreed to have replaced."""
        self._refuse_foreign_removals(resolution)
        obstacles = self.comparison.obstacles(resolution.versions)
        self._require_fitting_kernels(resolution)
        if self._request.owns:
            self.comparison.require_floor(members)
        return obstacles

    def _refuse_foreign_removals(self, resolution: Resolution) -> None:
        if others := [name for name in resolution.removed if not self._may_remove(name)]:
            raise XpuciError(
                f"Installing {self._request.label} would remove {', '.join(others)}, which xpuci does not manage. "
                "That was left as it is. Remove it yourself, or choose a set that it works with."
            )

    def _may_remove(self, name: str) -> bool:
        """A name is not enough: the admin's own Fortran compiler is called intel-oneapi-* too."""
        comparison, request = self.comparison, self._request
        sets = (comparison.known, comparison.unfinished.target if comparison.unfinished else None)
        is_recorded = any(kept and name in kept.packages for kept in sets)
        return request.is_own(name) and (request.exclusive or is_recorded or name in comparison.unwanted)

    def _require_fitting_kernels(self, resolution: Resolution) -> None:
        request, ceiling = self._request, self._request.kernel_ceiling
        if ceiling and (complaint := ceiling.complaint(kernel_releases(resolution.arriving))):
            raise XpuciError(f"{complaint} No kernel was installed.")
        # Ubuntu keeps the GPU drivers apart from the image.
        has_kernel = any(name.startswith(("linux-image-", "linux-modules-")) for name in resolution.arriving)
        if request.without_new_kernel and not has_kernel:
            raise self.apt.failure(request.without_new_kernel)

    def _refuse_to_overwrite(self, members: Mapping[str, str], files: Mapping[str, str]) -> None:
        # Listing a compiler's packages takes long, so that is done only if its folder is there already.
        if self._request.exclusive or any(map(unpackaged.exists, self._request.links.values())):
            new = [name for name in members if name in files and name not in self.comparison.installed.versions]
            unpackaged.refuse_to_overwrite(self._request.label, [files[name] for name in new])

    def _keep_what_is_replaced(self, resolution: Resolution, obstacles: list[str]) -> None:
        # From here on, a recorded set proves nothing about who installed its packages.
        package_claims.INSTALLED.claim({})
        holds.LEDGER.claim({})
        replacing.keep(resolution.versions, obstacles, self.apt, self.allow_no_rollback)

    def _target(self, members: dict[str, str], files: Mapping[str, str]) -> PackageSet:
        request, own_files = self._request, {name: sha256 for name, sha256 in files.items() if name in members}
        return PackageSet(
            request.label, request.identity, members, own_files, request.links, request.pinned, request.reboot_after
        )

    def _reasons_to_reboot(self, resolution: Resolution) -> list[str]:
        if reason := self.comparison.reboot_now:
            return [reason]
        return takes_a_boot(self._request.reboot_after, resolution.arriving, resolution.removed)
