"""Whether the files of installed packages are still as dpkg put them there."""

import os
import stat
from collections.abc import Iterable
from pathlib import Path

from .. import process
from ..errors import CannotTellError

_INFO = Path("/var/lib/dpkg/info")
# dpkg can be told to leave these out.
_OPTIONAL = ("/usr/share/doc", "/usr/share/man", "/usr/share/info", "/usr/share/locale", "/usr/share/lintian")


def damaged(names: Iterable[str]) -> list[str]:
    """Those of these installed packages with a missing or changed file. Only touched ones are read in full."""
    return [name for name in names if _is_damaged(name)]


def files_of(name: str) -> list[str]:
    """The paths that dpkg has installed for a package."""
    listing = _listing(name)
    return listing.read_text(errors="surrogateescape").splitlines() if listing else []


def _listing(name: str) -> Path | None:
    return next(filter(Path.exists, (_INFO / f"{name}.list", _INFO / f"{name}:amd64.list")), None)


def _is_damaged(name: str) -> bool:
    if (listing := _listing(name)) is None:
        # Nothing can be checked without the list, and a reinstall writes it again.
        return True
    installed_at, touched = listing.stat().st_ctime, False
    for path in files_of(name):
        try:
            status = os.lstat(path)
        except (FileNotFoundError, NotADirectoryError):
            if not path.startswith((*_OPTIONAL, "/etc/")):
                return True
        else:
            if stat.S_ISREG(status.st_mode) and status.st_ctime > installed_at + 2:
                if _is_closed_to_jobs(path, status.st_mode):
                    return True
                touched = True
    return touched and _has_changed_content(name)


def _is_closed_to_jobs(path: str, mode: int) -> bool:
    """dpkg keeps no modes. A reinstall makes the file untouched again, so one that is shipped so causes no loop."""
    needed = stat.S_IROTH
    if "/bin/" in path and not path.endswith(".cfg"):
        needed |= stat.S_IXOTH
    return mode & needed != needed and not path.startswith("/etc/")


def _has_changed_content(name: str) -> bool:
    outcome = process.run(["dpkg", "--verify", name], timeout=900)
    # Configuration files, which dpkg marks with `c`, are the admin's to change.
    changed = any(line[2:3] == "5" and line[10:11] != "c" for line in outcome.stdout.splitlines())
    if not (changed or outcome.ok):
        raise CannotTellError(
            f"`dpkg --verify {name}` gave no answer, so its files may be damaged. Mend the cause, and run again:\n"
            f"{outcome.tail()}"
        )
    return changed
