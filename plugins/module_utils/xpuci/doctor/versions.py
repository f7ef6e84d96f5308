"""The versions of everything between a job and the card. Runs nothing, so it is cheap enough for every job."""

import os
import re
from pathlib import Path

from .. import packages, paths
from ..hardware.files import read_text, resolve

# Each part's package names, newest naming first.
PARTS = {
    "firmware": ("intel-fw-gpu", "linux-firmware-intel-graphics", "firmware-intel-graphics", "linux-firmware"),
    "driver": ("libze-intel-gpu1", "intel-level-zero-gpu"),
    "loader": ("libze1", "level-zero"),
    "igc": ("intel-igc-core-2", "libigc2", "intel-igc-core", "libigc1"),
}
_COMPILERS = (paths.COMPILER_LINK, Path("/opt/intel/oneapi/compiler/latest"))


def stack_versions(root: Path = Path("/")) -> dict[str, str]:
    """Return kernel, firmware, driver, loader, igc and compiler.

    This is for showing and comparing. A part is left out when its version is not known, which does not say that it
    is not installed.
    """
    installed = packages.parse(read_text(resolve(root, packages.DPKG_STATUS)) or "")
    versions = {"kernel": _shown_kernel(root)}
    for part, names in PARTS.items():
        versions[part] = next((installed[name].version for name in names if name in installed), None)
    versions["compiler"] = _compiler(root, installed)
    return {part: version for part, version in versions.items() if version}


def _shown_kernel(root: Path) -> str | None:
    banner = re.match(r"Linux version (\S+)", read_text(resolve(root, "proc/version")) or "")
    return read_text(resolve(root, "proc/sys/kernel/osrelease")) or (banner[1] if banner else None)


def _compiler(root: Path, installed: dict[str, packages.Package]) -> str | None:
    for link in _COMPILERS:
        folder = resolve(root, link)
        if os.path.isdir(folder):  # noqa: PTH112
            # A patch release lands in the same folder, so the package knows better.
            package = installed.get(f"intel-oneapi-compiler-dpcpp-cpp-{folder.name}")
            return package.version if package else folder.name
    return None
