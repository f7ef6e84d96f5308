"""Reads the host once for all roles."""

from typing import Any

from ..plugin_utils.probing import ProbingAction


class ActionModule(ProbingAction):
    def work(self) -> dict[str, Any]:
        return self.probe()
