"""Who else uses a host's cards and its Docker. It only informs the admin, so nothing here may fail or wait long."""

import contextlib
import grp
import os
import pwd
import queue
import re
import threading
import time
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from .. import docker_images, process
from ..cycle.containers import LABEL
from ..errors import XpuciError
from ..hardware import container_access, pci
from ..hardware.files import read_link, read_text
from ..render.text import first_few, one_line
from ..spec.facts import CARD_USERS
from .account_claims import has_our_comment

_PROC = Path("/proc")
_NAMES_SHOWN = 5
_MAX_NAME_LENGTH = 80
_SEARCH_SECONDS = 2.0
_DOCKER_SECONDS = 3.0
_RUNNER_UNIT = "/xpuci-runner@"
_COLUMNS = '{{.ID}} {{.Names}} {{.Label "' + LABEL + '"}}'
_ROW = re.compile(r"^([0-9a-f]{64}) (\S+) (.*)$", re.MULTILINE)


class _NoAnswerError(Exception):
    pass


def survey(cards: Sequence[pci.Card]) -> list[str]:
    """Return a line for each kind of thing that is there and is not xpuci's."""
    try:
        docker, our_containers = _docker()
    except _NoAnswerError as error:
        docker, our_containers = [f"Docker's images and containers are not listed: {error}."], []
    nodes = {str(container_access.DRI / node) for card in cards for node in (card.card_node, card.render_node) if node}
    return [*gpu_users(nodes, our_containers), *listing("Members of the group render", members("render")), *docker]


def listing(heading: str, names: Sequence[str]) -> list[str]:
    """One line of bounded length, or none if there is nothing to list."""
    if not names:
        return []
    shortened = [one_line(name)[:_MAX_NAME_LENGTH] for name in names]
    return [f"{heading}: {first_few(shortened, _NAMES_SHOWN)}."]


def gpu_users(nodes: Collection[str], our_containers: Collection[str] = ()) -> list[str]:
    if not nodes:
        return []
    deadline, found = time.monotonic() + _SEARCH_SECONDS, []
    for folder in sorted(_PROC.glob("[0-9]*"), key=lambda folder: int(folder.name)):
        # A process may end at any moment.
        with contextlib.suppress(OSError):
            if any(file in nodes for file in _open_files(folder, deadline)) and not _is_a_job(folder, our_containers):
                found.append(f"{read_text(folder / 'comm')} (pid {folder.name}, {_user_name(folder.stat().st_uid)})")
        if time.monotonic() > deadline:
            return [*listing(CARD_USERS, found), "There was no time to look at every process."]
    return listing(CARD_USERS, found)


def members(group: str) -> list[str]:
    try:
        return [name for name in grp.getgrnam(group).gr_mem if not _is_our_account(name)]
    except KeyError:
        return []


def _open_files(folder: Path, deadline: float) -> Iterator[str | None]:
    """Links are read and not followed, because a dead network mount would never answer."""
    with os.scandir(folder / "fd") as descriptors:
        for descriptor in descriptors:
            if time.monotonic() > deadline:
                return
            yield read_link(Path(descriptor))


def _is_a_job(folder: Path, our_containers: Collection[str]) -> bool:
    groups = read_text(folder / "cgroup") or ""
    return any(mark in groups for mark in (_RUNNER_UNIT, *our_containers))


def _is_our_account(name: str) -> bool:
    try:
        return has_our_comment(pwd.getpwnam(name))
    except KeyError:
        return False


def _user_name(uid: int) -> str:
    try:
        return pwd.getpwuid(uid).pw_name
    except KeyError:
        return f"uid {uid}"


def _docker() -> tuple[list[str], list[str]]:
    """Return the lines, and the ids of the containers that jobs made."""
    # A request would wake an engine that someone has stopped, and its containers with it.
    state = _run("systemctl", "show", "docker.service", "--property=LoadState,ActiveState").stdout.split()
    if "LoadState=loaded" not in state:
        return [], []
    if "ActiveState=active" not in state:
        raise _NoAnswerError("it is not running")
    ours, theirs = _containers()
    return [*listing("Docker containers", theirs), *listing("Docker images", _images())], ours


def _containers() -> tuple[list[str], list[str]]:
    """Return the ids of those that jobs made, and the names of the others."""
    outcome = _run("docker", "ps", "--all", "--no-trunc", "--format", _COLUMNS)
    if not outcome.ok:
        raise _too_slow() if outcome.timed_out else _NoAnswerError("it does not answer")
    rows = _ROW.findall(outcome.stdout)
    return [identity for identity, _, runner in rows if runner], [name for _, name, runner in rows if not runner]


def _images() -> list[str]:
    """An engine with many images can take a minute over them, so the question is left behind when time is up."""
    answers: queue.SimpleQueue[list[str] | XpuciError] = queue.SimpleQueue()

    def ask() -> None:
        try:
            answers.put(docker_images.foreign())
        except XpuciError as error:
            answers.put(error)

    threading.Thread(target=ask, daemon=True).start()
    try:
        answer = answers.get(timeout=_DOCKER_SECONDS)
    except queue.Empty:
        raise _too_slow() from None
    if isinstance(answer, XpuciError):
        raise _NoAnswerError(str(answer).rstrip("."))
    return answer


def _too_slow() -> _NoAnswerError:
    return _NoAnswerError(f"it took more than {_DOCKER_SECONDS:g} s")


def _run(*argv: str) -> process.Result:
    try:
        return process.run(argv, timeout=_DOCKER_SECONDS, env={"PATH": process.SYSTEM_PATH})
    except OSError as error:
        # The output goes through a temporary file, and the disk may be full.
        raise _NoAnswerError(error.strerror) from error
