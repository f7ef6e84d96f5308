"""dpkg's database, as far as planning needs it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from ..packages import Package


@dataclass(frozen=True)
class Installed:
    """A host has thousands of packages, so this is three flat lists, which cross SSH and are parsed quickly."""

    # Of each package that has files on the host.
    versions: dict[str, str] = field(default_factory=dict)
    held: list[str] = field(default_factory=list)
    # An install or a removal of these stopped half-way.
    incomplete: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, packages: Mapping[str, Package]) -> Installed:
        return cls(
            {name: package.version for name, package in packages.items()},
            [name for name, package in packages.items() if package.held],
            [name for name, package in packages.items() if not package.complete],
        )

    def whole(self, name: str) -> str | None:
        """The package's version, if all of it is installed."""
        return None if name in self.incomplete else self.versions.get(name)
