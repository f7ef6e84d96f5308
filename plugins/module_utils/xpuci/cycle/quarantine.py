"""Keeping runners offline: the back-off of one that failed, and a hold on the whole host that no recheck lifts."""

import time
from collections.abc import Mapping
from typing import Any

from .. import store
from ..render.text import one_line
from . import layout

SCHEMA = 1
FIRST_DELAY_SECONDS = 5


def back_off(setbacks: int, longest: int) -> int:
    """Seconds to wait after this many setbacks in a row."""
    return min(FIRST_DELAY_SECONDS << min(max(setbacks - 1, 0), 20), longest)


def hold_host(reason: str, baseline: Mapping[str, Any] | None) -> None:
    """`baseline` is the report that the host has to match before it is released."""
    store.save(layout.HOLD, SCHEMA, {"reason": one_line(reason), "since": time.time(), "baseline": baseline})


def held_baseline() -> dict[str, Any] | None:
    return (store.load(layout.HOLD, SCHEMA) or {}).get("baseline")


def release_host() -> bool:
    try:
        layout.HOLD.unlink()
    except FileNotFoundError:
        return False
    return True


def host_hold() -> str | None:
    fields = store.load(layout.HOLD, SCHEMA)
    return None if fields is None else str(fields.get("reason") or "No reason was given.")
