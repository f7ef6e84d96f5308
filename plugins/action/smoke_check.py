"""Has the hardware compute, and keeps the verdict for the run's last lines."""

from ..module_utils.xpuci.findings import Overall
from ..module_utils.xpuci.spec.judgement import Ending
from ..module_utils.xpuci.spec.levels import Level
from ..module_utils.xpuci.spec.replies import Checked
from ..module_utils.xpuci.spec.work import Work
from ..plugin_utils.step_action import StepAction


class ActionModule(StepAction):
    def carry_out(self) -> Work:
        if self._has_just_passed():
            self.memory.notes.summary = ["Healthy: the check that proved the stack passed."]
            return Work()
        checked = self.ask(self.order, Checked)
        self.memory.notes.summary = checked.summary
        return checked.work

    def _has_just_passed(self) -> bool:
        """To prove a stack, the step before runs at least the standard level, on every card and in the same images."""
        outcome = self.memory.notes.outcome
        if outcome is None or outcome.state is not Ending.PROVEN or outcome.verdict.after.get("status") != Overall.PASS:
            return False
        return self.settings.smoke.level is not Level.FULL and not self.planned().changes
