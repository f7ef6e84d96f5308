"""Merges settings into daemon.json, and keeps the engine available. It drains the host before a restart.

With `rehearse`, it only finds out whether it could, and whether `packages` could be installed. With `is_used`
false, it takes back what xpuci set.
"""

import json
from collections.abc import Callable
from functools import partial
from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils import adapter
from ..module_utils.xpuci import packages
from ..module_utils.xpuci.cycle import service
from ..module_utils.xpuci.provision import daemon_file, docker, docker_engine, docker_setup

SPEC = {
    # One piece of JSON: given a mapping, Ansible would blot out each of its numbers and words in every message.
    "settings": {"type": "json", "required": True, "no_log": True},
    "is_used": {"type": "bool", "default": True},
    "rehearse": {"type": "bool", "default": False},
    "packages": {"type": "dict", "default": {}},
    **adapter.DRAIN_TIMEOUT,
}


def work(module: AnsibleModule) -> dict[str, Any]:
    given = module.params
    explicit = json.loads(given["settings"])
    quiesce = partial(service.quiesce, "restarting Docker", given["drain_timeout"])
    if not given["is_used"]:
        return _take_back(quiesce, module.check_mode)
    docker_engine.require_unmasked()
    if given["rehearse"]:
        installed = packages.require_installed()
        docker.require_harmless(given["packages"], installed)
        if docker.engine_packages_due(given["packages"], installed):
            # Only the engine that is yet to come can judge the settings.
            daemon_file.read()
        else:
            docker_setup.configure(explicit, quiesce, check_mode=True)
        return {"changed": False}
    result = docker_setup.configure(explicit, quiesce, module.check_mode)
    started = docker_engine.keep_available(module.check_mode)
    return {
        "changed": result.changed or started,
        "diff": {"before": result.before, "after": result.after},
        "warnings": result.warnings,
    }


def _take_back(quiesce: Callable[[], None], check_mode: bool) -> dict[str, Any]:
    handback = docker_setup.give_back(check_mode=True)
    if not handback.changed:
        return {"changed": False}
    if not check_mode:
        quiesce()
        handback = docker_setup.give_back(check_mode=False)
    return {"changed": True, "changes": handback.removed + handback.restored, "warnings": handback.left}


if __name__ == "__main__":
    adapter.run(SPEC, work)
