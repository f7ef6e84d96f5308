"""Fetches and verifies one role's packages, and notes them for `install_stack`. meta/runtime.yml lists the modules."""

from ..module_utils.xpuci.spec.replies import Prepared
from ..module_utils.xpuci.spec.work import Work
from ..plugin_utils.step_action import StepAction


class ActionModule(StepAction):
    def planned(self) -> Work:
        # To need nothing is also news: it drops what a run that was killed had planned for this role.
        self.memory.notes.prepared[self.role] = None
        return super().planned()

    def carry_out(self) -> Work:
        prepared = self.ask(self.order, Prepared)
        self.memory.notes.prepared[self.role] = prepared.plan
        self.memory.notes.verified_files |= prepared.verified_files
        return prepared.work
