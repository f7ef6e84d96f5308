"""Which jobs a host accepts, judged from what GitHub says about a job before any of its code runs."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase

_WORKFLOW_REF = re.compile(r"[^/]+/[^/]+/\.github/workflows/([^/]+?\.ya?ml)@(refs/.+|[0-9a-f]{40,64})")
_ADMIT_FORKS = "to admit them, set `job_cycle_policy: {forks: true}` in the inventory and rerun site.yml"


@dataclass(frozen=True)
class Policy:
    """An empty list allows everything of its kind. A host that sets no policy has `Policy()`, which refuses forks."""

    repositories: tuple[str, ...] = ()
    events: tuple[str, ...] = ()
    # A file name, with `@<ref>` if it may only run from some refs. A fork's own copy needs an entry with a ref.
    workflows: tuple[str, ...] = ()
    forks: bool = False

    @property
    def admits_every_job(self) -> bool:
        return self == Policy(forks=True)

    @property
    def summary(self) -> str:
        if not self.forks:
            return f"Jobs from forks are refused: {_ADMIT_FORKS}. Read docs/security.md first."
        if self.workflows:
            return f"Jobs from forks are admitted, as far as job_cycle_policy lists them: {', '.join(self.workflows)}"
        return "Jobs from forks are admitted, whatever their workflow, because job_cycle_policy has `forks: true`."

    def refusal(self, environment: Mapping[str, str], event: object) -> str | None:
        """Say why the job may not run. What is missing or garbled never counts in the job's favour."""
        repository = environment.get("GITHUB_REPOSITORY", "").lower()
        event_name = environment.get("GITHUB_EVENT_NAME", "")
        workflow = environment.get("GITHUB_WORKFLOW_REF", "")
        if self.repositories and not any(fnmatchcase(repository, allowed) for allowed in self.repositories):
            return f"the repository {repository!r} is not allowed"
        if self.events and event_name not in self.events:
            return f"the event {event_name!r} is not allowed"
        listed = [allowed for allowed in self.workflows if _is_workflow(workflow, allowed)]
        if self.workflows and not listed:
            return (
                f"the workflow {workflow!r} is not allowed "
                "(the policy must list the workflow that the event started, and not one that it calls)"
            )
        if (origin := _origin(event_name, event, repository)) == repository:
            return None
        source = repr(origin) if origin else "an unknown repository"
        if not self.forks:
            return f"it comes from {source}, and forks are not allowed ({_ADMIT_FORKS})"
        # A file's name vouches for nothing when the fork wrote the file.
        if listed and "@refs/pull/" in workflow and not any("@" in allowed for allowed in listed):
            return (
                f"it comes from {source}, which can rewrite the workflow {workflow!r} "
                f"(to allow that, `workflows` in job_cycle_policy must list {listed[0]}@refs/pull/*)"
            )
        return None


def _is_workflow(workflow_ref: str, allowed: str) -> bool:
    found = _WORKFLOW_REF.fullmatch(workflow_ref)
    file, _, ref = allowed.partition("@")
    return bool(found and fnmatchcase(found[1], file) and fnmatchcase(found[2], ref or "*"))


def _origin(event_name: str, event: object, repository: str) -> str | None:
    """Return the repository whose commit caused the event. A deleted fork has no name."""
    if event_name.startswith("pull_request"):
        return _lookup(event, "pull_request", "head", "repo", "full_name")
    if event_name == "workflow_run":
        return _lookup(event, "workflow_run", "head_repository", "full_name")
    return repository if event_name and repository else None


def _lookup(value: object, *keys: str) -> str | None:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value.lower() if isinstance(value, str) and value else None
