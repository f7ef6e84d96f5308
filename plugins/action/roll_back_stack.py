"""Plans the way back to the sets from before the last upgrade, and takes it.

It asks for no verdict of preflight: a bad upgrade may be the very reason why the host fails that.
"""

from dataclasses import replace

from ..module_utils.xpuci.spec.judgement import Ending
from ..module_utils.xpuci.spec.work import Work
from ..plugin_utils.plan import runners, stack, wording
from ..plugin_utils.plan.whole import Plan
from ..plugin_utils.stack_action import StackAction


class ActionModule(StackAction):
    def planned(self) -> Work:
        if not self.check_mode and not self.is_alone:
            self.take_lease()
        host = self.read_host()
        work = stack.rollback_work(host)
        online = runners.going_online(host)
        steps = {self.step.name: work, "runners_online": online}
        warnings = [f"The rollback goes ahead, but the runners may not return. {it}" for it in online.refusals]
        plan = Plan(steps, warnings, host.facts.busy_runners)
        self.memory.keep(host.facts, plan)
        if not work.changes:
            self.show(f"{self.host_name}: There was no upgrade to undo.")
        if not self.check_mode and any(planned.changes for planned in steps.values()):
            self.show(wording.render(self.host_name, plan))
        return work

    def carry_out(self) -> Work:
        outcome = self.change(replace(stack.change(self.settings), undo=True))
        if outcome.state is not Ending.UNCHANGED:
            self.show(
                f"{self.host_name}: {outcome.message}. Set the inventory back too, or the next run upgrades again."
            )
        return self.done(outcome)
