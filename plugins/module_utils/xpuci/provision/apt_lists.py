"""Spares a run a second `apt-get update` while nothing has changed that the first one read."""

import hashlib
import time
from dataclasses import dataclass

from .. import paths, store
from ..errors import CannotTellError
from ..spec import source_entries
from . import lease

SCHEMA = 1
NOTE = paths.RUNTIME_DIR / "apt-updated.json"
# A run may wait hours for a job, and repositories move meanwhile.
_FRESH_SECONDS = 600


@dataclass(frozen=True)
class _Note:
    state: str


def state() -> str | None:
    """A digest of the run that has the host and of all of apt's settings. None outside a run."""
    if not lease.FILE.exists():
        return None
    total = hashlib.sha256(lease.FILE.read_bytes())
    for path in sorted(source_entries.APT.rglob("*")):
        if path.is_file():
            status = path.stat()
            total.update(repr((path, status.st_ino, status.st_size, status.st_ctime_ns)).encode())
    return total.hexdigest()


def are_fresh(now: str | None) -> bool:
    try:
        note = store.read(NOTE, SCHEMA, _Note, "It is written again.")
    except CannotTellError:
        return False
    return note is not None and note.state == now and 0 <= time.time() - NOTE.stat().st_mtime < _FRESH_SECONDS


def note_update(before: str | None) -> None:
    """`before` is the state from before an update that went without trouble."""
    if before:
        # It says nothing to any other run, whatever its schema.
        NOTE.unlink(missing_ok=True)
        store.save(NOTE, SCHEMA, {"state": before})
