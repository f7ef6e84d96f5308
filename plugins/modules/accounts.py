"""Creates the runners' accounts, with their groups and their Hugging Face files."""

from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils import adapter
from ..module_utils.xpuci.cycle import service
from ..module_utils.xpuci.provision import accounts, home

SPEC = {
    "wish": {"type": "dict", "required": True},
    "huggingface_token": {"default": "", "no_log": True},
    **adapter.DRAIN_TIMEOUT,
}


def work(module: AnsibleModule) -> dict[str, Any]:
    wish, token = module.params["wish"], (module.params["huggingface_token"] or "").strip()
    commands, warnings = accounts.plan(wish["users"], wish["groups"], wish["render_gid"])
    if commands and not module.check_mode:
        service.quiesce("changing users and groups", module.params["drain_timeout"])
        accounts.carry_out(commands)
    homes = [
        home.ensure_huggingface(user["name"], token, module.check_mode) for user in wish["users"] if wish["huggingface"]
    ]
    return {
        "changed": bool(commands) or any(homes),
        "commands": [" ".join(it) for it in commands],
        "warnings": warnings,
    }


if __name__ == "__main__":
    adapter.run(SPEC, work)
