"""Who will use the cards, with which groups, and which of their processes are running."""

from __future__ import annotations

import contextlib
import grp
import os
import pwd
import re
from collections.abc import Sequence
from dataclasses import dataclass

from ...hardware.files import read_text
from ..host_reader import Tree, lines_like

LISTENER = "Runner.Listener"
DEFAULT_RUNNER_USER = "gha-runner"
_FIRST_LOGIN_UID, _LAST_LOGIN_UID = 1000, 59999
_STATUS_LINES = lines_like(r"(?:Name|Uid|Gid|Groups):.*")
_NUMBER = r"[0-9]{1,10}"


@dataclass(frozen=True)
class Process:
    # Its folder's name in /proc.
    pid: str
    name: str
    uid: int
    gids: frozenset[int]


@dataclass(frozen=True)
class User:
    name: str
    uid: int
    # What a new login would get.
    gids: frozenset[int]


@dataclass(frozen=True)
class Accounts:
    users: dict[str, User]
    groups: dict[str, int]
    # Users who can log in.
    people: list[str]

    def group_name(self, gid: int) -> str:
        return next((name for name, number in self.groups.items() if number == gid), str(gid))

    def with_uid(self, uid: int) -> User | None:
        return next((user for user in self.users.values() if user.uid == uid), None)


def read_accounts(tree: Tree, wanted: Sequence[str], gids: Sequence[int]) -> Accounts | None:
    """On a live host, look up just the `wanted` users and `gids`, through NSS, so that LDAP accounts work."""
    if tree.live:
        tree.files["etc/passwd"], tree.files["etc/group"] = _look_up(wanted, gids)
        return _parse_accounts(tree.files["etc/passwd"], tree.files["etc/group"])
    passwd, group = tree.text("etc/passwd", _without_secrets), tree.text("etc/group", _without_secrets)
    if passwd is None or group is None:
        return None
    accounts = _parse_accounts(passwd, group)
    tree.garbled |= {
        path for path, read in (("etc/passwd", accounts.users), ("etc/group", accounts.groups)) if not read
    }
    return accounts if accounts.users and accounts.groups else None


def read_process(tree: Tree, pid: str) -> Process | None:
    # A process may end at any moment.
    status = tree.text(f"proc/{pid}/status", _STATUS_LINES, needed=False) or ""
    fields = dict(line.split(":", 1) for line in status.split("\n") if line)
    uids, gids, groups = (re.findall(_NUMBER, fields.get(name, "")) for name in ("Uid", "Gid", "Groups"))
    if not uids or "Groups" not in fields:
        return None
    return Process(pid, fields.get("Name", "").strip(), int(uids[0]), frozenset(map(int, gids[:1] + groups)))


def listeners(tree: Tree) -> list[str]:
    return [pid for pid in tree.peek("proc", "[0-9]*") if read_text(tree.locate(f"proc/{pid}/comm")) == LISTENER]


def unit_users(tree: Tree) -> list[str]:
    """The users of runners that were installed by hand."""
    units = [f"etc/systemd/system/{name}" for name in tree.peek("etc/systemd/system", "actions.runner.*.service")]
    lines = (tree.text(unit, lines_like(r"User=\S+")) for unit in units)
    homes = [name for name in tree.peek("home") if tree.is_folder(f"home/{name}/actions-runner")]
    return [line.rpartition("=")[2] for line in lines if line] or homes


def _look_up(wanted: Sequence[str], gids: Sequence[int]) -> tuple[str, str]:
    users = []
    for name in dict.fromkeys(wanted):
        with contextlib.suppress(KeyError, ValueError):
            users.append(pwd.getpwnam(name))
    memberships = {user.pw_name: os.getgrouplist(user.pw_name, user.pw_gid) for user in users}
    groups = ["root:x:0:"]
    for gid in sorted({*gids, *(gid for own in memberships.values() for gid in own)} - {0}):
        with contextlib.suppress(KeyError):
            members = ",".join(name for name, own in memberships.items() if gid in own)
            groups.append(f"{grp.getgrgid(gid).gr_name}:x:{gid}:{members}")
    lines = [f"{user.pw_name}:x:{user.pw_uid}:{user.pw_gid}:::" for user in users]
    return "\n".join(lines or ["root:x:0:0:::"]), "\n".join(groups)


def _without_secrets(text: str) -> str:
    """Drop the password field, and the full name and home of a passwd line."""
    lines = []
    for row in (line.strip().split(":") for line in text.split("\n")):
        if row[2:]:
            kept = [row[0], "x", *row[2:4]]
            if row[6:]:
                kept += ["", "", row[6]]
            lines.append(":".join(kept))
    return "\n".join(lines)


def _parse_accounts(passwd: str, group: str) -> Accounts:
    groups = re.findall(rf"^([^:\n]+):x:({_NUMBER}):([^:\n]*)$", group, re.MULTILINE)
    member_of: dict[str, set[int]] = {}
    for _, gid, members in groups:
        for member in members.split(","):
            member_of.setdefault(member.strip(), set()).add(int(gid))
    users, people = {}, []
    for name, uid, gid, rest in re.findall(rf"^([^:\n]+):x:({_NUMBER}):({_NUMBER})(.*)$", passwd, re.MULTILINE):
        users[name] = User(name, int(uid), frozenset({int(gid), *member_of.get(name, ())}))
        if _FIRST_LOGIN_UID <= int(uid) <= _LAST_LOGIN_UID and not rest.endswith(("nologin", "false")):
            people.append(name)
    return Accounts(users, {name: int(gid) for name, gid, _ in groups}, people)
