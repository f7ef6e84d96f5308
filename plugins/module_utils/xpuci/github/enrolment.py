"""Brings one host's runners and GitHub into line. Runs on the controller, so that the API token can stay there."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from ..errors import XpuciError
from ..runner.records import Registration
from . import labels, scope
from .client import Client, GitHubError
from .credential import Credential
from .reconcile import Step, decide
from .runners import DEFAULT_GROUP, Directory, Remote

# Runs the host's `runner_folders` module with these arguments.
Host = Callable[[dict[str, Any]], dict[str, Any]]


@dataclass
class _Task:
    runner: Registration
    remote: Remote | None
    step: Step
    replacing: bool
    # What the host has to do, in words.
    work: list[str]
    has_moved: bool


@dataclass
class Enrolment:
    host: Host
    credential: Credential
    release: dict[str, str]
    take_over: list[str]
    may_replace: bool = False
    has_policy: bool = False
    check_mode: bool = False
    changes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    _directories: dict[scope.Scope, Directory] = field(default_factory=dict)

    def run(self, wanted: Sequence[Registration]) -> None:
        self._warn(wanted)
        # A runner that is taken over first gets a record. Then it is brought into line like any other.
        if self._reconcile(wanted):
            self._reconcile(wanted)

    def _reconcile(self, wanted: Sequence[Registration]) -> bool:
        """Decide everything, and only then act. Return whether a runner was taken over."""
        survey = self._on_host("survey", runners=[asdict(runner) for runner in wanted])["survey"]
        remotes = self._remotes(wanted)
        tasks = [self._decide(it, survey["runners"][it.name], remotes.get(it.name.lower())) for it in wanted]
        retired = [record["name"] for record in survey["others"]]
        for task in tasks:
            if task.step is Step.KEEP and task.remote and not task.runner.ephemeral:
                self._edit_in_place(task.runner, task.remote)
        due = [task for task in tasks if task.work]
        self.changes += [f"{task.runner.name}: {', '.join(task.work)}" for task in due]
        self.changes += [f"{name}: retire" for name in retired]
        if self.check_mode or not (due or retired):
            return False

        leaving = []
        if retired or any(task.step is not Step.KEEP for task in due):
            # First, because a registration token lasts an hour and a job may take longer.
            moved = [*retired, *(task.runner.name for task in due if task.has_moved)]
            leaving = [Registration(**it) for it in self._on_host("drain")["records"] if it["name"] in moved]
        runners = [{"registration": asdict(it.runner), "step": it.step.value, "replace": it.replacing} for it in due]
        self._on_host(
            "apply", runners=runners, retire=retired, secrets={it.runner.name: self._secrets(it) for it in due}
        )
        for runner in leaving:
            self._deregister(runner)
        return any(task.step is Step.ADOPT for task in due)

    def _on_host(self, step: str, **arguments: Any) -> dict[str, Any]:
        return self.host({"step": step, "release": self.release, "take_over": self.take_over, **arguments})

    def _decide(self, runner: Registration, local: Mapping[str, Any], remote: Remote | None) -> _Task:
        held = Registration(**local["record"]) if local["record"] else None
        moved = bool(held and scope.parse(held.url) != scope.parse(runner.url))
        renamed = bool(moved and held and remote and remote.id == held.id and self._was_renamed(held))
        step, replacing = decide(runner, local, remote, self.credential, self.may_replace or renamed)
        # An ephemeral runner's own id changes with each job, so only the host knows the current one.
        replaced = remote.id if remote and replacing and not (held and held.ephemeral and not moved) else None
        runner_id = held.id if held and step is Step.KEEP else replaced
        runner = replace(runner, id=runner_id, group_id=self._group_id(runner, None if moved else held, remote))
        if step is Step.ADOPT:
            runner = replace(runner, ephemeral=False)
        work = [step.value] * (step is not Step.KEEP) + local["repairs"]
        new_credential = (
            runner.ephemeral and self.credential.reaches_api and local["credential"] != self.credential.digest
        )
        if not work and held and (new_credential or _normal(held) != _normal(runner)):
            work = ["update its record"]
        return _Task(runner, remote, step, replacing, work, has_moved=moved and not renamed)

    def _was_renamed(self, held: Registration) -> bool:
        try:
            self._directory(held.url).find([held.name])
        except GitHubError as error:
            return error.status == 301
        return False

    def _directory(self, url: str) -> Directory:
        where = scope.parse(url)
        if where not in self._directories:
            self._directories[where] = Directory(self.credential.client(where), where)
        return self._directories[where]

    def _remotes(self, wanted: Sequence[Registration]) -> dict[str, Remote]:
        remotes: dict[str, Remote] = {}
        for url in dict.fromkeys(runner.url for runner in wanted) if self.credential.reaches_api else ():
            remotes |= self._directory(url).find([runner.name for runner in wanted if runner.url == url])
        return remotes

    def _group_id(self, runner: Registration, held: Registration | None, remote: Remote | None) -> int | None:
        """With no group in the inventory, a runner stays where an admin has put it, unless we had put it there."""
        if not self.credential.reaches_api:
            return held.group_id if held else None
        if runner.group is None:
            unnamed = held.group_id if held and runner.ephemeral else remote.group_id if remote else None
            return DEFAULT_GROUP if held and held.group else unnamed
        if (
            held
            and held.group == runner.group
            and held.group_id
            and (remote is None or remote.group_id == held.group_id)
        ):
            return held.group_id
        return self._directory(runner.url).group_id(runner.group)

    def _edit_in_place(self, runner: Registration, remote: Remote) -> None:
        directory = self._directory(runner.url)
        if labels.folded(remote.labels) != labels.folded(runner.labels):
            self.changes.append(f"label {runner.name}: {', '.join(runner.labels)}")
            if not self.check_mode:
                directory.set_labels(remote.id, runner.labels)
        if directory.scope.kind != "repository" and remote.group_id not in (None, runner.group_id):
            self.changes.append(f"move {runner.name} to the group {runner.group or 'Default'}")
            if not self.check_mode:
                directory.move(remote.id, runner.group_id or DEFAULT_GROUP)

    def _secrets(self, task: _Task) -> dict[str, str]:
        credential = self.credential
        if task.runner.ephemeral:
            kept = {"token": credential.token, "app_id": credential.app_id, "app_key": credential.app_key}
            return kept if credential.reaches_api else {}
        if task.step is not Step.REGISTER:
            return {}
        minted = credential.reaches_api and self._directory(task.runner.url).registration_token()
        return {"registration_token": minted or credential.registration_token}

    def _deregister(self, runner: Registration) -> None:
        stays = (
            f"{runner.name} stays listed as offline at {runner.url}, until an admin removes it or 14 days have passed"
        )
        if not self.credential.reaches_api:
            self.warnings.append(f"{stays}: a registration token cannot remove a runner.")
            return
        try:
            if runner.id:
                self._directory(runner.url).delete(runner.id)
        except GitHubError as error:
            self.warnings.append(f"{stays}. {error}")

    def _warn(self, wanted: Sequence[Registration]) -> None:
        for url in dict.fromkeys(runner.url for runner in wanted) if not self.has_policy else ():
            where = scope.parse(url)
            # Anyone may ask whether a repository is public. No answer means no warning.
            anonymous = Directory(Client(where.api_base, attempts=1), where)
            with contextlib.suppress(GitHubError):
                if (self._directory(url) if self.credential.reaches_api else anonymous).is_public():
                    self.warnings.append(
                        f"{url} is public, and the host has no job_cycle_policy, so a fork's pull request can run code "
                        "on it. See docs/security.md."
                    )
        if pinned := next((runner for runner in wanted if not runner.self_update), None):
            self._warn_of_expiry(pinned.url)

    def _warn_of_expiry(self, url: str) -> None:
        version = self.release["version"]
        if not self.credential.reaches_api:
            self.warnings.append(
                f"Runner {version} does not update itself. GitHub drops it 30 days after the next release."
            )
            return
        with contextlib.suppress(XpuciError):
            if day := self._directory(url).expiry(version):
                self.warnings.append(
                    f"GitHub sends runner {version} no jobs from {day[:10]}. Raise actions_runner_version."
                )


def _normal(runner: Registration) -> Registration:
    """Without the differences that GitHub ignores, or that the inventory leaves to it."""
    return replace(
        runner, labels=sorted(labels.folded(runner.labels)), group_id=runner.group_id if runner.group else None
    )
