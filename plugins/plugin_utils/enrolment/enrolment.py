"""Brings one host's runners and GitHub into line. Runs on the controller, so that the API token can stay there."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol, TypeVar

from ...module_utils.xpuci.errors import XpuciError
from ...module_utils.xpuci.github.runners import Remote
from ...module_utils.xpuci.spec import orders
from ...module_utils.xpuci.spec.registration import Assignment, Registration, RunnerSurvey, Step, WantedRunners
from ...module_utils.xpuci.spec.replies import Drained, Fetched, RunnersChanged
from ...module_utils.xpuci.spec.work import Work
from . import changes, custody, versions
from .deciding import Decider
from .decision import Decision, Task
from .session import Session

_Reply = TypeVar("_Reply")


class HostLine(Protocol):
    def ask(self, order: orders.Order, reply: type[_Reply]) -> _Reply: ...


@dataclass
class Enrolment:
    host: HostLine
    session: Session
    wanted: WantedRunners
    may_replace: bool = False
    # It keeps the warnings after a failure too, since one of them may be the cause.
    done: Work = field(default_factory=Work)

    def decide(self, survey: RunnerSurvey | None = None) -> Decision:
        """From the host and GitHub as they are now, unless a `survey` still holds. It changes nothing."""
        decider = Decider(self.session, self.wanted, self.may_replace, self._survey)
        decision = decider.decide(survey or self._survey(self.wanted))
        self._warn(*decision.warnings)
        return decision

    def carry_out(self, decision: Decision) -> None:
        if decision.is_copy:
            self.host.ask(orders.ForgetOriginal(self.wanted.registrations), Work)
        if decision.doubted:
            self._refuse_if_used_elsewhere(decision.doubted, self._drain())
        self._bring_into_line(decision)
        # A runner that is taken over first gets a record. Then it is brought into line like any other.
        if any(task.step is Step.ADOPT for task in decision.tasks):
            self._bring_into_line(self.decide())

    def _bring_into_line(self, decision: Decision) -> None:
        self._fetch(decision.tasks)
        for task in decision.tasks:
            if task.relabels and task.remote:
                self.session.directory(task.runner.url).set_labels(task.remote.id, task.runner.labels)
            if task.regroups and task.remote and task.step is Step.KEEP:
                self._regroup(task, task.remote)
        due = [task for task in decision.tasks if task.needs_host]
        if due or decision.retired or decision.needs_stamp:
            self._change_host(decision, due)
        self.done.changes += [change for change in changes.of(decision) if change not in self.done.changes]

    def _fetch(self, tasks: Sequence[Task]) -> None:
        """Bring each archive to the host while its jobs still run. The runners share it, so once is enough."""
        fetched = set()
        for task in tasks:
            if (release := task.choice.release) is None or release in fetched:
                continue
            problem = self.host.ask(orders.FetchRunner(task.runner.name, release), Fetched).problem
            if problem is None:
                fetched.add(release)
            elif task.choice.newer:
                self._warn(versions.not_installed(release, problem))
                task.choice = replace(task.choice, newer=None)
            else:
                raise XpuciError(problem)

    def _change_host(self, decision: Decision, due: Sequence[Task]) -> None:
        retired, held = [runner.name for runner in decision.retired], []
        if retired or any(task.step is not Step.KEEP for task in due):
            # First, because a registration token lasts an hour and a job may take longer.
            held = self._drain()
            self._refuse_if_used_elsewhere([task for task in due if task.replacing and task.is_own], held)
        assignments = [Assignment(it.runner, it.step, it.replacing, it.choice.release, self._secrets(it)) for it in due]
        for mount in self.host.ask(orders.ChangeRunners(self.wanted, assignments, retired), RunnersChanged).mounts:
            self._warn(f"The disk that is mounted at {mount} stays there, and no runner uses it any more.")
        for task in due:
            # GitHub leaves a runner that is replaced in its old group. The host is still drained.
            if task.replacing and task.group and not task.runner.ephemeral:
                for remote in self.session.directory(task.runner.url).find([task.runner.name]).values():
                    self._regroup(task, remote)
        leaving = [*retired, *(task.runner.name for task in due if task.has_moved)]
        for runner in held:
            if runner.name in leaving and (warning := custody.deregister(self.session, runner, decision.holdings)):
                self._warn(warning)

    def _survey(self, wanted: WantedRunners) -> RunnerSurvey:
        return self.host.ask(orders.SurveyRunners(wanted), RunnerSurvey)

    def _drain(self) -> list[Registration]:
        return self.host.ask(orders.QuiesceRunners(), Drained).held

    def _refuse_if_used_elsewhere(self, tasks: Sequence[Task], held: Sequence[Registration]) -> None:
        ids = {runner.name: runner.id for runner in held}
        for task in tasks:
            custody.refuse_if_used_elsewhere(self.session, replace(task.runner, id=ids[task.runner.name]))

    def _regroup(self, task: Task, remote: Remote) -> None:
        groups = self.session.groups(task.runner.url)
        if groups and task.group:
            # The wait for a job may have been long.
            groups.forget_members()
            if not groups.has(task.group, remote):
                groups.move(remote, task.group)

    def _secrets(self, task: Task) -> dict[str, str]:
        credential = self.session.credential
        if task.runner.ephemeral:
            kept = {"token": credential.token, "app_id": credential.app_id, "app_key": credential.app_key}
            return kept if credential.reaches_api else {}
        if task.step is not Step.REGISTER:
            return {}
        minted = credential.reaches_api and self.session.directory(task.runner.url).registration_token()
        return {"registration_token": minted or credential.registration_token}

    def _warn(self, *warnings: str) -> None:
        self.done.warnings += [warning for warning in warnings if warning not in self.done.warnings]
