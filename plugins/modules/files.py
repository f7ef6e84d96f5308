"""Writes root's files, several in one call. With `drain_timeout`, it drains the host before it changes one."""

from typing import Any

from ..module_utils import adapter
from ..module_utils.xpuci.cycle import service
from ..module_utils.xpuci.provision import files

_FILE = {
    "path": {"type": "path", "required": True},
    # `raw` keeps JSON as the text that it is.
    "content": {"type": "raw"},
    "mode": {"default": "0644"},
    "validate": {"type": "list", "elements": "str"},
}
SPEC = {
    "files": {"type": "list", "elements": "dict", "options": _FILE, "required": True},
    "drain_timeout": {"type": "int"},
    "daemon_reload": {"type": "bool", "default": False},
}


def work(module: Any) -> dict[str, Any]:
    given = module.params

    def before_change() -> None:
        if given["drain_timeout"] is not None:
            service.quiesce("changing the runners' settings", given["drain_timeout"])

    differences = files.ensure(given["files"], before_change, module.check_mode)
    if differences and given["daemon_reload"] and not module.check_mode:
        service.systemctl("daemon-reload")
    return {"changed": bool(differences), "diff": differences}


if __name__ == "__main__":
    adapter.run(SPEC, work)
