"""Trouble with the check itself, which says nothing about a card."""

import errno
import os
import re
import signal
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

from .. import process
from ..findings import Finding
from ..spec import checks

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

RESOURCES_REMEDY = (
    "End what uses up the host's memory, processes or disk, or raise the limit; "
    "`free`, `ps -eLf`, `df` and the kernel log show which it is."
)
_MEMINFO = Path("/proc/meminfo")
_LEAST_MEMORY_MIB = 128
# The driver's code for a host that is out of memory, and what libraries say when the host refuses them something.
_SHORTAGE = re.compile(
    "code=0x70000002|OUT_OF_HOST_MEMORY|std::bad_alloc|Cannot allocate memory|failed to map segment"
    "|Resource temporarily unavailable|No space left on device|Disk quota exceeded|Too many open files"
)
# No program brings these on itself.
_FROM_OUTSIDE = (signal.SIGKILL, signal.SIGTERM, signal.SIGINT, signal.SIGHUP)
# It takes more process slots than the driver's threads do, and touches no card.
_CONTROL = " | ".join(["/bin/sleep 0.05"] * 16)
_CONTROL_SECONDS = 20
_MOST_AT_ONCE = 16


class TroubleError(Exception):
    """It ends the run, which is then neither a pass nor a failure."""

    def __init__(self, finding: Finding) -> None:
        super().__init__(finding.summary)
        self.finding = finding


def cannot_run(cause: str, remedy: str = RESOURCES_REMEDY, evidence: str = "") -> TroubleError:
    return TroubleError(
        checks.RUN.could_not_run(f"The check could not run: {cause}.", remedy=remedy, evidence=evidence)
    )


def at_once(work: Callable[[_Item], _Result], items: Iterable[_Item]) -> list[_Result]:
    """Work on each item in a thread of its own, which a host with no process slots refuses."""
    with ThreadPoolExecutor(_MOST_AT_ONCE) as pool:
        try:
            results = pool.map(work, items)
        except RuntimeError as error:
            raise cannot_run(f"the host has no process slots left ({error})") from error
        return list(results)


def rule_out(outcome: process.Result, environment: Mapping[str, str], user: str | None) -> None:
    """For a program that did not reach its end. Raise if the host or the environment explains that."""
    if outcome.start_error is not None:
        raise _not_started(outcome, environment)
    evidence = outcome.tail(6)[-2000:]
    if outcome.returncode and -outcome.returncode in _FROM_OUTSIDE:
        cause = f"its program got {signal.Signals(-outcome.returncode).name}, from a person or for lack of memory"
        raise cannot_run(cause, evidence=evidence)
    if not outcome.timed_out and (shortage := _SHORTAGE.search(f"{outcome.stdout}\n{outcome.stderr}")):
        raise cannot_run(f"the host is short of memory, processes or room ({shortage[0]})", evidence=evidence)
    available = re.search(r"^MemAvailable:\s+(\d+) kB", _MEMINFO.read_text(), re.MULTILINE)
    if available and int(available[1]) < _LEAST_MEMORY_MIB * 1024:
        raise cannot_run(f"the host has less than {_LEAST_MEMORY_MIB} MiB of memory left", evidence=evidence)
    control = process.run(["/bin/sh", "-c", _CONTROL], timeout=_CONTROL_SECONDS, env=environment, user=user)
    if not control.ok:
        remedy = f"{RESOURCES_REMEDY} If none is short, look at LD_PRELOAD and LD_LIBRARY_PATH."
        raise cannot_run("programs that use no card do not run either", remedy, control.tail(3))


def _not_started(outcome: process.Result, environment: Mapping[str, str]) -> TroubleError:
    if outcome.start_error == errno.E2BIG:
        # Only the name is told, since the value may be a secret.
        largest = max(environment, key=lambda name: len(os.fsencode(environment[name])))
        size = len(os.fsencode(environment[largest]))
        return cannot_run(
            f"no program starts with so large an environment, in which {largest} has {size} bytes",
            f"Shorten {largest} or move it to a file. If the inventory sets it, do so there and rerun site.yml.",
        )
    cause = f"its program does not start ({outcome.stderr})"
    if outcome.start_error in (errno.EACCES, errno.EPERM):
        return cannot_run(cause, "Open the folders above the program to all, and mount its disk without noexec.")
    return cannot_run(cause)
