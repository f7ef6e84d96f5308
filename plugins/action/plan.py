"""Parses the inventory, reads the host, and plans every step, before the first change."""

from ..module_utils.xpuci import paths
from ..plugin_utils.action import Result
from ..plugin_utils.leasing import LeasingAction
from ..plugin_utils.memory import Tool
from ..plugin_utils.plan import preflight, tool, whole, wording
from ..plugin_utils.plan.host import Host
from ..plugin_utils.plan.steps import Step, of_roles


class ActionModule(LeasingAction):
    own_arguments = ("roles",)

    @property
    def role(self) -> str:
        return "preflight"

    def work(self) -> Result:
        roles = self.arguments.get("roles", [])
        self.settings = self.read_settings(registers="actions_runner" in roles)
        steps = of_roles(roles)
        chosen = list(filter(self._is_selected, steps))
        self.memory.notes.left_out = [step.name for step in steps if step.also_with and step not in chosen]
        # `--tags preflight` asks only what speaks against the host. The admin may not have a credential yet.
        judged = [step for step in steps if step.role != "actions_runner"] if self.would_run("preflight") else []
        host = self.read_host()
        verdict = preflight.assess(host)
        if verdict.not_ours:
            self.show("\n  ".join([f"On {self.host_name}, and not xpuci's:", *verdict.not_ours]))
        plan = whole.make(host, verdict, chosen or judged)
        if not chosen:
            for warning in verdict.warnings:
                self.warn(warning)
            return {"changed": False}
        if not self.check_mode:
            if self._take_lease_with_a_tool(host) != host.facts.turn or host.facts.turn is None:
                # Another run has had the host since it was read, and may have installed another tool.
                self.memory.notes.tool = None
                host = self.read_host()
                plan = whole.make(host, preflight.assess(host), chosen)
            self.show(wording.render(self.host_name, plan))
        self.memory.keep(host.facts, plan)
        return {"changed": False}

    def _is_selected(self, step: Step) -> bool:
        if step.own_tag in self.task_vars["ansible_skip_tags"]:
            return False
        return any(self.would_run(tag) for tag in (step.role, *step.also_with, step.own_tag) if tag)

    def _take_lease_with_a_tool(self, host: Host) -> int | None:
        """The installed tool is replaced only in its turn, after all downloads. Until then the run has its own."""
        if tool.is_installed(host):
            self.memory.notes.tool = Tool(str(paths.TOOL), host.facts.system.python)
            return self.take_lease()
        turn = self.take_lease(tool.packed())
        self.memory.notes.tool = Tool(str(paths.TOOL_OF_THE_RUN), host.facts.system.python)
        return turn
