"""Keeps `apt autoremove` from the kernels that the host may have to go back to, and from no others."""

from collections.abc import Iterable

from .. import packages, process
from ..ownership import Claim, Handback, Ledger
from ..provision.apt import Apt
from ..spec import stack_records
from . import boot

# Each claim's value is the release of the kernel that the package belongs to.
MARKS = Ledger("kernel-marks")


def keep_running(apt: Apt) -> None:
    """Older marks are given back, or every upgrade would leave one more kernel in /boot for ever."""
    running = boot.running()
    needed = (running, stack_records.previous_kernel())
    _unmark([name for name, claim in MARKS.read().items() if claim.value not in needed], apt)
    if automatic := sorted(name for name in _automatic() if name.endswith(f"-{running}")):
        MARKS.claim(dict.fromkeys(automatic, Claim(running, before="auto")))
        apt.mark("manual", automatic)


def give_back(apt: Apt, check_mode: bool) -> Handback:
    marked = list(MARKS.read())
    restored = [f"apt's mark `auto` on {name}" for name in _installed(marked)]
    if not check_mode:
        _unmark(marked, apt)
    return Handback(restored=restored)


def _unmark(names: list[str], apt: Apt) -> None:
    if names:
        apt.mark("auto", _installed(names))
        MARKS.release(names)


def _installed(names: Iterable[str]) -> list[str]:
    return sorted(packages.require_installed().keys() & set(names))


def _automatic() -> list[str]:
    return process.output(["apt-mark", "showauto"], timeout=120).split()
