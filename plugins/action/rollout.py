"""Orders the hosts that have an upgrade due into a canary and batches."""

from ..plugin_utils.action import ControllerAction, Result
from ..plugin_utils.fleet import rollout
from ..plugin_utils.fleet.notes import UpgradeState
from ..plugin_utils.memory import Memory


class ActionModule(ControllerAction):
    def work(self) -> Result:
        notes = {str(host): Memory(host).notes for host in self.task_vars["ansible_play_hosts_all"]}
        found = {host: it.answer.inspection for host, it in notes.items() if it.answer}
        batches = rollout.batches(
            profiles={host: it.profile for host, it in found.items()},
            online=[host for host, it in found.items() if any(runner.is_online for runner in it.runners)],
            due=[host for host, it in notes.items() if it.upgrade and it.upgrade.state is UpgradeState.PLANNED],
            size=self.read_arguments().run.upgrade_batch,
        )
        if batches:
            self.show(f"The order of the upgrade: {'; then '.join(map(', '.join, batches))}.")
        return {
            "changed": False,
            "hosts": [] if self.check_mode else [host for batch in batches for host in batch],
            "batch_sizes": [len(batch) for batch in batches],
        }
