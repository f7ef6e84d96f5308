"""Lifts a person's drain, and fails if something else keeps the runners offline."""

from ..module_utils.xpuci.spec.orders import ResumeRunners
from ..module_utils.xpuci.spec.replies import Resumed
from ..plugin_utils.action import Action, Result


class ActionModule(Action):
    def work(self) -> Result:
        run = self.settings.run
        resumed = self.ask(ResumeRunners(run.drain_owner, run.drain_runners, run.resume_force), Resumed)
        for warning in resumed.work.warnings:
            self.warn(warning)
        result = self.result(resumed.work)
        if resumed.obstacles:
            obstacles = "; ".join(resumed.obstacles)
            message = f"Still offline: {obstacles}. `-e xpuci_resume_force=true` lifts other people's drains."
            result |= {"failed": True, "msg": message}
        return result
