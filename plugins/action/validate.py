"""Checks a host's variables or, with `fleet`, what only shows across hosts. It contacts no host."""

import contextlib
from typing import Any

from ..module_utils.xpuci.errors import UsageError
from ..module_utils.xpuci.inventory import settings
from ..plugin_utils.action import Action
from ..plugin_utils.variables import Variables


class ActionModule(Action):
    _requires_connection = False

    def work(self) -> dict[str, Any]:
        if self.arguments.get("fleet"):
            problems = settings.duplicates(
                {host: self._runner_names(host) for host in self.task_vars["groups"].get("runners", [])}
            )
        else:
            problems = settings.problems(self.host_name, self.variables, self.task_vars, self.arguments["registers"])
        if problems:
            raise UsageError(
                "\n".join(["The inventory needs mending. Nothing was changed.", *(f"- {it}" for it in problems)])
            )
        return {"changed": False}

    def _runner_names(self, host: str) -> list[str]:
        """Hosts outside --limit count too. Their other mistakes are for their own run to report."""
        variables = Variables(self.task_vars["hostvars"][host], lambda value: value)
        with contextlib.suppress(UsageError, AttributeError):
            names = [str(instance.get("name") or "").strip() for instance in variables["actions_runner_instances"]]
            return list(filter(None, names or [variables["actions_runner_name"] or host]))
        return []
