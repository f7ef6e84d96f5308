"""What the job cycle tells the doctor, so that the two cannot disagree about a runner or a disk."""

import contextlib
from dataclasses import replace
from pathlib import Path

from .. import paths
from ..doctor.checks.system import DISK
from ..errors import UsageError, XpuciError
from ..findings import Finding, Status
from ..spec import config
from ..spec.cycle_settings import Settings
from . import disk, readiness, status
from .runner import Runner


def findings(name: str | None = None) -> list[Finding]:
    """For one runner, or for all. A host without a job cycle has none."""
    try:
        if (host := config.load()) is None or not paths.CYCLE_SETTINGS.exists():
            return []
        names = [host.seat(name).name] if name else [seat.name for seat in host.seats]
        found = [finding for finding in status.read(names).findings if finding.status is not Status.PASS]
    except UsageError:
        raise
    except (XpuciError, OSError) as error:
        return [status.STATE.could_not_run("The runners' state cannot be read.", remedy=str(error))]
    return found + _disks(names)


def for_bundle() -> list[Finding]:
    """A bundle is passed on, and a runner's reason may quote a job's name or the listener's words about a proxy."""
    return [
        replace(finding, summary=finding.summary.partition(":")[0]) if finding.id == status.STATE.id else finding
        for finding in findings()
    ]


def _disks(names: list[str]) -> list[Finding]:
    by_device: dict[int, Finding] = {}
    temporary = []
    for name in names:
        # A runner that cannot be loaded is offline and says why, and a folder may be closed to this user.
        with contextlib.suppress(XpuciError, OSError):
            runner = Runner.load(name)
            for folder in disk.watched_folders(runner):
                by_device.setdefault(folder.stat().st_dev, _disk(folder, runner.settings))
            try:
                readiness.require_temporary_room(runner)
            except readiness.NotReadyError as error:
                temporary.append(DISK.failed(str(error), remedy="No job is taken until then."))
    return [*by_device.values(), *dict.fromkeys(temporary)]


def _disk(folder: Path, settings: Settings) -> Finding:
    usage = disk.usage(folder)
    summary = f"{folder} has {usage.free_gib:.1f} GiB free, and its disk is {usage.percent:.0f}% full."
    if usage.free_gib < settings.min_free_gib or not usage.free_gib:
        remedy = f"Free some space: job_cycle_min_free_gib asks for {settings.min_free_gib}, or no job is taken."
        return DISK.failed(summary, remedy=remedy)
    if usage.percent > settings.prune_above_percent:
        remedy = f"Free some space: above {settings.prune_above_percent}%, the jobs' images and caches are pruned."
        return DISK.warned(summary, remedy=remedy)
    return DISK.passed(summary)
