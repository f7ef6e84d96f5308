"""Gives each job an empty work folder that its user owns."""

import contextlib
import os
import stat
from pathlib import Path

from ..errors import XpuciError
from . import tree

_WORK = "_work"
_TOOL_CACHE = "_tool"
# <tool>/<version>/<architecture>: what a set-up action creates, and must be able to write beside.
_TOOL_DEPTH = 3


def reclaim(folder: Path, uid: int, gid: int) -> None:
    try:
        with tree.opened(folder) as home:
            # The listener lets .env override its environment, so a job could switch the hooks off through it.
            tree.remove(home, ".env")
            tree.remove(home, "update.finished")
            if _is_folder(home, _WORK):
                _empty(home, uid, gid)
            else:
                tree.remove(home, _WORK)
    except OSError as error:
        raise XpuciError(
            f"The workspace in {folder} cannot be reclaimed: {error}. Remove the cause, or rerun site.yml."
        ) from error


def _empty(home: int, uid: int, gid: int) -> None:
    # The work folder itself may be a disk of its own.
    with tree.opened(_WORK, home) as work:
        tree.unlock(work)
        os.fchown(work, uid, gid)
        os.fchmod(work, 0o755)
        for name in tree.names(work):
            if name == _TOOL_CACHE and _is_folder(work, name) and _is_usable(work, name, uid, depth=0):
                with tree.opened(name, work) as cache:
                    for tool in tree.names(cache):
                        if not _is_usable(cache, tool, uid, _TOOL_DEPTH - 1):
                            tree.remove(cache, tool)
            else:
                tree.remove(work, name)


def _is_usable(parent: int, name: str, uid: int, depth: int) -> bool:
    status = os.lstat(name, dir_fd=parent)
    if status.st_uid != uid:
        return False
    if not stat.S_ISDIR(status.st_mode):
        return True
    with tree.opened(name, parent) as folder:
        if status.st_mode & 0o700 != 0o700 or not tree.same_mount(parent, folder):
            return False
        tree.unlock(folder)
        return depth == 0 or all(_is_usable(folder, child, uid, depth - 1) for child in tree.names(folder))


def _is_folder(parent: int, name: str) -> bool:
    with contextlib.suppress(FileNotFoundError):
        return stat.S_ISDIR(os.lstat(name, dir_fd=parent).st_mode)
    return False
