"""The findings of `xpuci smoke`."""

import re
from collections.abc import Sequence

from ..errors import UsageError
from ..findings import Check, Finding, Report, Status

BUSY = Check("smoke.busy", "A runner that has a job is left alone, so its cards were not checked.")
BUILD = Check("smoke.build", "The check programs compile with the host's compilers and headers.")
RUN = Check("smoke.run", "The host has the memory, the processes and an environment with which a check can run.")
COUNT = Check("smoke.count", "The PCI bus has the expected cards, and Level Zero shows a runner no card but its own.")
KERNEL = Check("smoke.level-zero", "A Level Zero kernel computes the right answers on the card, on each of its tiles.")
SYCL = Check("smoke.sycl", "A SYCL kernel computes the right answers on the card over Level Zero, or on a Xeon's CPU.")
TOGETHER = Check("smoke.together", "Cards that work with all others hidden also work as a job sees them.")
PEER = Check("smoke.peer-copy", "What one card copies to another arrives unchanged.")
MEMORY = Check("smoke.memory", "Most of the card's memory holds a pattern and its inverse.")
SPEED = Check("smoke.speed", "Bandwidth and throughput can be measured, and are no worse than the saved baseline.")
IMAGE = Check("smoke.image", "The kernel computes the right answers inside a job's image, with that image's driver.")
AMX = Check("smoke.amx", "The kernel grants AMX, and one tile multiplication is right.")
NUMA = Check("smoke.numa", "The NUMA layout can be read, and has the runner's node.")

HARDWARE_REMEDY = (
    "Read `xpuci doctor` and the kernel log. If the driver changed lately, run playbooks/rollback.yml. "
    "Otherwise power-cycle the host, and replace the card if that does not help."
)
# What smoke_waived_checks may list: the checks of things that some jobs never use. On the CPU, SYCL always runs.
WAIVABLE = (PEER, SYCL, MEMORY, SPEED)


MAX_IMAGES = 32


def checked_image_names(names: Sequence[str]) -> list[str]:
    if len(names) > MAX_IMAGES:
        raise UsageError(f"{len(names)} images are listed. List {MAX_IMAGES} at most.")
    for name in names:
        if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._/:@-]{0,400}", name):
            raise UsageError(f"{name!r:.120} is not the name of an image, such as intel/sglang-dev:latest.")
    return list(names)


def gaps(report: Report) -> list[Finding]:
    """What a full run had to leave out on a card, because other programs use it."""
    warnings = [finding for finding in report.findings if finding.status is Status.WARN]
    return [finding for finding in warnings if finding.id in (MEMORY.id, SPEED.id) and finding.device]
