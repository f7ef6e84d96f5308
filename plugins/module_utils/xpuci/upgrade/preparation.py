"""Brings apt's sources and the deb cache to where one role's packages can be installed."""

from collections.abc import Callable

from ..provision import foreign_sources, software, sources
from ..provision.apt import Apt
from ..spec import package_lines
from ..spec.apt_source import rivals
from ..spec.orders import PreparePackages
from ..spec.replies import Prepared
from ..spec.set_comparison import SetComparison
from ..spec.stack_records import Plan
from ..spec.work import Change, Kind
from . import deb_cache, footprint, planner


def prepare(order: PreparePackages, apt: Apt, quiesce: Callable[[], None]) -> Prepared:
    """If it refuses or fails, apt's sources are as they were."""
    comparison = planner.compare(order.role, order.request, order.replace_existing)
    reason, plan = comparison.reason(), None
    with sources.undone_on_failure():
        work = software.ensure_sources(order.sources, order.request.vendors, apt, quiesce)
        if reason:
            plan = footprint.noted(planner.Planner(comparison, apt, order.allow_no_rollback).plan())
            work.changes += [Change(Kind.PACKAGE, reason), *_lines(plan, comparison)]
    if order.replace_existing:
        # Last, because the files of the driver that is replaced come from these sources.
        unwanted = rivals(foreign_sources.entries(), order.sources, order.request.vendors)
        foreign_sources.switch_off(unwanted)
        work.changes += package_lines.switched_off(unwanted)
    work.warnings += apt.warnings
    return Prepared(work, plan, deb_cache.verified())


def _lines(plan: Plan, comparison: SetComparison) -> list[Change]:
    after = {**plan.target.packages, **deb_cache.versions_in(plan.extras), **dict.fromkeys(plan.remove)}
    moves = package_lines.moves(after, comparison.installed, comparison.theirs.packages)
    return moves + package_lines.reinstalls(plan.damaged)
