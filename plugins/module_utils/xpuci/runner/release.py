"""The release of actions/runner that the inventory asks for."""

from __future__ import annotations

import re
from dataclasses import dataclass

from ..errors import UsageError

# Of actions-runner-linux-x64-<version>.tar.gz.
KNOWN_SHA256 = {
    "2.336.0": "04cf0be1aff4c3ec3554466c39124ca250e3effd8873bb7e8d68535aa9505d5d",
    "2.337.0": "70920811a4f8ad4328818682bca5c6469c1c942fab52448868071d0063816613",
    "2.338.0": "af4b794c1bc41d73d40535e3fe092a39f9679cd8d965954c2aca25a05ca41d32",
}
RELEASES = "https://github.com/actions/runner/releases"


@dataclass(frozen=True)
class Release:
    version: str
    sha256: str
    url: str


def parse(version: object, sha256: object = "", url: object = "") -> Release:
    number = str(version).strip().lower().removeprefix("v")
    if not re.fullmatch(r"[0-9]{1,4}\.[0-9]{1,4}\.[0-9]{1,4}", number):
        raise UsageError(f"actions_runner_version is {version!r:.40}. Give a release, such as {max(KNOWN_SHA256)}.")
    digest = str(sha256 or "").strip().lower().removeprefix("sha256:") or KNOWN_SHA256.get(number, "")
    if not re.fullmatch(r"[0-9a-f]{64}", digest):
        found = "is not 64 hexadecimal digits" if digest else f"is not set, and none is built in for runner {number}"
        raise UsageError(f"actions_runner_sha256 {found}. Copy the linux-x64 hash from {RELEASES}/tag/v{number}.")
    address = str(url or "").strip() or f"{RELEASES}/download/v{number}/actions-runner-linux-x64-{number}.tar.gz"
    if not re.fullmatch(r"(?:https?|file)://\S+", address, re.IGNORECASE):
        raise UsageError("actions_runner_download_url must be the archive's http, https or file address.")
    return Release(number, digest, address)
