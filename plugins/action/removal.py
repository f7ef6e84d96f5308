"""Retires a host's runners, takes xpuci off it, and says what was removed, given back and left."""

from dataclasses import asdict

from ..module_utils.xpuci.errors import UsageError
from ..module_utils.xpuci.ownership import Handback
from ..module_utils.xpuci.spec.orders import Remove
from ..module_utils.xpuci.spec.replies import Removed
from ..module_utils.xpuci.spec.work import Change, Kind, Work
from ..plugin_utils.action import Result
from ..plugin_utils.enrolment import session
from ..plugin_utils.enrolment.enrolment import Enrolment
from ..plugin_utils.inventory import limit
from ..plugin_utils.leasing import LeasingAction
from ..plugin_utils.plan import runners

_UNFINISHED = "The removal is not finished, so xpuci's record stays for the next run."


class ActionModule(LeasingAction):
    def work(self) -> Result:
        if not limit.names_hosts(self.task_vars.get("ansible_limit")):
            raise UsageError(
                f"Name the hosts to remove, as in `--limit {self.host_name}`, or the whole fleet with "
                "`--limit runners`. Nothing was changed."
            )
        order = Remove(self.settings.run.remove_stack, self.settings.accounts.huggingface_token)
        with self.leased():
            retired = self._retire_runners()
            removed = self.ask(order, Removed)
        handback = retired + removed.handback
        changes = [Change(Kind.REMOVAL, line) for line in handback.removed]
        result = self.result(Work(changes)) | {"changed": handback.changed, "summary": self._summary(handback)}
        if removed.failures:
            return result | {"failed": True, "msg": "\n".join([*removed.failures, _UNFINISHED])}
        return result

    def _retire_runners(self) -> Handback:
        github = session.connect(self.settings.registration.credential)
        enrolment = Enrolment(self, github, runners.wanted(self.settings, []))
        decision = enrolment.decide()
        try:
            if not self.check_mode:
                enrolment.carry_out(decision)
        finally:
            # A later failure would otherwise hide that a runner stays listed at GitHub.
            for warning in enrolment.done.warnings:
                self.warn(warning)
        what = "and the rights and token that xpuci gave its account"
        return Handback([f"the runner {it.name}, {what}" for it in decision.dropped], left=enrolment.done.warnings)

    def _summary(self, handback: Handback) -> dict[str, list[str]]:
        if not self.check_mode:
            return asdict(handback)
        return {"would remove": handback.removed, "would give back": handback.restored, "would leave": handback.left}
