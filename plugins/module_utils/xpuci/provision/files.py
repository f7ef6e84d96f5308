"""Root's files, several at a time. One call costs the same for eight runners as for one."""

from __future__ import annotations

import hashlib
import os
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from .. import paths, process, store
from ..cycle import layout
from ..errors import XpuciError
from ..ownership import Claim, Ledger

SUDOERS = Path("/etc/sudoers.d/xpuci")
MARK = "Written by xpuci"
# The last version of each of xpuci's files that someone had edited when it was written anew.
EDITED = paths.STATE_DIR / "edited"
# Nobody else has a reason to keep a file here.
OWN_FOLDERS = (paths.CONFIG_DIR, paths.STATE_DIR, layout.SCRIPTS.parent)


@dataclass(frozen=True)
class File:
    path: Path
    # None removes it.
    content: str | None
    mode: int = 0o644
    # A command that judges a draft, whose path it gets as its last argument.
    validate: Sequence[str] = ()


@dataclass(frozen=True)
class Difference:
    path: Path
    before: str
    after: str


@dataclass
class Result:
    differences: list[Difference] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def _files_of_0_1_0() -> dict[str, Claim]:
    """The unit is the only file outside xpuci's own folders that this release did not mark."""
    if layout.TEMPLATE.is_file() and (layout.SETTINGS.exists() or paths.HOST_CONFIG.exists()):
        return {str(layout.TEMPLATE): Claim(_digest(layout.TEMPLATE.read_bytes()))}
    return {}


# By path, the SHA-256 of what xpuci wrote.
FILES = Ledger("files", _files_of_0_1_0)


def is_foreign(path: Path) -> bool:
    if not os.path.lexists(path) or any(path.is_relative_to(folder) for folder in OWN_FOLDERS):
        return False
    is_marked = MARK in (_text(path) or "").partition("\n")[0]
    return not is_marked and str(path) not in FILES.read()


def ensure(files: Sequence[File], before_change: Callable[[], None], check_mode: bool) -> Result:
    due = [file for file in files if _is_due(file)]
    result = Result([Difference(file.path, _text(file.path) or "", file.content or "") for file in due])
    if not due or check_mode:
        return result
    for file in due:
        _validate(file)
    before_change()
    for file in due:
        if copy := _keep_edits(file.path):
            result.warnings.append(f"{file.path} is xpuci's, and someone had edited it. That version is now {copy}.")
        if file.content is None:
            file.path.unlink()
            FILES.release([str(file.path)])
        else:
            FILES.claim({str(file.path): Claim(_digest(file.content.encode()))})
            store.write_atomically(file.path, file.content.encode(), file.mode)
    return result


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _text(path: Path) -> str | None:
    return path.read_text(errors="replace") if path.is_file() else None


def _is_due(file: File) -> bool:
    if file.content is None:
        return file.path.is_file() and not is_foreign(file.path)
    if _text(file.path) == file.content:
        status = file.path.stat()
        return (status.st_mode & 0o7777, status.st_uid) != (file.mode, os.geteuid())
    if is_foreign(file.path):
        raise XpuciError(
            f"xpuci needs {file.path}, and did not write what is there. That was left as it is. "
            "Give it another name, then rerun site.yml."
        )
    return True


def _keep_edits(path: Path) -> Path | None:
    claim = FILES.read().get(str(path))
    if claim is None or not path.is_file() or _digest(path.read_bytes()) == claim.value:
        return None
    copy = EDITED / path.relative_to(path.anchor)
    store.write_atomically(copy, path.read_bytes(), 0o600)
    return copy


def _validate(file: File) -> None:
    if file.content is not None and file.validate:
        with tempfile.NamedTemporaryFile("w") as draft:
            draft.write(file.content)
            draft.flush()
            outcome = process.run([*file.validate, draft.name], timeout=60, env={"PATH": process.SYSTEM_PATH})
        if not outcome.ok:
            raise XpuciError(f"The new {file.path} is not valid, so that file was left as it is:\n{outcome.tail(3)}")
