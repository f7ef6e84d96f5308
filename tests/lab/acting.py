"""Runs our actions on Ansible's own base class, task and templar, with a function in the place of the host."""

import importlib
import json
from dataclasses import asdict, dataclass, field
from types import SimpleNamespace

import yaml
from ansible import constants
from ansible.parsing.dataloader import DataLoader
from ansible.playbook.task import Task
from ansible.plugins.shell.sh import ShellModule
from ansible.template import Templar
from ansible.utils.display import Display

from plugins.module_utils.xpuci import shapes
from plugins.module_utils.xpuci.errors import XpuciError
from plugins.module_utils.xpuci.spec import orders
from plugins.module_utils.xpuci.steps.dispatch import Answer
from plugins.plugin_utils.plan.steps import STEPS

from .cache import CHECKOUT

ROUTES = yaml.safe_load((CHECKOUT / "meta/runtime.yml").read_text())["plugin_routing"]["modules"]


@dataclass
class Play:
    """`replies` has, by an order's class, its reply or a function that makes it. That may also be a whole Answer."""

    replies: dict = field(default_factory=dict)
    variables: dict = field(default_factory=dict)
    check_mode: bool = False
    diff: bool = False
    is_pipelining: bool = True
    # Each order with its terms, as the host got them.
    calls: list = field(default_factory=list)
    # For each call, the path of the tool that carried it out, or "module".
    ways: list = field(default_factory=list)
    # What each call of a tool ends with, in place of its answer.
    tool_ending: dict | None = None
    shown: list = field(default_factory=list)
    warnings: list = field(default_factory=list)

    @property
    def orders(self):
        return [type(order) for order, _ in self.calls]

    def run(self, module, host="xpu-01", tags=(), **arguments):
        name = ROUTES.get(module, {}).get("action_plugin", module).rpartition(".")[2]
        task = Task()
        task.action, task.args, task.tags = f"xpuci.runners.{module}", arguments, list(tags)
        task.check_mode, task.diff = self.check_mode, self.diff
        variables = {"inventory_hostname": host, "ansible_run_tags": ["all"], "ansible_skip_tags": [], **self.variables}
        shell = ShellModule()
        shell.tmpdir = "unused"
        connection, loader = SimpleNamespace(_shell=shell, has_pipelining=True), DataLoader()
        kind = importlib.import_module(f"plugins.action.{name}").ActionModule
        action = kind(task, connection, None, loader, Templar(loader, variables), None)
        action._execute_module = lambda _name, given, **_: self._on_host("module", given["order"], given["request"])
        action._low_level_execute_command = self._in_a_shell
        action._is_pipelining_enabled = lambda _style: self.is_pipelining
        return action.run(task_vars=variables)

    def _in_a_shell(self, command, in_data):
        *_, tool, _, name = command.split()
        if self.tool_ending:
            return self.tool_ending
        # As from an account whose login scripts talk.
        printed = f"Welcome {{admin}}\n{json.dumps(self._on_host(tool, name, in_data))}\nGoodbye\n\n"
        return {"rc": 0, "stdout": printed, "stderr": ""}

    def _on_host(self, way, name, request):
        fields, terms = json.loads(request)
        order = shapes.build(getattr(orders, name), fields)
        self.ways.append(way)
        self.calls.append((order, shapes.build(orders.Terms, terms)))
        reply = self.replies[type(order)]
        try:
            reply = reply(order) if callable(reply) else reply
        except XpuciError as error:
            return {"failed": True, "msg": str(error)}
        return {"answer": json.dumps(asdict(reply if isinstance(reply, Answer) else Answer(reply, has_waited=False)))}


def keep_only(monkeypatch, names):
    """Leave the other steps out. They are dropped from the end, so that they come back in their order."""
    kept = {name: step for name, step in STEPS.items() if name in names}
    for name in reversed(list(STEPS)):
        monkeypatch.delitem(STEPS, name)
    for name, step in kept.items():
        monkeypatch.setitem(STEPS, name, step)


def play(monkeypatch, folder):
    """One of our own playbooks. Drop the variable `_xpuci_own_playbook` to get someone else's."""
    made = Play(variables={"_xpuci_own_playbook": True})
    monkeypatch.setattr(constants, "DEFAULT_LOCAL_TMP", str(folder))
    monkeypatch.setattr(Display(), "display", made.shown.append)
    monkeypatch.setattr(Display(), "warning", made.warnings.append)
    return made
