"""The runners' accounts and their groups."""

from __future__ import annotations

import grp
import os
import pwd
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial

from ..errors import XpuciError
from ..ownership import Claim, Handback
from . import account_claims, render_group, retirement
from .account_claims import ACCOUNTS, COMMENT, GROUPS, MEMBERSHIPS, Origin, find, membership
from .changes import Action, Changes, command
from .home import Home

# The groups that a runner gets from xpuci. They are created if nothing has done so yet.
STANDARD_GROUPS = ("render", "video", "docker")


@dataclass(frozen=True)
class User:
    name: str
    uid: int | None = None
    # The inventory spells the name out, which lends xpuci an account that is there already.
    is_named: bool = False


@dataclass(frozen=True)
class Wish:
    users: list[User]
    groups: list[str] = field(default_factory=list)
    # The admin's own choice, for which an existing group is renumbered. 0 leaves the id alone.
    render_gid: int | None = None
    # The profile's, which counts only for a group that xpuci creates.
    new_render_gid: int = 0
    # False takes xpuci's token back. None keeps it, because people pass a secret once and leave it out of later runs.
    huggingface: bool | None = None


def ensure(wish: Wish, token: str, quiesce: Callable[[], None], check_mode: bool) -> Changes:
    """Return what was changed, or would be."""
    done = Changes()
    # A new account's home can be looked at only once the account exists.
    for decide in (plan, _plan_homes):
        changes = decide(wish, token)
        if changes.descriptions and not check_mode:
            quiesce()
        if not check_mode:
            changes.carry_out()
        done.descriptions += changes.descriptions
        done.warnings += changes.warnings
    return done


def rehearse(wish: Wish) -> None:
    """Raise what `ensure` would. A group that is missing may yet come with a package."""
    plan(replace(wish, groups=[name for name in wish.groups if find(grp.getgrnam, name)]))


def plan(wish: Wish, token: str = "") -> Changes:
    changes = Changes()
    for name in wish.groups:
        if not find(grp.getgrnam, name):
            _create_group(changes, name, wish)
    if wish.render_gid is None:
        render_group.give_back(changes)
    elif wish.render_gid and render_group.NAME in wish.groups and render_group.exists():
        render_group.renumber(changes, wish.render_gid)
    for user in wish.users:
        holder = None if user.uid is None else find(pwd.getpwuid, user.uid)
        if holder and holder.pw_name != user.name:
            raise XpuciError(f"The uid {user.uid} for {user.name} belongs to {holder.pw_name}. Choose another.")
        if account := find(pwd.getpwnam, user.name):
            _update_account(changes, account, user, wish.groups)
        else:
            _create_account(changes, user, wish.groups)
    for name in _unused({user.name for user in wish.users}):
        retirement.plan(changes, name, token)
    return changes


def strip(name: str) -> None:
    """Take back what xpuci gave the account of a retired runner."""
    changes = Changes()
    retirement.plan(changes, name)
    changes.carry_out()


def strip_unused() -> None:
    for name in _unused(account_claims.seated()):
        strip(name)


def give_back(check_mode: bool, huggingface_token: str = "") -> Handback:
    """For a host whose runners are retired. By the inventory's token, a file from release 0.1.0 is known."""
    taken, restored, claimed = Changes(), Changes(), ACCOUNTS.read()
    made = [account for account in pwd.getpwall() if account_claims.has_our_comment(account)]
    given = {account.pw_name: retirement.given_groups(account) for account in made}
    for name in claimed:
        retirement.plan(taken, name, huggingface_token)
    for account in made:
        if account.pw_name not in claimed:
            Home(account, Origin.CREATED).withdraw(taken, huggingface_token)
    render_group.give_back(restored)
    if not check_mode:
        taken.carry_out()
        restored.carry_out()
    left = [f"The account {it.pw_name} and {it.pw_dir} stay: the home may hold data that you want." for it in made]
    left += [
        f"{it.pw_name} stays in the group {group}: xpuci did not put it there."
        for it in made
        for group in sorted(account_claims.listed_groups(it.pw_name) - given[it.pw_name])
    ]
    left += [f"The group {name} stays: files may have its id." for name in GROUPS.read() if find(grp.getgrnam, name)]
    return Handback(taken.descriptions, restored.descriptions, left + taken.warnings + restored.warnings)


def _unused(wanted: set[str] | None) -> list[str]:
    """A runner goes on taking jobs under its registered account until it has been moved or retired."""
    registered = account_claims.registered()
    if wanted is None or registered is None:
        return []
    return sorted(ACCOUNTS.read().keys() - wanted - registered)


def _plan_homes(wish: Wish, token: str) -> Changes:
    changes = Changes()
    for user in wish.users:
        if account := find(pwd.getpwnam, user.name):
            home = Home(account, account_claims.origin_of(account) or Origin.LENT)
            if wish.huggingface:
                home.provide(changes, token)
            elif wish.huggingface is False and home.is_claimed():
                home.withdraw(changes)
    return changes


def _create_group(changes: Changes, name: str, wish: Wish) -> None:
    if name not in STANDARD_GROUPS:
        raise XpuciError(f"runner_user_groups lists {name}, and the host has no such group. Create or remove it.")
    gid = wish.new_render_gid if wish.render_gid is None else wish.render_gid
    options = ["--system"]
    if name == render_group.NAME and gid:
        if not (holder := find(grp.getgrgid, gid)):
            options += ["--gid", str(gid)]
        elif wish.render_gid:
            changes.warnings.append(render_group.taken(holder))
    claim = partial(GROUPS.claim, {name: Claim()})
    changes.add(f"the group {name} is created", claim, command("groupadd", *options, name))


def _create_account(changes: Changes, user: User, groups: list[str]) -> None:
    own_group = find(grp.getgrnam, user.name)
    if own_group and own_group.gr_mem and not user.is_named:
        raise XpuciError(
            f"The host has a group {user.name} with members, whose files a new account of that name could read. "
            "Choose another runner_user_name."
        )
    options = ["--create-home", "--shell", "/bin/bash", "--comment", COMMENT, "--groups", ",".join(groups)]
    options += ["--gid", user.name] if own_group else ["--user-group"]
    if user.uid:
        options += ["--uid", str(user.uid)]
    changes.add(
        f"the account {user.name} is created",
        partial(ACCOUNTS.claim, {user.name: Claim(Origin.CREATED.value)}),
        _claim_memberships(user.name, set(groups)),
        command("useradd", *options, user.name),
    )


def _update_account(changes: Changes, account: pwd.struct_passwd, user: User, groups: list[str]) -> None:
    name, origin = user.name, account_claims.origin_of(account)
    if account.pw_uid == 0:
        raise XpuciError(f"{name} has the uid 0, and a runner must not be root. Choose another runner_user_name.")
    if origin is None and not user.is_named:
        raise XpuciError(
            f"The host has an account {name} that xpuci did not create, and jobs could read all its files. Choose "
            f"another runner_user_name. To run jobs in that account, set `runner_user_name: {name}`, or "
            f"`user: {name}` in the runner's entry of actions_runner_instances."
        )
    origin = origin or Origin.LENT
    # The first write also fixes what was inherited, before new registrations could pass for those of release 0.1.0.
    if name not in ACCOUNTS.read() or not ACCOUNTS.path.exists():
        changes.record(partial(ACCOUNTS.claim, {name: Claim(origin.value)}))
    if user.uid and user.uid != account.pw_uid:
        if origin is Origin.LENT:
            raise XpuciError(
                f"{name} has the uid {account.pw_uid}, and the inventory asks for {user.uid}. xpuci does not renumber "
                "an account that it did not create. Remove the uid from the inventory, or choose another account."
            )
        changes.add(f"{name} gets the uid {user.uid}", command("usermod", "--uid", str(user.uid), name))
    _update_memberships(changes, account, origin, set(groups))


def _update_memberships(changes: Changes, account: pwd.struct_passwd, origin: Origin, wanted: set[str]) -> None:
    name = account.pw_name
    gids, listed = os.getgrouplist(name, account.pw_gid), account_claims.listed_groups(name)
    claimed = account_claims.claimed_groups(name)
    # Release 0.1.0 gave its accounts what the inventory listed, and managed `docker` either way.
    ours = claimed | (listed & {*wanted, "docker"}) if origin is Origin.INHERITED else claimed
    if unrecorded := (ours & wanted) - claimed:
        changes.record(_claim_memberships(name, unrecorded))
    for group in sorted(wanted):
        if not (entry := find(grp.getgrnam, group)) or entry.gr_gid not in gids:
            join = command("usermod", "--append", "--groups", group, name)
            changes.add(f"{name} joins the group {group}", _claim_memberships(name, {group}), join)
    for group in sorted((ours & listed) - wanted):
        changes.add(f"{name} leaves the group {group}", command("gpasswd", "--delete", name, group))
    if dropped := claimed - wanted:
        changes.record(partial(MEMBERSHIPS.release, [membership(name, group) for group in dropped]))


def _claim_memberships(user: str, groups: set[str]) -> Action:
    return partial(MEMBERSHIPS.claim, {membership(user, group): Claim() for group in groups})
