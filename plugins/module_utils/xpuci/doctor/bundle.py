"""Packs exactly what the doctor's probes kept. Whatever they dropped, secrets included, never gets here."""

import io
import tarfile
import time
from collections.abc import Sequence
from pathlib import Path

from ..findings import Finding
from .host_reader import Tree
from .probe import snapshot

FOLDER = "xpuci-bundle"


def write(root: Path, path: Path, job_cycle: Sequence[Finding] = ()) -> None:
    tree = Tree(root)
    snapshot.take(tree, None, None, None, None, job_cycle)
    with tarfile.open(path, "x:gz") as archive:

        def add(name: str, kind: bytes, content: bytes = b"", target: str = "") -> None:
            member = tarfile.TarInfo(f"{FOLDER}/{name}")
            member.type, member.size, member.linkname, member.mtime = kind, len(content), target, int(time.time())
            member.mode = 0o644 if kind == tarfile.REGTYPE else 0o755
            archive.addfile(member, io.BytesIO(content))

        for name in sorted(tree.folders):
            add(name, tarfile.DIRTYPE)
        for name, text in sorted(tree.files.items()):
            add(name, tarfile.REGTYPE, f"{text}\n".encode(errors="replace"))
        for name, target in sorted(tree.links.items()):
            add(name, tarfile.SYMTYPE, target=target)
