"""How deep a smoke check goes. Each level includes the ones before it."""

from __future__ import annotations

from enum import Enum


class Level(str, Enum):
    QUICK = "quick"
    STANDARD = "standard"
    FULL = "full"

    def covers(self, other: Level) -> bool:
        return _depth(self) >= _depth(other)


def deepest(*levels: Level | None) -> Level:
    return max(filter(None, levels), key=_depth, default=Level.QUICK)


def _depth(level: Level) -> int:
    return list(Level).index(level)
