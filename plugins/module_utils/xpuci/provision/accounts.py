"""The runners' accounts and their groups."""

from __future__ import annotations

import grp
import os
import pwd
import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from ..errors import XpuciError
from ..hardware.files import read_text
from ..ownership import Claim, Handback
from ..spec.accounts import NO_TOKEN, Account, AccountFacts, AccountsQuestion, Token, WantedAccounts, no_such_group
from ..spec.config import Seat
from ..spec.work import Work
from . import account_claims, render_group, retirement
from .account_claims import ACCOUNTS, COMMENT, GROUPS, MEMBERSHIPS, Origin, find, membership
from .changes import Action, Changes, command
from .home import Home

# The groups that a runner gets from xpuci. They are created if nothing has done so yet.
STANDARD_GROUPS = ("render", "video", "docker")
USERADD_DEFAULTS = Path("/etc/default/useradd")


def ensure(wanted: WantedAccounts, token: Token, quiesce: Callable[[], None]) -> Work:
    changes = plan(wanted, token)
    changes.refusals += map(no_such_group, _missing_groups(wanted))
    changes.carry_out(quiesce)
    # What is done in a home is done as its account, which may only now exist.
    homes = _plan_homes(wanted, token)
    homes.carry_out(quiesce)
    return changes.work + homes.work


def survey(question: AccountsQuestion, seats: Sequence[Seat], has_cards: bool) -> AccountFacts:
    """What `ensure` would do or refuse. A missing group is only named, since it may yet come with a package."""
    wanted, token = question.on_host(seats, has_cards), question.token
    missing = [user.name for user in wanted.users if not find(pwd.getpwnam, user.name)]
    later = Changes()
    try:
        work = plan(wanted, token).work + _plan_homes(wanted, token).work
        needed = {user.name for user in wanted.users}
        for name in sorted(ACCOUNTS.read().keys() - needed - set(_unused(needed))):
            retirement.plan(later, name)
    except (XpuciError, OSError) as error:
        work = Work(refusals=[str(error)])
    return AccountFacts(work, missing, _missing_groups(wanted), later.listed)


def plan(wanted: WantedAccounts, token: Token = NO_TOKEN) -> Changes:
    changes = Changes()
    for name in wanted.groups:
        if name in STANDARD_GROUPS and not find(grp.getgrnam, name):
            _create_group(changes, name, wanted)
    if wanted.render_gid is None:
        render_group.give_back(changes)
    elif wanted.render_gid and render_group.NAME in wanted.groups and render_group.exists():
        render_group.renumber(changes, wanted.render_gid)
    for user in wanted.users:
        account = find(pwd.getpwnam, user.name)
        if refusal := _refusal(user, account):
            changes.refusals.append(refusal)
        elif account:
            _update_account(changes, account, user, wanted.groups)
        else:
            _create_account(changes, user, wanted)
    for name in _unused({user.name for user in wanted.users}):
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
    token = Token.of(huggingface_token)
    for name in claimed:
        retirement.plan(taken, name, token)
    for account in made:
        if account.pw_name not in claimed:
            Home(account, Origin.CREATED).withdraw(taken, token)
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


def _unused(needed: set[str] | None) -> list[str]:
    """A runner goes on taking jobs under its registered account until it has been moved or retired."""
    registered = account_claims.registered()
    if needed is None or registered is None:
        return []
    return sorted(ACCOUNTS.read().keys() - needed - registered)


def _missing_groups(wanted: WantedAccounts) -> list[str]:
    return [name for name in wanted.groups if name not in STANDARD_GROUPS and not find(grp.getgrnam, name)]


def _plan_homes(wanted: WantedAccounts, token: Token) -> Changes:
    changes = Changes()
    for user in wanted.users:
        if account := find(pwd.getpwnam, user.name):
            home = Home(account, account_claims.origin_of(account) or Origin.LENT)
            if wanted.huggingface:
                home.provide_cache(changes)
                home.provide_token(changes, token)
            elif wanted.huggingface is False and home.is_claimed():
                home.withdraw(changes)
        elif wanted.huggingface:
            Home(_future_account(user), Origin.CREATED).provide_token(changes, token)
    return changes


def _future_account(user: Account) -> pwd.struct_passwd:
    """As useradd will make it. Its home may be there already, from an account that was deleted."""
    parents = re.findall(r"(?m)^HOME=(/\S*)", read_text(USERADD_DEFAULTS) or "") or ["/home"]
    return pwd.struct_passwd((user.name, "x", user.uid or -1, -1, COMMENT, str(Path(parents[-1], user.name)), ""))


def _create_group(changes: Changes, name: str, wanted: WantedAccounts) -> None:
    gid = wanted.new_render_gid if wanted.render_gid is None else wanted.render_gid
    description, options = f"the group {name} is created", ["--system"]
    if name == render_group.NAME and gid:
        if not (holder := find(grp.getgrgid, gid)):
            description += f" with the id {gid}"
            options += ["--gid", str(gid)]
        elif wanted.render_gid:
            changes.warnings.append(render_group.taken(holder))
    changes.add(description, partial(GROUPS.claim, {name: Claim()}), command("groupadd", *options, name))


def _refusal(user: Account, account: pwd.struct_passwd | None) -> str | None:
    holder = None if user.uid is None else find(pwd.getpwuid, user.uid)
    if holder and holder.pw_name != user.name:
        return f"The uid {user.uid} for {user.name} belongs to {holder.pw_name}. Choose another."
    if account:
        return _refusal_to_use(user, account)
    own_group = find(grp.getgrnam, user.name)
    if own_group and own_group.gr_mem and not user.is_named:
        return (
            f"The host has a group {user.name} with members, whose files a new account of that name could read. "
            "Choose another runner_user_name."
        )
    return None


def _refusal_to_use(user: Account, account: pwd.struct_passwd) -> str | None:
    name, origin = user.name, account_claims.origin_of(account)
    if account.pw_uid == 0:
        return f"{name} has the uid 0, and a runner must not be root. Choose another runner_user_name."
    if origin is None and not user.is_named:
        return (
            f"The host has an account {name} that xpuci did not create, and jobs could read all its files. Choose "
            f"another runner_user_name. To run jobs in that account, set `runner_user_name: {name}`, or "
            f"`user: {name}` in the runner's entry of actions_runner_instances."
        )
    if user.uid and user.uid != account.pw_uid and origin in (None, Origin.LENT):
        return (
            f"{name} has the uid {account.pw_uid}, and the inventory asks for {user.uid}. xpuci does not renumber "
            "an account that it did not create. Remove the uid from the inventory, or choose another account."
        )
    return None


def _create_account(changes: Changes, user: Account, wanted: WantedAccounts) -> None:
    options = ["--create-home", "--shell", "/bin/bash", "--comment", COMMENT, "--groups", ",".join(wanted.groups)]
    options += ["--gid", user.name] if find(grp.getgrnam, user.name) else ["--user-group"]
    description = f"{user.name} is created"
    if user.uid:
        description += f" as uid {user.uid}"
        options += ["--uid", str(user.uid)]
    if wanted.huggingface:
        description += " with a Hugging Face cache"
    if wanted.groups:
        description += f"; groups: {', '.join(wanted.groups)}"
    changes.add(
        description,
        partial(ACCOUNTS.claim, {user.name: Claim(Origin.CREATED.value)}),
        _claim_memberships(user.name, set(wanted.groups)),
        command("useradd", *options, user.name),
    )


def _update_account(changes: Changes, account: pwd.struct_passwd, user: Account, groups: list[str]) -> None:
    name, origin = user.name, account_claims.origin_of(account) or Origin.LENT
    # The first write also fixes what was inherited, before new registrations could pass for those of release 0.1.0.
    if name not in ACCOUNTS.read() or not ACCOUNTS.path.exists():
        changes.record(partial(ACCOUNTS.claim, {name: Claim(origin.value)}))
    if user.uid and user.uid != account.pw_uid:
        changes.add(f"{name} gets the uid {user.uid}", command("usermod", "--uid", str(user.uid), name))
    _update_memberships(changes, account, origin, set(groups))


def _update_memberships(changes: Changes, account: pwd.struct_passwd, origin: Origin, needed: set[str]) -> None:
    name = account.pw_name
    gids, listed = os.getgrouplist(name, account.pw_gid), account_claims.listed_groups(name)
    claimed = account_claims.claimed_groups(name)
    # Release 0.1.0 gave its accounts what the inventory listed, and managed `docker` either way.
    ours = claimed | (listed & {*needed, "docker"}) if origin is Origin.INHERITED else claimed
    if unrecorded := (ours & needed) - claimed:
        changes.record(_claim_memberships(name, unrecorded))
    for group in sorted(needed):
        if not (entry := find(grp.getgrnam, group)) or entry.gr_gid not in gids:
            join = command("usermod", "--append", "--groups", group, name)
            changes.add(f"{name} joins the group {group}", _claim_memberships(name, {group}), join)
    for group in sorted((ours & listed) - needed):
        changes.add(f"{name} leaves the group {group}", command("gpasswd", "--delete", name, group))
    if dropped := claimed - needed:
        changes.record(partial(MEMBERSHIPS.release, [membership(name, group) for group in dropped]))


def _claim_memberships(user: str, groups: set[str]) -> Action:
    return partial(MEMBERSHIPS.claim, {membership(user, group): Claim() for group in groups})
