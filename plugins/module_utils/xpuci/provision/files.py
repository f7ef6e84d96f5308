"""Root's files, several at a time. One call costs the same for eight runners as for one."""

import tempfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from .. import process, store
from ..errors import XpuciError


def ensure(
    files: Sequence[Mapping[str, Any]], before_change: Callable[[], None], check_mode: bool
) -> list[dict[str, str]]:
    """Each has `path`, `content` (None removes it), `mode` and perhaps `validate`. Return the differences."""
    due = [file for file in files if not _is_right(file)]
    differences = [
        {
            "before_header": file["path"],
            "after_header": file["path"],
            "before": _text(file) or "",
            "after": file["content"] or "",
        }
        for file in due
    ]
    if due and not check_mode:
        for file in due:
            _validate(file)
        before_change()
        for file in due:
            if file["content"] is None:
                Path(file["path"]).unlink()
            else:
                store.write_atomically(Path(file["path"]), file["content"].encode(), int(file["mode"], 8))
    return differences


def _text(file: Mapping[str, Any]) -> str | None:
    path = Path(file["path"])
    return path.read_text(errors="replace") if path.is_file() else None


def _is_right(file: Mapping[str, Any]) -> bool:
    if _text(file) != file["content"] or file["content"] is None:
        return bool(_text(file) == file["content"])
    status = Path(file["path"]).stat()
    return (status.st_mode & 0o7777, status.st_uid) == (int(file["mode"], 8), 0)


def _validate(file: Mapping[str, Any]) -> None:
    if file["content"] is not None and file["validate"]:
        with tempfile.NamedTemporaryFile("w") as draft:
            draft.write(file["content"])
            draft.flush()
            outcome = process.run([*file["validate"], draft.name], timeout=60, env={"PATH": process.SYSTEM_PATH})
        if not outcome.ok:
            raise XpuciError(f"The new {file['path']} is not valid, so nothing was changed:\n{outcome.tail(3)}")
