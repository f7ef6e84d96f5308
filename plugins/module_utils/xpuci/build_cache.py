"""BuildKit's cache keeps the layers of a deleted image, and does not say whose they are.

An entry is known to be ours if it was made during the job that brought an image, and stops being shared with any image
when that image is deleted.
"""

import json
from dataclasses import dataclass
from datetime import datetime, timezone
from urllib.parse import quote

from . import docker_api
from .errors import CannotTellError

# That of Docker 25, so that the answer keeps its shape on later engines.
_API = "/v1.44"


@dataclass(frozen=True)
class Entry:
    id: str
    # In UTC. As text it sorts to the nanosecond, which Python's own times do not hold.
    created: str
    is_shared: bool


def shared_since(moment: int) -> set[str]:
    since = datetime.fromtimestamp(moment, timezone.utc).strftime("%Y-%m-%dT%H:%M:%S")
    try:
        return {entry.id for entry in _entries() if entry.is_shared and entry.created >= since}
    except CannotTellError:
        # An engine that does not say keeps its cache, and the image can still go.
        return set()


def remove_unshared(identities: set[str]) -> None:
    if not identities:
        return
    freed = [entry for entry in _entries() if entry.id in identities and not entry.is_shared]
    # Newest first, because the engine keeps an entry for as long as another builds on it.
    for entry in sorted(freed, key=lambda entry: entry.created, reverse=True):
        only_this = json.dumps({"id": {entry.id: True}})
        docker_api.change("POST", f"{_API}/build/prune?filters={quote(only_this)}")


def _entries() -> list[Entry]:
    listed = docker_api.get(f"{_API}/system/df?type=build-cache").get("BuildCache") or ()
    return [Entry(entry["ID"], entry["CreatedAt"].removesuffix("Z"), entry["Shared"]) for entry in listed]
