"""Installs the host tool, which the action of this name has packed."""

import base64
from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils import adapter
from ..module_utils.xpuci.provision import tool

# Not a secret, but far too long for the host's log.
SPEC = {"packed": {"no_log": True}}


def work(module: AnsibleModule) -> dict[str, Any]:
    installed = tool.install(base64.b64decode(module.params["packed"]), module.check_mode)
    return {"changed": tool.open_folders(module.check_mode) or installed}


if __name__ == "__main__":
    adapter.run(SPEC, work)
