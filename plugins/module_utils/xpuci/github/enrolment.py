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
        """Everything is decided before anything changes."""
        common = {"release": self.release, "take_over": self.take_over}
        survey = self.host({"step": "survey", "runners": [asdict(runner) for runner in wanted], **common})["survey"]
        remotes = self._remotes(wanted)
        decided = []
        for runner in wanted:
            local, remote = survey["runners"][runner.name], remotes.get(runner.name.lower())
            step, replacing = decide(runner, local, remote, self.credential, self.may_replace)
            decided.append((self._with_ids(runner, local, remote, step), local, remote, step, replacing))
        retired = [Registration(**record) for record in survey["others"]]
        self._warn(wanted)

        work, secrets = [], {}
        for runner, local, remote, step, replacing in decided:
            if step is not Step.REGISTER and remote and not runner.ephemeral:
                self._edit_in_place(runner, remote)
            new_credential = (
                runner.ephemeral and self.credential.reaches_api and local["credential"] != self.credential.digest
            )
            if (
                step is not Step.KEEP
                or local["repairs"]
                or new_credential
                or asdict(runner) != _comparable(local, runner)
            ):
                self.changes += [f"{step.value} {runner.name}"] if step is not Step.KEEP else []
                self.changes += [
                    f"{runner.name}: {repair}"
                    for repair in local["repairs"] or ["update its record"] * (step is Step.KEEP)
                ]
                work.append({"registration": asdict(runner), "step": step.value, "replace": replacing})
        self.changes += [f"retire {runner.name}" for runner in retired]
        if self.check_mode or not (work or retired):
            return

        if retired or any(step is not Step.KEEP for _, _, _, step, _ in decided):
            # First, because a registration token lasts an hour and a job may take longer.
            self.host({"step": "drain", **common})
        for runner in retired:
            self._deregister(runner)
        for runner, local, remote, step, _ in decided:
            if runner.ephemeral and self.credential.reaches_api:
                secrets[runner.name] = {
                    name: value for name, value in asdict(self.credential).items() if name != "registration_token"
                }
            if step is Step.REGISTER:
                secrets |= self._prepare_registration(runner, local, remote)
        names = [runner.name for runner in retired]
        self.host({"step": "apply", "runners": work, "retire": names, "secrets": secrets, **common})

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

    def _with_ids(
        self, runner: Registration, local: Mapping[str, Any], remote: Remote | None, step: Step
    ) -> Registration:
        held = local["record"] or {}
        group_id = held.get("group_id") if (held.get("group"), held.get("url")) == (runner.group, runner.url) else None
        moved = remote and remote.group_id not in (None, group_id)
        if self.credential.reaches_api and (group_id is None or moved):
            group_id = self._directory(runner.url).group_id(runner.group)
        return replace(runner, id={Step.KEEP: held.get("id"), Step.ADOPT: local["found"]}.get(step), group_id=group_id)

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

    def _prepare_registration(
        self, runner: Registration, local: Mapping[str, Any], remote: Remote | None
    ) -> dict[str, Any]:
        if local["record"] and scope.parse(local["record"]["url"]) != scope.parse(runner.url):
            self._deregister(Registration(**local["record"]))
        if not self.credential.reaches_api:
            return {runner.name: {"registration_token": self.credential.registration_token}}
        directory = self._directory(runner.url)
        if not runner.ephemeral:
            return {runner.name: {"registration_token": directory.registration_token()}}
        # The runner may have had another job, and so another id, since it was looked up.
        for current in directory.find([runner.name]).values() if remote or local["record"] else ():
            directory.delete(current.id)
        return {}

    def _deregister(self, runner: Registration) -> None:
        stays = (
            f"{runner.name} stays listed as offline at {runner.url}, until an admin removes it or 14 days have passed"
        )
        if not self.credential.reaches_api:
            self.warnings.append(f"{stays}: a registration token cannot remove a runner.")
            return
        try:
            directory = self._directory(runner.url)
            for remote in directory.find([runner.name]).values():
                if remote.id == runner.id or (runner.ephemeral and remote.ephemeral):
                    directory.delete(remote.id)
        except GitHubError as error:
            if error.status not in (301, 403, 404):
                raise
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


def _comparable(local: Mapping[str, Any], runner: Registration) -> dict[str, Any]:
    """The host's record, less the differences that GitHub ignores."""
    record = dict(local["record"])
    same_labels = labels.folded(record["labels"]) == labels.folded(runner.labels)
    return record | ({"labels": runner.labels} if same_labels else {})
