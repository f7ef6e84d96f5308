"""The id of the group `render`, which xpuci changes only on request."""

from __future__ import annotations

import grp
import pwd
from functools import partial

from .. import processes
from ..ownership import Claim, Ledger
from .account_claims import find, has_our_comment
from .changes import Action, Changes, command

NAME = "render"
# It keeps the former id and the members, so that they can still read the files that have that id, and no other group
# gets it. Its name lacks "render" because some workflows search /etc/group for that word.
KEEPER = "xpuci-former-gid"
IDS = Ledger("group-ids")
_PROCESSES_NAMED = 5


def exists() -> bool:
    return find(grp.getgrnam, NAME) is not None


def renumber(changes: Changes, gid: int) -> None:
    group, holder, claim = grp.getgrnam(NAME), find(grp.getgrgid, gid), IDS.read().get(NAME)
    if group.gr_gid == gid:
        return
    if claim and claim.before == str(gid):
        give_back(changes)
        return
    if holder:
        changes.warnings.append(taken(holder))
        return
    actions: list[Action] = [partial(IDS.claim, {NAME: Claim(str(gid), str(group.gr_gid))})]
    keeper = find(grp.getgrnam, KEEPER)
    if keeper and claim is None:
        changes.refusals.append(
            f"render keeps its id, because the group {KEEPER} is in the way. Rename or delete that."
        )
        return
    if keeper is None:
        actions.append(command("groupadd", "--non-unique", "--gid", str(group.gr_gid), KEEPER))
    # A run that was cut short may have left it without its members.
    if keeper is None or keeper.gr_gid == group.gr_gid:
        actions.append(command("gpasswd", "--members", ",".join(_people_in(group)), KEEPER))
    kept = "" if keeper else f"; the new group {KEEPER} keeps the old one"
    description = f"render's id changes from {group.gr_gid} to {gid}{kept}"
    changes.add(description, *actions, *_set_id(gid), disturbs_others=True)
    _warn_of_processes(changes, group.gr_gid)


def give_back(changes: Changes) -> None:
    """The warnings say what stays."""
    if (claim := IDS.read().get(NAME)) is None:
        return
    group, former = find(grp.getgrnam, NAME), int(claim.before or 0)
    holder = find(grp.getgrgid, former)
    if group is None or group.gr_gid not in (int(claim.value), former):
        changes.warnings.append(f"render does not get its id {former} back: someone has changed the group since.")
    elif holder and holder.gr_name not in (NAME, KEEPER):
        changes.warnings.append(f"render keeps the id {group.gr_gid}: {holder.gr_name} now has its former id {former}.")
    else:
        if group.gr_gid != former:
            changes.add(f"render has its id {former} again", *_set_id(former), disturbs_others=True)
            changes.warnings.append(f"Files that were given to render meanwhile keep the id {group.gr_gid}.")
            _warn_of_processes(changes, group.gr_gid)
        if find(grp.getgrnam, KEEPER):
            # Without --force, groupdel refuses if render, which has the same id, is someone's primary group.
            changes.add(f"the group {KEEPER} is deleted", command("groupdel", "--force", KEEPER))
    changes.record(partial(IDS.release, [NAME]))


def taken(holder: grp.struct_group) -> str:
    return (
        f"The group {holder.gr_name} has the id {holder.gr_gid}, so render does not get it. A workflow that passes "
        f"only `--group-add {holder.gr_gid}` gets no cards; use `xpuci docker-args` there."
    )


def _set_id(gid: int) -> list[Action]:
    return [
        command("groupmod", "--non-unique", "--gid", str(gid), NAME),
        # udev looks a group's id up when it reads its rules.
        command("udevadm", "control", "--reload"),
        command("udevadm", "trigger", "--subsystem-match=drm", "--settle"),
    ]


def _people_in(group: grp.struct_group) -> list[str]:
    accounts = pwd.getpwall()
    members = {*group.gr_mem, *(account.pw_name for account in accounts if account.pw_gid == group.gr_gid)}
    return sorted(members - {account.pw_name for account in accounts if has_our_comment(account)})


def _warn_of_processes(changes: Changes, gid: int) -> None:
    # Root needs no group, and the runners start afresh after the drain.
    unaffected = {"0", *(str(account.pw_uid) for account in pwd.getpwall() if has_our_comment(account))}
    found = [
        f"{pid} ({processes.status(pid, 'Name')})"
        for pid in processes.everyone()
        if str(gid) in processes.status(pid, "Groups").split() and unaffected.isdisjoint(_uids(pid)[:1])
    ]
    if found:
        changes.warnings.append(
            f"Running processes have render's earlier id {gid} ({len(found)} in all): "
            f"{', '.join(found[:_PROCESSES_NAMED])}. They keep the cards that they have open, and can open no other "
            "until their users log in again or their containers are made anew."
        )


def _uids(pid: int) -> list[str]:
    return processes.status(pid, "Uid").split()
