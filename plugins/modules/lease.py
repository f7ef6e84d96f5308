"""Takes or gives back the right to change the host. The action of this name says which run is asking."""

from dataclasses import asdict
from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils import adapter
from ..module_utils.xpuci.cycle import stop_timeout
from ..module_utils.xpuci.provision import lease
from ..module_utils.xpuci.upgrade import boot

SPEC = {"held": {"type": "bool", "required": True}, "run": {"type": "dict"}, "instead_of": {"type": "dict"}}


def work(module: AnsibleModule) -> dict[str, Any]:
    run, dead = lease.Run(**module.params["run"]), module.params["instead_of"]
    if not module.params["held"]:
        lease.release(run)
        return {}
    boot.renew_deadline()
    stop_timeout.cover_older_supervisors()
    other = lease.acquire(run, lease.Run(**dead) if dead else None)
    return {"other": asdict(other) if other else None}


if __name__ == "__main__":
    adapter.run(SPEC, work)
