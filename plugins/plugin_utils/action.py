"""What the action plugins share."""

from typing import Any

from ansible.plugins.action import ActionBase
from ansible.utils.display import Display

from ..module_utils.xpuci.errors import XpuciError
from .variables import Variables, plain


class Action(ActionBase):  # type: ignore[misc]  # ansible-core has no types.
    task_vars: dict[str, Any]
    variables: Variables
    arguments: dict[str, Any]

    def work(self) -> dict[str, Any]:
        raise NotImplementedError

    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        super().run(tmp, task_vars)
        self.task_vars, self.arguments = task_vars or {}, plain(self._task.args)
        self.variables = Variables(self.task_vars, self._templar.template)
        try:
            return self.work()
        except _HostError as error:
            return error.result
        except XpuciError as error:
            return {"failed": True, "msg": str(error)}

    @property
    def host_name(self) -> str:
        return str(self.task_vars["inventory_hostname"])

    def module(self, name: str, arguments: dict[str, Any]) -> dict[str, Any]:
        """Run one of our modules on the host. Its failure ends the action."""
        result = self._execute_module(f"xpuci.runners.{name}", arguments, task_vars=self.task_vars)
        result.pop("invocation", None)
        if result.get("failed"):
            raise _HostError(result)
        # From ansible-core 2.19 these are objects, which Ansible must get back as they are.
        notices = {kind: result.pop(kind) for kind in ("warnings", "deprecations") if kind in result}
        return dict(plain(result)) | notices

    def warn(self, message: str) -> None:
        Display().warning(f"{self.host_name}: {message}")


class _HostError(Exception):
    def __init__(self, result: dict[str, Any]) -> None:
        self.result = result
