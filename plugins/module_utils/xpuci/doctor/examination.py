"""One doctor's visit: read the host once, then run every check on what was read."""

from collections.abc import Sequence
from pathlib import Path

from ..findings import Finding, Report
from ..spec.config import HostConfig
from .checks import access, cards, environment, stack, system
from .host_reader import Tree
from .probe import snapshot
from .versions import stack_versions


def examine(
    root: Path,
    *,
    host: HostConfig | None = None,
    runner: str | None = None,
    user: str | None = None,
    expect_gpus: int | None = None,
    job_cycle: Sequence[Finding] = (),
) -> Report:
    """`job_cycle` is what the job cycle of a live host says about its runners and disks."""
    seen = snapshot.take(Tree(root), host, runner, expect_gpus, user, job_cycle)
    findings = list(cards.judge(seen))
    # A capture with no bus, such as a container's, may still show a faulty stack.
    if seen.gpus or seen.bus is None:
        findings += [*stack.judge(seen), *environment.judge(seen)]
    findings += [*access.judge(seen), *system.judge(seen)]
    cards_unseen = seen.observed.expect_gpus != 0 and (seen.bus is None or bool(seen.bus.unidentified))
    facts: dict[str, object] = {"cards": [gpu.address for gpu in seen.gpus], "versions": stack_versions(root)}
    return Report(findings, facts, inconclusive=bool(seen.garbled or seen.observed.unreadable) or cards_unseen)
