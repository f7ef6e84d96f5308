"""Moves the big folders to xpuci_data_folder, or back if that is empty. It drains the host before it moves one."""

from functools import partial
from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils import adapter
from ..module_utils.xpuci.cycle import service
from ..module_utils.xpuci.data_folder import move, places

SPEC = {"folder": {"type": "str", "default": ""}, **adapter.DRAIN_TIMEOUT}


def work(module: AnsibleModule) -> dict[str, Any]:
    given = module.params
    quiesce = partial(service.quiesce, "moving folders for xpuci_data_folder", given["drain_timeout"])
    changed, plan = move.ensure(places.clean(given["folder"]), quiesce, module.check_mode)
    moves = [f"Move {it}." for it in plan.moves]
    return {"changed": changed, "moves": moves, "diff": {"prepared": "\n".join(moves)}, "warnings": plan.staying}


if __name__ == "__main__":
    adapter.run(SPEC, work)
