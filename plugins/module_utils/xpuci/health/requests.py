"""How anyone asks root to repeat a check that failed for them.

A user's own environment may be the cause of a failure, and so may an admin's flags. So they leave an empty file, named
for the card and the level. Root only asks whether such a name exists: it never lists the folder or opens a file in it.
"""

import contextlib
import os
import stat
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from .. import paths, store
from ..spec.levels import Level, deepest
from . import record

# Apart from root's state, because everyone may write here.
FOLDER = paths.ROOT / "var/spool/xpuci"
# Anyone may add a name, and nobody but root may take another's away.
_MODE = 0o1733


def open_folder() -> None:
    store.make_directory(FOLDER)
    FOLDER.chmod(_MODE)


def leave(subjects: Sequence[str], level: Level) -> None:
    for subject in subjects:
        with contextlib.suppress(FileExistsError):
            os.close(os.open(_path(subject, level), os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600))


def waiting(subject: str) -> list[Level]:
    return [level for level in Level if os.path.lexists(_path(subject, level))]


def take(subject: str) -> None:
    """Move the requests into the record before a check begins, so that the check cannot answer one that comes later."""
    if levels := waiting(subject):
        record.update(subject, lambda old: replace(old, requested=deepest(old.requested, *levels)))
    for level in levels:
        with contextlib.suppress(FileNotFoundError):
            _remove(_path(subject, level))


def _remove(path: Path) -> None:
    if stat.S_ISDIR(path.lstat().st_mode):
        # Its owner decides what is in it and how deep it goes, so root only gets it out of the way.
        path.rename(FOLDER / f"ignored-{os.urandom(8).hex()}")
    else:
        path.unlink()


def _path(subject: str, level: Level) -> Path:
    return FOLDER / f"{subject}.{level.value}"
