"""Frees disk space when it runs short and no job can notice, and keeps a runner offline if too little is left."""

import contextlib
import os
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from .. import data_places, docker_images, docker_storage, paths, untrusted_files
from ..docker_api import RefusedError
from ..errors import CannotTellError, XpuciError
from . import caches, locks
from .runner import Runner

_UNUSED_SECONDS = 7 * 24 * 3600
# A disk that is full of other things must not cost the images after every job.
_FUTILE_SECONDS = 3600


@dataclass(frozen=True)
class Usage:
    percent: float
    free_gib: float


def usage(path: Path | int) -> Usage:
    """As `df` counts it. A disk with no inodes left has no room, whatever its bytes say."""
    disk = os.statvfs(path)
    if disk.f_files and not disk.f_favail:
        return Usage(100, 0)
    used = disk.f_blocks - disk.f_bfree
    return Usage(100 * used / max(used + disk.f_bavail, 1), disk.f_bavail * disk.f_frsize / 2**30)


def require_room_under(runner: Runner, folders: list[Path]) -> None:
    data_places.require_mounted()
    for path in folders:
        if _is_short(runner, path):
            raise XpuciError(
                f"The disk under {path} has {usage(path).free_gib:.1f} GiB free, and job_cycle_min_free_gib asks for "
                f"{runner.settings.min_free_gib}. Once no job runs, xpuci removes the unused images and cache entries "
                "that its jobs brought. It may not delete other images or build cache, containers, volumes or "
                "others' files: see `docker system df` and free some space, or set xpuci_data_folder to a larger disk."
            )


def make_room(runner: Runner, log: Callable[[str], None]) -> None:
    # A full disk may be why the engine is down, so the caches are trimmed without it.
    docker_folders = _docker_folders_if_known(runner)
    watched = own_folders(runner) + docker_folders
    if not any(_is_crowded(runner, path) for path in watched):
        return
    if _was_futile_lately() and not any(_is_short(runner, path) for path in watched):
        return
    with locks.idle_host() as idle:
        if not idle:
            return
        for step in (partial(_remove_images, runner, docker_folders, log), partial(_trim_caches, runner, log)):
            try:
                step()
            except (XpuciError, OSError) as error:
                log(f"Making room failed in part: {error}")
    if any(_is_crowded(runner, path) for path in watched):
        paths.FUTILE_PRUNE.touch()


def _is_short(runner: Runner, path: Path | int) -> bool:
    return usage(path).free_gib < runner.settings.min_free_gib


def _is_crowded(runner: Runner, path: Path | int) -> bool:
    return usage(path).percent > runner.settings.prune_above_percent or _is_short(runner, path)


def _was_futile_lately() -> bool:
    return paths.FUTILE_PRUNE.exists() and time.time() - paths.FUTILE_PRUNE.stat().st_mtime < _FUTILE_SECONDS


def own_folders(runner: Runner) -> list[Path]:
    home = Path(runner.account.pw_dir)
    places = [runner.folder, runner.folder / "_work", home, *(home / cache for cache in runner.settings.caches)]
    # A job could aim a link at some full disk, and so keep the runner offline.
    return [place for place in places if place.is_dir() and not place.is_symlink()]


def watched_folders(runner: Runner) -> list[Path]:
    """While Docker does not answer, only the runner's own."""
    return own_folders(runner) + _docker_folders_if_known(runner)


def _docker_folders_if_known(runner: Runner) -> list[Path]:
    try:
        return _docker_folders(runner)
    except (CannotTellError, PermissionError):
        return []


def _docker_folders(runner: Runner) -> list[Path]:
    return [folder for folder in docker_storage.folders() if folder.is_dir()] if runner.host.docker else []


def _remove_images(runner: Runner, folders: list[Path], log: Callable[[str], None]) -> None:
    def is_crowded() -> bool:
        return any(_is_crowded(runner, path) for path in folders)

    if not is_crowded():
        return
    unused, _ = docker_images.survey(docker_images.smoke_images())
    for image in unused:
        try:
            docker_images.remove(image)
            log(f"Removed the image {image}, which xpuci or a job had brought.")
        except RefusedError as error:
            log(f"Left the image {image}: {error}.")
        if not is_crowded():
            return


def _trim_caches(runner: Runner, log: Callable[[str], None]) -> None:
    """Remove whole entries, least recently used first. One in recent use goes only to get a runner back online."""
    with contextlib.ExitStack() as stack:
        last_uses = {entry: caches.last_use(entry) for entry in caches.removable(runner, stack)}
        for entry in sorted(last_uses, key=last_uses.__getitem__):
            is_old = time.time() - last_uses[entry] > _UNUSED_SECONDS
            if _is_short(runner, entry.folder) or (is_old and _is_crowded(runner, entry.folder)):
                try:
                    untrusted_files.remove(entry.folder, entry.path.name, unmount=False)
                    log(f"Removed {entry.path.name!r} from {entry.path.parent}.")
                except OSError as error:
                    log(f"Left {entry.path.name!r} in {entry.path.parent}: {error}.")
    caches.forget_gone()
