"""How the packages and links that a plan touches stand: to tell whether it still holds, and whether it has begun."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from .. import apt_locks, packages
from ..errors import XpuciError
from ..provision.apt import Apt
from ..spec.stack_records import Plan
from . import deb_cache

_ABSENT = "absent"


def of(plans: Iterable[Plan]) -> dict[str, str]:
    """Each package's version and each link's target. Other packages do not count: any program may move those."""
    installed, found = packages.require_installed(), {}
    for plan in plans:
        for name in (*plan.target.packages, *plan.extras, *plan.remove):
            if (package := installed.get(name)) is None:
                found[name] = _ABSENT
            else:
                found[name] = package.version if package.complete else f"{package.version}, half installed"
        for link in map(Path, plan.target.links):
            found[str(link)] = str(link.readlink()) if link.is_symlink() else _ABSENT
    return found


def noted(plan: Plan) -> Plan:
    return replace(plan, found=of([plan]))


def require_unmoved(plans: Sequence[Plan], apt: Apt) -> None:
    """Hours may lie between a plan and its install. What was installed meanwhile has no file for a rollback."""
    if not any(plan.found for plan in plans):
        return
    # Whoever holds the lock may be moving these very packages.
    apt_locks.wait(apt_locks.DPKG, time.monotonic(), apt.lock_timeout)
    now = of(plans)
    for plan in plans:
        for name, then in plan.found.items():
            if now[name] != then and now[name] != _wanted(plan, name):
                raise XpuciError(
                    f"{name} was {then} when {plan.target.name} was planned, and is {now[name]} now. "
                    "The set was not installed. Run the playbook again, to plan afresh."
                )


def _wanted(plan: Plan, name: str) -> str:
    if name in plan.extras:
        return deb_cache.describe(plan.extras[name])[1]
    return (plan.target.packages | plan.target.links).get(name, _ABSENT)
