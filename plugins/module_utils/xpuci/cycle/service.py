"""The runners' units as a playbook handles them: started, listening and retired."""

import os
import time
from collections.abc import Collection, Sequence
from pathlib import Path

from .. import paths, process, systemd
from ..errors import CannotTellError, XpuciError
from ..findings import Report
from . import cdi, drain, metrics, state, status, unfinished
from .state import Phase

_START_SECONDS = 600
# A version that GitHub has retired says that it listens, and is turned away a moment later.
_SETTLE_SECONDS = 1


def not_started(names: Sequence[str]) -> list[str]:
    """The runners whose units are stopped, or would not start at the next boot."""
    for unit in map(paths.runner_unit, names):
        if (paths.SYSTEMD_UNITS / unit).resolve() == Path(os.devnull):
            raise XpuciError(
                f"Someone has masked {unit}. Run `systemctl unmask {unit}`, or take the runner out of the inventory."
            )
    wants = paths.SYSTEMD_UNITS / "multi-user.target.wants"
    enabled = [name for name in names if (wants / paths.runner_unit(name)).is_symlink()]
    # systemd deletes a supervisor's state when its unit stops, so it need be asked only about those that have none.
    silent = [name for name in enabled if (now := state.read(name)) is None or now.phase is Phase.STOPPED]
    stopped = _stopped([paths.runner_unit(name) for name in silent]) if silent else []
    return [name for name in names if name not in enabled or paths.runner_unit(name) in stopped]


def enable(names: Sequence[str]) -> list[str]:
    """Return those that needed it."""
    if lacking := not_started(names):
        systemd.systemctl("enable", "--now", *map(paths.runner_unit, lacking))
    return lacking


def _stopped(units: Sequence[str]) -> list[str]:
    outcome = process.run(["systemctl", "is-active", *units], timeout=60)
    if len(answers := outcome.stdout.split()) != len(units):
        raise CannotTellError(f"systemd does not say which runners run: {outcome.tail(1) or 'it timed out'}")
    return [unit for unit, answer in zip(units, answers, strict=True) if answer in ("inactive", "failed")]


def retire(name: str) -> None:
    if paths.RUNNER_UNIT_TEMPLATE.exists():
        systemd.systemctl("disable", "--now", paths.runner_unit(name))
    paths.runner_drop_in(name).unlink(missing_ok=True)
    # The admin's own drop-ins stay.
    folder = paths.runner_drop_in(name).parent
    if folder.is_dir() and not any(folder.iterdir()):
        folder.rmdir()
    paths.cycle_record(name).unlink(missing_ok=True)
    cdi.withdraw(name)
    drain.forget(name)
    unfinished.note(name, "")
    metrics.forget(name)


def await_listening(names: Sequence[str], surely_accepted: Collection[str] = ()) -> Report:
    """Wait until each runner listens with today's settings, is drained, or has failed once more."""
    asked = time.time()
    state.request_rechecks(names)
    while time.time() - asked < _START_SECONDS:
        if all(_has_settled(name, asked, 0 if name in surely_accepted else _SETTLE_SECONDS) for name in names):
            break
        time.sleep(0.03)
    return status.read(list(names))


def _has_settled(name: str, asked: float, must_listen_seconds: float) -> bool:
    if (now := state.read(name)) is None:
        return False
    if now.phase is Phase.LISTENING:
        return now.stamp == state.configuration_stamp(name) and time.time() - now.since >= must_listen_seconds
    if now.phase is Phase.DRAINED:
        return bool(drain.covering(name))
    if now.phase is Phase.CONNECTING:
        return bool(now.reason) and time.time() - max(now.since, asked) > 60
    if now.phase is Phase.UPDATING:
        # After one failure it may try again and again.
        return bool(now.reason) and now.stamp == state.configuration_stamp(name)
    return now.phase is Phase.BUSY or (now.phase in state.AT_REST and (now.since > asked or time.time() - asked > 10))
