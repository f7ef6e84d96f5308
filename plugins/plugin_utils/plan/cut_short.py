"""How a change to the stack goes on that an earlier run left in the journal."""

from collections.abc import Collection

from ...module_utils.xpuci.spec.installed import Installed
from ...module_utils.xpuci.spec.request import takes_a_boot
from ...module_utils.xpuci.spec.stack_records import Journal, Plan
from ...module_utils.xpuci.spec.work import Change, Kind, Work
from . import reboots
from .host import Host


def work(host: Host, journal: Journal, planned_anew: Collection[str]) -> Work:
    """The steps of the roles in `planned_anew` say for themselves what becomes of their packages."""
    stack, trial, reasons = host.facts.stack, journal.trial, []
    sets = ", ".join(f"{role} {plan.target.name}" for role, plan in journal.plans.items()) or "the stack"
    if stack.has_trial_failed:
        text = f"the rollback from {sets}, which was cut short, is finished"
        plans = [back for plan in journal.plans.values() if (back := plan.reverse())]
        if trial and stack.boot.running == trial.candidate:
            reasons.append(f"the host goes back to kernel {trial.proven}")
    else:
        text = f"the change to {sets}, which was cut short, is finished and checked, or else rolled back"
        plans = [plan for role, plan in journal.plans.items() if role not in planned_anew]
        if trial and not trial.armed:
            reasons.append(f"kernel {trial.candidate} takes effect at a boot")
    for plan in plans:
        reasons += _reasons_to_reboot(plan, host.facts.installed)
    brings_kernel = trial is not None and not trial.armed and not stack.has_trial_failed
    return Work([Change(Kind.PACKAGE, text)]) + reboots.work(host, reasons, brings_kernel)


def _reasons_to_reboot(plan: Plan, installed: Installed) -> list[str]:
    moving = [name for name, version in plan.target.packages.items() if installed.whole(name) != version]
    lacking = [name for name in plan.extras if not installed.whole(name)]
    going = [name for name in plan.remove if name in installed.versions]
    return takes_a_boot(plan.target.reboot_after, [*moving, *lacking, *plan.damaged], going)
