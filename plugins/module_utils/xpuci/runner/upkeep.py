"""What a supervisor does for its runner between two jobs, while no listener runs.

A supervisor starts once for each job and then waits, so what talks to GitHub is imported only when it is needed.
"""

import time

from .. import machine
from ..spec.registration import Registration
from . import origin, records
from .origin import Origin

# GitHub gives a release weeks before it retires the one before, and allows an address 60 anonymous calls an hour.
CHECK_SECONDS = 6 * 3600
EAGER_FAILURES = 3
_CHECK_SECONDS_WHILE_FAILING = 3600


def before_listening(name: str, environment: dict[str, str], failures: int) -> None:
    """`failures` counts the starts in a row that failed, as each does once GitHub has retired the runner's version."""
    machine.refuse_copy()
    record, wanted = records.load(name), origin.load(name)
    if record and wanted:
        is_due = _is_check_due(record.registration, wanted, failures)
        if is_due or wanted.sha256 != record.archive:
            from . import update

            offered = update.ask(record, wanted.source, environment) if is_due else None
            update.install(name, offered, environment)
            record = records.load(name)
    if record and record.registration.ephemeral:
        from . import ephemeral

        ephemeral.renew(record, environment)


def _is_check_due(runner: Registration, wanted: Origin, failures: int) -> bool:
    # A runner fetches its own updates from GitHub, which a host with a mirror may not reach.
    updates_itself = runner.self_update and not wanted.source.mirror
    if wanted.source.pinned or (updates_itself and not failures):
        return False
    pause = _CHECK_SECONDS_WHILE_FAILING if failures else CHECK_SECONDS
    return 0 < failures <= EAGER_FAILURES or abs(time.time() - wanted.checked_at) > pause
