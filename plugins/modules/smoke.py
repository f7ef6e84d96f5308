"""Runs `xpuci smoke` for every runner that has no job, and fails with the reason."""

import contextlib
from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils import adapter
from ..module_utils.xpuci import config
from ..module_utils.xpuci.cycle import locks, state
from ..module_utils.xpuci.fleet import inspection
from ..module_utils.xpuci.health import verdict
from ..module_utils.xpuci.render import table, text

SPEC = {"level": {"required": True}, "images": {"type": "list", "elements": "str", "default": []}}


def work(module: AnsibleModule) -> dict[str, Any]:
    if module.check_mode:
        return {"skipped": True, "msg": "Check mode runs no kernel."}
    changed = _forget_other_images(module.params["images"])
    report = inspection.smoke(module.params["level"], module.params["images"])
    if not report.healthy:
        return {"failed": True, "changed": changed, "msg": table.render(report)}
    return {"changed": changed, "verdict": text.verdict(report)}


def _forget_other_images(images: list[str]) -> bool:
    """Or an image that was tried once, and that no job uses, would keep the cards out for good."""
    with contextlib.ExitStack() as seats:
        # A runner that is retrying the image just now would put the failure back.
        for seat in (config.load() or config.HostConfig()).seats:
            seats.enter_context(locks.borrow_seat(seat.name))
        changed = verdict.forget_images(keep=images)
    if changed:
        state.request_rechecks()
    return changed


if __name__ == "__main__":
    adapter.run(SPEC, work)
