"""What is to be checked, and as whom: one runner's share of a host, or a machine that has no runners."""

from __future__ import annotations

import os
import pwd
from collections.abc import Iterable
from dataclasses import dataclass

from .. import process
from ..errors import CannotTellError
from ..findings import Check
from ..hardware import pci
from ..spec.config import HostConfig, Seat

MASK = "ZE_AFFINITY_MASK"


@dataclass(frozen=True)
class Target:
    host: HostConfig | None
    seat: Seat | None
    # None runs the programs as the caller.
    user: str | None
    environment: dict[str, str]
    # PCI addresses.
    cards: tuple[str, ...]
    # How many cards the whole host must have. 0 checks the CPU instead.
    expected: int
    require_amx: bool
    timeout: float

    @classmethod
    def of_seat(cls, host: HostConfig, seat: Seat) -> Target:
        """Root checks as the runner's user. Anyone else, such as a job, checks with their own environment."""
        user = seat.user if os.geteuid() == 0 else None
        environment = login_environment(user) | seat.environment if user else dict(os.environ)
        cards = host.cards_of(seat)
        return cls(host, seat, user, environment, cards, len(host.cards), host.require_amx, host.kernel_timeout)

    @classmethod
    def of_machine(cls, cpu_only: bool) -> Target:
        """Root can open any card, so under sudo the check runs as the user who called it."""
        cards = () if cpu_only else tuple(card.address for card in pci.find_cards())
        user = os.environ.get("SUDO_USER") if os.geteuid() == 0 else None
        environment = dict(os.environ) | (login_environment(user) if user else {})
        expected = 0 if cpu_only else max(len(cards), 1)
        return cls(None, None, user, environment, cards, expected, False, HostConfig().kernel_timeout)

    @property
    def has_own_cards(self) -> bool:
        """Whether it is limited to the cards that it was given, even if those are none."""
        return self.seat is not None and self.seat.cards is not None

    @property
    def needs_mask(self) -> bool:
        """To the driver, an empty mask means every card."""
        return self.has_own_cards and not self.environment.get(MASK)

    def waives(self, check: Check) -> bool:
        return self.host is not None and check.id in self.host.waived

    def strangers(self, addresses: Iterable[str]) -> list[str]:
        """Those of the devices that a runner with cards of its own should not see."""
        return sorted(set(addresses) - set(self.cards)) if self.has_own_cards else []


def login_environment(user: str) -> dict[str, str]:
    """Built from nothing, so that neither root's environment nor oneAPI's can reach a job."""
    try:
        home = pwd.getpwnam(user).pw_dir
    except KeyError:
        raise CannotTellError(f"The user {user} does not exist. Rerun site.yml to create it.") from None
    names = {"HOME": home, "USER": user, "LOGNAME": user}
    return {**names, "SHELL": "/bin/bash", "LANG": "C.UTF-8", "PATH": process.SYSTEM_PATH}
