"""Ends a run on a host: it gives the lease back or, in check mode, shows the plan."""

from ..plugin_utils.action import Result
from ..plugin_utils.leasing import LeasingAction
from ..plugin_utils.plan import wording


class ActionModule(LeasingAction):
    @property
    def follows_a_plan(self) -> bool:
        return True

    def work(self) -> Result:
        notes = self.memory.notes
        plan, notes.plan, notes.left_out = notes.plan, None, []
        self.release_lease()
        if plan and self.check_mode:
            self.show(wording.render(self.host_name, plan))
        return {"changed": False}
