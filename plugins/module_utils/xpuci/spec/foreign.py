"""What someone else has put where xpuci would install, and whether that needs the admin's consent."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ..packages import fits, leading_numbers
from . import families
from .request import Request
from .source_entries import Entry

_CONSENT = "set level_zero_replace_existing: true. xpuci then keeps the old packages, and remove.yml puts them back."


@dataclass(frozen=True)
class Survey:
    # The versions of the driver's and oneAPI's packages that xpuci did not install.
    packages: dict[str, str] = field(default_factory=dict)
    # Every installed package that someone else holds.
    holds: list[str] = field(default_factory=list)
    sources: list[Entry] = field(default_factory=list)
    # Level Zero's, which the check compiles with.
    has_headers: bool = True

    def describe(self, names: list[str]) -> str:
        return ", ".join(f"{name} {self.packages[name]}{' (held)' if name in self.holds else ''}" for name in names)


def obstacles(found: Survey, request: Request, changes: Mapping[str, str | None]) -> list[str]:
    """The packages that stand in the way of `request`.

    `changes` is what apt would do, as far as that is known: each package's next version, or None if it would go.
    """
    next_versions = {**request.file_versions, **changes}

    def is_in_the_way(name: str, version: str) -> bool:
        is_taken_over = name in request.packages or (request.exclusive and request.is_own(name))
        coming = next_versions.get(name, version)
        if families.is_driver(name):
            # Also in the very version that is wanted, because xpuci would hold it and later upgrade it.
            return is_taken_over or coming != version
        if name.startswith(families.COMPILER):
            return coming != version or not fits(version, request.packages.get(name, ""))
        # A library may move forward, as it would for any other package that needs a newer one.
        if coming is None or leading_numbers(coming) < leading_numbers(version):
            return True
        return name in found.holds and (coming != version or (request.exclusive and is_taken_over))

    return [name for name, version in found.packages.items() if is_in_the_way(name, version)]


def refusal(found: Survey, request: Request, names: list[str]) -> str:
    """Say what stands in the way, and what the admin can choose."""
    if any(map(families.is_driver, names)):
        keep = "To keep that driver and run jobs on it, set level_zero_route: preinstalled."
    elif held := [name for name in names if name in found.holds]:
        keep = f"To let them move, run `apt-mark unhold {' '.join(held)}` on the host."
    elif compilers := [name for name in names if name.startswith(families.COMPILER)]:
        keep = f"To keep that compiler, set oneapi_version: {found.packages[compilers[0]]}."
    else:
        keep = "To keep them, choose a level_zero_version or oneapi_version that works with them."
    return (
        f"Installing {request.label} would replace or take over {found.describe(names)}, which xpuci did not install. "
        f"{keep} To have xpuci replace them, {_CONSENT}"
    )
