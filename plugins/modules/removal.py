"""Takes xpuci off a host that has no runners left, and says what it removed, gave back and left."""

from dataclasses import asdict
from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils import adapter
from ..module_utils.xpuci.cycle import service
from ..module_utils.xpuci.provision.apt import Apt
from ..module_utils.xpuci.provision.removal import Removal

SPEC = {
    "stack": {"type": "bool", "required": True},
    "huggingface_token": {"default": "", "no_log": True},
    **adapter.DRAIN_TIMEOUT,
    **adapter.APT_TIMEOUT,
}


def work(module: AnsibleModule) -> dict[str, Any]:
    given = module.params
    if not module.check_mode:
        # A runner that was installed by hand may be using the driver that is about to go.
        service.quiesce("removing xpuci", given["drain_timeout"])
    token = (given["huggingface_token"] or "").strip()
    removal = Removal(given["stack"], Apt(given["apt_lock_timeout"]), token, module.check_mode)
    removal.run()
    result = {"changed": removal.handback.changed, "report": asdict(removal.handback)}
    if removal.failures:
        unfinished = "The removal is not finished, so xpuci's record stays for the next run."
        return result | {"failed": True, "msg": "\n".join([*removal.failures, unfinished])}
    return result


if __name__ == "__main__":
    adapter.run(SPEC, work)
