"""What a role wants of one set of packages. The controller writes it, and the host reads it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from fnmatch import fnmatchcase
from typing import Any

from ..provision.sources import Source

DISTRIBUTION = "the distribution"


@dataclass
class Floor:
    package: str
    version: list[int]
    card: str

    def complaint(self, found: str | None) -> str:
        if found is None:
            return f"{self.package} is not installed. Install it, or set level_zero_route: release."
        return (
            f"The compute runtime {found} does not know the {self.card}, which needs {self.version[0]}."
            f"{self.version[1]:02} or later. Choose a newer level_zero_version, or another level_zero_route."
        )


@dataclass
class Request:
    label: str
    # Each package's version, or its first numbers; "" for any.
    packages: dict[str, str] = field(default_factory=dict)
    # SHA-256 to URL.
    files: dict[str, str] = field(default_factory=dict)
    # The one source that the set's own packages may come from.
    origin: str | None = None
    # Globs for the packages that are the set's own. Only these are held, removed and rolled back.
    owns: list[str] = field(default_factory=list)
    # Every installed package that `owns` matches belongs to the set, whoever installed it.
    exclusive: bool = False
    pinned: bool = False
    # Removed unless they are asked for.
    clears: list[str] = field(default_factory=list)
    # Brought up to date even if they are installed.
    newest: list[str] = field(default_factory=list)
    backports: bool = False
    links: dict[str, str] = field(default_factory=dict)
    floor: Floor | None = None
    # Globs for the packages that take effect only at a boot.
    reboot_after: list[str] = field(default_factory=list)
    # Why the host must boot whatever is installed.
    reboot_now: str | None = None

    def is_own(self, name: str) -> bool:
        return matches(name, self.owns)

    @property
    def identity(self) -> dict[str, Any]:
        """What makes this set differ from another. A mirror's address does not."""
        own = {name: version for name, version in self.packages.items() if self.is_own(name)}
        return {"label": self.label, "packages": own, "files": sorted(self.files)}

    @classmethod
    def from_json(cls, fields: Mapping[str, Any]) -> Request:
        return cls(**{**fields, "floor": Floor(**fields["floor"]) if fields["floor"] else None})


def matches(name: str, globs: Sequence[str]) -> bool:
    return any(fnmatchcase(name, glob) for glob in globs)


def wish(request: Request, sources: Sequence[Source] = (), conflicting: Sequence[str] = ()) -> dict[str, Any]:
    """The arguments of the modules `apt_sources` and `package_set`."""
    return {
        "request": asdict(request),
        "sources": [asdict(source) for source in sources],
        "conflicting": [*conflicting],
    }
