"""The accounts that the inventory asks for."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from .config import Seat
from .work import Change, Work


@dataclass(frozen=True)
class Account:
    """One runner's."""

    runner: str
    name: str
    uid: int | None = None
    # The inventory spells the name out, which lends xpuci an account that is there already.
    is_named: bool = False
    # The other spellings that xpuci may have given this runner's account.
    may_keep: tuple[str, ...] = ()

    def on_host(self, seats: Sequence[Seat]) -> Account:
        """An account is spelt one way with actions_runner_instances and another way without.

        That alone is no reason to move a runner to a new account, away from its token and caches.
        """
        had = next((seat.user for seat in seats if seat.name.lower() == self.runner.lower()), None)
        return replace(self, name=had, is_named=False) if had in self.may_keep else self


@dataclass(frozen=True)
class WantedAccounts:
    users: list[Account]
    groups: list[str] = field(default_factory=list)
    # The admin's own choice, for which an existing group is renumbered. 0 leaves the id alone.
    render_gid: int | None = None
    # The profile's, which counts only for a group that xpuci creates.
    new_render_gid: int = 0
    # False takes xpuci's token back. None keeps it, because people pass a secret once and leave it out of later runs.
    huggingface: bool | None = None


@dataclass(frozen=True)
class Token:
    """What the Hugging Face token file is to hold. It is false if the inventory has no token."""

    sha256: str
    # None for a read of the host, which only compares.
    content: str | None = field(default=None, repr=False)

    @classmethod
    def of(cls, token: str) -> Token:
        content = f"{token.strip()}\n" if token.strip() else ""
        return cls(hashlib.sha256(content.encode()).hexdigest(), content)

    def __bool__(self) -> bool:
        return self.sha256 != NO_TOKEN.sha256


NO_TOKEN = Token.of("")


@dataclass(frozen=True)
class AccountsQuestion:
    """The accounts as far as the inventory alone decides them."""

    wanted: WantedAccounts
    # The groups that they also get if the host has a card.
    card_groups: list[str] = field(default_factory=list)
    token: Token = NO_TOKEN

    def on_host(self, seats: Sequence[Seat], has_cards: bool) -> WantedAccounts:
        groups = [*self.card_groups, *self.wanted.groups] if has_cards else self.wanted.groups
        users = [user.on_host(seats) for user in self.wanted.users]
        return replace(self.wanted, users=users, groups=list(dict.fromkeys(groups)))


@dataclass(frozen=True)
class AccountFacts:
    work: Work = field(default_factory=Work)
    # Those of the wanted accounts that the host lacks.
    missing_accounts: list[str] = field(default_factory=list)
    # Those of the wanted groups that the host lacks, and that xpuci does not create.
    missing_groups: list[str] = field(default_factory=list)
    # What the accounts that the inventory no longer names will lose, once their runners are moved or retired.
    once_unused: list[Change] = field(default_factory=list)


def no_such_group(name: str) -> str:
    return f"runner_user_groups lists {name}, and the host has no such group. Create or remove it."


@dataclass(frozen=True)
class Needs:
    """What the jobs of one account cannot do without."""

    account: Account
    # The groups that the play gives it.
    groups: list[str] = field(default_factory=list)
    hooks: list[str] = field(default_factory=list)
    # By the variable that names each.
    folders: dict[str, str] = field(default_factory=dict)
