"""Waits for the host's jobs before a change, and has the change thought through again afterwards."""

import contextlib
import time
from collections.abc import Callable
from typing import TypeVar

from .. import fence, processes
from ..errors import XpuciError
from . import drain, state

_Result = TypeVar("_Result")


class _StalePlanError(Exception):
    """A job may take hours, and whatever was read before it may have been edited since."""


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
