"""Says before each batch whether the rollout must stop, because an earlier host is not proven."""

from ..plugin_utils.action import ControllerAction, Result
from ..plugin_utils.memory import Memory


class ActionModule(ControllerAction):
    def work(self) -> Result:
        hosts = list(self.task_vars["ansible_play_hosts_all"])
        turn = hosts.index(self.task_vars["ansible_play_batch"][0])
        unproven = [host for host in hosts[:turn] if not _has_succeeded(host)]
        if unproven:
            self.show(f"The rollout stops. Not proven: {', '.join(unproven)}. Left alone: {', '.join(hosts[turn:])}.")
        return {"changed": False, "must_stop": bool(unproven)}


def _has_succeeded(host: str) -> bool:
    upgrade = Memory(host).notes.upgrade
    return upgrade is not None and upgrade.has_succeeded
