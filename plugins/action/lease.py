"""Keeps two runs from changing one host at once."""

from typing import Any

from ..plugin_utils.leasing import LeasingAction


class ActionModule(LeasingAction):
    def work(self) -> dict[str, Any]:
        if self.arguments["held"]:
            self.acquire()
        else:
            self.release()
        return {"changed": False}
