"""Runs `xpuci smoke` for every runner that has no job, and fails with the reason."""

from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils import adapter
from ..module_utils.xpuci.fleet import inspection
from ..module_utils.xpuci.health import verdict
from ..module_utils.xpuci.render import table, text

SPEC = {"level": {"required": True}, "images": {"type": "list", "elements": "str", "default": []}}


def work(module: AnsibleModule) -> dict[str, Any]:
    if module.check_mode:
        return {"skipped": True, "msg": "Check mode runs no kernel."}
    # Or an image that was tried once, and that no job uses, would keep the cards out for good.
    changed = verdict.forget_images(keep=module.params["images"])
    report = inspection.smoke(module.params["level"], module.params["images"])
    if not report.healthy:
        return {"failed": True, "changed": changed, "msg": table.render(report)}
    return {"changed": changed, "verdict": text.verdict(report)}


if __name__ == "__main__":
    adapter.run(SPEC, work)
