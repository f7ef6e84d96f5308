"""The runners' accounts and their groups."""

from __future__ import annotations

import contextlib
import grp
import os
import pwd
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, TypeVar

from .. import process
from ..errors import XpuciError

COMMENT = "xpuci runner"
# The groups that a runner gets from xpuci. They are created if nothing has done so yet.
STANDARD_GROUPS = ("render", "video", "docker")

Command = list[str]
_Entry = TypeVar("_Entry")


def plan(users: Sequence[Mapping[str, Any]], groups: Sequence[str], render_gid: int) -> tuple[list[Command], list[str]]:
    """Return the commands that are due, and warnings. `docker` is the only group that a user can lose here."""
    commands: list[Command] = []
    warnings = []
    for name in groups:
        if not _find(grp.getgrnam, name) and name not in STANDARD_GROUPS:
            raise XpuciError(f"runner_user_groups lists {name}, and the host has no such group. Create or remove it.")
        commands += [] if _find(grp.getgrnam, name) else [["groupadd", "--system", name]]
    holder = _find(grp.getgrgid, render_gid)
    if render_gid and "render" in groups and holder is None:
        commands += [
            ["groupmod", "--gid", str(render_gid), "render"],
            # udev looks a group's id up when it reads its rules.
            ["udevadm", "control", "--reload"],
            ["udevadm", "trigger", "--subsystem-match=drm", "--settle"],
        ]
    elif render_gid and "render" in groups and holder and holder.gr_name != "render":
        warnings.append(
            f"The group {holder.gr_name} has the id {render_gid}, so render keeps its own. A workflow that passes "
            f"`--group-add {render_gid}` gets no cards; use `xpuci docker-args` there."
        )
    for user in users:
        commands += _account(user["name"], user["uid"], groups)
    return commands, warnings


def carry_out(commands: Sequence[Command]) -> None:
    for command in commands:
        process.output(command, timeout=1800, env={"PATH": process.SYSTEM_PATH})


def strip(name: str) -> None:
    """Take the groups from a retired runner's account, if xpuci made it. Its home stays."""
    if (account := _find(pwd.getpwnam, name)) and account.pw_gecos == COMMENT:
        carry_out([["usermod", "--groups", "", name]])


def _account(name: str, uid: int | None, groups: Sequence[str]) -> Iterator[Command]:
    account, holder = _find(pwd.getpwnam, name), None if uid is None else _find(pwd.getpwuid, uid)
    if holder and holder.pw_name != name:
        raise XpuciError(f"The uid {uid} for {name} belongs to {holder.pw_name}. Choose another.")
    if account is None:
        options = ["--create-home", "--shell", "/bin/bash", "--comment", COMMENT, "--groups", ",".join(groups)]
        own_group = ["--gid", name] if _find(grp.getgrnam, name) else ["--user-group"]
        yield ["useradd", *options, *own_group, *(["--uid", str(uid)] if uid else []), name]
        return
    if account.pw_uid == 0:
        raise XpuciError(f"{name} has the uid 0, and a runner must not be root. Choose another runner_user_name.")
    if uid and uid != account.pw_uid:
        yield ["usermod", "--uid", str(uid), name]
    gids = os.getgrouplist(name, account.pw_gid)
    if lacking := [group for group in groups if not (entry := _find(grp.getgrnam, group)) or entry.gr_gid not in gids]:
        yield ["usermod", "--append", "--groups", ",".join(lacking), name]
    if "docker" not in groups and (docker := _find(grp.getgrnam, "docker")) and name in docker.gr_mem:
        yield ["gpasswd", "--delete", name, "docker"]


def _find(look_up: Callable[[Any], _Entry], key: str | int) -> _Entry | None:
    with contextlib.suppress(KeyError):
        return look_up(key)
    return None
