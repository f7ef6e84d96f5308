"""The doctor's only way to read a host. It stays inside its root, and remembers what it read for a bundle."""

from __future__ import annotations

import errno
import fnmatch
import os
import posixpath
import re
import stat
from collections.abc import Callable
from pathlib import Path

from ..hardware.files import load_text, read_link, resolve

# None is for something that is not an ordinary file.
_ABSENT = (errno.ENOENT, errno.ENOTDIR, None)


class Tree:
    """Paths are text, relative to the root. Whatever is absent is None, and so is what `unreadable` lists."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.live = root == Path("/")
        # A file that the tree lacks is absent from the host too: it is live, or a bundle.
        self.whole = self.live
        # All that a replay needs, by real path.
        self.files: dict[str, str] = {}
        self.links: dict[str, str] = {}
        self.folders: set[str] = set()
        self.garbled: set[str] = set()
        self.unreadable: set[str] = set()

    def locate(self, path: str) -> Path:
        """Return where `path` leads, without remembering it."""
        return resolve(self.root, path)

    def real(self, path: str) -> str:
        """Return `path` with its links followed."""
        crossed: list[Path] = []
        found = resolve(self.root, path, crossed)
        for link in crossed:
            name = self._name(link)
            # Stored relative and inside the root, so that unpacking a bundle is safe.
            folder = posixpath.dirname(f"/{name}")
            self.links[name] = posixpath.relpath(posixpath.join(folder, read_link(link) or "."), folder)
        return self._name(found)

    def text(self, path: str, keep: Callable[[str], str] = str, *, needed: bool = True) -> str | None:
        """Return the part of a file that `keep` selects. The rest reaches neither a check nor a bundle.

        A file is not `needed` if no verdict rests on its absence.
        """
        try:
            text = load_text(self.locate(path))
        except OSError as error:
            if needed:
                self.note(path, error)
            return None
        return self.remember(path, keep(text).strip())

    def value(self, path: str, pattern: str) -> str | None:
        """Return the first group of a file that must match `pattern`, and note the file as garbled if it does not."""
        text = self.text(path, lambda whole: whole[:200])
        match = None if text is None else re.fullmatch(pattern, text, re.ASCII | re.IGNORECASE)
        if text is not None and match is None:
            self.garbled.add(path)
        return match[1] if match else None

    def remember(self, path: str, content: str) -> str:
        self.files[self.real(path)] = content
        return content

    def exists(self, path: str) -> bool:
        """A file that is only looked for goes into a bundle empty."""
        if self.is_folder(path):
            return True
        if found := self._mode(path) is not None:
            self.files.setdefault(self.real(path), "")
        return found

    def is_folder(self, path: str) -> bool:
        if found := stat.S_ISDIR(self._mode(path) or 0):
            self.folders.add(self.real(path))
        return found

    def link_target(self, path: str) -> str | None:
        """Return the last part of a link's target, which need not exist."""
        folder, name = posixpath.split(path)
        if read_link(self.locate(folder) / name) is None:
            return None
        return posixpath.basename(self.real(path))

    def names(self, folder: str, pattern: str = "*") -> list[str]:
        """Return the entries that match. A bundle gets them as links, empty folders or empty files."""
        names = self.peek(folder, pattern)
        for name in names:
            if not self.exists(f"{folder}/{name}"):
                self.real(f"{folder}/{name}")
        return names

    def peek(self, folder: str, pattern: str = "*") -> list[str]:
        """Return the entries that match, without remembering them."""
        try:
            return sorted(fnmatch.filter(os.listdir(self.locate(folder)), pattern))  # noqa: PTH208
        except OSError as error:
            self.note(folder, error)
            return []

    def hides(self, folder: str) -> bool:
        """Whether the folder, or something in it, could not be read."""
        return any(f"{path}/".startswith(f"{folder}/") for path in self.unreadable)

    def _mode(self, path: str) -> int | None:
        try:
            return self.locate(path).stat().st_mode
        except OSError as error:
            self.note(path, error)
            return None

    def note(self, path: str, error: OSError) -> None:
        """Remember a failure to read, unless it says that there is no such file."""
        if error.errno not in _ABSENT:
            self.unreadable.add(path.lstrip("/"))

    def _name(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix()


def lines_like(pattern: str) -> Callable[[str], str]:
    """A `keep` for `Tree.text`: only what `pattern` matches at the start of a line."""
    return lambda text: "\n".join(match[0] for match in re.finditer(f"^(?:{pattern})", text, re.MULTILINE))
