"""Gives each job an empty work folder that its user owns."""

import contextlib
import os
import stat
from pathlib import Path

from .. import data_places, untrusted_files
from ..errors import XpuciError
from ..system_log import log

_WORK = "_work"
_TOOL_CACHE = "_tool"
# <tool>/<version>/<architecture>: what a set-up action creates, and must be able to write beside.
_TOOL_DEPTH = 3
# The worker makes this folder for every job.
_SIGN_OF_A_JOB = "_PipelineMapping"
_ROOT = 0
_USE_DATA_FOLDER = "To put work folders on another disk, set xpuci_data_folder."


def reclaim(folder: Path, uid: int, gid: int) -> None:
    """One entry that cannot be removed spares no other."""
    data_places.require_mounted()
    failures: list[OSError] = []
    try:
        with untrusted_files.opened(folder) as home:
            # The listener lets .env override its environment, so a job could switch the hooks off through it.
            _remove_each(home, [".env", "update.finished"], failures)
            if _is_folder(home, _WORK):
                _empty(folder, home, uid, gid, failures)
            else:
                _remove_in_place_of_work(folder, home)
    except OSError as error:
        failures.append(error)
    if failures:
        remedy = "Rerun site.yml." if isinstance(failures[0], FileNotFoundError) else "Remove the cause."
        raise XpuciError(f"The workspace in {folder} cannot be reclaimed: {failures[0]}. {remedy}")


def roots_link(folder: Path) -> str | None:
    """Say what is wrong if root has put a link in the place of this runner's work folder."""
    with contextlib.suppress(FileNotFoundError):
        status = os.lstat(folder / _WORK)
        if stat.S_ISLNK(status.st_mode) and status.st_uid == _ROOT:
            return (
                f"{folder / _WORK} is a link that root made, to {str((folder / _WORK).readlink())!r:.200}. It was "
                f"left as it is, and is not followed, because a job can make one too. Remove the link. "
                f"{_USE_DATA_FOLDER}"
            )
    return None


def _remove_in_place_of_work(folder: Path, home: int) -> None:
    if problem := roots_link(folder):
        raise XpuciError(problem)
    with contextlib.suppress(OSError):
        target = os.readlink(_WORK, dir_fd=home)
        log(f"Removing the link {folder / _WORK}. {target!r:.200}, where it led, is not touched. {_USE_DATA_FOLDER}")
    untrusted_files.remove(home, _WORK)


def _empty(folder: Path, home: int, uid: int, gid: int, failures: list[OSError]) -> None:
    with untrusted_files.opened(_WORK, home) as work:
        if not untrusted_files.same_mount(home, work) and not _is_disk_for_work(work, uid):
            raise XpuciError(
                f"What is mounted at {folder / _WORK} holds files that are not the runner's, and a work folder is "
                f"emptied before each job. It was left as it is. Unmount it. {_USE_DATA_FOLDER}"
            )
        untrusted_files.unlock(work)
        os.fchown(work, uid, gid)
        os.fchmod(work, 0o755)
        keeps_tools = _is_folder(work, _TOOL_CACHE) and _is_usable(work, _TOOL_CACHE, uid, depth=0)
        _remove_each(
            work, [name for name in untrusted_files.names(work) if name != _TOOL_CACHE or not keeps_tools], failures
        )
        if keeps_tools:
            with untrusted_files.opened(_TOOL_CACHE, work) as cache:
                broken = [
                    tool for tool in untrusted_files.names(cache) if not _is_usable(cache, tool, uid, _TOOL_DEPTH - 1)
                ]
                _remove_each(cache, broken, failures)


def _is_disk_for_work(work: int, uid: int) -> bool:
    """The work folder may be a disk of its own: one that is new, was given to the runner's user, or has had a job."""
    entries = set(untrusted_files.names(work)) - {"lost+found"}
    return not entries or os.fstat(work).st_uid == uid or _SIGN_OF_A_JOB in entries


def _remove_each(parent: int, names: list[str], failures: list[OSError]) -> None:
    for name in names:
        try:
            for mount in untrusted_files.remove(parent, name):
                log(f"Unmounted {mount!r} from the work folder. Its files are not touched. {_USE_DATA_FOLDER}")
        except OSError as error:
            failures.append(error)


def _is_usable(parent: int, name: str, uid: int, depth: int) -> bool:
    status = os.lstat(name, dir_fd=parent)
    if status.st_uid != uid:
        return False
    if not stat.S_ISDIR(status.st_mode):
        return True
    with untrusted_files.opened(name, parent) as folder:
        if status.st_mode & 0o700 != 0o700 or not untrusted_files.same_mount(parent, folder):
            return False
        untrusted_files.unlock(folder)
        return depth == 0 or all(_is_usable(folder, child, uid, depth - 1) for child in untrusted_files.names(folder))


def _is_folder(parent: int, name: str) -> bool:
    with contextlib.suppress(FileNotFoundError):
        return stat.S_ISDIR(os.lstat(name, dir_fd=parent).st_mode)
    return False
