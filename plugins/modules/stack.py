"""Installs what was staged, proves it or rolls it back, and says when the host has to reboot."""

from dataclasses import asdict
from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils import adapter
from ..module_utils.xpuci.cycle import locks
from ..module_utils.xpuci.provision.apt import Apt
from ..module_utils.xpuci.upgrade import transaction
from ..module_utils.xpuci.upgrade.records import Plan

SPEC = {
    "step": {"choices": ["begin", "advance", "undo"], "required": True},
    "plans": {"type": "dict", "default": {}},
    "slowdown_limit": {"type": "int", "required": True},
    "images": {"type": "list", "elements": "str", "default": []},
    "trial_timeout": {"type": "int", "required": True},
    **adapter.DRAIN_TIMEOUT,
    **adapter.APT_TIMEOUT,
}


def work(module: AnsibleModule) -> dict[str, Any]:
    given = module.params
    plans = {role: Plan.from_json(plan) if plan else None for role, plan in given["plans"].items()}
    undo = given["step"] == "undo"
    if module.check_mode:
        plans |= transaction.rollback_plans() if undo else {}
        planned = ", ".join(f"{role}: {plan.target.name}" for role, plan in plans.items() if plan)
        return {"changed": bool(planned), "outcome": asdict(transaction.Outcome("planned", planned))}
    apt = Apt(given["apt_lock_timeout"])
    change = transaction.Transaction(
        apt, given["drain_timeout"], given["slowdown_limit"], given["images"], given["trial_timeout"]
    )
    with locks.stack():
        plans |= transaction.rollback_plans() if undo else {}
        outcome = change.advance() if given["step"] == "advance" else change.begin(plans, undo)
    warnings = [outcome.message] if outcome.state == "unchecked" else []
    return {"changed": outcome.state != "unchanged", "outcome": asdict(outcome), "warnings": warnings}


if __name__ == "__main__":
    adapter.run(SPEC, work)
