"""Sets or lifts a drain."""

from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils import adapter
from ..module_utils.xpuci import config
from ..module_utils.xpuci.cycle import drain, state
from ..module_utils.xpuci.inventory import values

SPEC = {
    "state": {"choices": ["drained", "resumed"], "required": True},
    "owner": {"required": True},
    "reason": {"default": ""},
    "runners": {"type": "raw", "default": []},
    "force": {"type": "bool", "default": False},
    "drain_timeout": {"type": "int", "default": 0},
}


def work(module: AnsibleModule) -> dict[str, Any]:
    given, named = module.params, values.words(module.params["runners"])
    # One list may name the runners of several hosts.
    runners = [seat.name for seat in (config.load() or config.HostConfig()).seats if seat.name in named]
    if named and not runners:
        return {"warnings": [f"This host has none of the runners {', '.join(named)}."]}
    if given["state"] == "drained":
        owner, timeout = drain.person(given["owner"]), given["drain_timeout"]
        return {"changed": drain.drain(owner, given["reason"], runners, timeout, dry_run=module.check_mode)}
    changed = drain.resume(given["owner"], runners, given["force"], dry_run=module.check_mode)
    if not module.check_mode:
        state.request_rechecks(runners)
    return {"changed": changed, "obstacles": drain.obstacles(runners)}


if __name__ == "__main__":
    adapter.run(SPEC, work)
