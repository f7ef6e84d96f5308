"""Brings apt's sources and the shelf to where one role's packages can be installed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ..provision import foreign_sources, software, sources
from ..provision.sources import Source
from .records import Plan
from .stage import Staging


@dataclass(frozen=True)
class Prepared:
    # What is due, if anything.
    reason: str | None
    # None in check mode too.
    plan: Plan | None
    changed_sources: list[str]


def prepare(staging: Staging, wanted: Sequence[Source], quiesce: Callable[[], None], check_mode: bool) -> Prepared:
    """If it refuses or fails, apt's sources are as they were."""
    reason, vendors = staging.reason(), staging.request.vendors
    with sources.undone_on_failure():
        changed = software.ensure_sources(wanted, vendors, staging.apt, quiesce, check_mode)
        plan = staging.plan() if reason and not check_mode else None
    if staging.replace_existing:
        # Last, because the files of the driver that is replaced come from these sources.
        changed += foreign_sources.switch_off(sources.rivals(foreign_sources.entries(), wanted, vendors), check_mode)
    return Prepared(reason, plan, changed)
