"""The apt sources that someone else has added. With consent they are commented out, and later put back."""

import os
import re
from collections.abc import Collection
from pathlib import Path

from .. import store
from ..ownership import Claim, Handback, Ledger
from ..spec import source_entries
from ..spec.source_entries import Entry

_MARK = "# Disabled by xpuci, which has its own source for these packages:"
_OFF = Claim("off", before="on")
# What follows a mark. A comment that someone has added below a stanza is neither a field nor a part of one.
_DISABLED = {
    ".list": re.compile(rf"(?m)^{_MARK}\r?\n(# .*)"),
    ".sources": re.compile(rf"(?m)^{_MARK}\r?\n(\n*(?:# (?:[\w-]+[ \t]*:|[ \t\r#]).*(?:\n|\Z))+)"),
}


def _marked() -> dict[str, Claim]:
    return {str(path): _OFF for path in source_entries.files() if _MARK in source_entries.read(path)}


LEDGER = Ledger("disabled-sources", _marked)


def entries() -> list[Entry]:
    return [entry for path in _files() for entry in source_entries.entries(path)]


def switch_off(unwanted: Collection[Entry]) -> list[str]:
    """Return the files that change."""
    changed = []
    for path in _files():
        before = source_entries.read(path)
        if (after := disable(before, path, unwanted)) != before:
            changed.append(str(path))
            LEDGER.claim({str(path): _OFF})
            _rewrite(path, after)
    return changed


def switch_on(check_mode: bool) -> Handback:
    """It goes by the marks, so that all else that has been written in a file since then stays."""
    handback, marked, claimed = Handback(), _marked(), LEDGER.read()
    for path in map(Path, marked):
        before = source_entries.read(path)
        if (after := enable(before, path)) == before:
            handback.left.append(f"apt source {path}: someone has changed the lines that xpuci commented out")
            continue
        handback.restored.append(f"apt source {path}")
        if not check_mode:
            _rewrite(path, after)
    handback.left += [f"apt source {name}: someone has changed it since" for name in claimed if name not in marked]
    if claimed and not check_mode:
        LEDGER.release(claimed)
    return handback


def disable(text: str, path: Path, unwanted: Collection[Entry]) -> str:
    pieces = source_entries.pieces(text, path)
    for position, piece in enumerate(pieces):
        if source_entries.parse(piece, path) in unwanted:
            pieces[position] = _MARK + "\n" + re.sub(r"(?m)^(?=.)", "# ", piece)
    return "".join(pieces)


def enable(text: str, path: Path) -> str:
    return _DISABLED[path.suffix].sub(lambda found: re.sub(r"(?m)^# ", "", found[1]), text)


def _files() -> list[Path]:
    return [path for path in source_entries.files() if not path.name.startswith("xpuci-")]


def _rewrite(path: Path, text: str) -> None:
    """The file keeps its owner and mode, and a link to it stays a link."""
    target, status = path.resolve(), path.stat()
    store.write_atomically(target, text.encode(errors="surrogateescape"), status.st_mode & 0o777)
    os.chown(target, status.st_uid, status.st_gid)
