"""What a role wants of one set of packages. The controller writes it, and the host reads it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import Any

from ..packages import leading_numbers
from .firmware_files import FirmwareFile

DISTRIBUTION = "the distribution"
_KERNEL_IMAGE = re.compile(r"linux-image-(?:unsigned-)?([0-9].*?)(?:-unsigned)?")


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
class KernelCeiling:
    version: list[int]

    def complaint(self, releases: Iterable[str]) -> str | None:
        too_new = sorted({release for release in releases if leading_numbers(release)[:2] > tuple(self.version)})
        if not too_new:
            return None
        return (
            f"Intel's DKMS driver for Max and Flex is made for kernels up to {self.version[0]}.{self.version[1]}, and "
            f"the host has or would get {', '.join(too_new)}. Boot an older kernel, and keep newer ones off the host "
            "and out of intel_gpu_kernel_packages. If Intel lists that kernel, raise intel_gpu_dkms_kernel_ceiling."
        )


@dataclass
class Request:
    label: str
    # Each package's version, or its first numbers; "" for any.
    packages: dict[str, str] = field(default_factory=dict)
    # SHA-256 to URL.
    files: dict[str, str] = field(default_factory=dict)
    # The version of each package among these files, as the file's name gives it.
    file_versions: dict[str, str] = field(default_factory=dict)
    # The one source that the set's own packages may come from.
    origin: str | None = None
    # The addresses at which other sources offer the set's packages.
    vendors: list[str] = field(default_factory=list)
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
    # The error to end with if the change brings no kernel.
    without_new_kernel: str | None = None
    kernel_ceiling: KernelCeiling | None = None
    # What the package that firmware.py builds is to hold.
    firmware_files: list[FirmwareFile] = field(default_factory=list)
    # A package whose parts get its very version, although it would accept later ones.
    lockstep: str | None = None
    # Also install the libstdc++ headers of the newest GCC on the host.
    newest_gcc_headers: bool = False
    # What to do about a package that no source offers.
    advice: dict[str, str] = field(default_factory=dict)

    def is_own(self, name: str) -> bool:
        return matches(name, self.owns)

    @property
    def identity(self) -> dict[str, Any]:
        """What makes this set differ from another. A mirror's address does not."""
        own = {name: version for name, version in self.packages.items() if self.is_own(name)}
        identity = {"label": self.label, "packages": own, "files": sorted(self.files)}
        # A set that was recorded without this may have parts of a later build.
        return identity | {"lockstep": self.lockstep} if self.lockstep else identity


def kernel_releases(packages: Iterable[str]) -> list[str]:
    """The release of each package that holds a kernel's image."""
    return [found[1] for name in packages if (found := _KERNEL_IMAGE.fullmatch(name))]


def takes_a_boot(globs: Sequence[str], arriving: Iterable[str], removed: Iterable[str] = ()) -> list[str]:
    """A reason to reboot for each of these packages that `globs` match."""
    events = {name: name for name in arriving} | {name: f"removing {name}" for name in removed}
    return [f"{event} takes effect at a boot" for name, event in events.items() if matches(name, globs)]


def matches(name: str, globs: Sequence[str]) -> bool:
    return any(fnmatchcase(name, glob) for glob in globs)
