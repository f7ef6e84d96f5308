"""What becomes of each package of one role's set, as far as that can be told without apt."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from ...module_utils.xpuci.packages import fits
from ...module_utils.xpuci.render.text import first_few
from ...module_utils.xpuci.spec import families, firmware_files, package_lines, source_entries
from ...module_utils.xpuci.spec.apt_source import Source
from ...module_utils.xpuci.spec.request import DISTRIBUTION, Request
from ...module_utils.xpuci.spec.set_comparison import SetComparison
from ...module_utils.xpuci.spec.work import Change, Kind

_NAMED = 3


@dataclass(frozen=True)
class Forecast:
    comparison: SetComparison
    sources: Sequence[Source]

    def changes(self) -> list[Change]:
        comparison = self.comparison
        return [
            *package_lines.moves(self._settled, comparison.installed, comparison.theirs.packages),
            *package_lines.reinstalls(self._reinstalled),
            *(self._asked_line(name, wanted) for name, wanted in self._asked.items()),
            *self._dependencies(),
            *self._taken_over(),
            *self._holds(),
            *package_lines.links(self._request.links, comparison.stack.links),
        ]

    @property
    def arriving(self) -> list[str]:
        whole = self.comparison.installed.whole
        moving = [name for name, version in self._settled.items() if version and version != whole(name)]
        return list(dict.fromkeys([*moving, *self._reinstalled, *self._asked]))

    @property
    def removed(self) -> list[str]:
        return [name for name, version in self._settled.items() if version is None]

    @property
    def _request(self) -> Request:
        return self.comparison.request

    @cached_property
    def _settled(self) -> dict[str, str | None]:
        """The next version of each package for which apt has no say. None for one that goes."""
        request, known = self._request, self.comparison.known
        versions = dict(request.file_versions)
        if known:
            # The version inside a file need not be spelt as in its name.
            versions |= {name: known.packages[name] for name, sha256 in known.files.items() if sha256 in request.files}
        if request.firmware_files:
            versions[firmware_files.PACKAGE] = firmware_files.version(request.firmware_files)
        versions |= {name: it for name, it in self.comparison.proven_versions.items() if name not in request.newest}
        return {**dict.fromkeys(self.comparison.unwanted), **versions}

    @property
    def _reinstalled(self) -> list[str]:
        installed = self.comparison.installed
        halves = [name for name in installed.incomplete if self._settled.get(name) == installed.versions[name]]
        return sorted({*self.comparison.damaged, *halves})

    @cached_property
    def _asked(self) -> dict[str, str]:
        """The packages whose version apt chooses, each with the first numbers that are asked for."""
        wanted = self._request.packages | dict.fromkeys(self.comparison.lacking_headers, "")
        return {name: it for name, it in wanted.items() if name not in self._settled and not self._stays(name, it)}

    def _stays(self, name: str, wanted: str) -> bool:
        return self._fits(name, wanted) and not (self._is_tied_to_source(name) and not self.comparison.is_same_set)

    def _fits(self, name: str, wanted: str) -> bool:
        found = self.comparison.installed.whole(name)
        return found is not None and fits(found, wanted) and name not in self._request.newest

    def _is_tied_to_source(self, name: str) -> bool:
        return self._request.origin is not None and self._request.is_own(name)

    def _asked_line(self, name: str, wanted: str) -> Change:
        before = self.comparison.installed.versions.get(name)
        after = " ".join(filter(None, ["the newest", wanted, "from", self._source_of(name)]))
        subject = f"{name} with its parts" if name.startswith(families.COMPILER) else name
        if before is None:
            text = f"{subject}: {after}"
        elif self._fits(name, wanted):
            text = f"{subject} {before} -> {after}, which may be older, unless that source has this version"
        elif package_lines.is_downgrade(before, wanted):
            text = f"{subject} {before} -> {after}, a downgrade"
        else:
            text = f"{subject} {before} -> {after}"
        return package_lines.package(text, name in self.comparison.theirs.packages)

    def _source_of(self, name: str) -> str:
        request = self._request
        if request.is_own(name) and request.origin == DISTRIBUTION:
            return DISTRIBUTION
        if request.is_own(name) and self.sources:
            return source_entries.address(self.sources[0].url)
        return "the host's apt sources, backports included" if request.backports else "the host's apt sources"

    def _dependencies(self) -> list[Change]:
        """The installed parts of another set, which apt moves along with what is named."""
        request, comparison = self._request, self.comparison
        if comparison.is_same_set:
            return []
        if request.lockstep in comparison.installed.versions and request.lockstep not in self._asked:
            return [Change(Kind.PACKAGE, f"the parts of {request.lockstep} are brought to its build")]
        lines = []
        for name, version in sorted(comparison.installed.versions.items()):
            if request.exclusive and request.is_own(name) and name not in {*self._settled, *request.packages}:
                text = f"{name} {version} -> what the new set needs"
                lines.append(package_lines.package(text, name in comparison.theirs.packages))
        return lines

    def _taken_over(self) -> list[Change]:
        """Other people's packages that have the right version already, and are put on hold."""
        request, comparison, installed = self._request, self.comparison, self.comparison.installed
        if not request.pinned:
            return []
        not_concerned = {*self.arriving, *self.removed, *installed.held}
        free = [name for name in comparison.theirs.packages if request.is_own(name) and name not in not_concerned]
        named = [name for name in free if name in self._settled or name in request.packages]
        lines = [f"{name} {installed.versions[name]} stays, and xpuci holds it from now on" for name in named]
        # Only apt knows which of these the set depends on. `_dependencies` has those of an exclusive set.
        others = [name for name in free if name not in named]
        if others and not (request.exclusive or comparison.is_same_set):
            lines.append(f"of {first_few(others, _NAMED)}, what {request.label} needs is put on hold too")
        return [package_lines.package(line, is_theirs=True) for line in lines]

    def _holds(self) -> list[Change]:
        request, comparison, known = self._request, self.comparison, self.comparison.known
        if comparison.is_same_set:
            free = [name for name in comparison.proven_versions if name not in comparison.installed.held]
            return [Change(Kind.PACKAGE, f"{first_few(free, _NAMED)}: put on hold again")] if free else []
        lines = [f"the packages of {request.label} are put on hold"] if request.pinned else []
        if known and known.pinned and (not request.pinned or known.links != request.links):
            lines.append(f"the packages of {known.name} that stay installed are no longer held")
        return [Change(Kind.PACKAGE, line) for line in lines]
