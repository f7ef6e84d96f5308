"""Says that a job's processes or containers outlived its clean-up, so that no drain calls the runner quiet."""

from dataclasses import asdict, dataclass
from pathlib import Path

from .. import paths, store

SCHEMA = 1
# Outside the runner's own folder in /run, which goes at each restart. A reboot ends the leftovers, and this with them.
FOLDER = paths.RUNTIME_DIR / "unfinished"


@dataclass(frozen=True)
class _Mark:
    reason: str


def reason(name: str) -> str:
    """Empty if nothing of the runner's last job lives."""
    mark = store.read(_path(name), SCHEMA, _Mark, "Remove it.")
    return mark.reason if mark else ""


def note(name: str, why: str) -> None:
    if why:
        store.save(_path(name), SCHEMA, asdict(_Mark(why)))
    else:
        _path(name).unlink(missing_ok=True)


def _path(name: str) -> Path:
    return FOLDER / f"{name}.json"
