"""The host tool as one file: packed on the controller, and given bytecode by the host's own Python."""

import contextlib
import importlib.util
import io
import json
import marshal
import os
import sys
import zipfile
from collections.abc import Sequence
from pathlib import Path

from .. import paths, process, store
from ..cycle import layout
from ..errors import XpuciError
from ..findings import Report
from ..runner import layout as runner_layout

_SHEBANG = b"#!/usr/bin/python3 -I\n"
_MAIN = """\
import os, sys

# Keep this very file open, so that a supervisor that runs for days never imports from a newer one.
sys.path[0] = f"/proc/self/fd/{os.open(sys.path[0], os.O_RDONLY)}"
from xpuci.cli.main import main

sys.exit(main())
"""
# Bytecode that is used without a look at its source.
_UNCHECKED = (1).to_bytes(4, "little") + bytes(8)
_LONGEST_CHECK_SECONDS = 6 * 3600
_OPEN = 0o755
# The folders of xpuci's own that lie on the way to a hook, a setting or a runner.
_PASSED_BY_JOBS = (
    paths.CONFIG_DIR,
    layout.SCRIPTS.parent,
    layout.SCRIPTS,
    layout.SCRIPTS / "bin",
    runner_layout.PARENT.parent,
    runner_layout.PARENT,
)


def pack(package: Path) -> bytes:
    """The same sources always give the same bytes."""
    files = [path for path in package.rglob("*") if path.is_file() and "__pycache__" not in path.parts]
    members = {f"xpuci/{path.relative_to(package)}": path.read_bytes() for path in files}
    return _zipped({"__main__.py": _MAIN.encode(), **members}, zipfile.ZIP_DEFLATED)


def install(packed: bytes, check_mode: bool, path: Path = paths.TOOL) -> bool:
    sources = _unzipped(packed)
    with contextlib.suppress(OSError, zipfile.BadZipFile):
        content, status = path.read_bytes(), path.stat()
        members = _unzipped(content)
        bytecode = {name: members.pop(name) for name in list(members) if name.endswith(".pyc")}
        is_guarded = (status.st_mode & 0o777, status.st_uid) == (0o755, os.geteuid())
        is_ours = content.startswith(_SHEBANG) and is_guarded and members == sources
        if is_ours and bytecode.get("xpuci/__init__.pyc", b"").startswith(importlib.util.MAGIC_NUMBER):
            return False
    if not check_mode:
        # Without bytecode, Python would compile the tool anew before every job.
        compiled = {f"{name}c": _bytecode(name, text) for name, text in sources.items() if name.endswith(".py")}
        store.write_atomically(path, _SHEBANG + _zipped(sources | compiled, zipfile.ZIP_STORED), 0o755)
    return True


def open_folders(check_mode: bool, folders: Sequence[Path] = _PASSED_BY_JOBS) -> bool:
    """Return whether one had been closed to the runners' users, which makes every job fail."""
    closed = [folder for folder in folders if folder.is_dir() and folder.stat().st_mode & _OPEN != _OPEN]
    if not check_mode:
        for folder in closed:
            folder.chmod(folder.stat().st_mode | _OPEN)
    return bool(closed)


def report(arguments: Sequence[str]) -> Report:
    """Run the installed tool. The kernels' sources travel with it, and not with a module."""
    if not paths.TOOL.exists():
        raise XpuciError(f"{paths.TOOL} is not installed. Run site.yml.")
    command = [sys.executable, "-I", str(paths.TOOL), *arguments, "--json"]
    outcome = process.run(command, timeout=_LONGEST_CHECK_SECONDS, env={"PATH": process.SYSTEM_PATH})
    try:
        return Report.from_json(json.loads(outcome.stdout))
    except (ValueError, KeyError, TypeError):
        raise XpuciError(f"`xpuci {arguments[0]}` gave no report:\n{outcome.tail()}") from None


def _bytecode(name: str, source: bytes) -> bytes:
    return importlib.util.MAGIC_NUMBER + _UNCHECKED + marshal.dumps(compile(source, name, "exec", dont_inherit=True))


def _zipped(members: dict[str, bytes], compression: int) -> bytes:
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, content in sorted(members.items()):
            archive.writestr(zipfile.ZipInfo(name), content, compression)
    return stream.getvalue()


def _unzipped(content: bytes) -> dict[str, bytes]:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}
