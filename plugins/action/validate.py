"""Checks what only shows across hosts and, with `--tags validate`, every host's variables. It contacts no host."""

from collections import defaultdict
from functools import partial

from ansible.utils.display import Display

from ..plugin_utils import ansible_internals
from ..plugin_utils.action import ControllerAction, Result, value_reader
from ..plugin_utils.inventory import reading, runners
from ..plugin_utils.inventory.variables import Variables

_HOSTS_NAMED = 5


class ActionModule(ControllerAction):
    own_arguments = ("every_host", "registers")

    def work(self) -> Result:
        hosts = self.task_vars["groups"].get("runners", [])
        problems = reading.duplicates({host: self._runner_names(host) for host in hosts})
        # A real run checks each host in its own task, but these problems end the play before that.
        if problems or self.arguments.get("every_host"):
            problems += self._problems_of_every_host()
        if problems:
            raise reading.InventoryError(problems)
        return {"changed": False}

    def _problems_of_every_host(self) -> list[str]:
        """A mistake in a group's variables is stated once."""
        names, registers = self.task_vars["ansible_play_hosts"], bool(self.arguments.get("registers"))
        with_problem, with_warning = defaultdict(list), defaultdict(list)
        for name in names:
            given, all_names = ansible_internals.variables_of(self, name)
            for warning in reading.warnings(given, all_names):
                with_warning[warning].append(name)
            try:
                reading.read(name, given, all_names, registers, self.installs_driver)
            except reading.InventoryError as error:
                for problem in error.problems:
                    with_problem[problem].append(name)
        for warning, hosts in with_warning.items():
            Display().warning(f"{_some_of(hosts)}: {warning}")
        self.show(f"Hosts checked: {len(names)}")
        return [f"{_some_of(hosts)}: {problem}" for problem, hosts in with_problem.items()]

    def _runner_names(self, host: str) -> list[str]:
        """Hosts outside --limit count too. Their other mistakes are for their own run to report."""
        variables, reader = self.task_vars["hostvars"][host], value_reader()
        given = {
            name: reader.read(partial(variables.get, name))
            for name in ("actions_runner_name", "actions_runner_instances")
        }
        return runners.names(host, Variables(given))


def _some_of(hosts: list[str]) -> str:
    others = len(hosts) - _HOSTS_NAMED
    return ", ".join(hosts[:_HOSTS_NAMED]) + (f" and {others} more" if others > 0 else "")
