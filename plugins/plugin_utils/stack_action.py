"""Takes a change through its reboots to a verdict.

It is one task, so that a kernel on trial is judged as soon as it has booted. Between two tasks, every host would wait
for the slowest, and the trial's deadline could pass meanwhile.
"""

import contextlib
import time
from dataclasses import replace

from ansible.errors import AnsibleConnectionFailure

from ..module_utils.xpuci.errors import XpuciError
from ..module_utils.xpuci.spec.judgement import Ending, Outcome
from ..module_utils.xpuci.spec.orders import ChangeStack
from ..module_utils.xpuci.spec.work import Change, Kind, Work
from . import ansible_internals
from .action import Result
from .plan.steps import STEPS, Step
from .step_action import StepAction

# Into the change, back out of it, and once more if that way back had to be made on the old kernel.
_MOST_REBOOTS = 3
_RETRY_SECONDS = 5


class StackAction(StepAction):
    _has_begun = False

    @property
    def step(self) -> Step:
        return STEPS["install_stack"]

    def work(self) -> Result:
        try:
            return super().work()
        except AnsibleConnectionFailure as error:
            if not self._has_begun:
                raise
            raise XpuciError(
                "The connection to the host was lost. It takes no jobs until a rerun has finished the change."
            ) from error

    def change(self, order: ChangeStack) -> Outcome:
        """Raise unless the host ends with a stack that it may keep."""
        self._has_begun = True
        self.memory.notes.outcome = outcome = self._to_a_verdict(order)
        if outcome.state is Ending.REBOOT:
            raise XpuciError(
                f"A reboot is owed: {outcome.message}\nThe host takes no jobs until then. Reboot it and run the "
                "playbook again, or run it with `-e xpuci_allow_reboot=true`."
            )
        if outcome.state in (Ending.UNPROVEN, Ending.ROLLED_BACK, Ending.HELD):
            raise XpuciError(outcome.message)
        return outcome

    def done(self, outcome: Outcome) -> Work:
        if outcome.state is Ending.UNCHANGED:
            return Work()
        warnings = [outcome.message] if outcome.state is Ending.UNCHECKED else []
        return Work([Change(Kind.PACKAGE, outcome.message)], warnings)

    def _to_a_verdict(self, order: ChangeStack) -> Outcome:
        run, outcome = self.settings.run, self.ask(order, Outcome)
        # A kernel on trial that has no network reboots into the old one only at its deadline.
        patience = run.reboot_timeout + run.trial_timeout
        for _ in range(_MOST_REBOOTS if run.allow_reboot else 0):
            if outcome.state is not Ending.REBOOT:
                break
            self.show(f"{self.host_name} reboots: {outcome.message}")
            ansible_internals.reboot(self, patience)
            outcome = self._resume(replace(order, plans={}, verified_files={}, undo=False, resume=True), patience)
        return outcome

    def _resume(self, order: ChangeStack, patience: int) -> Outcome:
        """A kernel that crashes during its check takes the connection with it, and the old one then comes back."""
        deadline = None
        while True:
            try:
                return self.ask(order, Outcome)
            except AnsibleConnectionFailure:
                if deadline is None:
                    self.show(f"{self.host_name} was lost during its check. Waiting for it.")
                    deadline = time.monotonic() + patience
                if time.monotonic() > deadline:
                    raise
            time.sleep(_RETRY_SECONDS)
            with contextlib.suppress(AnsibleConnectionFailure):
                ansible_internals.reconnect(self)
