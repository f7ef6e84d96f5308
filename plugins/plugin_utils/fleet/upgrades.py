"""One host's way through upgrade.yml: what is due, and what became of it."""

from dataclasses import replace

from ...module_utils.xpuci.spec.judgement import Ending, Outcome
from ...module_utils.xpuci.spec.work import Work
from ..plan import preflight, stack, steps, whole
from ..plan.host import Host
from ..plan.whole import Plan
from .notes import Upgrade, UpgradeState

# These tell the admin more than "failed" does.
_NAMED_FAILURES = (Ending.ROLLED_BACK, Ending.HELD, Ending.REBOOT)


def plan_for(host: Host) -> Plan:
    """A script or a hold alone is no upgrade, and would prove nothing on a canary. Such a plan keeps only warnings."""
    plan = whole.make(host, preflight.assess(host), steps.of_roles(stack.ROLES))
    if stack.planned(plan.steps):
        return plan
    return replace(plan, steps={name: Work(warnings=work.warnings) for name, work in plan.steps.items()})


def planned(plan: Plan) -> Upgrade:
    if lines := dict.fromkeys(f"{change.kind.value} {change.text}" for change in stack.planned(plan.steps)):
        return Upgrade(UpgradeState.PLANNED, "; ".join(lines))
    return Upgrade(UpgradeState.UNCHANGED, "Nothing is due.")


def ended(outcome: Outcome | None, failure: str | None) -> Upgrade:
    """`failure` is the message of the task that failed, if one did."""
    outcome = outcome or Outcome(Ending.UNCHANGED)
    if failure is None:
        return Upgrade(UpgradeState(outcome.state.value), outcome.message, outcome.verdict)
    state = UpgradeState(outcome.state.value) if outcome.state in _NAMED_FAILURES else UpgradeState.FAILED
    return Upgrade(state, failure, outcome.verdict)
