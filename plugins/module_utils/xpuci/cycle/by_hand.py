"""A smoke run that a person, a job or a playbook started, and how its verdict reaches the runners."""

import contextlib
import os
from collections.abc import Callable, Sequence

from .. import paths
from ..errors import CannotTellError
from ..findings import Report
from ..health import moves, record, requests, standing, verdict
from ..health.verdict import Verdict
from ..smoke import smoke_run
from ..smoke.target import Target
from ..spec import checks, config
from ..spec.levels import Level
from . import state


def check(
    target: Target, level: Level, images: Sequence[str], progress: Callable[[str], None], *, new_baseline: bool = False
) -> Report:
    """The caller has made sure that no job has the cards."""
    subjects, counts = _subjects(target), _counts(target)
    if counts and target.host:
        # A record that cannot be kept must not stop the check. `_enter` meets the same trouble, and reports it.
        with contextlib.suppress(CannotTellError, OSError):
            moves.allow_for(target.host)
            for subject in subjects:
                requests.take(subject)
    report = smoke_run.run(target, level, images, progress)
    if counts:
        _enter(target, report, level)
    elif target.host or config.load():
        _ask_root(report, level, verdict.failed_subjects(report, subjects))
    if os.geteuid() == 0 and report.healthy and report.measurements:
        _keep_speed(target, report, new_baseline)
    if target.host and report.healthy:
        # Or a pass at a lower level would read as if the card were back in service.
        left = standing.findings([standing.of_one(subject, target.host.waived) for subject in subjects])
        report.findings += [standing.VERDICT.warned(it.summary, device=it.device, remedy=it.remedy) for it in left]
    return report


def _subjects(target: Target) -> tuple[str, ...]:
    return record.subjects(target.seat.name, target.cards) if target.seat else target.cards


def _counts(target: Target) -> bool:
    """Whether this is the very check that the runner would make. Other users and other flags prove nothing."""
    return bool(
        os.geteuid() == 0 and target.host and target.seat and target == Target.of_seat(target.host, target.seat)
    )


def _enter(target: Target, report: Report, level: Level) -> None:
    if not (target.host and target.seat) or verdict.of(report) is Verdict.UNCHECKED:
        return
    is_back = False
    for subject in _subjects(target):
        try:
            is_back |= verdict.enter(report, level, [subject], target.host.waived) and report.healthy
        except (CannotTellError, OSError) as error:
            trouble = standing.VERDICT.could_not_run("The verdict could not be recorded.", remedy=str(error))
            report.findings.append(trouble)
            # An empty file often still fits on a full disk.
            _ask_root(report, level, verdict.failed_subjects(report, [subject]))
    if is_back or not report.healthy or level is not Level.QUICK:
        # A quick pass that changes nothing stays quick: it neither loads this code nor waits for the disk.
        from . import metrics

        metrics.checked_by_hand(target.seat.name, report)
    if is_back:
        state.request_rechecks([target.seat.name])


def _ask_root(report: Report, level: Level, subjects: Sequence[str]) -> None:
    if not subjects:
        return
    try:
        if os.geteuid() == 0:
            requests.open_folder()
        requests.leave(subjects, level)
    except OSError as error:
        summary = f"The runners could not be told of this failure: {error}."
        remedy = f"Run `sudo xpuci smoke --level {level.value}` on the host."
    else:
        summary = f"The next job waits until root has repeated the {level.value} check with the host's own settings."
        remedy = "`xpuci status` shows the result. If that check passes, look at this run's environment and flags."
    report.findings.append(standing.VERDICT.warned(summary, remedy=remedy))


def _keep_speed(target: Target, report: Report, new_baseline: bool) -> None:
    from ..smoke import measure

    runner, measurements = target.seat.name if target.seat else None, report.measurements
    if new_baseline:
        saved = measure.replace_baseline(runner, measurements)
        report.findings = [finding for finding in report.findings if finding.id != checks.SPEED.id] + [saved]
    # A stack that is still being judged may yet be rolled back.
    elif not paths.UPGRADE_JOURNAL.exists():
        try:
            measure.raise_baseline(runner, measurements)
        except (CannotTellError, OSError) as error:
            report.findings.append(checks.SPEED.warned("The baseline was left as it is.", remedy=str(error)))
