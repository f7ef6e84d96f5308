"""Writes root's files, several in one call. With `drain_timeout`, it drains the host before it changes one."""

from pathlib import Path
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

    wanted = [
        files.File(Path(it["path"]), it["secret"] or it["content"], int(it["mode"], 8), it["validate"] or ())
        for it in given["files"]
    ]
    result = files.ensure(wanted, before_change, module.check_mode)
    if result.differences and given["daemon_reload"] and not module.check_mode:
        service.systemctl("daemon-reload")
    secret = [Path(file["path"]) for file in given["files"] if file["secret"]]
    diff = [
        {"before_header": str(it.path), "after_header": str(it.path), "before": it.before, "after": it.after}
        for it in result.differences
        if it.path not in secret
    ]
    return {"changed": bool(result.differences), "diff": diff, "warnings": result.warnings}


if __name__ == "__main__":
    adapter.run(SPEC, work)
