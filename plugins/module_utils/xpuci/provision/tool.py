"""The host tool as one file: packed on the controller, and given bytecode by the host's own Python."""

import importlib.util
import json
import marshal
import os
import sys
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from .. import paths, process, store
from ..errors import XpuciError
from ..findings import Report
from ..hardware.files import open_regular
from ..spec.tool_archive import FoundTool, compare, digest, unzipped, zipped
from ..spec.work import Work

_SHEBANG = b"#!/usr/bin/python3 -I\n"
# Bytecode that is used without a look at its source.
_UNCHECKED = (1).to_bytes(4, "little") + bytes(8)
_LONGEST_CHECK_SECONDS = 6 * 3600
_OPEN = 0o755
# What zipfile raises depends on which bytes are wrong.
_DAMAGE = (OSError, EOFError, RuntimeError, ValueError, zipfile.BadZipFile, zlib.error)
# The folders of xpuci's own that lie on the way to a hook, a setting, a check program or a runner.
_PASSED_BY_JOBS = (
    paths.CONFIG_DIR,
    paths.STATE_DIR,
    paths.CACHE_DIR,
    paths.JOB_SCRIPTS.parent,
    paths.JOB_SCRIPTS,
    paths.JOB_SCRIPTS / "bin",
    paths.RUNNER_FOLDERS.parent,
    paths.RUNNER_FOLDERS,
)


def look(path: Path = paths.TOOL, folders: Sequence[Path] = _PASSED_BY_JOBS) -> FoundTool:
    wrong = [str(folder) for folder in folders if folder.is_dir() and folder.stat().st_mode & 0o777 != _OPEN]
    is_folder = path.is_dir() and not path.is_symlink()
    found = FoundTool(os.path.lexists(path), is_folder=is_folder, wrong_folders=wrong)
    try:
        with open_regular(path) as stream:
            content, status = stream.read(), os.fstat(stream.fileno())
        members = unzipped(content)
    except _DAMAGE:
        return found
    compiled = [members.pop(f"{name}c", b"") for name in list(members) if name.endswith(".py")]
    is_guarded = (status.st_mode & 0o7777, status.st_uid) == (_OPEN, os.geteuid())
    is_compiled = all(bytecode.startswith(importlib.util.MAGIC_NUMBER) for bytecode in compiled)
    return replace(found, digest=digest(members), is_sound=content.startswith(_SHEBANG) and is_guarded and is_compiled)


def install(packed: bytes, path: Path = paths.TOOL, folders: Sequence[Path] = _PASSED_BY_JOBS) -> Work:
    sources, found = unzipped(packed), look(path, folders)
    work = compare(sources, found)
    if work.refusals:
        raise XpuciError("\n".join(work.refusals))
    if not found.is_made_from(sources):
        if look(paths.TOOL_OF_THE_RUN, ()).is_made_from(sources):
            # It is compiled already.
            store.write_atomically(path, paths.TOOL_OF_THE_RUN.read_bytes(), _OPEN)
        else:
            write(sources, path)
    for folder in map(Path, found.wrong_folders):
        folder.chmod(_OPEN)
    return work


def write(sources: dict[str, bytes], path: Path) -> None:
    # Without bytecode, Python would compile the tool anew before every job.
    compiled = {f"{name}c": _bytecode(name, text) for name, text in sources.items() if name.endswith(".py")}
    store.write_atomically(path, _SHEBANG + zipped(sources | compiled, zipfile.ZIP_STORED), _OPEN)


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
