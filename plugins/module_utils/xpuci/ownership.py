"""The record of what xpuci installed, set, created and replaced. It changes and deletes only what stands here."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path

from . import file_locks, paths, store

SCHEMA = 1
FOLDER = paths.STATE_DIR / "owned"
_REMEDY = "Restore it from a backup. If you remove it, xpuci takes what it listed to be someone else's."


@dataclass(frozen=True)
class Claim:
    # What xpuci made of the thing, such as a version or a setting's value. A thing that now differs is not ours.
    value: str = ""
    # What xpuci found in its place. None if there was nothing.
    before: str | None = None


@dataclass(frozen=True)
class _Page:
    claims: dict[str, Claim]


@dataclass(frozen=True)
class Ledger:
    """The claims on one kind of thing, by name."""

    kind: str
    # What the state of release 0.1.0, which kept no record, proves to be ours. It counts until the first write.
    inherited: Callable[[], Mapping[str, Claim]] = dict

    @property
    def path(self) -> Path:
        return FOLDER / f"{self.kind}.json"

    def read(self) -> dict[str, Claim]:
        page = store.read(self.path, SCHEMA, _Page, _REMEDY)
        return dict(self.inherited()) if page is None else page.claims

    def claim(self, claims: Mapping[str, Claim]) -> None:
        """Call this before the change, so that a crash leaves nothing unrecorded. The first `before` is kept."""
        with self._editing() as recorded:
            for name, new in claims.items():
                recorded[name] = Claim(new.value, recorded.get(name, new).before)

    def release(self, names: Iterable[str]) -> None:
        """Call this after the things are gone or given back, or once someone else has made them their own."""
        with self._editing() as recorded:
            for name in names:
                recorded.pop(name, None)

    @contextlib.contextmanager
    def _editing(self) -> Iterator[dict[str, Claim]]:
        store.make_directory(FOLDER.parent)
        # Only root may look: a replaced setting can hold a password, and whoever can open the folder can lock it.
        FOLDER.mkdir(0o700, exist_ok=True)
        with file_locks.exclusive_folder(FOLDER):
            recorded = self.read()
            before = dict(recorded)
            yield recorded
            if recorded != before or not self.path.exists():
                store.save(self.path, SCHEMA, asdict(_Page(dict(sorted(recorded.items())))), 0o600)


@dataclass
class Handback:
    """What a removal did with one kind of thing, in words for the admin."""

    removed: list[str] = field(default_factory=list)
    restored: list[str] = field(default_factory=list)
    # Each with the reason why it stays.
    left: list[str] = field(default_factory=list)

    def __add__(self, other: Handback) -> Handback:
        return Handback(self.removed + other.removed, self.restored + other.restored, self.left + other.left)

    @property
    def changed(self) -> bool:
        return bool(self.removed or self.restored)
