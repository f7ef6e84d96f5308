"""The host's side of the action `runners`: it reports on the runners' folders, and changes them as it is told."""

from functools import partial
from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils import adapter
from ..module_utils.xpuci.cycle import service
from ..module_utils.xpuci.runner import install, survey
from ..module_utils.xpuci.runner.records import Registration
from ..module_utils.xpuci.runner.release import Release

SPEC = {
    "step": {"choices": ["survey", "drain", "apply"], "required": True},
    "release": {"type": "dict", "required": True},
    "take_over": {"type": "list", "elements": "str", "default": []},
    "runners": {"type": "list", "elements": "dict", "default": []},
    "retire": {"type": "list", "elements": "str", "default": []},
    "secrets": {"type": "dict", "default": {}, "no_log": True},
    **adapter.DRAIN_TIMEOUT,
}


def work(module: AnsibleModule) -> dict[str, Any]:
    given, release = module.params, Release(**module.params["release"])
    quiesce = partial(service.quiesce, "changing the runners", given["drain_timeout"])
    if given["step"] == "survey":
        return {"survey": survey.host([Registration(**it) for it in given["runners"]], release, given["take_over"])}
    if given["step"] == "drain":
        quiesce()
        return {"records": survey.host([], release, [])["others"]}
    for task in given["runners"]:
        install.apply(
            task, given["secrets"].get(task["registration"]["name"], {}), release, given["take_over"], quiesce
        )
    # Last, so that a registration which fails has cost nothing.
    for name in given["retire"]:
        install.retire(name)
    install.prune_archives()
    return {"changed": True}


if __name__ == "__main__":
    adapter.run(SPEC, work)
