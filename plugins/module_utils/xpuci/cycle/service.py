"""The runners' units as a playbook handles them: quiet before a change, and listening at the end."""

import contextlib
import time
from collections.abc import Callable, Sequence
from typing import TypeVar

from .. import fence, process
from ..errors import CannotTellError, XpuciError
from ..findings import Report
from ..fleet import metrics
from . import cdi, drain, layout, processes, state, status, unfinished
from .state import Phase

_START_SECONDS = 600
# A version that GitHub has retired says that it listens, and is turned away a moment later.
_SETTLE_SECONDS = 1
_Result = TypeVar("_Result")


class _StalePlanError(Exception):
    """A job may take hours, and whatever was read before it may have been edited since."""


def systemctl(*arguments: str) -> str:
    return process.output(["systemctl", *arguments], timeout=600)


def quiesce(reason: str, timeout: float, owner: str = drain.PLAY) -> None:
    """Call this before any change that a running job could notice, and within `with_a_fresh_plan`."""
    deadline, has_waited = time.monotonic() + timeout, False

    def note_job(_: str) -> None:
        nonlocal has_waited
        has_waited = has_waited or any(map(state.is_busy, state.live_runners()))

    drain.drain(owner, reason, timeout=timeout, progress=note_job)
    while workers := [pid for pid in processes.everyone() if processes.status(pid, "Name") == "Runner.Worker"]:
        if time.monotonic() > deadline:
            raise XpuciError(
                f"A runner that xpuci does not manage still has a job (process {workers[0]}) after {timeout:g} s. "
                "Nothing was stopped. Run again when it is done, or raise xpuci_drain_timeout."
            )
        has_waited = True
        fence.check()
        time.sleep(1)
    if has_waited:
        raise _StalePlanError


def with_a_fresh_plan(work: Callable[[], _Result]) -> _Result:
    """Start `work` again from the top if its `quiesce` had to wait for a job. The host stays drained meanwhile."""
    while True:
        with contextlib.suppress(_StalePlanError):
            return work()


def enable(names: Sequence[str], check_mode: bool) -> bool:
    units = [layout.unit(name) for name in names]
    wants = layout.UNITS / "multi-user.target.wants"
    stopped = _stopped(units) if units else []
    lacking = [unit for unit in units if unit in stopped or not (wants / unit).is_symlink()]
    if lacking and not check_mode:
        systemctl("enable", "--now", *lacking)
    return bool(lacking)


def _stopped(units: Sequence[str]) -> list[str]:
    outcome = process.run(["systemctl", "is-active", *units], timeout=60)
    if len(answers := outcome.stdout.split()) != len(units):
        raise CannotTellError(f"systemd does not say which runners run: {outcome.tail(1) or 'it timed out'}")
    return [unit for unit, answer in zip(units, answers, strict=True) if answer in ("inactive", "failed")]


def retire(name: str) -> None:
    if layout.TEMPLATE.exists():
        systemctl("disable", "--now", layout.unit(name))
    layout.drop_in(name).unlink(missing_ok=True)
    # The admin's own drop-ins stay.
    folder = layout.drop_in(name).parent
    if folder.is_dir() and not any(folder.iterdir()):
        folder.rmdir()
    layout.record(name).unlink(missing_ok=True)
    cdi.withdraw(name)
    drain.forget(name)
    unfinished.note(name, "")
    metrics.forget(name)


def await_listening(names: Sequence[str]) -> Report:
    """Wait until each runner listens with today's settings, is drained, or has failed once more."""
    asked = time.time()
    state.request_rechecks(names)
    while not all(_has_settled(name, asked) for name in names) and time.time() - asked < _START_SECONDS:
        time.sleep(0.1)
    return status.read(list(names))


def _has_settled(name: str, asked: float) -> bool:
    if (now := state.read(name)) is None:
        return False
    if now.phase is Phase.LISTENING:
        return now.stamp == state.configuration_stamp(name) and time.time() - now.since > _SETTLE_SECONDS
    if now.phase is Phase.DRAINED:
        return bool(drain.covering(name))
    if now.phase is Phase.CONNECTING:
        return bool(now.reason) and time.time() - max(now.since, asked) > 60
    if now.phase is Phase.UPDATING:
        # After one failure it may try again and again.
        return bool(now.reason) and now.stamp == state.configuration_stamp(name)
    return now.phase is Phase.BUSY or (now.phase in state.AT_REST and (now.since > asked or time.time() - asked > 10))
