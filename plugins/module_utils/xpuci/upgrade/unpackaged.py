"""Files that someone installed without dpkg, as `make install` and oneAPI's own installer do.

dpkg writes over such a file without a word, and nothing could give it back.
"""

from collections.abc import Iterable
from pathlib import Path

from .. import process
from ..errors import XpuciError
from ..render.text import first_few
from . import deb_cache

ROOT = Path("/")
_NAMED = 3
# In a line of `dpkg-deb --contents`, the path follows mode, owner, size, date and time.
_FIELDS_BEFORE_PATH = 5
_LIST_SECONDS = 900


def exists(path: str) -> bool:
    return (ROOT / path.lstrip("/")).exists()


def refuse_to_overwrite(label: str, sha256s: Iterable[str]) -> None:
    """`sha256s` are the cached files of packages that are new to the host."""
    # A link that no package has is usually ldconfig's, and holds nothing.
    present = [path for sha256 in sha256s for path in _paths(sha256) if path.is_file() and not path.is_symlink()]
    packaged = _packaged() if present else set()
    if found := sorted(str(path) for path in present if path.resolve() not in packaged):
        raise XpuciError(
            f"Installing {label} would write over {first_few(found, _NAMED)}, which no package brought, and "
            "xpuci could not give that back. Those files were left as they are. Move them away, or choose another "
            "version or route."
        )


def _paths(sha256: str) -> list[Path]:
    listing = process.output(["dpkg-deb", "--contents", deb_cache.path(sha256)], timeout=_LIST_SECONDS)
    entries = [line.split(maxsplit=_FIELDS_BEFORE_PATH)[-1] for line in listing.splitlines() if line[0] != "d"]
    return [ROOT / entry.partition(" -> ")[0].partition(" link to ")[0].lstrip("/") for entry in entries]


def _packaged() -> set[Path]:
    """With their folders resolved, because one package says /lib where another says /usr/lib."""
    listing = process.output(["dpkg-query", "--show", "--showformat=${db-fsys:Files}"], timeout=_LIST_SECONDS)
    paths = [ROOT / line.strip().lstrip("/") for line in listing.splitlines()]
    folders = {folder: folder.resolve() for folder in {path.parent for path in paths}}
    return {folders[path.parent] / path.name for path in paths}
