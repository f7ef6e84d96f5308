"""Which of the packages that are simply wanted a host lacks. The plan and the host both use this."""

import re
from collections.abc import Mapping, Sequence

from ..packages import fits
from .installed import Installed
from .work import Change, Kind, new_package


def lacking(wanted: Mapping[str, str], installed: Installed) -> list[str]:
    """`wanted` maps names to versions, "" for any."""
    return [name for name in wanted if (found := installed.whole(name)) is None or not fits(found, wanted[name])]


def unmatched(patterns: Sequence[str], installed: Installed) -> list[str]:
    return [
        pattern
        for pattern in patterns
        if not any(map(installed.whole, filter(re.compile(pattern).fullmatch, installed.versions)))
    ]


def stem(pattern: str) -> str:
    """What each name that matches begins with."""
    return re.split(r"[^a-z0-9-]", pattern)[0]


def change(name: str, version: str, installed: Installed) -> Change:
    """`version` is empty where it is for apt to choose."""
    if name in installed.incomplete:
        return Change(Kind.PACKAGE, f"{name} {installed.versions[name]} is half installed, and is installed again")
    if name in installed.versions:
        return Change(Kind.PACKAGE, f"{name} {installed.versions[name]} -> {version}")
    return new_package(name, version)
