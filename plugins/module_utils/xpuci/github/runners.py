"""The runners of one repository, organisation or enterprise, as GitHub has them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from .client import Client, GitHubError
from .scope import Scope

DEFAULT_GROUP = 1


@dataclass(frozen=True)
class Remote:
    id: int
    name: str
    labels: tuple[str, ...] = ()
    group_id: int | None = None
    busy: bool = False
    online: bool = False
    ephemeral: bool = False


@dataclass
class Directory:
    client: Client
    scope: Scope

    def find(self, names: Sequence[str]) -> dict[str, Remote]:
        """Return the runners of these names, by lower-case name. One listing serves them all."""
        query = f"?name={quote(names[0])}" if len(names) == 1 else ""
        wanted = {name.lower() for name in names}
        listed = self.client.pages(f"{self._runners}{query}", "runners")
        return {entry["name"].lower(): _remote(entry) for entry in listed if entry["name"].lower() in wanted}

    def registration_token(self) -> str:
        return str(self.client.call("POST", f"{self._runners}/registration-token", {})["token"])

    def just_in_time(self, name: str, labels: Sequence[str], group_id: int | None) -> tuple[int, str]:
        body = {"name": name, "labels": list(labels), "runner_group_id": group_id or DEFAULT_GROUP}
        reply = self.client.call("POST", f"{self._runners}/generate-jitconfig", body)
        return reply["runner"]["id"], reply["encoded_jit_config"]

    def set_labels(self, runner_id: int, labels: Sequence[str]) -> None:
        self.client.call("PUT", f"{self._runners}/{runner_id}/labels", {"labels": list(labels)})

    def group_id(self, name: str | None) -> int:
        if name is None:
            return DEFAULT_GROUP
        groups = self.client.pages(f"{self.scope.api_path}/actions/runner-groups", "runner_groups")
        for group in groups:
            if group["name"].lower() == name.lower():
                return int(group["id"])
        known = ", ".join(group["name"] for group in groups)
        raise GitHubError(f"{self.scope.url} has no runner group {name!r}. Create it, or choose one of: {known}.")

    def move(self, runner_id: int, group_id: int) -> None:
        self.client.call("PUT", f"{self.scope.api_path}/actions/runner-groups/{group_id}/runners/{runner_id}", {})

    def delete(self, runner_id: int) -> None:
        """GitHub refuses this while the runner has a job."""
        self._unless_missing("DELETE", f"{self._runners}/{runner_id}")

    def is_public(self) -> bool:
        return self.scope.kind == "repository" and not self.client.call("GET", self.scope.api_path)["private"]

    def expiry(self, version: str) -> str | None:
        """When GitHub will stop sending jobs to this version, if it has said."""
        reply = self._unless_missing("GET", f"{self._runners}/deprecations/{version}")
        return reply.get("runtime_deprecates_at") if reply else None

    @property
    def _runners(self) -> str:
        return f"{self.scope.api_path}/actions/runners"

    def _unless_missing(self, method: str, path: str) -> Any:
        try:
            return self.client.call(method, path)
        except GitHubError as error:
            if error.status != 404:
                raise
        return None


def _remote(entry: dict[str, Any]) -> Remote:
    return Remote(
        id=entry["id"],
        name=entry["name"],
        labels=tuple(label["name"] for label in entry["labels"] if label.get("type") != "read-only"),
        group_id=entry.get("runner_group_id"),
        busy=entry["busy"],
        online=entry["status"] == "online",
        ephemeral=bool(entry.get("ephemeral")),
    )
