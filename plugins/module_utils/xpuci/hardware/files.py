"""Reading sysfs and procfs, where any file may be absent, unreadable or garbled."""

from pathlib import Path

MAX_FILE_BYTES = 16 << 20


def read_text(path: Path) -> str | None:
    """Return the stripped text, or None if it cannot be read."""
    try:
        with path.open("rb") as stream:
            return stream.read(MAX_FILE_BYTES).decode(errors="replace").strip()
    except OSError:
        return None


def read_int(path: Path, base: int = 10) -> int | None:
    try:
        return int(read_text(path) or "", base)
    except ValueError:
        return None
