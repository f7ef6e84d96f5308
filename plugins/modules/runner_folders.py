"""The host's side of the action `runners`: it reports on the runners' folders, and changes them as it is told."""

from functools import partial
from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils import adapter
from ..module_utils.xpuci.cycle import service
from ..module_utils.xpuci.runner import steps

SPEC = {
    "step": {"choices": ["survey", "forget", "fetch", "drain", "apply"], "required": True},
    "source": {"type": "dict", "required": True},
    "take_over": {"type": "list", "elements": "str", "default": []},
    "runners": {"type": "list", "elements": "dict", "default": []},
    "retire": {"type": "list", "elements": "str", "default": []},
    "secrets": {"type": "dict", "default": {}, "no_log": True},
    **adapter.DRAIN_TIMEOUT,
}


def work(module: AnsibleModule) -> dict[str, Any]:
    return steps.run(module.params, partial(service.quiesce, "changing the runners", module.params["drain_timeout"]))


if __name__ == "__main__":
    adapter.run(SPEC, work)
