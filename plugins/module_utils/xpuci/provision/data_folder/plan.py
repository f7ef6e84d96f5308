"""Which folders must move for a value of xpuci_data_folder, and what stands in the way. This changes nothing."""

import os
import pwd
import shutil
import stat
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from ... import data_places, docker_api, docker_storage, paths, process
from ...cycle import workspace
from ...errors import CannotTellError
from ...ownership import Ledger
from ...spec import own_sources, stack_records
from .. import account_claims, docker_engine, package_claims
from . import users

# The folders that xpuci made on a data disk, each with the place that it is for. One that no link leads into is litter.
HOLDERS = Ledger("data-folder-copies")
PACKAGES = stack_records.FOLDER / "packages"
_ROOT = Path("/")
# As `stat --file-system` names those that overlayfs can write to.
_FIT_FOR_IMAGES = ("ext2/ext3", "xfs", "btrfs", "tmpfs")
_OVERLAY_DRIVERS = ("overlay2", "overlayfs")
# Another file system may need more room for the same files.
_MARGIN, _SPARE_BYTES = 1.1, 64 << 20
_MEASURE_SECONDS = 3600


@dataclass(frozen=True)
class Move:
    place: Path
    # None takes the files back to the place itself.
    folder: Path | None

    def __str__(self) -> str:
        return f"{self.place} to {self.folder}" if self.folder else f"{self.place} back from xpuci_data_folder"


@dataclass
class Plan:
    moves: list[Move] = field(default_factory=list)
    # A sentence for each folder that stays where it is.
    staying: list[str] = field(default_factory=list)


def obstacles(value: str) -> list[str]:
    found = [data_places.missing_disk() or (_unfit(Path(value).resolve()) if value else None)]
    found += [workspace.roots_link(folder) for folder in sorted(paths.RUNNER_FOLDERS.glob("*"))]
    return [problem for problem in found if problem]


def make(value: str) -> Plan:
    folder = Path(value).resolve() if value else None
    plan, moved = Plan(), data_places.moved()
    wanted = [paths.RUNNER_FOLDERS, PACKAGES, *_own_homes(), *_own_engine(plan.staying)] if folder else []
    for place in dict.fromkeys([*wanted, *moved]):
        if _is_there(place, folder, moved):
            continue
        if reason := _why_it_stays(place, folder):
            plan.staying.append(f"{place} stays where it is: {reason}.")
        else:
            plan.moves.append(Move(place, folder))
    return plan


def would_move(place: Path, folder: Path) -> bool:
    """For a place that is yet to be made."""
    return not (_is_there(place, folder, data_places.moved()) or _why_it_stays(place, folder))


def _is_there(place: Path, folder: Path | None, moved: dict[Path, Path]) -> bool:
    if place in moved:
        return data_places.folder_of(moved[place]) == folder
    return folder is not None and _disk(place) == _disk(folder)


def litter() -> list[Path]:
    """What a move that was cut short left on a data disk."""
    current = {copy.parent for copy in data_places.moved().values()}
    return [holder for holder in map(Path, HOLDERS.read()) if holder not in current]


def lack_of_room(moves: list[Move]) -> list[str]:
    by_disk: dict[int, list[Move]] = defaultdict(list)
    for move in moves:
        by_disk[_disk(_destination(move))].append(move)
    found = []
    for disk, arriving in by_disk.items():
        destination = data_places.nearest(_destination(arriving[0]))
        needed = _size([_source(move) for move in arriving]) * _MARGIN + _SPARE_BYTES
        free = shutil.disk_usage(destination).free + _size([path for path in litter() if _disk(path) == disk])
        if free < needed:
            found.append(
                f"The disk under {destination} has {free / 2**30:.1f} GiB free, and moving "
                f"{', '.join(str(move.place) for move in arriving)} there needs {needed / 2**30:.1f} GiB. "
                "Free some space, or choose another xpuci_data_folder."
            )
    return found


def _source(move: Move) -> Path:
    # The kept packages get their own folder only when they first move.
    return stack_records.FOLDER if move.place == PACKAGES and not PACKAGES.exists() else move.place


def _destination(move: Move) -> Path:
    # The place itself shows the data disk until it has moved back.
    return move.folder or move.place.parent


def _disk(path: Path) -> int:
    return data_places.nearest(path).stat().st_dev


def _size(folders: list[Path]) -> int:
    """A job may be deleting files meanwhile, which makes `du` fail and still print its sum."""
    if not (present := [folder for folder in folders if folder.exists()]):
        return 0
    argv = ["du", "--summarize", "--total", "--one-file-system", "--block-size=1", *map(str, present)]
    outcome = process.run(argv, timeout=_MEASURE_SECONDS, env={"PATH": process.SYSTEM_PATH})
    if not outcome.stdout.endswith("\ttotal\n"):
        raise CannotTellError(f"The size of {present[0]} cannot be measured: {outcome.tail(1) or 'timed out'}.")
    return int(outcome.stdout.split()[-2])


def _unfit(folder: Path) -> str | None:
    existing = data_places.nearest(folder)
    if not existing.is_dir():
        return f"xpuci_data_folder is {folder}, and {existing} is not a folder. Choose another."
    if _disk(existing) == _disk(_ROOT):
        return f"xpuci_data_folder is {folder}, which is on the root disk. Mount the other disk, or unset the variable."
    if os.statvfs(existing).f_flag & (os.ST_RDONLY | os.ST_NOEXEC):
        return f"The disk of xpuci_data_folder, {folder}, is mounted ro or noexec. Jobs must write and run files there."
    if any(folder.is_relative_to(place) for place in (paths.RUNNER_FOLDERS, PACKAGES, *data_places.ENGINE)):
        return f"xpuci_data_folder is {folder}, which is inside a folder that it would hold. Choose another."
    for path in (existing, *existing.parents):
        status = path.stat()
        is_open = status.st_mode & (stat.S_IWGRP | stat.S_IWOTH) and not status.st_mode & stat.S_ISVTX
        if status.st_uid not in (0, os.geteuid()) or is_open:
            return (
                f"Someone other than root can replace what is in {path}, and root mounts what xpuci_data_folder holds. "
                f"Run `chown root {path}; chmod +t {path}`, or choose another folder."
            )
    return None


def _own_homes() -> list[Path]:
    """Whole homes, because a job could replace the path to a mount that lay inside one."""
    homes = [Path(account.pw_dir) for account in pwd.getpwall() if account_claims.has_our_comment(account)]
    return [home for home in homes if home.is_dir()]


def _own_engine(staying: list[str]) -> list[Path]:
    if not Path(docker_api.SOCKET).exists():
        return []
    if not docker_engine.is_ours():
        staying.append("Docker's images stay where they are: xpuci did not install this engine.")
        return []
    has_moved = data_places.DOCKER in data_places.moved()
    if has_moved and not docker_engine.is_active():
        # Asking would start it, and the links already say which of its folders are on the data disk.
        return []
    try:
        driver, (root, *image_store) = docker_api.get("/info")["Driver"], docker_storage.folders()
    except CannotTellError as error:
        if not has_moved:
            staying.append(f"Docker's images stay where they are. {error}")
        return []
    if root != data_places.DOCKER or driver not in _OVERLAY_DRIVERS:
        staying.append(f"Docker's images stay where they are: someone chose {root} and the driver {driver} for them.")
        return []
    if not image_store:
        return [root]
    from_our_source = own_sources.source_file("docker").exists()
    has_own_containerd = from_our_source or any(map(package_claims.was_added, ("containerd.io", "containerd")))
    if not has_own_containerd or not all(docker_storage.CONTAINERD_ROOT in path.parents for path in image_store):
        staying.append(f"Docker's images stay in {image_store[0]}: someone else set that containerd up.")
        return [root]
    return [root, docker_storage.CONTAINERD_ROOT]


def _why_it_stays(place: Path, folder: Path | None) -> str | None:
    if place.is_symlink():
        return "it is a link"
    if name := users.others_container(place):
        return f"the container {name}, which is not a job's, uses it. Stop that, and run the playbook again"
    if place not in data_places.ENGINE:
        point = users.mount_below(place)
        return f"something is mounted at {point}. Unmount that, and run the playbook again" if point else None
    if folder and (kind := _file_system(data_places.nearest(folder))) not in _FIT_FOR_IMAGES:
        return f"Docker cannot keep images on a file system of the kind {kind}"
    return None


def _file_system(path: Path) -> str:
    return process.output(["stat", "--file-system", "--format=%T", str(path)], timeout=60).strip()
