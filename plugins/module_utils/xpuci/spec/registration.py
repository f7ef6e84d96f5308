"""A runner's registration, and what a host holds of it."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum

from ..machine import Standing
from .release import Release, Source
from .work import Change, Kind

# An ephemeral runner has asked for an identity, and has had no answer. GitHub may have made it all the same.
UNKNOWN_ID = 0
FORGETTING = Change(Kind.REMOVAL, "the runners, keys and baselines of the machine that this disk was copied from")


class Step(str, Enum):
    # Labels and group may still change, in place.
    KEEP = "keep"
    # Use the identity that is in a folder on the host.
    ADOPT = "adopt"
    REGISTER = "register"


class Repair(str, Enum):
    PROGRAMS = "programs"
    IDENTITY = "identity"


@dataclass(frozen=True)
class Registration:
    name: str
    user: str
    url: str
    labels: list[str] = field(default_factory=list)
    default_labels: bool = True
    group: str | None = None
    ephemeral: bool = False
    self_update: bool = True
    # GitHub's numbers, where they are known.
    id: int | None = None
    group_id: int | None = None


@dataclass(frozen=True)
class WantedRunners:
    registrations: list[Registration] = field(default_factory=list)
    source: Source = field(default_factory=Source)
    # The folders of runners that were installed by hand.
    take_over: tuple[str, ...] = ()


@dataclass(frozen=True)
class Local:
    """What the host holds of one runner that the inventory wants."""

    held: Registration | None = None
    # A digest of the credential that an ephemeral runner has on the host.
    credential: str | None = None
    # The id of an identity that could be taken over, and its folder unless that is the runner's own.
    found: int | None = None
    found_in: str = ""
    # GitHub told the listener that it no longer has this registration.
    rejected: bool = False
    may_be_copied: bool = False
    leftovers: list[int] = field(default_factory=list)
    repairs: list[Repair] = field(default_factory=list)
    # The archive that the folder came from, and whether the host still has it.
    version: str = ""
    sha256: str = ""
    is_cached: bool = False
    # The version that the runner has updated itself to since then.
    updated_to: str = ""
    # The supervisor has been told where releases come from, as the inventory says it now.
    knows_source: bool = True


@dataclass(frozen=True)
class Holding:
    registration: Registration
    # GitHub gives a registration one session at a time, and this host's listener has it.
    is_connected: bool = False
    # GitHub has turned our key away. If it still lists the id, another machine has replaced the runner.
    is_rejected: bool = False
    # There is no stamp, and the host's name or machine id is newer than the registration.
    may_be_copied: bool = False


@dataclass(frozen=True)
class Holdings:
    """Every registration that the disk holds, with what speaks for or against its being this machine's."""

    standing: Standing = Standing.UNSTAMPED
    is_stamp_current: bool = False
    by_name: dict[str, Holding] = field(default_factory=dict)


@dataclass(frozen=True)
class RunnerSurvey:
    """For the controller to compare with GitHub. It carries no secret."""

    holdings: Holdings = field(default_factory=Holdings)
    # By name. For a copied disk, as it will be once it has forgotten the original.
    wanted: dict[str, Local] = field(default_factory=dict)


@dataclass(frozen=True)
class RunnerFacts:
    survey: RunnerSurvey = field(default_factory=RunnerSurvey)
    # The wanted runners whose units are stopped or disabled.
    not_started: list[str] = field(default_factory=list)
    # Why neither of these could be read.
    problem: str | None = None


@dataclass(frozen=True)
class Assignment:
    """What the controller has decided for one runner."""

    wanted: Registration
    step: Step
    replacing: bool
    # None leaves the programs as they are.
    release: Release | None
    # A registration token, or the credential that an ephemeral runner keeps.
    secrets: dict[str, str] = field(repr=False)


def starting(names: list[str]) -> list[Change]:
    return [Change(Kind.RUNNER, f"{name}: enable and start its unit", waits_for_jobs=False) for name in names]
