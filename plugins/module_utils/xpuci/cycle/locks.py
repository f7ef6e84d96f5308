"""Who may load a runner's cards, and when nothing on the host runs a job. The kernel frees a dead holder's lock."""

import contextlib
import time
from collections.abc import Callable, Iterator

from .. import fence, file_locks, paths
from ..errors import CannotTellError
from . import state

# Longer than a full smoke run or a prune.
_PATIENCE_SECONDS = 3600


@contextlib.contextmanager
def borrow_seat(name: str) -> Iterator[bool]:
    """Yield False if the runner has a job. Otherwise none of its jobs or checks starts until the block ends."""
    with _lock(f"seat-{name}", give_up=lambda: state.is_busy(name)) as held:
        yield held


def seat(name: str, *, wait: bool = True) -> contextlib.AbstractContextManager[bool]:
    """The supervisor's hold on its own cards, for a check or a job."""
    return _lock(f"seat-{name}", give_up=lambda: not wait)


def running_job() -> contextlib.AbstractContextManager[bool]:
    """Held from before a job's first step until it is cleaned up."""
    return _lock("jobs", shared=True)


def idle_host() -> contextlib.AbstractContextManager[bool]:
    """Yield False if any runner has a job. Otherwise a job that arrives waits in its hook until the block ends."""
    return _lock("jobs", give_up=lambda: True)


def drains() -> contextlib.AbstractContextManager[bool]:
    return _lock("drains")


def lease() -> contextlib.AbstractContextManager[bool]:
    return _lock("lease")


def stack() -> contextlib.AbstractContextManager[bool]:
    """A module outlives a controller that was killed, so the next run waits for it here."""
    return _lock("stack")


@contextlib.contextmanager
def _lock(name: str, *, shared: bool = False, give_up: Callable[[], bool] = lambda: False) -> Iterator[bool]:
    path = paths.LOCKS / name
    with file_locks.opened(path) as descriptor:
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while not (held := file_locks.take_if_free(descriptor, shared=shared)) and not give_up():
            if time.monotonic() > deadline:
                raise CannotTellError(f"{path} has been locked for an hour. `lslocks` shows which process holds it.")
            fence.check()
            time.sleep(0.05)
        yield held
