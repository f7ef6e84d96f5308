"""/etc/xpuci/host.json: what this host must have, and who runs on which part of it."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from .. import paths, shapes, store
from ..errors import UsageError, XpuciError
from ..hardware.variables import NUMBERING_VARIABLES

SCHEMA = 1
# Holds the name of the runner, in every job.
NAME_VARIABLE = "XPUCI_RUNNER"
_REMEDY = "Rerun site.yml to write it again."


@dataclass(frozen=True)
class Seat:
    """One runner's share of the host."""

    name: str
    user: str
    # PCI addresses. None means every card of the host, with no affinity mask. An empty tuple means no card.
    cards: tuple[str, ...] | None = None
    numa_node: int | None = None
    environment: dict[str, str] = field(default_factory=dict)

    @property
    def numbering(self) -> dict[str, str]:
        return {name: value for name, value in self.environment.items() if name in NUMBERING_VARIABLES}


@dataclass(frozen=True)
class HostConfig:
    profile: str | None = None
    # PCI addresses of the cards that the host was provisioned with. Empty on a CPU host.
    cards: tuple[str, ...] = ()
    require_amx: bool = False
    docker: bool = True
    # Seconds that one card may take over one kernel.
    kernel_timeout: int = 60
    seats: tuple[Seat, ...] = ()
    # The ids of the checks that this host's jobs do not need.
    waived: tuple[str, ...] = ()

    def seat(self, name: str) -> Seat:
        for seat in self.seats:
            if seat.name == name:
                return seat
        known = ", ".join(seat.name for seat in self.seats) or "none"
        raise UsageError(f"This host has no runner named {name!r}. Its runners: {known}.")

    def cards_of(self, seat: Seat) -> tuple[str, ...]:
        return self.cards if seat.cards is None else seat.cards

    def require_cards(self, seat: Seat) -> None:
        """No mask can say "no card": to Intel's driver an empty one means every card, also the other runners'."""
        if self.cards and not self.cards_of(seat):
            raise XpuciError(
                f"{seat.name} has none of this host's cards. Give it `cards` in actions_runner_instances, or take it "
                "off that list, then rerun site.yml."
            )

    def to_json(self) -> dict[str, object]:
        fields = asdict(self)
        # Release 0.1.0 refuses a field that it does not know, and a changed file makes site.yml drain the host.
        if not self.waived:
            del fields["waived"]
        return fields

    def with_environments(self, environments: Mapping[str, dict[str, str]]) -> HostConfig:
        """A seat's numbering stays, so it is also in the file that all may read: a mask means nothing without it."""
        seats = (replace(seat, environment=seat.numbering | environments.get(seat.name, {})) for seat in self.seats)
        return replace(self, seats=tuple(seats))

    @classmethod
    def from_json(cls, fields: object) -> HostConfig:
        return shapes.build(_StoredHost, fields).opened()


@dataclass(frozen=True, kw_only=True)
class _StoredSeat(Seat):
    """A file must state the cards. Left out, they would count as every card."""

    cards: tuple[str, ...] | None = field()


@dataclass(frozen=True, kw_only=True)
class _StoredHost(HostConfig):
    """A file must state the cards and seats. Left out, they would make it the file of a CPU host."""

    cards: tuple[str, ...] = field()
    seats: tuple[_StoredSeat, ...] = field()

    def opened(self) -> HostConfig:
        seats = [Seat(**vars(seat)) for seat in self.seats]
        if self.cards and len(seats) > 1:
            # Release 0.1.0 stored null for a runner that had been left no card. Runners never share all cards.
            seats = [replace(seat, cards=seat.cards or ()) for seat in seats]
        return HostConfig(**{**vars(self), "seats": tuple(seats)})


@dataclass(frozen=True)
class _Environments:
    runners: dict[str, dict[str, str]]


def load(path: Path | None = None) -> HostConfig | None:
    """Return None on a machine that site.yml has not provisioned. Only root gets the runners' whole environments."""
    path = path or paths.HOST_CONFIG
    host, private = load_public(path), path.with_name(paths.ENVIRONMENTS.name)
    if host and os.access(private, os.R_OK):
        return host.with_environments(load_environments(private))
    return host


def load_public(path: Path) -> HostConfig | None:
    stored = store.read(path, SCHEMA, _StoredHost, _REMEDY)
    return stored.opened() if stored else None


def load_environments(path: Path) -> dict[str, dict[str, str]]:
    stored = store.read(path, SCHEMA, _Environments, _REMEDY)
    return stored.runners if stored else {}
