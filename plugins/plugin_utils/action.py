"""What every action shares: its settings, its way to the host, and its result.

All that xpuci uses of Ansible's underscored attributes is in this file and in ansible_internals.py.
"""

import json
import re
import shlex
from collections.abc import Mapping
from dataclasses import asdict, replace
from functools import cached_property, partial
from typing import Any, TypeVar

from ansible import context
from ansible.errors import AnsibleConnectionFailure
from ansible.playbook.block import Block
from ansible.playbook.task import Task
from ansible.plugins.action import ActionBase
from ansible.utils.display import Display

from ..module_utils.xpuci import shapes
from ..module_utils.xpuci.errors import UsageError, XpuciError
from ..module_utils.xpuci.render.text import one_line
from ..module_utils.xpuci.spec.facts import HostFacts
from ..module_utils.xpuci.spec.lease import Run
from ..module_utils.xpuci.spec.orders import Order, SurveyRunners, Terms
from ..module_utils.xpuci.spec.registration import RunnerSurvey
from ..module_utils.xpuci.spec.work import Work
from .inventory import reading
from .inventory.options import CREDENTIALS, OPTIONS
from .inventory.settings import Settings
from .inventory.templating import Reader
from .inventory.unquoted import Origin
from .memory import Memory
from .plan import whole
from .plan.host import Host

try:
    from ansible._internal._datatag._tags import Origin as OriginTag
except ImportError:
    # Before ansible-core 2.19, a number has no origin.
    OriginTag = None

# What a task returns to Ansible.
Result = dict[str, Any]
_Reply = TypeVar("_Reply")
_NO_TOOL = 127
_RESULT = re.compile(r'^\{"(?:answer|failed)": .*\}', re.MULTILINE)
_ONE_VARIABLE = re.compile(r"\{\{ (\w+)(?: \| default\(omit\))? \}\}")


class HostError(XpuciError):
    """An order failed on the host."""

    def __init__(self, result: Result) -> None:
        super().__init__(str(result.get("msg", "")))
        self.result = result


class Action(ActionBase):  # type: ignore[misc]  # ansible-core has no types.
    # The arguments that stand for no variable.
    own_arguments: tuple[str, ...] = ()

    task_vars: dict[str, Any]
    memory: Memory
    _leased_to: Run | None = None

    def work(self) -> Result:
        raise NotImplementedError

    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> Result:
        super().run(tmp, task_vars)
        self.task_vars = task_vars or {}
        self.memory = Memory(self.host_name)
        try:
            return self.work()
        except HostError as error:
            return error.result
        except XpuciError as error:
            return {"failed": True, "msg": str(error)}
        except AnsibleConnectionFailure as error:
            if self.memory.notes.upgrade is None:
                raise
            # A rollout must stop and report, and Ansible rescues only a host that has failed, not one that is lost.
            advice = "If its change had begun, it takes no jobs until a rerun has finished that."
            return {"failed": True, "msg": f"The connection to the host was lost. {advice}\n{error}"}
        finally:
            self.memory.save()
            # Callbacks get the arguments filled in, secrets too, and may print them. A retry still needs them.
            if not (self._task.until or self._task.retries):
                self._task.args = {}

    @property
    def host_name(self) -> str:
        return str(self.task_vars["inventory_hostname"])

    @property
    def role(self) -> str:
        """An argument stands for the variable of its name, from which this or `xpuci_` may be left off."""
        return "xpuci"

    @property
    def module_name(self) -> str:
        return str(self._task.action).rpartition(".")[2]

    @property
    def check_mode(self) -> bool:
        return bool(self._task.check_mode)

    def would_run(self, tag: str) -> bool:
        """Whether --tags and --skip-tags select a task of this play that has that tag."""
        # Whoever imports the playbook with a tag gives it to the play, and so to every task.
        of_the_play = self._task.play.tags if self._task.play else ()
        task = Task(block=Block())
        task.tags = list({tag, *of_the_play, *(it for it in self._task.tags if it != "always")})
        return bool(task.evaluate_tags(self.task_vars["ansible_run_tags"], self.task_vars["ansible_skip_tags"], {}))

    @property
    def is_alone(self) -> bool:
        """The task runs in someone else's playbook, which has made no plan and holds no lease."""
        return "_xpuci_own_playbook" not in self.task_vars

    @property
    def follows_a_plan(self) -> bool:
        """An earlier task has checked all of the host's variables."""
        return False

    @cached_property
    def arguments(self) -> dict[str, Any]:
        return dict(plain(self._task.args))

    @cached_property
    def settings(self) -> Settings:
        return self.read_settings()

    def read_settings(self, registers: bool = False) -> Settings:
        """The task's arguments, and the host's variables for all that they leave out."""
        of_the_task, all_names = self._given_by_the_task(), self.task_vars.keys()
        # A credential may be a lookup, which asks a password manager each time. A step names those that it needs.
        unread = {*of_the_task, *(CREDENTIALS if self.follows_a_plan else ())}
        given = value_reader().read_all(self.task_vars, self._templar.template, unread) | of_the_task
        if not self.follows_a_plan:
            for warning in reading.warnings(given, all_names):
                self.warn(warning)
        return reading.read(self.host_name, given, all_names, registers, self.installs_driver)

    def read_host(self) -> Host:
        question = whole.question(self.settings)
        if not self._runs_role("docker"):
            # An engine that hangs must not hold a rollback up.
            question = replace(question, docker=None)
        return Host(
            self.settings,
            self.ask(question, HostFacts),
            is_only_checked=self.check_mode,
            survey_runners=lambda wanted: self.ask(SurveyRunners(wanted), RunnerSurvey),
        )

    def read_arguments(self) -> Settings:
        """For a task that runs once for all hosts. A mistake in one host's other variables must not stop it."""
        return reading.read(self.host_name, self._given_by_the_task())

    @property
    def installs_driver(self) -> bool:
        return self._runs_role("level_zero")

    def ask(self, order: Order, reply: type[_Reply]) -> _Reply:
        return shapes.build(reply, self.tell(order))

    def tell(self, order: Order) -> object:
        """Have the host carry the order out. Its failure ends the action."""
        if order.needs_lease and not (self._leased_to or self.check_mode):
            raise AssertionError(f"{type(order).__name__} changes the host, so give it within `leased`.")
        run = self.settings.run
        terms = Terms(run.drain_timeout, run.apt_lock_timeout, self._leased_to, dict(run.environment))
        name, request = type(order).__name__, json.dumps([asdict(order), asdict(terms)])
        result = self._through_the_tool(name, request) or self._through_the_module(name, request)
        if result.get("failed"):
            raise HostError(result)
        answer = json.loads(result["answer"])
        if answer["has_waited"]:
            self.memory.notes.has_waited = True
        return answer["reply"]

    def show(self, text: str) -> None:
        Display().display(text)

    def warn(self, message: str) -> None:
        Display().warning(f"{self.host_name}: {message}")

    def result(self, work: Work) -> Result:
        lines = [one_line(f"{change.kind.value} {change.text}") for change in work.changes]
        result: Result = {"changed": bool(lines), "changes": lines}
        if lines and self._task.diff:
            diffs = [change.diff for change in work.changes if change.diff]
            result["diff"] = [
                {"prepared": "".join(f"{line}\n" for line in lines)},
                *({"before_header": it.name, "after_header": it.name, **asdict(it)} for it in diffs),
            ]
        return result

    def _through_the_module(self, name: str, request: str) -> Result:
        arguments = {"order": name, "request": request}
        result: Result = self._execute_module("xpuci.runners.on_host", arguments, task_vars=self.task_vars)
        result.pop("invocation", None)
        return result

    def _through_the_tool(self, name: str, request: str) -> Result | None:
        """A module is unpacked and compiled anew for each call. None if the order must go that way all the same."""
        tool = self.memory.notes.tool
        # Mitogen's connections have no pipelining, and it forbids the second question. It keeps modules compiled.
        has_input = self._connection.has_pipelining and self._is_pipelining_enabled("new")
        if tool is None or self.check_mode or not has_input:
            return None
        # A reboot takes the run's own copy away.
        if_gone = f"test -f {tool.path} || {{ cat >/dev/null; exit {_NO_TOOL}; }}"
        command = shlex.join([tool.python, "-I", tool.path, "order", name])
        script = f"{if_gone}; {self._compute_environment_string()} {command}"
        ended = self._low_level_execute_command(script, in_data=request.encode())
        if ended["rc"] == _NO_TOOL:
            self.memory.notes.tool = None
            return None
        # A login script may print something before the result, or after it.
        if results := _RESULT.findall(ended["stdout"]):
            return dict(json.loads(results[-1]))
        said = f"{ended['stdout']}\n{ended['stderr']}".strip()
        return {"failed": True, "msg": f"`{command}` gave no result, and exited with {ended['rc']}:\n{said}"}

    def _runs_role(self, role: str) -> bool:
        return role in self.task_vars.get("_xpuci_roles", [self.role])

    def _given_by_the_task(self) -> dict[str, object]:
        names = (str(name) for name in self._task.args if name not in self.own_arguments)
        return {self._variable(name): value_reader().read(partial(self._argument, name)) for name in names}

    def _argument(self, name: str) -> object:
        """Before 2.19, Ansible turns a variable into text on its way into an argument, and then guesses its type."""
        passed_on = _ONE_VARIABLE.fullmatch(str(getattr(self._task, "untemplated_args", {}).get(name)))
        if passed_on and passed_on[1] in self.task_vars:
            return self._templar.template(self.task_vars[passed_on[1]])
        return self._task.args[name]

    def _variable(self, argument: str) -> str:
        for name in (f"{self.role}_{argument}", f"xpuci_{argument}", argument):
            if name in OPTIONS:
                return name
        raise UsageError(f"{argument} is no argument of this task. See `ansible-doc xpuci.runners.{self.module_name}`.")


class ControllerAction(Action):
    """It contacts no host, so Ansible need not prepare a connection for it."""

    _requires_connection = False


def value_reader() -> Reader:
    return Reader(_origin_of, context.CLIARGS.get("extra_vars") or ())


def _origin_of(value: object) -> Origin | None:
    tag = OriginTag.get_tag(value) if OriginTag else None
    return Origin(tag.path, tag.line_num, tag.col_num) if tag else None


def plain(value: Any) -> Any:
    """Ansible has its own kinds of text, list and mapping."""
    if isinstance(value, Mapping):
        return {str(key): plain(entry) for key, entry in value.items()}
    if isinstance(value, list | tuple):
        return [plain(entry) for entry in value]
    return value if value is None or isinstance(value, int | float) else "".join(str(value))
