"""Lifts the run's own drain, starts the runners, and waits until each listens."""

from collections.abc import Collection

from ..cycle import drain, self_update, service, state, status
from ..errors import XpuciError
from ..runner import records
from ..spec import cycle_settings
from ..spec.policy import Policy
from ..spec.registration import starting
from ..spec.replies import Checked
from ..spec.work import Work


def start_runners(surely_accepted: Collection[str] = ()) -> Checked:
    names = records.names()
    # First, or a new supervisor would find the drain, and start a second time when it is lifted.
    drain.resume(drain.PLAY)
    work = Work(starting(service.enable(names)))
    report = service.await_listening(names, surely_accepted)
    runners, lines = status.runners_in(report), [finding.summary for finding in report.findings]
    if not all(map(_is_in_service, runners)):
        raise XpuciError("\n".join(f"{it.summary} {it.remedy}".strip() for it in report.findings))
    versions = ", ".join(f"{part} {version}" for part, version in report.versions.items())
    stored = cycle_settings.load()
    policy = stored.policy if stored and stored.policy else Policy()
    outdated = [runner for runner in runners if runner.update_failure]
    work.warnings += [f"{runner.name}: {runner.update_failure} {self_update.REMEDY}" for runner in outdated]
    return Checked(work, [*lines, f"Cards: {', '.join(report.cards) or 'none'}", versions, policy.summary])


def _is_in_service(runner: status.RunnerStatus) -> bool:
    """One that retries a failed update gets a warning, whether it is caught during an attempt or between two."""
    retries_update = runner.state is state.Phase.UPDATING and runner.update_failure
    return bool(runner.state in status.ONLINE or runner.drains or retries_update)
