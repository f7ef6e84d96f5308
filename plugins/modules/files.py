"""Writes root's files, several in one call. With `drain_timeout`, it drains the host before it changes one."""

from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils import adapter
from ..module_utils.xpuci.cycle import service
from ..module_utils.xpuci.provision import files

_FILE = {
    "path": {"type": "path", "required": True},
    # `raw` keeps JSON as the text that it is.
    "content": {"type": "raw"},
    # In place of `content`, for text that must not show in the output.
    "secret": {"type": "raw", "no_log": True},
    "mode": {"default": "0644"},
    "validate": {"type": "list", "elements": "str"},
}
SPEC = {
    "files": {"type": "list", "elements": "dict", "options": _FILE, "required": True},
    "drain_timeout": {"type": "int"},
    "daemon_reload": {"type": "bool", "default": False},
}


def work(module: AnsibleModule) -> dict[str, Any]:
    given = module.params

    def before_change() -> None:
        if given["drain_timeout"] is not None:
            service.quiesce("changing the runners' settings", given["drain_timeout"])

    wanted = [file | {"content": file["secret"] or file["content"]} for file in given["files"]]
    differences = files.ensure(wanted, before_change, module.check_mode)
    if differences and given["daemon_reload"] and not module.check_mode:
        service.systemctl("daemon-reload")
    secret = [file["path"] for file in wanted if file["secret"]]
    return {"changed": bool(differences), "diff": [it for it in differences if it["after_header"] not in secret]}


if __name__ == "__main__":
    adapter.run(SPEC, work)
