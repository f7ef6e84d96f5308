"""The locks of apt and dpkg. The kernel is asked about them, since each release words its complaint differently."""

import fcntl
import os
import struct
import time
from collections.abc import Sequence
from pathlib import Path

from .errors import XpuciError

LISTS = (Path("/var/lib/apt/lists/lock"),)
DPKG = (Path("/var/lib/dpkg/lock-frontend"), Path("/var/lib/dpkg/lock"))
INSTALL = (*DPKG, Path("/var/cache/apt/archives/lock"))
# struct flock: type, whence, start, length and process id.
_FLOCK = struct.Struct("hhqqi0q")
_POLL_SECONDS = 0.5


def holder(locks: Sequence[Path]) -> int | None:
    """Return the id of a process that holds one of `locks`. Asking takes no lock, so it disturbs nobody."""
    for path in filter(Path.exists, locks):
        with path.open("rb") as file:
            answer = fcntl.fcntl(file, fcntl.F_GETLK, _FLOCK.pack(fcntl.F_WRLCK, os.SEEK_SET, 0, 0, 0))
        kind, *_, pid = _FLOCK.unpack(answer)
        if kind != fcntl.F_UNLCK:
            return int(pid)
    return None


def wait(locks: Sequence[Path], since: float, timeout: float) -> None:
    """Return when all are free. `since` is the monotonic time from which `timeout` counts."""
    while (pid := holder(locks)) is not None:
        if time.monotonic() - since >= timeout:
            raise XpuciError(
                f"Another program, process {pid}, has held apt's lock for {timeout:g} s. Let it finish, or raise "
                "xpuci_apt_lock_timeout, and run again."
            )
        time.sleep(_POLL_SECONDS)
