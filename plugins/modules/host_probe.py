"""Reads the host once for all roles. The action of this name says what the jobs need."""

from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils import adapter
from ..module_utils.xpuci.hardware import pci
from ..module_utils.xpuci.provision import host, in_use, job_paths

SPEC = {"needed": {"type": "list", "elements": "dict", "default": []}, "data_folder": {"default": ""}}


def work(module: AnsibleModule) -> dict[str, Any]:
    needed = [job_paths.Needs(**it) for it in module.params["needed"]]
    probed = host.probe(needed, module.params["data_folder"])
    return {"host": probed, "in_use": in_use.survey(pci.find_cards())}


if __name__ == "__main__":
    adapter.run(SPEC, work)
