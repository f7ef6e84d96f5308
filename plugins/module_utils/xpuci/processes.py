"""Finds processes by control group, which none can leave, and ends them gently: a hard kill can reset a B580."""

import contextlib
import os
import re
import signal
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from . import paths
from .errors import XpuciError

PROC = Path("/proc")
_KILL_SECONDS = 10
_FREEZE_SECONDS = 5
# In /proc/PID/stat, counted from the field after the name.
_START_TIME_FIELD = 19


def everyone() -> list[int]:
    return [int(name) for name in os.listdir(PROC) if name.isdecimal()]  # noqa: PTH208 - thousands, before every job


def in_control_group(pattern: str) -> list[int]:
    wanted = re.compile(pattern, re.MULTILINE)
    return [pid for pid in everyone() if wanted.search(control_group(pid)) and is_alive(pid)]


def control_group(pid: int) -> str:
    return _read(pid, "cgroup")


def in_unit(name: str) -> list[int]:
    """The unit's processes, but for this one and the shell that may have started it."""
    members = in_control_group(f"/{re.escape(paths.runner_unit(name))}(/|$)")
    return [pid for pid in members if pid not in (os.getpid(), os.getppid())]


def descendants(ancestor: int) -> list[int]:
    """Parents come before their children."""
    children = defaultdict(list)
    for pid in everyone():
        children[status(pid, "PPid")].append(pid)
    family = [ancestor]
    for pid in family:
        family += children.pop(str(pid), [])
    return family[1:]


def open_file(pid: int, pattern: str) -> Path | None:
    """Return a file that the process has open and whose path ends in `pattern`, if one can be seen."""
    with contextlib.suppress(OSError):
        for link in (PROC / str(pid) / "fd").iterdir():
            with contextlib.suppress(OSError):
                if (path := link.readlink()).match(pattern):
                    return path
    return None


def status(pid: int, field: str) -> str:
    found = re.search(rf"^{field}:\s*(.*)$", _read(pid, "status"), re.MULTILINE)
    return found[1] if found else ""


def started_at(pid: int) -> float:
    """In seconds since the epoch. 0 for a process that is gone."""
    # The process's name comes in brackets, and may hold anything.
    fields = _read(pid, "stat").rpartition(")")[2].split()
    booted_at = time.time() - time.clock_gettime(time.CLOCK_BOOTTIME)
    return booted_at + int(fields[_START_TIME_FIELD]) / os.sysconf("SC_CLK_TCK") if fields else 0


def is_alive(pid: int) -> bool:
    # A zombie with threads left still holds its files, the card among them.
    return status(pid, "State")[:1] not in ("", "Z", "X") or status(pid, "Threads") not in ("", "0", "1")


def send(pids: Iterable[int], how: signal.Signals) -> None:
    for pid in pids:
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, how)


@contextlib.contextmanager
def frozen(pids: Sequence[int]) -> Iterator[bool]:
    """Yield whether all are frozen. While they are, what is seen of them stays true. They thaw when the block ends."""

    def are_frozen() -> bool:
        return all(status(pid, "State").startswith("T") for pid in pids)

    try:
        send(pids, signal.SIGSTOP)
        deadline = time.monotonic() + _FREEZE_SECONDS
        while not are_frozen() and all(map(is_alive, pids)) and time.monotonic() < deadline:
            time.sleep(0.002)
        yield are_frozen()
    finally:
        send(pids, signal.SIGCONT)


def end(pids: Iterable[int], how: signal.Signals, patience: float) -> list[int]:
    """Signal the processes and wait. Return those that are still there."""
    left = list(pids)
    for pid in left:
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, how)
            os.kill(pid, signal.SIGCONT)
    deadline = time.monotonic() + patience
    while (left := [pid for pid in left if is_alive(pid)]) and time.monotonic() < deadline:
        time.sleep(0.02)
    return left


def end_leftovers(name: str, grace: float) -> int:
    """End all else in the runner's unit, and return how many there were."""
    if not (leftovers := in_unit(name)):
        return 0
    end(leftovers, signal.SIGTERM, grace)
    deadline = time.monotonic() + _KILL_SECONDS
    while stuck := in_unit(name):
        if time.monotonic() > deadline:
            listed = ", ".join(f"{pid} ({status(pid, 'Name')})" for pid in stuck[:5])
            raise XpuciError(f"Process {listed} cannot be killed, as happens in a hung GPU driver. Reboot the host.")
        end(stuck, signal.SIGKILL, 1)
    return len(leftovers)


def _read(pid: int, name: str) -> str:
    try:
        return (PROC / str(pid) / name).read_bytes().decode(errors="replace")
    except OSError:
        return ""
