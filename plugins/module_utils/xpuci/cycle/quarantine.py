"""Keeping runners offline: the back-off of one that failed, and a hold on the whole host that no recheck lifts."""

import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from .. import paths, store
from ..render.text import one_line

SCHEMA = 1
FIRST_DELAY_SECONDS = 5


@dataclass(frozen=True)
class _Hold:
    reason: str = ""
    since: float | None = None
    # A report as JSON, which is only kept here.
    baseline: dict[str, Any] | None = None


def back_off(failures_in_a_row: int, longest: int) -> int:
    """Seconds to wait after this many failed starts in a row."""
    return min(FIRST_DELAY_SECONDS << min(max(failures_in_a_row - 1, 0), 20), longest)


def hold_host(reason: str, baseline: Mapping[str, object] | None) -> None:
    """`baseline` is the report that the host has to match before it is released."""
    store.save(paths.HOST_HOLD, SCHEMA, {"reason": one_line(reason), "since": time.time(), "baseline": baseline})


def held_baseline() -> dict[str, object] | None:
    hold = _read_hold()
    return hold.baseline if hold else None


def release_host() -> bool:
    try:
        paths.HOST_HOLD.unlink()
    except FileNotFoundError:
        return False
    return True


def host_hold() -> str | None:
    hold = _read_hold()
    return None if hold is None else hold.reason or "No reason was given."


def _read_hold() -> _Hold | None:
    remedy = "It holds the host after a failed rollback. Once `xpuci smoke` passes, lift it: `xpuci resume --force`."
    return store.read(paths.HOST_HOLD, SCHEMA, _Hold, remedy)
