"""Reads the entries of apt's sources, in the one-line format and in deb822."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

APT = Path("/etc/apt")
_ONE_LINE = re.compile(r"\s*(deb|deb-src)\s+(?:\[.*?\]\s*)?(\S+)\s+(\S+)(.*)")
_SWITCHED_OFF = {"no", "false", "off", "0", "without", "disable"}


@dataclass(frozen=True)
class Entry:
    file: str
    # In the form of `address`, so none holds a password.
    addresses: list[str]
    suites: list[str]
    # Empty if the entry is for source code only.
    components: list[str]

    def is_for(self, url: str, suite: str) -> bool:
        return address(url) in self.addresses and suite in self.suites

    def is_within(self, places: Sequence[str]) -> bool:
        """An entry that also names another address does not count, because that one would go with it."""
        return all(lies_within(found, places) for found in self.addresses)


def lies_within(url: str, places: Sequence[str]) -> bool:
    """Whether `url` is at or below one of `places`, also on a mirror that keeps their paths."""
    return any(f"/{address(place).strip('/')}/" in f"/{address(url)}/" for place in places)


def address(url: str) -> str:
    """To apt, addresses that differ only in scheme, login or last slash are one repository."""
    return re.sub(r"^[a-z+]+:(?=/)(?://(?:[^/]*@)?)?", "", url).rstrip("/")


def files() -> list[Path]:
    candidates = [APT / "sources.list", *sorted((APT / "sources.list.d").glob("*"))]
    # The distribution's own files first.
    candidates.sort(key=lambda path: path.name not in ("sources.list", "debian.sources"))
    return [path for path in candidates if path.suffix in (".list", ".sources") and path.is_file()]


def read(path: Path) -> str:
    """Every byte is kept, carriage returns too, so that the text can be written back."""
    return path.read_bytes().decode(errors="surrogateescape")


def entries(path: Path) -> list[Entry]:
    return [entry for piece in pieces(read(path), path) if (entry := parse(piece, path))]


def pieces(text: str, path: Path) -> list[str]:
    """Cut the text into lines or stanzas and what stands between them. Joined, they are the text again."""
    return re.split(r"(\n[ \t\r]*\n)" if path.suffix == ".sources" else r"(\n)", text)


def parse(piece: str, path: Path) -> Entry | None:
    """Return None for a piece that apt would skip."""
    if path.suffix == ".list":
        if not (found := _ONE_LINE.match(piece.partition("#")[0])):
            return None
        kind, url, suite, components = found.groups()
        return Entry(str(path), [address(url.strip('"'))], [suite], components.split() if kind == "deb" else [])
    unfolded = re.sub(r"\n[ \t]+", " ", re.sub(r"(?m)^#.*\n?", "", piece))
    fields = {name.lower(): value.split() for name, value in re.findall(r"(?m)^([\w-]+)[ \t]*:(.*)", unfolded)}
    if not fields.get("uris") or _SWITCHED_OFF.intersection(map(str.lower, fields.get("enabled", []))):
        return None
    components = fields.get("components", []) if "deb" in fields.get("types", []) else []
    return Entry(str(path), [address(url) for url in fields["uris"]], fields.get("suites", []), components)
