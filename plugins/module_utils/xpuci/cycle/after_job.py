"""What follows a job: it is counted, and all that it left running is ended."""

from .. import processes
from ..errors import XpuciError
from ..system_log import log
from . import containers, job_claims, state, unfinished
from .reporter import Reporter
from .runner import Runner
from .state import Phase


def begin(runner: Runner) -> None:
    """Note what is there before the job's first step. Without that nothing is claimed, which must not cost the job."""
    try:
        job_claims.begin(runner)
    except (XpuciError, OSError) as error:
        log(f"What this job brings cannot be recorded, so it will never be pruned: {error}")


def count(reporter: Reporter, result: str | None) -> None:
    record = reporter.record
    if record.job_uncounted:
        record.jobs[result if result and result in state.JOB_RESULTS else "interrupted"] += 1
        record.job_uncounted = False
        record.setbacks = 0 if result else record.setbacks
        reporter.save()


def clean_up(reporter: Reporter, runner: Runner) -> None:
    """Also at the start, which tries again what failed, and finishes what a crash or a reboot cut short."""
    count(reporter, None)
    if started_at := reporter.record.job_started_at:
        reporter.enter(Phase.CLEANING)
    container_trouble = _remove_containers(runner, started_at)
    ended, process_trouble = _end_processes(runner)
    if ended and not container_trouble:
        # One of them may have started another container meanwhile.
        container_trouble = _remove_containers(runner, started_at)
    if started_at:
        _record_what_it_brought(runner)
    trouble = f"{process_trouble} {container_trouble}".strip()
    # An engine that is down with nothing running must not hold up the drain that site.yml needs to mend it.
    containers_live = bool(container_trouble and started_at and containers.any_runs_since(started_at))
    unfinished.note(runner.name, trouble if process_trouble or containers_live else "")
    if trouble:
        raise XpuciError(f"The clean-up after the last job is not finished, and is tried again. {trouble}")
    if started_at:
        reporter.record.job_started_at = None
        reporter.save()


def _remove_containers(runner: Runner, started_at: float | None) -> str:
    """Return what went wrong, if anything did."""
    if started_at and runner.host.docker:
        try:
            work, grace = runner.folder / "_work", runner.settings.stop_grace_seconds
            containers.remove_from_job(runner.name, work, started_at, grace, log)
        except (XpuciError, OSError) as error:
            return str(error)
    return ""


def _end_processes(runner: Runner) -> tuple[int, str]:
    """Return how many there were, and what went wrong, if anything did."""
    try:
        ended = processes.end_leftovers(runner.name, runner.settings.stop_grace_seconds)
    except (XpuciError, OSError) as error:
        return 0, str(error)
    if ended:
        log(f"Ended {ended} leftover processes.")
    return ended, ""


def _record_what_it_brought(runner: Runner) -> None:
    """On a full disk this fails, and the runner must go on to make room."""
    try:
        job_claims.settle(runner)
    except (XpuciError, OSError) as error:
        log(f"What the job brought was not recorded as xpuci's: {error}")
