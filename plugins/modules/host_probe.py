"""Reads the host once for all roles."""

from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils import adapter
from ..module_utils.xpuci.provision import host

SPEC: dict[str, Any] = {}


def work(_: AnsibleModule) -> dict[str, Any]:
    return {"host": host.probe()}


if __name__ == "__main__":
    adapter.run(SPEC, work)
