"""Drains runners in a person's name, and waits until they are at rest."""

from ..module_utils.xpuci.spec.orders import DrainRunners
from ..module_utils.xpuci.spec.work import Work
from ..plugin_utils.action import Action, Result


class ActionModule(Action):
    def work(self) -> Result:
        run = self.settings.run
        done = self.ask(DrainRunners(run.drain_owner, run.drain_reason, run.drain_runners), Work)
        for warning in done.warnings:
            self.warn(warning)
        return self.result(done)
