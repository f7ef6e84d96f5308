"""Returns the host's status, doctor and smoke findings as one report."""

from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils import adapter
from ..module_utils.xpuci.fleet import inspection

SPEC = {"level": {}, "images": {"type": "list", "elements": "str", "default": []}}


def work(module: AnsibleModule) -> dict[str, Any]:
    level = None if module.check_mode else module.params["level"]
    return {"report": inspection.whole(level, module.params["images"]).to_json()}


if __name__ == "__main__":
    adapter.run(SPEC, work)
