"""Moves folders to a data disk and back. A kill at any point leaves each one whole, and the next run tidies up."""

import contextlib
import os
import secrets
from collections.abc import Callable, Iterator
from pathlib import Path

from ... import data_places, docker_clients, process, store, untrusted_files
from ...cycle import locks
from ...errors import XpuciError
from ...ownership import Claim, Handback, Ledger
from ...systemd import systemctl
from . import plan, units, users
from .plan import HOLDERS, Move, Plan

# Places whose own files, beneath the mount, are only a second copy for as long as the place has a link.
SUPERSEDED = Ledger("data-folder-originals")
_COPY_SECONDS = 24 * 3600
_ENGINE_UNITS = ("docker.socket", "docker.service")
# Without the second option, cp drops in silence the attributes in which overlayfs keeps what a layer deleted.
_COPY = ("cp", "--archive", "--preserve=xattr", "--one-file-system", "--no-target-directory")
# In a mount namespace of its own, so that nobody can mount the copy there again while the command runs.
_UNCOVER = """
while [ "$1" -ef "$2" ]; do umount --lazy "$2" || exit; done
[ -d "$1" ] || { echo "$1 has gone."; exit 1; }
shift 2 && exec "$@"
"""


def ensure(value: str, quiesce: Callable[[], None]) -> Plan:
    """Return the plan that was carried out. Measuring takes long, so it waits until no job can add to the folders."""
    _refuse(plan.obstacles(value))
    planned = plan.make(value)
    if not (planned.moves or is_untidy()):
        return planned
    quiesce()
    with locks.stack():
        # Another run may have held the lock for as long as a copy takes.
        _refuse(plan.obstacles(value))
        _tidy()
        planned = plan.make(value)
        _refuse(plan.lack_of_room(planned.moves))
        for moves in _in_groups(planned.moves):
            _carry_out(moves)
    return planned


def give_back(check_mode: bool) -> Handback:
    if problem := data_places.missing_disk():
        return Handback(left=[problem])
    with contextlib.nullcontext() if check_mode else locks.stack():
        if is_untidy() and not check_mode:
            _tidy()
        planned = plan.make("")
        handback = Handback(left=planned.staying)
        for moves in _in_groups(planned.moves):
            try:
                _refuse(plan.lack_of_room(moves))
                if not check_mode:
                    _carry_out(moves)
                handback.restored += map(str, moves)
            except (XpuciError, OSError) as error:
                handback.left.append(f"{moves[0].place} on the data disk: {error}")
    return handback


def _refuse(problems: list[str]) -> None:
    if problems:
        raise XpuciError("\n".join(problems))


def _in_groups(moves: list[Move]) -> list[list[Move]]:
    """The engine's folders go together, so that it stops only once."""
    engine = [move for move in moves if move.place in data_places.ENGINE]
    groups = [[move] for move in moves if move not in engine]
    return [*groups, engine] if engine else groups


def _carry_out(moves: list[Move]) -> None:
    with _engine_stopped([move.place for move in moves if move.place in data_places.ENGINE]):
        for move in moves:
            try:
                _move(move)
            finally:
                _tidy()


@contextlib.contextmanager
def _engine_stopped(its_places: list[Path]) -> Iterator[None]:
    if not its_places:
        yield
        return
    if users.any_container_runs():
        raise XpuciError(f"{its_places[0]} was not moved, because a container runs. Stop it, and run again.")
    if commands := docker_clients.at_work():
        raise XpuciError(f"{its_places[0]} was not moved, because that would cut off {commands[0]}. Run again later.")
    stopped = list(dict.fromkeys([*_ENGINE_UNITS, *(data_places.ENGINE[place] for place in its_places)]))
    systemctl("stop", *stopped)
    try:
        yield
    finally:
        # Docker's unit allows three starts in a minute, which a first run of site.yml may have used.
        process.run(["systemctl", "reset-failed", *stopped], timeout=60)
        systemctl("start", *stopped)


def _move(move: Move) -> None:
    place, moved = move.place, data_places.moved()
    old = moved.get(place)
    if place == plan.PACKAGES:
        _gather_packages()
    store.make_directory(place)
    _require_unused(place)
    if move.folder:
        new = _copy_out(place, move.folder)
        units.ensure({*moved, place}, {move.folder, *map(data_places.folder_of, moved.values())})
    else:
        new = None
        _copy_back(place, moved[place])
    _require_unused(place)
    if old is None:
        SUPERSEDED.claim({str(place): Claim()})
    while old and data_places.is_bound(place, old):
        _run("umount", "--lazy", place)
    _relink(place, new)


def _require_unused(place: Path) -> None:
    if point := users.mount_below(place):
        raise XpuciError(f"{place} was not moved, because something is mounted at {point}. Unmount it, and run again.")
    if user := users.process_in(place):
        raise XpuciError(f"{place} was not moved, because the process {user} uses it. End that, and run again.")


def _copy_out(place: Path, folder: Path) -> Path:
    """The name is new each time, so nothing is ever merged into a folder that was there."""
    holder = folder / f"xpuci-{place.name}-{secrets.token_hex(4)}"
    HOLDERS.claim({str(holder): Claim(str(place))})
    store.make_directory(folder)
    holder.mkdir(0o700)
    _run(*_COPY, place, holder / "files")
    _run("sync", "--file-system", holder)
    return holder / "files"


def _copy_back(place: Path, copy: Path) -> None:
    if found := _run_beneath(place, copy, "find", place, "-mindepth", "1", "-print", "-quit").strip():
        raise XpuciError(
            f"{place} was not moved back, because someone has put {found} beneath its mount. "
            f"Unmount {place}, take those files away, and run again."
        )
    SUPERSEDED.claim({str(place): Claim()})
    _run_beneath(place, copy, *_COPY, copy, place)
    _run_beneath(place, copy, "sync", "--file-system", place)


def _relink(place: Path, copy: Path | None) -> None:
    if copy:
        draft = data_places.LINKS / "draft"
        draft.unlink(missing_ok=True)
        draft.symlink_to(copy)
        draft.replace(data_places.link(place))
    else:
        data_places.link(place).unlink()
    with untrusted_files.opened(data_places.LINKS) as links:
        os.fsync(links)


def _gather_packages() -> None:
    """The records beside the files stay on the root disk: a missing data disk must not hide an unfinished upgrade."""
    if not plan.PACKAGES.is_dir():
        draft = plan.PACKAGES.with_suffix(".draft")
        store.make_directory(draft)
        for file in _loose_packages():
            (draft / file.name).unlink(missing_ok=True)
            (draft / file.name).hardlink_to(file)
        draft.rename(plan.PACKAGES)
    for file in _loose_packages():
        if (plan.PACKAGES / file.name).exists():
            file.unlink()


def _loose_packages() -> list[Path]:
    return list(plan.PACKAGES.parent.glob("*.deb"))


def is_untidy() -> bool:
    moved = data_places.moved()
    is_unbound = any(not data_places.is_bound(place, copy) for place, copy in moved.items())
    unit_differs = units.due(moved, set(map(data_places.folder_of, moved.values())))
    return bool(is_unbound or unit_differs or plan.litter() or SUPERSEDED.read())


def _tidy() -> None:
    """Bring the host into line with the links: mount each copy, and delete what a move has made needless."""
    moved = data_places.moved()
    for place, copy in moved.items():
        if not data_places.is_bound(place, copy):
            store.make_directory(place)
            _run("mount", "--bind", copy, place)
    units.ensure(moved, set(map(data_places.folder_of, moved.values())))
    for place in map(Path, SUPERSEDED.read()):
        if place in moved:
            _run_beneath(place, moved[place], "find", place, "-xdev", "-mindepth", "1", "-delete")
        SUPERSEDED.release([str(place)])
    for holder in plan.litter():
        if holder.parent.is_dir():
            with untrusted_files.opened(holder.parent) as folder:
                untrusted_files.remove(folder, holder.name, unmount=False)
        HOLDERS.release([str(holder)])


def _run_beneath(place: Path, copy: Path, *argv: str | Path) -> str:
    """Run a command for which `place` is the folder that the copy's mount covers."""
    return _run("unshare", "--mount", "--propagation=private", "sh", "-c", _UNCOVER, "sh", copy, place, *argv)


def _run(*argv: str | Path) -> str:
    # If this process is killed, a copy must not go on behind the next run's back.
    command = ["setpriv", "--pdeathsig=KILL", *map(str, argv)]
    return process.output(command, timeout=_COPY_SECONDS, env={"PATH": process.SYSTEM_PATH})
