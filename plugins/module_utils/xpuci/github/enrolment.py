"""Brings one host's runners and GitHub into line. Runs on the controller, so that the API token can stay there."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from .. import shapes
from ..errors import XpuciError
from ..machine import Standing
from ..runner.holdings import Holdings
from ..runner.records import Registration
from ..runner.release import Release, Source
from ..runner.survey import UNPACK, Local
from . import advice, custody, labels, scope
from .client import GitHubError
from .plan import Plan, Task
from .reconcile import Step, decide, is_own_ephemeral
from .runners import Remote
from .session import Session
from .versions import Chooser

# Runs the host's `runner_folders` module with these arguments.
Host = Callable[[dict[str, Any]], dict[str, Any]]


@dataclass
class Enrolment:
    host: Host
    session: Session
    source: Source
    take_over: list[str]
    may_replace: bool = False
    check_mode: bool = False
    changes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)

    def rehearse(self, wanted: Sequence[Registration]) -> None:
        """Raise what `run` would raise about the credential, the names and the groups. Change nothing."""
        self._plan(wanted)

    def forget_original(self, wanted: Sequence[Registration]) -> None:
        """Do only the part of `run` that makes a copied disk forget the machine that it came from."""
        self._forget_original(self._plan(wanted))

    def run(self, wanted: Sequence[Registration]) -> None:
        plan = self._plan(wanted)
        self._advise(plan.tasks)
        leaving = sorted(plan.holdings.by_name.keys() - {runner.name for runner in wanted})
        self.removed = [f"the runner {name}, and the rights and token that xpuci gave its account" for name in leaving]
        self._forget_original(plan)
        self._check_unstamped(plan)
        self._carry_out(plan)
        # A runner that is taken over first gets a record. Then it is brought into line like any other.
        if not self.check_mode and any(task.step is Step.ADOPT for task in plan.tasks):
            self._carry_out(self._plan(wanted))

    def _plan(self, wanted: Sequence[Registration]) -> Plan:
        surveyed, retired, holdings = self._survey(wanted)
        remotes = self._remotes(wanted)
        if holdings.standing is Standing.COPY:
            custody.refuse_copied_names(self.session, holdings.by_name.values(), wanted, remotes)
        tasks = []
        for runner in wanted:
            local, remote = surveyed[runner.name], remotes.get(runner.name.lower())
            if remote and local.held and local.held.ephemeral and not is_own_ephemeral(local, remote):
                local, remote = self._look_again(runner, local, remote)
            tasks.append(self._decide(runner, local, remote))
        return Plan(tasks, retired, holdings)

    def _forget_original(self, plan: Plan) -> None:
        if plan.holdings.standing is not Standing.COPY:
            return
        self.changes.append("forget the machine that this disk was set up on")
        if names := ", ".join(plan.holdings.by_name):
            self._warn(f"This disk was set up on another machine. The copy here forgets {names}; GitHub is not told.")
        if not self.check_mode:
            self._on_host("forget", runners=[asdict(task.runner) for task in plan.tasks])

    def _check_unstamped(self, plan: Plan) -> None:
        """With no stamp, only GitHub can show that a runner which the host wants to keep is another machine's."""
        if plan.holdings.standing is not Standing.UNSTAMPED or self.check_mode:
            return
        online = [task for task in plan.tasks if task.is_own and task.remote and task.remote.online]
        if doubted := [task for task in online if not plan.holdings.by_name[task.runner.name].is_connected]:
            self._refuse_if_used_elsewhere(doubted, self._drain())

    def _refuse_if_used_elsewhere(self, tasks: Sequence[Task], held: Sequence[Registration]) -> None:
        ids = {runner.name: runner.id for runner in held}
        for task in tasks:
            custody.refuse_if_used_elsewhere(self.session, replace(task.runner, id=ids[task.runner.name]))

    def _carry_out(self, plan: Plan) -> None:
        tasks, retired = plan.tasks, plan.retired
        chooser = Chooser(self.source, self.session, self._fetch, self._warn)
        for task in tasks:
            task.release = chooser.choose(task.runner, task.local, registers=task.step is Step.REGISTER)
            if task.release:
                task.work.append(f"install runner {task.release.version}".strip())
            if task.step is Step.KEEP and task.remote and not task.runner.ephemeral:
                self._relabel(task.runner, task.remote)
                self._regroup(task, task.remote)
        due = [task for task in tasks if task.work]
        self.changes += [f"{task.runner.name}: {', '.join(task.work)}" for task in due]
        self.changes += [f"{name}: retire" for name in retired]
        needs_stamp = bool(tasks) and not plan.holdings.is_stamp_current
        if needs_stamp and not self.changes:
            self.changes.append("note which machine the runners belong to")
        if self.check_mode or not (due or retired or needs_stamp):
            return

        held = []
        if retired or any(task.step is not Step.KEEP for task in due):
            # First, because a registration token lasts an hour and a job may take longer.
            held = self._drain()
            self._refuse_if_used_elsewhere([task for task in due if task.replacing and task.is_own], held)
        secrets = {task.runner.name: self._secrets(task) for task in due}
        applied = self._on_host("apply", runners=[task.for_host() for task in due], retire=retired, secrets=secrets)
        for mount in applied["mounts"]:
            self._warn(f"The disk that is mounted at {mount} stays there, and no runner uses it any more.")
        for task in due:
            # GitHub leaves a runner that is replaced in its old group. The host is still drained.
            if task.replacing and task.group and not task.runner.ephemeral:
                for remote in self.session.directory(task.runner.url).find([task.runner.name]).values():
                    self._regroup(task, remote)
        leaving = [*retired, *(task.runner.name for task in due if task.has_moved)]
        for runner in held:
            if runner.name in leaving and (warning := custody.deregister(self.session, runner, plan.holdings)):
                self._warn(warning)

    def _drain(self) -> list[Registration]:
        """Return what the host then holds. Until then, an ephemeral runner's id may change."""
        return [Registration(**it) for it in self._on_host("drain")["records"]]

    def _on_host(self, step: str, **arguments: Any) -> dict[str, Any]:
        return self.host({"step": step, "source": asdict(self.source), "take_over": self.take_over, **arguments})

    def _survey(self, wanted: Sequence[Registration]) -> tuple[dict[str, Local], list[str], Holdings]:
        reply = self._on_host("survey", runners=[asdict(runner) for runner in wanted])
        surveyed = {name: Local.from_json(local) for name, local in reply["runners"].items()}
        return surveyed, reply["others"], shapes.build(Holdings, reply["holdings"])

    def _fetch(self, runner: Registration, release: Release) -> None:
        if self.check_mode:
            return
        if problem := self._on_host("fetch", runners=[{"name": runner.name, "release": asdict(release)}])["problem"]:
            raise XpuciError(problem)

    def _remotes(self, wanted: Sequence[Registration]) -> dict[str, Remote]:
        remotes: dict[str, Remote] = {}
        if self.session.credential.reaches_api:
            for url in dict.fromkeys(runner.url for runner in wanted):
                remotes |= self.session.directory(url).find([runner.name for runner in wanted if runner.url == url])
        return remotes

    def _look_again(self, runner: Registration, before: Local, remote: Remote) -> tuple[Local, Remote | None]:
        """An ephemeral runner's id changes with each job, so the survey may be a job or two behind GitHub's answer."""
        after = self._survey([runner])[0][runner.name]
        ids = {local.held.id if local.held else None for local in (before, after)}
        has_new_identity = len(ids) == 2 and None not in ids
        # With no leftovers it had the plain name, which no stranger can have had at the same time.
        is_gone = has_new_identity and not after.leftovers and not is_own_ephemeral(after, remote)
        return after, None if is_gone else remote

    def _decide(self, runner: Registration, local: Local, remote: Remote | None) -> Task:
        held, credential = local.held, self.session.credential
        moved = bool(held and scope.parse(held.url) != scope.parse(runner.url))
        renamed = bool(moved and held and remote and remote.id == held.id and self._was_renamed(held))
        step, replacing = decide(runner, local, remote, credential, self.may_replace or renamed)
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
        work = [] if step is Step.KEEP else [step.value]
        work += [repair for repair in local.repairs if repair != UNPACK]
        new_credential = runner.ephemeral and credential.reaches_api and local.credential != credential.digest
        if not work and held and (new_credential or not local.knows_source or _normal(held) != _normal(runner)):
            work = ["update its record"]
        return Task(runner, local, remote, group, step, replacing, work, has_moved=moved and not renamed)

    def _was_renamed(self, held: Registration) -> bool:
        try:
            self.session.directory(held.url).find([held.name])
        except GitHubError as error:
            return error.status == 301
        return False

    def _relabel(self, runner: Registration, remote: Remote) -> None:
        if labels.folded(remote.labels) != labels.folded(runner.labels):
            self.changes.append(f"label {runner.name}: {', '.join(runner.labels)}")
            if not self.check_mode:
                self.session.directory(runner.url).set_labels(remote.id, runner.labels)

    def _regroup(self, task: Task, remote: Remote) -> None:
        groups = self.session.groups(task.runner.url)
        if groups and task.group and not groups.has(task.group, remote):
            self.changes.append(f"move {task.runner.name} to the group {task.group.name}")
            if not self.check_mode:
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

    def _advise(self, tasks: Sequence[Task]) -> None:
        is_new = any(task.step is not Step.KEEP for task in tasks)
        for url, group in dict.fromkeys((task.runner.url, task.group) for task in tasks):
            self._warn(*advice.on_public_repositories(self.session, url, group, is_new=is_new))
        # The host's runners share one version, so one that cannot update itself speaks for all.
        if tasks:
            task = min(tasks, key=lambda task: (task.runner.self_update, bool(task.local.updated_to)))
            self._warn(*advice.on_pinned_version(self.session, task.runner, task.local, self.source))
        for task in tasks:
            if not self.session.credential.reaches_api and task.keeps_unknown_group:
                self._warn(
                    f"{task.runner.name} stays in the group that it has at GitHub, which may not be "
                    f"{task.runner.group or 'the default one'}: a registration token cannot move a runner."
                )

    def _warn(self, *warnings: str) -> None:
        self.warnings += [warning for warning in warnings if warning not in self.warnings]


def _normal(runner: Registration) -> Registration:
    """Without the differences that GitHub ignores, or that the inventory leaves to it."""
    return replace(
        runner, labels=sorted(labels.folded(runner.labels)), group_id=runner.group_id if runner.group else None
    )
