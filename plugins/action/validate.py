"""Checks the inventory, and contacts no host.

`fleet` checks what only shows across hosts. `registers` checks this host's variables, or with `fleet` those of every
host in the play, and says whether the play sets up runners.
"""

import contextlib
from collections import defaultdict
from typing import Any

from ansible.utils.display import Display

from ..module_utils.xpuci.errors import UsageError
from ..module_utils.xpuci.inventory import settings
from ..plugin_utils.action import Action
from ..plugin_utils.variables import Variables

_HOSTS_NAMED = 5


class ActionModule(Action):
    _requires_connection = False

    def work(self) -> dict[str, Any]:
        if self.arguments.get("fleet"):
            problems = settings.duplicates(
                {host: self._runner_names(host) for host in self.task_vars["groups"].get("runners", [])}
            )
            problems += self._problems_of_every_host() if "registers" in self.arguments else []
        else:
            problems = settings.problems(self.host_name, self.variables, self.task_vars, self.arguments["registers"])
        if problems:
            raise UsageError(
                "\n".join(["The inventory needs mending. Nothing was changed.", *(f"- {it}" for it in problems)])
            )
        return {"changed": False}

    def _problems_of_every_host(self) -> list[str]:
        """A mistake in a group's variables is stated once."""
        names, hosts_with = self.task_vars["ansible_play_hosts"], defaultdict(list)
        # `hostvars` lacks the variables of the play and its roles.
        manager = self._task.get_variable_manager()
        for name in names:
            given = manager.get_vars(self._task.play, manager._inventory.get_host(name), self._task)
            variables = Variables(given, self._templar.copy_with_new_env(available_variables=given).template)
            for problem in settings.problems(name, variables, given, self.arguments["registers"]):
                hosts_with[problem].append(name)
        Display().display(f"Hosts checked: {len(names)}")
        return [f"{_some_of(hosts)}: {problem}" for problem, hosts in hosts_with.items()]

    def _runner_names(self, host: str) -> list[str]:
        """Hosts outside --limit count too. Their other mistakes are for their own run to report."""
        variables = Variables(self.task_vars["hostvars"][host], lambda value: value)
        with contextlib.suppress(UsageError, AttributeError):
            names = [str(instance.get("name") or "").strip() for instance in variables["actions_runner_instances"]]
            return list(filter(None, names or [variables["actions_runner_name"] or host]))
        return []


def _some_of(hosts: list[str]) -> str:
    others = len(hosts) - _HOSTS_NAMED
    return ", ".join(hosts[:_HOSTS_NAMED]) + (f" and {others} more" if others > 0 else "")
