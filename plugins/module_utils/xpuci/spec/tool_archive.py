"""The host tool's sources, the archive in which they travel, and how an installed tool differs from them."""

from __future__ import annotations

import hashlib
import io
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from .. import paths
from .work import Change, Kind, Work, new_file

_MAIN = """\
import gc, os, sys

# Keep this very file open, so that a supervisor that runs for days never imports from a newer one.
sys.path[0] = f"/proc/self/fd/{os.open(sys.path[0], os.O_RDONLY)}"
# Most runs are short. Searching their classes for garbage, at the start and at the end, took a tenth of their time.
gc.set_threshold(50_000)
from xpuci.cli.main import main

status = main()
gc.freeze()
sys.exit(status)
"""


@dataclass(frozen=True)
class FoundTool:
    is_present: bool = False
    # Of the sources in it. Empty if it is damaged.
    digest: str = ""
    # Its first line, owner and mode are right, and it has bytecode for the host's Python.
    is_sound: bool = False
    is_folder: bool = False
    # Folders of xpuci's that the runners' accounts cannot pass, which makes every job fail, or can write to.
    wrong_folders: list[str] = field(default_factory=list)

    def is_made_from(self, sources: Mapping[str, bytes]) -> bool:
        return self.is_sound and self.digest == digest(sources)


def compare(sources: Mapping[str, bytes], found: FoundTool) -> Work:
    if found.is_folder:
        return Work(refusals=[f"xpuci needs {paths.TOOL}, and a folder is there. Move it away, then rerun site.yml."])
    texts = [f"{folder} gets the mode 0755 back" for folder in found.wrong_folders]
    if found.is_present and not found.is_made_from(sources):
        texts.append(f"{paths.TOOL} is rewritten")
    # A supervisor keeps the file open that it started from.
    changes = [Change(Kind.FILE, text, waits_for_jobs=False) for text in texts]
    return Work(changes if found.is_present else [*changes, new_file(paths.TOOL)])


def read_sources(package: Path) -> dict[str, bytes]:
    files = [path for path in package.rglob("*") if "__pycache__" not in path.parts and path.is_file()]
    return {
        "__main__.py": _MAIN.encode(),
        **{f"xpuci/{path.relative_to(package)}": path.read_bytes() for path in files},
    }


def digest(sources: Mapping[str, bytes]) -> str:
    whole = hashlib.sha256()
    for name, content in sorted(sources.items()):
        whole.update(f"{name}\0{len(content)}\0".encode() + content)
    return whole.hexdigest()


def pack(package: Path) -> bytes:
    """The same sources always give the same bytes."""
    return zipped(read_sources(package), zipfile.ZIP_DEFLATED)


def zipped(members: dict[str, bytes], compression: int) -> bytes:
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, content in sorted(members.items()):
            archive.writestr(zipfile.ZipInfo(name), content, compression)
    return stream.getvalue()


def unzipped(content: bytes) -> dict[str, bytes]:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}
