"""Keeps two runs from changing one host at once."""

import os
import socket
import time
from typing import Any

from ..module_utils.xpuci.errors import XpuciError
from ..plugin_utils.action import Action


class ActionModule(Action):
    def work(self) -> dict[str, Any]:
        if self._task.check_mode:
            return {"changed": False}
        # Tasks run in children of ansible-playbook.
        run = {"controller": socket.gethostname(), "pid": os.getppid()}
        request = {"held": self.arguments["held"], "run": run}
        other = self.module("lease", request).get("other")
        if other and (self.variables["xpuci_break_lease"] or _has_died(other["run"], run["controller"])):
            other = self.module("lease", request | {"instead_of": other["run"]}).get("other")
        if other:
            raise XpuciError(
                f"Another run has been changing this host since {time.ctime(other['since'])}: process "
                f"{other['run']['pid']} on {other['run']['controller']}. Wait for it. If it is gone, run again with "
                "`-e xpuci_break_lease=true`."
            )
        return {"changed": False}


def _has_died(run: dict[str, Any], controller: object) -> bool:
    try:
        os.kill(run["pid"], 0)
    except OSError as error:
        return run["controller"] == controller and isinstance(error, ProcessLookupError)
    return False
