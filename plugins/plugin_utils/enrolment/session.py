"""The controller's connections to GitHub during one task: one for each repository, organisation or enterprise."""

from __future__ import annotations

import os
from dataclasses import dataclass, field

from ...module_utils.xpuci.github import scope
from ...module_utils.xpuci.github.client import Client
from ...module_utils.xpuci.github.credential import Credential
from ...module_utils.xpuci.github.runners import Directory
from .groups import Groups


@dataclass
class Session:
    credential: Credential
    _directories: dict[scope.Scope, Directory] = field(default_factory=dict)
    _groups: dict[scope.Scope, Groups] = field(default_factory=dict)

    def directory(self, url: str) -> Directory:
        """Without an API credential it can ask only what is public."""
        where = scope.parse(url)
        if where not in self._directories:
            client = (
                self.credential.client(where) if self.credential.reaches_api else Client(where.api_base, attempts=1)
            )
            self._directories[where] = Directory(client, where)
        return self._directories[where]

    def groups(self, url: str) -> Groups | None:
        """None for a repository, which has no groups, and for a credential that cannot read them."""
        where = scope.parse(url)
        if where.kind == "repository" or not self.credential.reaches_api:
            return None
        return self._groups.setdefault(where, Groups(self.directory(url).client, where))


def connect(credential: Credential) -> Session:
    """What the inventory gives wins, so that a developer's own GITHUB_TOKEN cannot get in its way.

    The environment is read here: as a variable's default, a token would show in verbose output.
    """
    if credential != Credential():
        return Session(credential)
    if registration_token := os.environ.get("RUNNER_REGISTRATION_TOKEN", "").strip():
        return Session(Credential(registration_token=registration_token))
    return Session(Credential(os.environ.get("GITHUB_TOKEN", "").strip()))
