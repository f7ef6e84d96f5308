"""Moves the big folders to xpuci_data_folder or back, or says beforehand what that would change."""

import pwd
from collections.abc import Iterable
from pathlib import Path

from .. import data_places
from ..errors import XpuciError
from ..provision import docker_engine
from ..provision.data_folder import move, plan, units
from ..provision.data_folder.plan import Move
from ..spec.orders import MoveData
from ..spec.previews import DataFolderPreview
from ..spec.work import Change, Kind, Work
from .context import Context

_HOMES = Path("/home")
_TIDYING = Change(Kind.MOVE, "the data disk's mounts are put right, and what a cut-short move left is deleted")


def move_data(order: MoveData, context: Context) -> Work:
    was_untidy = move.is_untidy()
    done = move.ensure(order.folder, context.quiesce("moving folders for xpuci_data_folder"))
    return _describe(done, was_untidy)


def preview(value: str, accounts: Iterable[str]) -> DataFolderPreview:
    try:
        if obstacles := plan.obstacles(value):
            return DataFolderPreview(Work(refusals=obstacles))
        planned = plan.make(value)
        now = _describe(planned, move.is_untidy()) + Work(refusals=plan.lack_of_room(planned.moves))
        now.changes += _unit_files(planned.moves)
        if not value:
            return DataFolderPreview(now)
        folder = Path(value).resolve()
        return DataFolderPreview(now, _new_homes(folder, accounts), _new_engine(folder, planned.moves))
    except (XpuciError, OSError) as error:
        return DataFolderPreview(Work(refusals=[f"Whether xpuci_data_folder can be used cannot be told: {error}"]))


def _describe(planned: plan.Plan, is_untidy: bool) -> Work:
    work = Work([Change(Kind.MOVE, str(it)) for it in planned.moves], list(planned.staying))
    if is_untidy:
        work.changes.append(_TIDYING)
    if any(it.place in data_places.ENGINE for it in planned.moves):
        work.changes.append(_engine_pause(docker_engine.look().is_shared))
    return work


def _engine_pause(is_shared: bool) -> Change:
    return Change(Kind.RESTART, "Docker is stopped while its images move", disturbs_others=is_shared)


def _unit_files(moves: list[Move]) -> list[Change]:
    if not moves:
        return []
    folders = {place: data_places.folder_of(copy) for place, copy in data_places.moved().items()}
    on_disk = {place: folder for place, folder in (folders | {it.place: it.folder for it in moves}).items() if folder}
    return [
        Change(Kind.REMOVAL, str(path)) if text is None else Change(Kind.FILE, f"{path} is written")
        for path, text in units.due(on_disk, set(on_disk.values())).items()
    ]


def _new_homes(folder: Path, accounts: Iterable[str]) -> Work:
    homes = [_HOMES / name for name in accounts if not _has_account(name)]
    moves = [Move(home, folder) for home in homes if plan.would_move(home, folder)]
    return Work([Change(Kind.MOVE, f"{it}, once its account is made") for it in moves])


def _has_account(name: str) -> bool:
    try:
        return bool(pwd.getpwnam(name))
    except KeyError:
        return False


def _new_engine(folder: Path, moves: list[Move]) -> Work:
    """Which folders hold the images is for the engine to say: from Docker 29 on, containerd's is one of them."""
    if any(it.place == data_places.DOCKER for it in moves) or not plan.would_move(data_places.DOCKER, folder):
        return Work()
    changes = [
        Change(Kind.MOVE, f"Docker's images to {folder}, once Docker runs"),
        _engine_pause(is_shared=False),
        *(Change(Kind.FILE, f"{units.drop_in(unit)}, if its data moves") for unit in data_places.ENGINE.values()),
    ]
    return Work(changes)
