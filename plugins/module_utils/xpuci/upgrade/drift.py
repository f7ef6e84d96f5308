"""Whether the host still has a set as it was recorded."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from .. import process
from ..hardware.files import read_link
from ..packages import Package
from .records import PackageSet

_INFO = Path("/var/lib/dpkg/info")
# dpkg can be told to leave these out.
_OPTIONAL = ("/usr/share/doc", "/usr/share/man", "/usr/share/info", "/usr/share/locale", "/usr/share/lintian")


def has_moved(kept: PackageSet, installed: Mapping[str, Package]) -> bool:
    """Whether a version, a hold or a link differs. A set that is not pinned may move with the distribution."""
    for name, version in kept.packages.items():
        found = installed.get(name)
        if not (found and found.complete) or (kept.pinned and (found.version, found.held) != (version, True)):
            return True
    return any(read_link(Path(link)) != target for link, target in kept.links.items())


def damaged(names: Iterable[str]) -> list[str]:
    """The packages with a missing or changed file. Only those touched since their install are read in full."""
    return [name for name in names if _is_damaged(name)]


def _is_damaged(name: str) -> bool:
    listing = next(filter(Path.exists, (_INFO / f"{name}.list", _INFO / f"{name}:amd64.list")), None)
    if listing is None:
        return False
    installed_at, touched = listing.stat().st_ctime, False
    for path in listing.read_text(errors="surrogateescape").splitlines():
        try:
            status = os.lstat(path)
        except OSError:
            if not path.startswith((*_OPTIONAL, "/etc/")):
                return True
        else:
            touched |= status.st_mode & 0o170000 == 0o100000 and status.st_ctime > installed_at + 2
    if not touched:
        return False
    # Configuration files, which dpkg marks with `c`, are the admin's to change.
    lines = process.run(["dpkg", "--verify", name], timeout=900).stdout.splitlines()
    return any(line[2:3] == "5" and line[10:11] != "c" for line in lines)
