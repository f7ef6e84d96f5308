"""Merges settings into daemon.json, and keeps the engine running. It drains the host before a restart."""

from functools import partial
from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils import adapter
from ..module_utils.xpuci.cycle import service
from ..module_utils.xpuci.provision import docker

SPEC = {"live_restore": {"type": "bool", "required": True}, "options": {"type": "dict"}, **adapter.DRAIN_TIMEOUT}


def work(module: AnsibleModule) -> dict[str, Any]:
    given = module.params
    quiesce = partial(service.quiesce, "restarting Docker", given["drain_timeout"])
    before, after = docker.configure(given["live_restore"], given["options"] or {}, quiesce, module.check_mode)
    started = docker.start(module.check_mode)
    return {"changed": before != after or started, "diff": {"before": before, "after": after}}


if __name__ == "__main__":
    adapter.run(SPEC, work)
