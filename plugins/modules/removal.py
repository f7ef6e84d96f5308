"""Takes the job cycle and, on request, the stack off a host that has no runners left."""

from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils import adapter
from ..module_utils.xpuci.provision import removal
from ..module_utils.xpuci.provision.apt import Apt

SPEC = {"stack": {"type": "bool", "required": True}, **adapter.APT_TIMEOUT}


def work(module: AnsibleModule) -> dict[str, Any]:
    removed = removal.remove(module.params["stack"], Apt(module.params["apt_lock_timeout"]), module.check_mode)
    return {"changed": bool(removed), "removed": removed}


if __name__ == "__main__":
    adapter.run(SPEC, work)
