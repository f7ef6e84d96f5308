"""The runner groups of an organisation or an enterprise, and the one that a runner belongs in."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property

from ...module_utils.xpuci.github.client import Client, GitHubError
from ...module_utils.xpuci.github.runners import Remote
from ...module_utils.xpuci.github.scope import Scope
from ...module_utils.xpuci.spec.registration import Registration


@dataclass(frozen=True)
class Group:
    id: int
    name: str
    is_default: bool
    allows_public_repositories: bool


@dataclass
class Groups:
    client: Client
    scope: Scope
    _members: dict[int, set[int]] = field(default_factory=dict)

    def choose(self, runner: Registration, held: Registration | None, remote: Remote | None) -> Group | None:
        """With no group in the inventory, a runner stays where an admin has put it, unless we had put it there.

        None means that nothing asks for a group, and GitHub does not show which one the runner has.
        """
        if runner.group:
            return self.named(runner.group)
        if held and held.group:
            return self.default()
        try:
            groups = self._own
        except GitHubError as error:
            # Not every plan has groups.
            if error.status not in (403, 404):
                raise
            return None
        if held and held.ephemeral:
            return next((group for group in groups if group.id == held.group_id), self.default())
        if remote is None:
            return self.default()
        found = next((group for group in groups if self.has(group, remote)), None)
        if found is None and runner.ephemeral:
            raise GitHubError(f"GitHub lists {runner.name} in no runner group. Run again, or set actions_runner_group.")
        return found

    def named(self, name: str) -> Group:
        for group in self._own:
            if group.name.lower() == name.lower():
                return group
        known = ", ".join(group.name for group in self._own)
        raise GitHubError(f"{self.scope.url} has no runner group {name!r}. Create it, or choose one of: {known}.")

    def default(self) -> Group:
        """Its id is not always 1."""
        for group in self._own:
            if group.is_default:
                return group
        raise GitHubError(f"{self.scope.url} lists no default runner group. Set actions_runner_group.")

    def has(self, group: Group, remote: Remote) -> bool:
        """A listing of runners need not name their groups, so this reads the group's members."""
        if self._own == [group]:
            return True
        if group.id not in self._members:
            members = self.client.pages(f"{self._path}/{group.id}/runners", "runners")
            self._members[group.id] = {member["id"] for member in members}
        return remote.id in self._members[group.id]

    def move(self, remote: Remote, group: Group) -> None:
        self.client.call("PUT", f"{self._path}/{group.id}/runners/{remote.id}", {})

    def forget_members(self) -> None:
        self._members.clear()

    @cached_property
    def _own(self) -> list[Group]:
        """An organisation also lists the groups that its enterprise shares with it. Its runners cannot join those."""
        return [
            Group(entry["id"], entry["name"], entry["default"], entry["allows_public_repositories"])
            for entry in self.client.pages(self._path, "runner_groups")
            if not entry.get("inherited")
        ]

    @property
    def _path(self) -> str:
        return f"{self.scope.api_path}/actions/runner-groups"
