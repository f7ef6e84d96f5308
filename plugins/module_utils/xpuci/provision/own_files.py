"""Deletes xpuci's own files and folders. What someone else has put beside them stays."""

import os
import zipfile
from collections.abc import Iterable
from pathlib import Path

from .. import data_places, fence, paths, systemd, untrusted_files
from ..errors import XpuciError
from ..health import requests
from ..ownership import Handback
from ..spec.files import File
from . import files, lease
from .data_folder import users


def remove_job_cycle(check_mode: bool) -> Handback:
    among_others = (
        paths.RUNNER_UNIT_TEMPLATE,
        paths.NEEDRESTART_CONFIG,
        paths.UNATTENDED_UPGRADES_CONFIG,
        paths.SUDOERS,
    )
    foreign = [path for path in among_others if files.is_foreign(path)]
    settings = (
        paths.CYCLE_SETTINGS,
        paths.KEPT_IMAGES,
        paths.ENVIRONMENTS,
        paths.HOST_CONFIG,
        paths.HOST_CONFIG_COPY,
        paths.HOST_HOLD,
    )
    folders = (paths.JOB_SCRIPTS, requests.FOLDER, paths.RUNNER_FOLDERS)
    # This keeps a copy of each that someone has edited.
    gone = [File(str(path), None) for path in among_others]
    ours = [str(path) for path in among_others if path.is_file() and not files.is_foreign(path)]
    warnings = [] if check_mode else files.ensure(gone, lambda: None).warnings
    handback = Handback(
        removed=ours,
        left=[*(f"{path}: xpuci did not write it" for path in foreign), *warnings],
    )
    handback += _delete((*settings, *folders), check_mode)
    if not check_mode:
        # This run's own drain is in it, so its going is no news.
        paths.DRAINS.unlink(missing_ok=True)
        if handback.removed:
            files.FILES.release(handback.removed)
            systemd.systemctl("daemon-reload")
        handback.left += _delete_if_empty(paths.JOB_SCRIPTS.parent, paths.RUNNER_FOLDERS.parent)
        # With needrestart installed, these two hold its own files.
        _delete_if_empty(paths.NEEDRESTART_CONFIG.parent, paths.NEEDRESTART_CONFIG.parent.parent)
    return handback


def leave_tool_and_state(check_mode: bool) -> Handback:
    """List what a removal without the stack leaves of xpuci's own."""
    if list(paths.STATE_DIR.glob("*")) == [lease.FILE]:
        # This very run has made the folder.
        _remove_state(check_mode)
    present = [path for path in (paths.TOOL, paths.CONFIG_DIR, paths.CACHE_DIR, paths.STATE_DIR) if path.exists()]
    return Handback(left=[f"{', '.join(map(str, present))}: xpuci_remove_stack removes these"] if present else [])


def remove_tool_and_state(keep_state: bool, check_mode: bool) -> Handback:
    doomed = [paths.ONEAPI_SCRIPT, paths.COMPILER_LINK, paths.CACHE_DIR]
    # pip puts a script of the same name there.
    if zipfile.is_zipfile(paths.TOOL):
        doomed.append(paths.TOOL)
    handback = _delete(doomed, check_mode)
    if not check_mode:
        handback.left += _delete_if_empty(paths.CONFIG_DIR)
    if keep_state:
        handback.left.append(
            f"{paths.STATE_DIR}: it holds the way back for things that are listed here. Run remove.yml again once "
            "they can go back."
        )
        return handback
    return handback + _remove_state(check_mode)


def _remove_state(check_mode: bool) -> Handback:
    handback = _delete(sorted(set(paths.STATE_DIR.glob("*")) - {lease.FILE, files.EDITED}), check_mode)
    if handback.removed:
        handback.removed = [str(paths.STATE_DIR)]
    if files.EDITED.exists():
        handback.left.append(f"{files.EDITED}: it holds someone's edits of xpuci's files")
    if not check_mode:
        fence.lift()
        lease.FILE.unlink(missing_ok=True)
        _delete_if_empty(paths.STATE_DIR)
    return handback


def _delete(doomed: Iterable[Path], check_mode: bool) -> Handback:
    handback = Handback()
    for path in filter(os.path.lexists, doomed):
        if any(place.is_relative_to(path) for place in data_places.moved()):
            # It could not come back from the data disk. That is listed where it is tried.
            continue
        if mount := path if os.path.ismount(path) else users.mount_below(path):
            handback.left.append(f"{path}: a disk is mounted at {mount}. Unmount it, and run remove.yml again.")
            continue
        if not check_mode:
            try:
                with untrusted_files.opened(path.parent.resolve()) as parent:
                    untrusted_files.remove(parent, path.name, unmount=False)
            except OSError as error:
                raise XpuciError(f"{path} could not be deleted: {error}. Mend that, and run again.") from error
        handback.removed.append(str(path))
    return handback


def _delete_if_empty(*folders: Path) -> list[str]:
    """Return a line for each one that stays."""
    left = []
    for folder in filter(Path.is_dir, folders):
        if names := sorted(entry.name for entry in folder.iterdir()):
            left.append(f"{folder}: it still holds {', '.join(names)}")
        elif not (folder.is_symlink() or folder.is_mount()):
            folder.rmdir()
    return left
