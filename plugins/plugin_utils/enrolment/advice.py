"""Warnings about runners that are set up as asked, and may still get no jobs or stay listed at GitHub."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator

from ...module_utils.xpuci.github import scope
from ...module_utils.xpuci.github.client import GitHubError
from ...module_utils.xpuci.spec import release
from ...module_utils.xpuci.spec.registration import Local, Registration, Step
from ...module_utils.xpuci.spec.release import Source
from . import custody
from .decision import Decision
from .groups import Group
from .session import Session

_ALLOW = 'If they should use the runner, tick "Allow public repositories" under Settings > Actions > Runner groups.'
_UNPIN = "Raise actions_runner_version, or let the runner follow GitHub's releases: see docs/credentials.md."


def on(session: Session, decision: Decision, source: Source) -> Iterator[str]:
    tasks = decision.tasks
    if decision.is_copy and (names := ", ".join(decision.holdings.by_name)):
        yield f"This disk was set up on another machine. The copy here forgets {names}; GitHub is not told."
    is_new = any(task.step is not Step.KEEP for task in tasks)
    for url, group in dict.fromkeys((task.runner.url, task.group) for task in tasks):
        yield from _on_public_repositories(session, url, group, is_new=is_new)
    # The host's runners share one version, so one that cannot update itself speaks for all.
    if tasks:
        task = min(tasks, key=lambda task: (task.runner.self_update, bool(task.local.updated_to)))
        yield from _on_pinned_version(session, task.runner, task.local, source)
    if not session.credential.reaches_api:
        yield from _on_doing_without_api(decision)


def _on_doing_without_api(decision: Decision) -> Iterator[str]:
    for task in decision.tasks:
        if task.keeps_unknown_group:
            yield (
                f"{task.runner.name} stays in the group that it has at GitHub, which may not be "
                f"{task.runner.group or 'the default one'}: a registration token cannot move a runner."
            )
        if task.has_moved and task.local.held:
            yield custody.needs_api(task.local.held)
    yield from map(custody.needs_api, decision.retired)


def _on_public_repositories(session: Session, url: str, group: Group | None, *, is_new: bool) -> Iterator[str]:
    if scope.parse(url).kind == "repository":
        return
    if group is None:
        # Only the API shows a group's settings, so this is said once, and not on every run.
        if is_new and _has_public(session, url) is not False:
            yield f"A runner group of {url} takes no jobs from public repositories, unless it was told to. {_ALLOW}"
    elif not group.allows_public_repositories and _has_public(session, url) is not False:
        yield (
            f"The runner group {group.name} of {url} refuses public repositories, so their jobs wait for a day "
            f"and then fail. {_ALLOW}"
        )


def _on_pinned_version(session: Session, runner: Registration, local: Local, source: Source) -> Iterator[str]:
    # On a host with a mirror, only an update that has happened shows that the runner can reach GitHub's files.
    if not source.version or (runner.self_update and (local.updated_to or not source.mirror)):
        return
    day = None
    if session.credential.reaches_api:
        with contextlib.suppress(GitHubError):
            if not (day := session.directory(runner.url).expiry(source.version)):
                return
    if day:
        yield f"GitHub sends runner {source.version} no jobs from {day[:10]}. {_UNPIN}"
    elif not runner.self_update or release.is_newer(release.NEWEST_KNOWN, source.version):
        yield f"Runner {source.version} is pinned, and GitHub drops a version some weeks after the next. {_UNPIN}"


def _has_public(session: Session, url: str) -> bool | None:
    """None if GitHub does not say. It hides a private repository from those with no credential."""
    try:
        return session.directory(url).has_public_repositories()
    except GitHubError:
        return None
