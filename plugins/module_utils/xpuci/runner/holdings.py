"""Every registration that the disk holds, with what speaks for or against its being this machine's."""

from __future__ import annotations

from dataclasses import dataclass

from .. import machine
from ..cycle import state
from ..cycle.state import Phase
from ..machine import Standing
from . import records
from .records import Registration


@dataclass(frozen=True)
class Holding:
    registration: Registration
    # GitHub gives a registration one session at a time, and this host's listener has it.
    is_connected: bool
    is_rejected: bool
    # There is no stamp, and the host's name or machine id is newer than the registration.
    may_be_copied: bool


@dataclass(frozen=True)
class Holdings:
    standing: Standing
    is_stamp_current: bool
    by_name: dict[str, Holding]


def read() -> Holdings:
    """It reads every record, so that a damaged one stops the play before anything is changed."""
    registrations = [record.registration for record in records.load_all()]
    by_name = {it.name: Holding(it, _is_connected(it), is_rejected(it), may_be_copied(it)) for it in registrations}
    return Holdings(machine.standing(), machine.is_stamp_current(), by_name)


def is_rejected(runner: Registration) -> bool:
    """GitHub has turned our key away. If it still lists the id, another machine has replaced the runner."""
    return runner.id is not None and state.read_record(runner.name).rejected_id == runner.id


def may_be_copied(runner: Registration) -> bool:
    return machine.standing() is Standing.UNSTAMPED and machine.was_renamed_since(records.written_at(runner.name))


def _is_connected(runner: Registration) -> bool:
    now = state.read(runner.name)
    return now is not None and now.phase in (Phase.LISTENING, Phase.BUSY)
