"""Runs a module that changes the host under the run's lease. meta/runtime.yml lists these modules."""

from typing import Any

from ..plugin_utils.leasing import LeasingAction


class ActionModule(LeasingAction):
    def work(self) -> dict[str, Any]:
        with self.leased():
            return self.module(self._task.action.rpartition(".")[2], self.arguments)
