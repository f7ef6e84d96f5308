"""Reads dpkg's database directly, which is fast and works on a captured tree too."""

import re
from dataclasses import dataclass
from pathlib import Path

from .hardware.files import read_text

DPKG_STATUS = Path("var/lib/dpkg/status")
_FIELD = re.compile(r"^(Package|Status|Version|Architecture): *(.*?)\s*$", re.MULTILINE)


@dataclass(frozen=True)
class Package:
    version: str
    held: bool
    # False when an install or a removal stopped half-way.
    complete: bool


def installed(root: Path = Path("/")) -> dict[str, Package] | None:
    """Return the 64-bit packages that have files on the host, or None if there is no database."""
    text = read_text(root / DPKG_STATUS)
    if text is None:
        return None
    packages = {}
    for stanza in text.split("\n\n"):
        fields = dict(_FIELD.findall(stanza))
        status = fields.get("Status", "").split()
        if len(status) != 3 or status[2] in ("not-installed", "config-files") or fields.get("Architecture") == "i386":
            continue
        if "Package" in fields and "Version" in fields:
            complete = status[1:] == ["ok", "installed"]
            packages[fields["Package"]] = Package(fields["Version"], held=status[0] == "hold", complete=complete)
    return packages


def leading_numbers(version: str) -> tuple[int, ...]:
    """Turn `1:26.35.39758.10-0` into (26, 35, 39758, 10), and `6.8.0-51-generic` into (6, 8, 0)."""
    match = re.match(r"(?:[0-9]+:)?([0-9]{1,12}(?:\.[0-9]{1,12})*)", version)
    return tuple(map(int, match[1].split("."))) if match else ()
