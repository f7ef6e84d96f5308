"""Installs the packages that are missing, from sources whose keys are checked. It drains the host first."""

from functools import partial
from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils import adapter
from ..module_utils.xpuci import packages
from ..module_utils.xpuci.cycle import service
from ..module_utils.xpuci.provision import docker, software, sources
from ..module_utils.xpuci.provision.apt import Apt
from ..module_utils.xpuci.provision.sources import Source

SPEC = {
    "wish": {"type": "dict", "default": {"packages": {}, "sources": []}},
    "patterns": {"type": "list", "elements": "str", "default": []},
    **adapter.DRAIN_TIMEOUT,
    **adapter.APT_TIMEOUT,
}


def work(module: AnsibleModule) -> dict[str, Any]:
    given, apt = module.params, Apt(module.params["apt_lock_timeout"])
    docker.require_harmless(given["wish"]["packages"], packages.require_installed())
    quiesce = partial(service.quiesce, "installing packages", given["drain_timeout"])
    wanted = [Source(**source) for source in given["wish"]["sources"]]
    with sources.undone_on_failure():
        changes = software.ensure_sources(wanted, [], apt, quiesce, module.check_mode)
        changes += software.ensure(given["wish"]["packages"], given["patterns"], apt, quiesce, module.check_mode)
    return {"changed": bool(changes), "changes": changes, "warnings": apt.warnings}


if __name__ == "__main__":
    adapter.run(SPEC, work)
