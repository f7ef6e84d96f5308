"""Asks the host for its status, doctor and smoke findings, and notes them for `fleet_report`."""

from ansible.errors import AnsibleConnectionFailure, AnsibleError

from ..module_utils.xpuci.errors import XpuciError
from ..module_utils.xpuci.spec.inspection import Inspection
from ..module_utils.xpuci.spec.orders import Inspect
from ..plugin_utils.action import Action, Result
from ..plugin_utils.fleet.notes import Answer


class ActionModule(Action):
    own_arguments = ("smoke",)

    def work(self) -> Result:
        """It does not fail: a host that cannot answer gets its row in the table, and the report then fails."""
        try:
            smoke = self.settings.smoke
            order = Inspect(smoke.level, smoke.images) if self.arguments.get("smoke", True) else Inspect()
            answer = Answer(self.ask(order, Inspection))
        except (AnsibleError, XpuciError) as error:
            answer = Answer.missing(str(error), is_unreachable=isinstance(error, AnsibleConnectionFailure))
        self.memory.notes.answer = answer
        return {"changed": False}
