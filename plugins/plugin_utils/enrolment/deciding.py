"""Compares a host's runners with the inventory and with GitHub. It changes nothing, and downloads nothing."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from ...module_utils.xpuci.github import labels, scope
from ...module_utils.xpuci.github.client import GitHubError
from ...module_utils.xpuci.github.credential import Credential
from ...module_utils.xpuci.github.runners import Remote
from ...module_utils.xpuci.machine import Standing
from ...module_utils.xpuci.spec.registration import Local, Registration, RunnerSurvey, Step, WantedRunners
from . import advice, custody, reconcile
from .decision import Decision, Task
from .reconcile import NoCredentialError, is_own_ephemeral
from .session import Session
from .versions import Chooser

_WILL_NEED = "The run itself will need a credential."


@dataclass
class Decider:
    session: Session
    wanted: WantedRunners
    may_replace: bool
    # Surveys the host once more. Only an ephemeral runner that has just had a job needs that.
    survey_again: Callable[[WantedRunners], RunnerSurvey]
    # With no credential at all, decide as if there were one, and warn that it will be needed.
    assumes_credential: bool = False
    _warnings: list[str] = field(default_factory=list)

    def decide(self, survey: RunnerSurvey) -> Decision:
        """Raise if the credential, a name or a group will not do."""
        wanted, holdings = self.wanted.registrations, survey.holdings
        remotes = self._remotes(wanted)
        if holdings.standing is Standing.COPY:
            custody.refuse_copied_names(self.session, holdings.by_name.values(), wanted, remotes)
        tasks = []
        for runner in wanted:
            local, remote = survey.wanted[runner.name], remotes.get(runner.name.lower())
            if remote and local.held and local.held.ephemeral and not is_own_ephemeral(local, remote):
                local, remote = self._look_again(runner, local, remote)
            tasks.append(self._task(runner, local, remote))
        chooser = Chooser(self.wanted.source, self.session, self._warnings.append)
        for task in tasks:
            task.choice = chooser.choose(task.runner, task.local, registers=task.step is Step.REGISTER)
            self._compare_in_place(task)
        decision = Decision(tasks, holdings, self._warnings, chooser.accepted)
        advised = advice.on(self.session, decision, self.wanted.source)
        return replace(decision, warnings=list(dict.fromkeys([*self._warnings, *advised])))

    def _remotes(self, wanted: Sequence[Registration]) -> dict[str, Remote]:
        remotes: dict[str, Remote] = {}
        if self.session.credential.reaches_api:
            for url in dict.fromkeys(runner.url for runner in wanted):
                remotes |= self.session.directory(url).find([runner.name for runner in wanted if runner.url == url])
        return remotes

    def _look_again(self, runner: Registration, before: Local, remote: Remote) -> tuple[Local, Remote | None]:
        """An ephemeral runner's id changes with each job, so the survey may be a job or two behind GitHub's answer."""
        after = self.survey_again(replace(self.wanted, registrations=[runner])).wanted[runner.name]
        ids = {local.held.id if local.held else None for local in (before, after)}
        has_new_identity = len(ids) == 2 and None not in ids
        # With no leftovers it had the plain name, which no stranger can have had at the same time.
        is_gone = has_new_identity and not after.leftovers and not is_own_ephemeral(after, remote)
        return after, None if is_gone else remote

    def _task(self, runner: Registration, local: Local, remote: Remote | None) -> Task:
        held, credential = local.held, self.session.credential
        moved = bool(held and scope.parse(held.url) != scope.parse(runner.url))
        renamed = bool(moved and held and remote and remote.id == held.id and self._was_renamed(held))
        step, replacing = self._step(runner, local, remote, self.may_replace or renamed)
        held_here = None if moved else held
        groups = self.session.groups(runner.url)
        group = groups.choose(runner, held_here, remote) if groups else None
        runner_id = None
        if held and step is Step.KEEP:
            runner_id = held.id
        # An ephemeral runner's own id changes with each job, so only the host knows the current one.
        elif remote and replacing and not (held_here and is_own_ephemeral(local, remote)):
            runner_id = remote.id
        last_group_id = held_here.group_id if held_here else None
        runner = replace(runner, id=runner_id, group_id=group.id if group else last_group_id)
        if step is Step.ADOPT:
            runner = replace(runner, ephemeral=False)
        new_credential = runner.ephemeral and credential.reaches_api and local.credential != credential.digest
        is_behind = bool(held and (new_credential or not local.knows_source or _normal(held) != _normal(runner)))
        return Task(runner, local, remote, group, step, replacing, moved and not renamed, is_behind)

    def _step(self, runner: Registration, local: Local, remote: Remote | None, may_replace: bool) -> tuple[Step, bool]:
        try:
            return reconcile.decide(runner, local, remote, self.session.credential, may_replace)
        except NoCredentialError as error:
            if not (self.assumes_credential and self.session.credential == Credential()):
                raise
            self._warnings.append(f"{_WILL_NEED} {error}")
        assumed = Credential(token="assumed") if runner.ephemeral else Credential(registration_token="assumed")
        return reconcile.decide(runner, local, None, assumed, may_replace)

    def _was_renamed(self, held: Registration) -> bool:
        try:
            self.session.directory(held.url).find([held.name])
        except GitHubError as error:
            return error.status == 301
        return False

    def _compare_in_place(self, task: Task) -> None:
        if task.remote is None or task.runner.ephemeral:
            return
        groups = self.session.groups(task.runner.url)
        task.regroups = bool(groups and task.group and not groups.has(task.group, task.remote))
        has_other_labels = labels.folded(task.remote.labels) != labels.folded(task.runner.labels)
        task.relabels = has_other_labels and task.step is Step.KEEP


def _normal(runner: Registration) -> Registration:
    """Without the differences that GitHub ignores, or that the inventory leaves to it."""
    return replace(
        runner, labels=sorted(labels.folded(runner.labels)), group_id=runner.group_id if runner.group else None
    )
