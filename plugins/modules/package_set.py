"""Fetches and verifies what one role's packages need, and returns the plan. The module `stack` carries it out."""

from dataclasses import asdict, replace
from functools import partial
from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils import adapter
from ..module_utils.xpuci.cycle import locks, service
from ..module_utils.xpuci.provision.apt import Apt
from ..module_utils.xpuci.provision.sources import Source
from ..module_utils.xpuci.upgrade import footprint, preparation, transaction, trial
from ..module_utils.xpuci.upgrade.request import Request
from ..module_utils.xpuci.upgrade.stage import Staging

SPEC = {
    "role": {"required": True},
    "allow_no_rollback": {"type": "bool", "required": True},
    "replace_existing": {"type": "bool", "default": False},
    "wish": {"type": "dict", "required": True},
    **adapter.DRAIN_TIMEOUT,
    **adapter.APT_TIMEOUT,
}


def work(module: AnsibleModule) -> dict[str, Any]:
    given, wish, apt = module.params, module.params["wish"], Apt(module.params["apt_lock_timeout"])
    quiesce = partial(service.quiesce, "installing packages", given["drain_timeout"])
    request, wanted = Request.from_json(wish["request"]), [Source(**source) for source in wish["sources"]]
    with locks.stack():
        if not module.check_mode:
            transaction.mend(apt)
        staging = Staging(given["role"], request, apt, given["allow_no_rollback"], given["replace_existing"])
        if kernel := trial.asked_for_again(staging.request, staging.installed):
            staging.request.reboot_now = f"try kernel {kernel} again"
        prepared = preparation.prepare(staging, wanted, quiesce, module.check_mode)
        no_trial = trial.warning(request, staging.installed) if prepared.reason else None
        plan = asdict(footprint.noted(replace(prepared.plan, kernel=kernel))) if prepared.plan else None
    due = prepared.reason or transaction.unfinished()
    return {
        "changed": bool(prepared.reason or prepared.changed_sources),
        "due": f"{due} (with no trial boot)" if no_trial else due,
        "warnings": [*apt.warnings, *filter(None, [no_trial])],
        "plan": plan,
        "sources": prepared.changed_sources,
    }


if __name__ == "__main__":
    adapter.run(SPEC, work)
