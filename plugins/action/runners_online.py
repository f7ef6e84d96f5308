"""Starts the runners, lifts the run's own drain, and waits until each listens."""

from ..module_utils.xpuci.errors import XpuciError
from ..module_utils.xpuci.spec.orders import StartRunners
from ..module_utils.xpuci.spec.replies import Checked
from ..module_utils.xpuci.spec.work import Work
from ..plugin_utils.action import HostError
from ..plugin_utils.runners_action import RunnersAction


class ActionModule(RunnersAction):
    own_arguments = ("may_register",)

    def carry_out(self) -> Work:
        try:
            return self._start()
        except HostError as failure:
            if not self.arguments.get("may_register"):
                raise
            return self._register_again(failure) + self._start()

    def _start(self) -> Work:
        checked = self.ask(StartRunners(self.memory.notes.surely_accepted), Checked)
        self.show("\n  ".join([f"{self.host_name}:", *checked.summary, *self.memory.notes.summary]))
        return checked.work

    def _register_again(self, failure: HostError) -> Work:
        """GitHub drops a runner that was offline for 14 days. Without the API, that shows only once it listens."""
        try:
            done = self.enrol()
        except XpuciError as error:
            raise XpuciError(f"{failure}\n{error}") from error
        if not done.changes:
            raise failure
        return done
