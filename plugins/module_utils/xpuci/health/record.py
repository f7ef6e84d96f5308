"""A card's health record on disk. It is filed under the card's address, so it follows the card to another runner."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from .. import file_locks, paths, store
from ..errors import CannotTellError
from ..spec.levels import Level

SCHEMA = 1
FOLDER = paths.STATE_DIR / "health"
# With its name, this stands in place of a card's address for a runner that has no card. Each such runner has cores,
# memory and an environment of its own, so a neighbour's pass says nothing about its failure.
_CPU = "cpu-"
_IF_DAMAGED = "Run `xpuci drain`, delete the file, run `sudo xpuci smoke --level full`, and then `xpuci resume`."


@dataclass(frozen=True)
class Fault:
    """A check that failed, and has not passed since."""

    check: str
    # The level that has to pass again.
    level: Level
    summary: str
    remedy: str
    since: float
    # The image in which the kernel failed. Only a run in that image clears it.
    image: str | None = None


@dataclass(frozen=True)
class HealthRecord:
    faults: tuple[Fault, ...] = ()
    # The level of a failed check that root has yet to repeat: it was a user's, or the card may have moved since.
    requested: Level | None = None


def subjects(runner: str, cards: Sequence[str]) -> tuple[str, ...]:
    """Whose records a runner with these cards depends on."""
    return tuple(cards) or (f"{_CPU}{runner}",)


def is_cpu(subject: str) -> bool:
    return subject.startswith(_CPU)


def recorded_subjects() -> list[str]:
    return sorted(path.stem for path in FOLDER.glob("*.json"))


def read(subject: str) -> HealthRecord:
    return store.read(_path(subject), SCHEMA, HealthRecord, _IF_DAMAGED) or HealthRecord()


def failed_images() -> list[str]:
    images: set[str] = set()
    for subject in recorded_subjects():
        # The check itself reports a damaged record.
        with contextlib.suppress(CannotTellError):
            images.update(fault.image for fault in read(subject).faults if fault.image)
    return sorted(images)


def update(subject: str, change: Callable[[HealthRecord], HealthRecord]) -> bool:
    """Return whether the record changed. The check before a job changes nothing, and so waits for no disk."""
    # A runner and a play may write at the same time.
    with file_locks.exclusive(FOLDER / "lock"):
        before = read(subject)
        after = change(before)
        if after != before or not _path(subject).exists():
            store.save(_path(subject), SCHEMA, asdict(after))
    return after != before


def _path(subject: str) -> Path:
    return FOLDER / f"{subject}.json"
