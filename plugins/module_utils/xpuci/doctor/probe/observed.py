"""What a copy of a host's files would lose: the nodes' owners, free space, the clock, Docker, and who asked.

A live host is looked at, a bundle has this as one file, and any other capture gives what it can.
"""

from __future__ import annotations

import contextlib
import ctypes
import json
import os
import pwd
import shutil
import stat
import struct
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from ... import docker_storage, process, shapes
from ...errors import CannotTellError
from ...findings import Finding
from ...spec.config import HostConfig
from ..host_reader import Tree
from . import users

FILE = "xpuci-bundle.json"
SCHEMA = 1
DRI = "dev/dri"
_DISKS = ("/", "/opt/xpuci/runners")
_USUAL_DOCKER_FOLDERS = (Path("/var/lib/docker"), docker_storage.CONTAINERD_ROOT)
_ACL_USER, _ACL_GROUP, _READ_WRITE = 2, 8, 6
_CLOCK_UNSYNCHRONISED = 5
_Value = TypeVar("_Value")


@dataclass(frozen=True)
class Node:
    mode: int
    uid: int
    # None in a capture that did not keep owners.
    gid: int | None
    acl_uids: list[int] = field(default_factory=list)
    acl_gids: list[int] = field(default_factory=list)


@dataclass(frozen=True)
class Observed:
    # True when a file that the tree lacks is really absent from the host.
    whole: bool
    # None when the tree has no /dev, or the nodes cannot be read.
    nodes: dict[str, Node] | None
    # The folders in /proc of the processes to judge.
    processes: list[str]
    user: str | None = None
    runner: str | None = None
    expect_gpus: int | None = None
    # Mount point to (free, total) bytes.
    disks: dict[str, tuple[int, int]] = field(default_factory=dict)
    clock_synchronised: bool | None = None
    # Whether the engine answered, and what it said.
    docker: tuple[bool, str] | None = None
    # The running kernel's answers, whose sources are too large for a bundle. A card is left out if it has none.
    kernel_takes: dict[str, bool] = field(default_factory=dict)
    kernel_peer_to_peer: bool | None = None
    # Paths that may exist, and could not be read.
    unreadable: list[str] = field(default_factory=list)
    # The job cycle's own word on its runners and disks.
    job_cycle: list[Finding] = field(default_factory=list)

    def dumps(self) -> str:
        return json.dumps({"schema": SCHEMA, **asdict(self)}, indent=2)


def read(tree: Tree, host: HostConfig | None) -> Observed:
    if tree.live:
        return _look(tree, host)
    if (text := tree.text(FILE)) is not None:
        try:
            return _load(json.loads(text))
        except (ValueError, TypeError, KeyError, AttributeError, OverflowError, RecursionError) as error:
            raise CannotTellError(f"{tree.root / FILE} is damaged ({error!r}). Unpack the bundle again.") from error
    processes = tree.peek("proc", "self") + tree.peek("proc", "[0-9]*")
    if len(processes) > 20:
        processes = users.listeners(tree)
    return Observed(whole=False, nodes=_nodes(tree) if tree.is_folder("dev") else None, processes=processes)


def _load(fields: dict[str, Any]) -> Observed:
    def optional(convert: Callable[[Any], _Value], value: object) -> _Value | None:
        return None if value is None else convert(value)

    def node(entry: dict[str, Any]) -> Node:
        acl_uids, acl_gids = ([int(number) for number in entry[name]] for name in ("acl_uids", "acl_gids"))
        return Node(int(entry["mode"]), int(entry["uid"]), optional(int, entry["gid"]), acl_uids, acl_gids)

    if fields["schema"] != SCHEMA:
        raise CannotTellError(f"This bundle has schema {fields['schema']!r}. Use the release of xpuci that made it.")
    return Observed(
        whole=bool(fields["whole"]),
        nodes=optional(lambda nodes: {name: node(entry) for name, entry in nodes.items()}, fields["nodes"]),
        processes=[str(pid) for pid in fields["processes"]],
        user=optional(str, fields["user"]),
        runner=optional(str, fields["runner"]),
        expect_gpus=optional(int, fields["expect_gpus"]),
        disks={name: (int(free), int(total)) for name, (free, total) in fields["disks"].items()},
        clock_synchronised=optional(bool, fields["clock_synchronised"]),
        docker=optional(lambda pair: (bool(pair[0]), str(pair[1])), fields["docker"]),
        kernel_takes={address: bool(takes) for address, takes in fields.get("kernel_takes", {}).items()},
        kernel_peer_to_peer=optional(bool, fields.get("kernel_peer_to_peer")),
        unreadable=[str(path) for path in fields.get("unreadable", ())],
        job_cycle=[shapes.build(Finding, entry) for entry in fields.get("job_cycle", ())],
    )


def _look(tree: Tree, host: HostConfig | None) -> Observed:
    has_runners = bool(host and host.seats)
    return Observed(
        whole=True,
        nodes=_nodes(tree),
        processes=users.listeners(tree) if has_runners else ["self"],
        user=None if has_runners else _caller(),
        disks=_disks(host),
        clock_synchronised=_clock_synchronised(),
        docker=_docker() if host and host.docker else None,
    )


def _caller() -> str | None:
    """Root can open any node, so under sudo judge the user who called it."""
    if os.geteuid() == 0:
        return os.environ.get("SUDO_USER")
    with contextlib.suppress(KeyError):
        return pwd.getpwuid(os.geteuid()).pw_name
    return None


def _nodes(tree: Tree) -> dict[str, Node] | None:
    nodes = {}
    for name in tree.peek(DRI, "renderD*"):
        path = tree.locate(f"{DRI}/{name}")
        try:
            status, folder = path.stat(), path.parent.stat()
        except OSError as error:
            tree.note(f"{DRI}/{name}", error)
            continue
        mode = stat.S_IMODE(status.st_mode)
        if tree.live or status.st_gid != folder.st_gid:
            nodes[name] = Node(mode, status.st_uid, status.st_gid, *_acl(path))
        else:
            # Whoever unpacked the capture owns it now, so go by udev's rule unless the node is open to all.
            nodes[name] = Node(0o666 if mode & 0o006 == _READ_WRITE else 0o660, 0, None)
    return None if tree.hides(DRI) else nodes


def _acl(path: Path) -> tuple[list[int], list[int]]:
    try:
        entries = list(struct.iter_unpack("<HHI", os.getxattr(path, "system.posix_acl_access")[4:]))
    except OSError:
        return [], []
    granted = [(tag, number) for tag, rights, number in entries if rights & _READ_WRITE == _READ_WRITE]
    return [number for tag, number in granted if tag == _ACL_USER], [n for tag, n in granted if tag == _ACL_GROUP]


def _disks(host: HostConfig | None) -> dict[str, tuple[int, int]]:
    docker_folders = list(_USUAL_DOCKER_FOLDERS)
    if host and host.docker:
        # An engine that does not answer has a finding of its own.
        with contextlib.suppress(CannotTellError):
            docker_folders = docker_storage.folders()
    by_device: dict[int, tuple[str, tuple[int, int]]] = {}
    for path in (*_DISKS, *map(str, docker_folders)):
        with contextlib.suppress(OSError):
            usage = shutil.disk_usage(path)
            by_device.setdefault(Path(path).stat().st_dev, (path, (usage.free, usage.total)))
    return dict(by_device.values())


def _clock_synchronised() -> bool | None:
    """With no mode bits set, adjtimex only reads. It answers for any time daemon."""
    state = ctypes.CDLL(None).adjtimex(ctypes.create_string_buffer(512))
    return None if state < 0 else bool(state != _CLOCK_UNSYNCHRONISED)


def _docker() -> tuple[bool, str] | None:
    argv = ["docker", "version", "--format", "{{.Server.Version}}"]
    outcome = process.run(argv, timeout=30, env={"PATH": process.SYSTEM_PATH})
    if os.geteuid() != 0 and "permission denied" in outcome.stderr.lower():
        return None
    return outcome.ok, "no answer in 30 s" if outcome.timed_out else outcome.tail(3)
