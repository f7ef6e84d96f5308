"""One role's request beside what the host has. It needs no apt, so the plan and the host share it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from ..errors import XpuciError
from ..packages import leading_numbers
from . import families, firmware_files, foreign, kernel_packages
from .foreign import Survey
from .installed import Installed
from .request import Request, matches
from .stack_facts import StackFacts
from .stack_records import PackageSet, Plan

_GCC = re.compile(r"libgcc-([0-9]+)-dev")


@dataclass(frozen=True)
class SetComparison:
    role: str
    request: Request
    installed: Installed
    stack: StackFacts
    theirs: Survey
    # The admin agrees that packages which xpuci did not install are replaced.
    replace_existing: bool = False

    def reason(self) -> str | None:
        """Say what is due, if anything. Raise if the request must be refused."""
        request, known = self.request, self.known
        self.obstacles({})
        if not request.owns:
            # The admin looks after these packages.
            self.require_floor(self.installed.versions)
        if known is None:
            return f"install {request.label}" if request.owns else None
        if not self.is_same_set:
            return f"{known.name} -> {request.label}"
        if self._needs_repair(known):
            return f"repair {request.label}"
        lacking = [name for name in request.packages if name not in self.installed.versions]
        if due := [*lacking, *request.newest, *self.lacking_headers]:
            return f"install {', '.join(dict.fromkeys(due))}"
        return f"go back to {request.label}" if self.unfinished else self.reboot_now

    @cached_property
    def known(self) -> PackageSet | None:
        """The recorded set. The distribution moves one that is not pinned, so that is taken as it stands now."""
        known = self.stack.sets.get(self.role)
        if known is None or known.pinned:
            return known
        now = {name: self.installed.versions[name] for name in known.packages if name in self.installed.versions}
        # No distribution moves this one.
        now |= {name: version for name, version in known.packages.items() if name == firmware_files.PACKAGE}
        files = {name: sha256 for name, sha256 in known.files.items() if now.get(name) == known.packages.get(name)}
        return replace(known, packages=now, files=files)

    @property
    def is_same_set(self) -> bool:
        return self.known is not None and self.known.identity == self.request.identity

    @property
    def proven_versions(self) -> dict[str, str]:
        """Those of a pinned set that is still wanted. A repair goes back to them."""
        return self.known.packages if self.known and self.known.pinned and self.is_same_set else {}

    @property
    def damaged(self) -> list[str]:
        kept = self.known.packages if self.known and self.is_same_set else {}
        return [name for name in kept if name in self.stack.damaged]

    @property
    def unfinished(self) -> Plan | None:
        """What a run that was cut short had planned for this role."""
        return self.stack.journal.plans.get(self.role) if self.stack.journal else None

    @property
    def lacking_headers(self) -> list[str]:
        return lacking_gcc_headers(self.installed.versions) if self.request.newest_gcc_headers else []

    @property
    def kernel_to_retry(self) -> str | None:
        return kernel_packages.asked_for_again(self.request, self.stack)

    @property
    def reboot_now(self) -> str | None:
        """Why the host must boot whatever is installed."""
        return f"try kernel {kernel} again" if (kernel := self.kernel_to_retry) else self.request.reboot_now

    @cached_property
    def unwanted(self) -> list[str]:
        """The installed packages that go, unless the set turns out to have them."""
        request = self.request
        cleared = [name for name in self.installed.versions if matches(name, request.clears)]
        return [name for name in cleared if name not in request.packages]

    def obstacles(self, changes: Mapping[str, str | None]) -> list[str]:
        """Other people's packages that are in the way. Without consent, that is a refusal."""
        names = foreign.obstacles(self.theirs, self.request, changes)
        if names and not self.replace_existing:
            raise XpuciError(foreign.refusal(self.theirs, self.request, names))
        return names

    def require_floor(self, versions: Mapping[str, str]) -> None:
        if floor := self.request.floor:
            # Under its old name the runtime has numbers of its own. The OpenCL driver is built with it.
            old = versions.get("intel-opencl-icd") if families.OLD_RUNTIME in versions else None
            found = versions.get(floor.package, old)
            if found is None or leading_numbers(found) < tuple(floor.version):
                raise XpuciError(floor.complaint(found))

    def _needs_repair(self, known: PackageSet) -> bool:
        has_strays = any(name not in known.packages for name in self.unwanted)
        has_other_link = any(self.stack.links.get(link) != target for link, target in known.links.items())
        return bool(self.damaged) or has_strays or has_other_link or self._has_moved(known) or self._has_other_firmware

    def _has_moved(self, known: PackageSet) -> bool:
        for name, version in known.packages.items():
            found = self.installed.whole(name)
            if found is None or (known.pinned and (found != version or name not in self.installed.held)):
                return True
        return False

    @property
    def _has_other_firmware(self) -> bool:
        """The pinned files stay pinned in a set that otherwise follows the distribution."""
        wanted = self.request.firmware_files
        return bool(wanted) and self.installed.whole(firmware_files.PACKAGE) != firmware_files.version(wanted)


def lacking_gcc_headers(packages: Iterable[str]) -> list[str]:
    """Clang takes the newest GCC that it finds, and then cannot compile C++ if that one has no libstdc++ headers."""
    names = set(packages)
    releases = [int(found[1]) for name in names if (found := _GCC.fullmatch(name))]
    return list({f"libstdc++-{max(releases)}-dev"} - names) if releases else []
