"""Finds what an upgrade would change on a host, or why it is refused. It changes nothing, and takes no lease."""

from ansible.errors import AnsibleConnectionFailure, AnsibleError

from ..module_utils.xpuci.errors import XpuciError
from ..module_utils.xpuci.spec.inspection import Inspection
from ..module_utils.xpuci.spec.orders import Inspect
from ..module_utils.xpuci.spec.work import Work
from ..plugin_utils.action import Action, Result
from ..plugin_utils.fleet import upgrades
from ..plugin_utils.fleet.notes import Answer, Upgrade, UpgradeState
from ..plugin_utils.plan import wording


class ActionModule(Action):
    def work(self) -> Result:
        """It does not fail: the other hosts go on, and the report then fails for this one."""
        try:
            return self._plan()
        except AnsibleConnectionFailure as error:
            # It may answer again by the time of the report, which must not pass it.
            self.memory.notes.upgrade = Upgrade(UpgradeState.FAILED, f"It did not answer, and was left out.\n{error}")
            self.show(f"{self.host_name} cannot be reached, and is left out: {error}")
        except (AnsibleError, XpuciError) as error:
            self.memory.notes.upgrade = Upgrade(UpgradeState.REFUSED, str(error))
            self.show(f"The upgrade of {self.host_name} is refused: {error}")
        return {"changed": False}

    def _plan(self) -> Result:
        notes = self.memory.notes
        # Another of our playbooks may have come before this one in the same run.
        notes.upgrade = notes.outcome = None
        # The rollout must know which hosts are online, also of those that it leaves alone.
        notes.answer = Answer(self.ask(Inspect(), Inspection))
        host = self.read_host()
        notes.plan = upgrades.plan_for(host)
        notes.upgrade = upgrades.planned(notes.plan)
        if self.check_mode:
            return self.result(sum(notes.plan.steps.values(), Work()))
        self.show(wording.render(self.host_name, notes.plan))
        return {"changed": False}
