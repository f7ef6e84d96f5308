"""Reads the host once for all roles, and asks it about the paths that the inventory names."""

from dataclasses import asdict
from typing import Any

from ..module_utils.xpuci.inventory import needs
from ..plugin_utils.action import Action


class ActionModule(Action):
    def work(self) -> dict[str, Any]:
        needed = [asdict(it) for it in needs.of_jobs(self.host_name, self.variables)]
        return self.module("host_probe", {"needed": needed})
