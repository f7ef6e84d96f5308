"""A role's task: it looks its step up in the plan, and calls the host only if something is due."""

from dataclasses import replace
from functools import cached_property

from ..module_utils.xpuci.errors import UsageError
from ..module_utils.xpuci.spec.orders import Order
from ..module_utils.xpuci.spec.work import Kind, Work
from .action import Result
from .leasing import LeasingAction
from .plan import preflight, whole
from .plan.host import Host
from .plan.steps import STEPS, Step

# Any other kind of change may move what a later step looks at.
_CONTAINED = (Kind.FILE, Kind.RUNNER)


class StepAction(LeasingAction):
    @property
    def step(self) -> Step:
        return STEPS[self.module_name]

    @property
    def role(self) -> str:
        return self.step.role

    @property
    def follows_a_plan(self) -> bool:
        return not self.is_alone and self.memory.notes.plan is not None

    @cached_property
    def host(self) -> Host:
        return Host(self.settings, self.memory.facts())

    @property
    def order(self) -> Order:
        if self.step.order is None:
            raise AssertionError(f"{self.step.name} has an action of its own.")
        return self.step.order(self.host)

    def carry_out(self) -> Work:
        """The host finds the difference once more, since it may have to wait for a job before it makes the change."""
        return self.ask(self.order, Work)

    def work(self) -> Result:
        if self.step.name in self.memory.notes.left_out:
            return self.result(Work())
        planned = self.planned()
        if self.check_mode or not (planned.is_due or self._may_have_become_due()):
            return self.result(planned)
        with self.leased():
            done = self.carry_out()
        if any(change.kind not in _CONTAINED for change in done.changes):
            self.memory.notes.is_stale = True
        for warning in done.warnings:
            if warning not in planned.warnings:
                self.warn(warning)
        return self.result(done)

    def planned(self) -> Work:
        if self.is_alone:
            self._plan_own_role()
        if (plan := self.memory.notes.plan) is None:
            raise UsageError(
                f"No plan was made for {self.host_name}, and nothing was changed. Start the playbook at its first "
                "task, and do not skip the tag `always`."
            )
        return plan.steps.get(self.step.name, Work(needs_visit=True))

    def _may_have_become_due(self) -> bool:
        notes = self.memory.notes
        is_in_doubt = notes.has_waited or (notes.is_stale and self.step.is_moved_by_others)
        return is_in_doubt and self.step.can_have_work(self.host)

    def _plan_own_role(self) -> None:
        """Anything may have happened since the last task, so each reads the host for itself."""
        # In check mode the host shows nothing of what the playbook's earlier roles would have done.
        earlier = self.memory.notes.plan.steps if self.check_mode and self.memory.notes.plan else {}
        host = replace(self.read_host(), earlier=earlier)
        steps = [step for step in STEPS.values() if step.role == self.role or step is self.step]
        plan = whole.make(host, preflight.assess(host), steps, alone=self.role)
        self.memory.keep(host.facts, plan)
        for warning in plan.steps[self.step.name].warnings:
            self.warn(warning)
