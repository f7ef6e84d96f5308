"""Reads dpkg's database directly, which is fast and works on a captured tree too."""

import re
from dataclasses import dataclass
from pathlib import Path

from .hardware.files import require_text, text_if_present

DPKG_STATUS = Path("var/lib/dpkg/status")
_FIELD = re.compile(r"^(Package|Status|Version|Architecture|Depends): *(.*?)\s*$", re.MULTILINE)


@dataclass(frozen=True)
class Package:
    version: str
    held: bool
    # False when an install or a removal stopped half-way.
    complete: bool
    depends: str = ""


def installed(root: Path = Path("/")) -> dict[str, Package] | None:
    """Return the 64-bit packages that have files on the host, or None only if it has no database."""
    text = text_if_present(root / DPKG_STATUS)
    return None if text is None else parse(text)


def require_installed(root: Path = Path("/")) -> dict[str, Package]:
    """The same, for callers that act on the answer: an unreadable database is not a host with no packages."""
    return parse(require_text(root / DPKG_STATUS))


def parse(text: str) -> dict[str, Package]:
    packages = {}
    for stanza in text.split("\n\n"):
        fields = dict(_FIELD.findall(stanza))
        status = fields.get("Status", "").split()
        if len(status) != 3 or status[2] in ("not-installed", "config-files") or fields.get("Architecture") == "i386":
            continue
        if "Package" in fields and "Version" in fields:
            complete = status[1:] == ["ok", "installed"]
            packages[fields["Package"]] = Package(
                fields["Version"], status[0] == "hold", complete, fields.get("Depends", "")
            )
    return packages


def names_in(depends: str) -> list[str]:
    """Every package that a Depends field names."""
    return list(dict.fromkeys(re.findall(r"(?:^|[,|])\s*([a-z0-9+.-]+)", depends)))


def exact_dependencies(depends: str) -> dict[str, str]:
    """The packages that a Depends field wants in one version only, and with no alternative."""
    return dict(re.findall(r"(?:^|,)\s*([a-z0-9+.-]+) \(= ([^)\s]+)\)\s*(?=,|$)", depends))


def leading_numbers(version: str) -> tuple[int, ...]:
    """Turn `1:26.35.39758.10-0` into (26, 35, 39758, 10), and `6.8.0-51-generic` into (6, 8, 0)."""
    match = re.match(r"(?:[0-9]+:)?([0-9]{1,12}(?:\.[0-9]{1,12})*)", version)
    return tuple(map(int, match[1].split("."))) if match else ()


def fits(version: str, wanted: str) -> bool:
    """Whether `version` is `wanted` or one of its kind: 5:29.7.2-1~noble fits 29.7, and 29.70 does not."""
    return not wanted or any(
        re.match(re.escape(wanted) + r"(?![0-9])", form) for form in (version, version.partition(":")[2])
    )
