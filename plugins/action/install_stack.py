"""Installs what the roles have fetched, and proves or undoes it as a whole."""

from dataclasses import replace

from ..module_utils.xpuci.spec.work import Work
from ..plugin_utils.plan import stack
from ..plugin_utils.stack_action import StackAction


class ActionModule(StackAction):
    def planned(self) -> Work:
        # Alone, the role whose packages these are has had its verdict, and no other role's may stop it.
        work = stack.unfinished_work(self.read_host()) if self.is_alone else super().planned()
        if any(self.memory.notes.prepared.values()):
            return work + Work(needs_visit=True)
        return work

    def carry_out(self) -> Work:
        notes = self.memory.notes
        order = replace(stack.change(self.settings), plans=notes.prepared, verified_files=notes.verified_files)
        notes.prepared, notes.verified_files = {}, {}
        return self.done(self.change(order))
