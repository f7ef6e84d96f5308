"""What the two tasks share that may register a runner."""

from ..module_utils.xpuci.errors import XpuciError
from ..module_utils.xpuci.spec.registration import RunnerSurvey
from ..module_utils.xpuci.spec.work import Work
from .enrolment import session
from .enrolment.enrolment import Enrolment
from .plan import runners
from .step_action import StepAction


class RunnersAction(StepAction):
    def enrol(self, survey: RunnerSurvey | None = None) -> Work:
        """It decides once more, because the steps since the plan may have waited for hours."""
        given = self.settings.registration
        wanted = runners.wanted(self.settings, self.host.runners)
        enrolment = Enrolment(self, session.connect(given.credential), wanted, given.replace)
        try:
            enrolment.carry_out(decision := enrolment.decide(survey))
        except XpuciError:
            # One of them may be the cause.
            for warning in enrolment.done.warnings:
                self.warn(warning)
            raise
        self.memory.notes.surely_accepted = decision.surely_accepted
        return enrolment.done
