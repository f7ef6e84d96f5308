"""A host's answers to the orders that need to say more than the work that was done."""

from dataclasses import dataclass, field

from ..ownership import Handback
from .registration import Registration
from .stack_records import Plan
from .work import Change, Kind, Work

FORGOTTEN_FAILURES = Change(
    Kind.REMOVAL, "the failures in images that smoke_images does not list", waits_for_jobs=False
)


@dataclass(frozen=True)
class Prepared:
    work: Work
    # None if the role's packages need nothing.
    plan: Plan | None
    # As `deb_cache.verified` gives them.
    verified_files: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Checked:
    work: Work
    # Lines for the admin.
    summary: list[str]


@dataclass(frozen=True)
class Resumed:
    work: Work
    # What still keeps the runners offline.
    obstacles: list[str]


@dataclass(frozen=True)
class Fetched:
    # The controller knows whether the runner can do without the archive.
    problem: str | None = None


@dataclass(frozen=True)
class Drained:
    # Until the host is drained, an ephemeral runner's id may change.
    held: list[Registration]


@dataclass(frozen=True)
class RunnersChanged:
    # Where a disk stays mounted that a retired runner used.
    mounts: list[str]


@dataclass(frozen=True)
class Removed:
    handback: Handback
    failures: list[str]
