"""Remembers that a runner could not update itself. It then listens on, but skips jobs during each new attempt."""

import time

from .. import processes
from .listener_log import RAISE_VERSION, ListenerLog
from .runner import Runner
from .state import RunnerRecord

REMEDY = f"GitHub will stop sending it jobs. {RAISE_VERSION}"
_SCRIPT_SECONDS = 180
_POLL_SECONDS = 0.2


def note(record: RunnerRecord, said: ListenerLog) -> bool:
    """Return whether the record changed. A failure stands until another version runs."""
    before = (record.update_failure, record.outdated_version)
    if said.update_error:
        _remember(record, said, said.update_error)
    elif said.version not in (None, record.outdated_version):
        forget(record)
    return (record.update_failure, record.outdated_version) != before


def forget(record: RunnerRecord) -> None:
    record.update_failure = record.outdated_version = None


def await_script(runner: Runner, record: RunnerRecord, said: ListenerLog) -> None:
    """The update script outlives the listener, and would be killed with the unit."""
    finished = runner.folder / "update.finished"
    deadline = time.monotonic() + _SCRIPT_SECONDS
    while not finished.exists() and processes.in_unit(runner.name) and time.monotonic() < deadline:
        time.sleep(_POLL_SECONDS)
    if finished.exists():
        forget(record)
    else:
        _remember(record, said, f"its script did not finish; see the SelfUpdate log in {runner.folder}/_diag")


def _remember(record: RunnerRecord, said: ListenerLog, cause: str) -> None:
    record.update_failure = f"The runner could not update itself: {cause.rstrip('.')}."
    record.outdated_version = said.version
