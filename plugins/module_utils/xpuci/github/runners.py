"""The runners of one repository, organisation or enterprise, as GitHub has them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from .client import Client, GitHubError
from .scope import Scope

# A repository has no groups, and GitHub still wants this number for its runners.
_NO_GROUP = 1


@dataclass(frozen=True)
class Remote:
    id: int
    name: str
    labels: tuple[str, ...] = ()
    busy: bool = False
    online: bool = False

    @property
    def is_unused(self) -> bool:
        return not (self.online or self.busy)


@dataclass
class Directory:
    client: Client
    scope: Scope

    def find(self, names: Sequence[str]) -> dict[str, Remote]:
        """Return the runners of these names, by lower-case name."""
        wanted = {name.lower() for name in names}
        page = self.client.call("GET", f"{self._runners}?per_page=100") if len(names) > 1 else None
        if page and page["total_count"] <= len(page["runners"]):
            listed = page["runners"]
        else:
            # Pages shift whenever a runner goes, so reading one after the other can skip a runner that is there.
            listed = [
                it for name in names for it in self.client.pages(f"{self._runners}?name={quote(name)}", "runners")
            ]
        return {entry["name"].lower(): _remote(entry) for entry in listed if entry["name"].lower() in wanted}

    def get(self, runner_id: int) -> Remote | None:
        try:
            return _remote(self.client.call("GET", f"{self._runners}/{runner_id}"))
        except GitHubError as error:
            if error.status != 404:
                raise
            return None

    def registration_token(self) -> str:
        return str(self.client.call("POST", f"{self._runners}/registration-token", {})["token"])

    def just_in_time(self, name: str, labels: Sequence[str], group_id: int | None) -> tuple[int, str]:
        body = {"name": name, "labels": list(labels), "runner_group_id": group_id or _NO_GROUP}
        reply = self.client.call("POST", f"{self._runners}/generate-jitconfig", body)
        return reply["runner"]["id"], reply["encoded_jit_config"]

    def set_labels(self, runner_id: int, labels: Sequence[str]) -> None:
        self.client.call("PUT", f"{self._runners}/{runner_id}/labels", {"labels": list(labels)})

    def delete(self, runner_id: int) -> None:
        """GitHub refuses this with 422 while it believes that the runner has a job."""
        try:
            self.client.call("DELETE", f"{self._runners}/{runner_id}")
        except GitHubError as error:
            if error.status != 404:
                raise

    def has_public_repositories(self) -> bool | None:
        """None for an enterprise, which does not count them."""
        if self.scope.kind == "enterprise":
            return None
        reply = self.client.call("GET", self.scope.api_path)
        return not reply["private"] if self.scope.kind == "repository" else bool(reply["public_repos"])

    def downloads(self) -> object:
        return self.client.call("GET", f"{self._runners}/downloads")

    def expiry(self, version: str) -> str | None:
        """When GitHub will stop sending jobs to this version, or None if it has set no day."""
        day = self.client.call("GET", f"{self._runners}/deprecations/{version}").get("runtime_deprecates_at")
        return str(day) if day else None

    @property
    def _runners(self) -> str:
        return f"{self.scope.api_path}/actions/runners"


def _remote(entry: dict[str, Any]) -> Remote:
    return Remote(
        id=entry["id"],
        name=entry["name"],
        labels=tuple(label["name"] for label in entry["labels"] if label.get("type") != "read-only"),
        busy=entry["busy"],
        online=entry["status"] == "online",
    )
