"""Takes a change through its reboots to a verdict.

It is one task, so that a kernel on trial is judged as soon as it has booted. Between two tasks, every host would wait
for the slowest, and the trial's deadline could pass meanwhile.
"""

import contextlib
import time
from typing import Any

from ansible.errors import AnsibleConnectionFailure
from ansible.plugins.action.reboot import ActionModule as AnsibleReboot
from ansible.utils.display import Display

from ..module_utils.xpuci.inventory import values
from ..plugin_utils.leasing import LeasingAction

# Into the change, back out of it, and once more if that way back had to be made on the old kernel.
_MOST_REBOOTS = 3
_RETRY_SECONDS = 5


class ActionModule(LeasingAction):
    def work(self) -> dict[str, Any]:
        with self.leased():
            return self._to_a_verdict(dict(self.arguments))

    def _to_a_verdict(self, arguments: dict[str, Any]) -> dict[str, Any]:
        may_reboot = values.truth(arguments.pop("allow_reboot"), "allow_reboot")
        patience = int(arguments.pop("reboot_timeout"))
        result = self.module("stack", arguments)
        for _ in range(_MOST_REBOOTS if may_reboot else 0):
            if result["outcome"]["state"] != "reboot":
                break
            Display().display(f"{self.host_name} reboots: {result['outcome']['message']}")
            rebooted = self._reboot()
            if rebooted.get("failed"):
                return rebooted
            result = self._advance(arguments | {"step": "advance", "plans": {}}, patience)
        return result

    def _reboot(self) -> dict[str, Any]:
        context = (self._play_context, self._loader, self._templar, self._shared_loader_obj)
        return dict(_Reboot(self._task, self._connection, *context).run(None, self.task_vars))

    def _advance(self, arguments: dict[str, Any], patience: int) -> dict[str, Any]:
        """A kernel that crashes during its check takes the connection with it, and the old one then comes back."""
        deadline = None
        while True:
            try:
                return self.module("stack", arguments)
            except AnsibleConnectionFailure:
                if deadline is None:
                    Display().display(f"{self.host_name} was lost during its check. Waiting for it.")
                    deadline = time.monotonic() + patience
                if time.monotonic() > deadline:
                    raise
            time.sleep(_RETRY_SECONDS)
            with contextlib.suppress(AnsibleConnectionFailure):
                self._connection.reset()


class _Reboot(AnsibleReboot):  # type: ignore[misc]  # ansible-core has no types.
    # It reads `reboot_timeout` from the task, whose other arguments are the module's.
    _VALID_ARGS: frozenset[str] = frozenset()
