"""Ends a host's turn in the rollout: it notes what became of the upgrade, and gives the lease back."""

from ansible.errors import AnsibleError

from ..module_utils.xpuci.errors import XpuciError
from ..plugin_utils.action import Result
from ..plugin_utils.fleet import upgrades
from ..plugin_utils.leasing import LeasingAction


class ActionModule(LeasingAction):
    own_arguments = ("failure",)

    def work(self) -> Result:
        """It does not fail, since Ansible would end with a batch that has failed, before the report."""
        notes, failure = self.memory.notes, self.arguments.get("failure")
        try:
            self.release_lease()
        except (AnsibleError, XpuciError) as error:
            problem = f"The run's hold on the host could not be given back. Run the playbook again.\n{error}"
            self.warn(problem)
            failure = failure or problem
        notes.upgrade = upgrades.ended(notes.outcome, failure)
        return {"changed": False}
