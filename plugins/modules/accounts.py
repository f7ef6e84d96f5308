"""Creates the runners' accounts, with their groups and their Hugging Face files, and retires those that none uses.

With `rehearse`, it only finds out whether it could.
"""

from functools import partial
from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils import adapter
from ..module_utils.xpuci import shapes
from ..module_utils.xpuci.cycle import service
from ..module_utils.xpuci.provision import accounts

SPEC = {
    "wish": {"type": "dict", "required": True},
    "huggingface_token": {"default": "", "no_log": True},
    "rehearse": {"type": "bool", "default": False},
    **adapter.DRAIN_TIMEOUT,
}


def work(module: AnsibleModule) -> dict[str, Any]:
    given = module.params
    wish, token = shapes.build(accounts.Wish, given["wish"]), (given["huggingface_token"] or "").strip()
    if given["rehearse"]:
        accounts.rehearse(wish)
        return {"changed": False}
    quiesce = partial(service.quiesce, "changing users and groups", given["drain_timeout"])
    done = accounts.ensure(wish, token, quiesce, module.check_mode)
    return {
        "changed": bool(done.descriptions),
        "changes": done.descriptions,
        "diff": {"prepared": "\n".join(done.descriptions)},
        "warnings": done.warnings,
    }


if __name__ == "__main__":
    adapter.run(SPEC, work)
