"""Which accounts and memberships are xpuci's."""

from __future__ import annotations

import contextlib
import enum
import grp
import pwd
from collections.abc import Callable
from typing import TypeVar

from ..errors import XpuciError
from ..ownership import Claim, Ledger
from ..runner import records
from ..spec import config

COMMENT = "xpuci runner"

_Entry = TypeVar("_Entry")
_Key = TypeVar("_Key", str, int)


class Origin(enum.Enum):
    CREATED = "created"
    # Release 0.1.0 created it, and kept no record of what it gave it.
    INHERITED = "inherited"
    # It was there before, and the inventory named it. It stays its owner's.
    LENT = "lent"


def find(look_up: Callable[[_Key], _Entry], key: _Key) -> _Entry | None:
    with contextlib.suppress(KeyError):
        return look_up(key)
    return None


def has_our_comment(account: pwd.struct_passwd) -> bool:
    return account.pw_gecos.split(",")[0] == COMMENT


def registered() -> set[str] | None:
    """The accounts of the host's registrations. None if a damaged file leaves that in doubt."""
    with contextlib.suppress(XpuciError):
        return {record.registration.user for record in records.load_all()}
    return None


def seated() -> set[str] | None:
    """The accounts of the host's seats, which are written before a runner is registered or moved. None as above."""
    with contextlib.suppress(XpuciError):
        return {seat.user for seat in (config.load() or config.HostConfig()).seats}
    return None


def _accounts_of_0_1_0() -> dict[str, Claim]:
    if registered() == seated() == set():
        # The accounts that outlast a removal have been retired already.
        return {}
    made = {account.pw_name: Claim(Origin.INHERITED.value) for account in pwd.getpwall() if has_our_comment(account)}
    return dict.fromkeys(registered() or (), Claim(Origin.LENT.value)) | made


# Each account that is in service, with its origin.
ACCOUNTS = Ledger("accounts", _accounts_of_0_1_0)
# Named as `membership` spells them.
MEMBERSHIPS = Ledger("memberships")
GROUPS = Ledger("groups")


def membership(user: str, group: str) -> str:
    return f"{user}:{group}"


def claimed_groups(user: str) -> set[str]:
    return {name.partition(":")[2] for name in MEMBERSHIPS.read() if name.partition(":")[0] == user}


def listed_groups(user: str) -> set[str]:
    """The groups that name the user as a member. An account's primary group does not."""
    return {group.gr_name for group in grp.getgrall() if user in group.gr_mem}


def origin_of(account: pwd.struct_passwd) -> Origin | None:
    """None for someone else's account that no runner has been given."""
    claim = ACCOUNTS.read().get(account.pw_name)
    if has_our_comment(account):
        return Origin.INHERITED if claim and claim.value == Origin.INHERITED.value else Origin.CREATED
    # Without the comment it may be a person's new account of the same name, whatever the claim says.
    return Origin.LENT if claim else None
