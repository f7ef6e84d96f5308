"""Registers, updates and retires a host's runners."""

from ..module_utils.xpuci.spec.work import Work
from ..plugin_utils.runners_action import RunnersAction


class ActionModule(RunnersAction):
    def carry_out(self) -> Work:
        survey = self.host.facts.runners.survey
        # On a host that holds no registration, no step since the plan has touched what was surveyed.
        still_holds = not (survey.holdings.by_name or self.host.facts.last_run.is_copy or self.memory.notes.has_waited)
        return self.enrol(survey if still_holds else None)
