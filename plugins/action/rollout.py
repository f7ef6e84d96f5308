"""Orders the hosts that have an upgrade due into a canary and batches."""

from typing import Any

from ..module_utils.xpuci.upgrade import rollout
from ..plugin_utils.action import Action


class ActionModule(Action):
    _requires_connection = False

    def work(self) -> dict[str, Any]:
        hostvars, profiles, online, due = self.task_vars["hostvars"], {}, set(), set()
        for host in self.task_vars["ansible_play_hosts_all"]:
            facts = hostvars[host].get("_xpuci_before", {}).get("report", {}).get("facts", {})
            profiles[host] = facts.get("profile")
            if any(not runner["reason"] and runner["state"] != "stopped" for runner in facts.get("runners", [])):
                online.add(host)
            if hostvars[host].get("_xpuci_upgrade", {}).get("state") == "planned":
                due.add(host)
        return {
            "changed": False,
            "batches": rollout.batches(profiles, online, due, self.variables["xpuci_upgrade_batch"]),
        }
