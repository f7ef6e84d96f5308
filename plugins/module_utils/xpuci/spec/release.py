"""Releases of actions/runner, and where the inventory says that they come from."""

from __future__ import annotations

import re
from dataclasses import dataclass

from ..errors import XpuciError
from ..packages import leading_numbers

# Of actions-runner-linux-x64-<version>.tar.gz. They spare a pinned version its actions_runner_sha256.
KNOWN_SHA256 = {
    "2.336.0": "04cf0be1aff4c3ec3554466c39124ca250e3effd8873bb7e8d68535aa9505d5d",
    "2.337.0": "70920811a4f8ad4328818682bca5c6469c1c942fab52448868071d0063816613",
    "2.338.0": "af4b794c1bc41d73d40535e3fe092a39f9679cd8d965954c2aca25a05ca41d32",
    "2.338.2": "baebf204307bac6193480852732f0aba2ae97b6c5597c244f4d5558390147c40",
}
NEWEST_KNOWN = max(KNOWN_SHA256, key=leading_numbers)
RELEASES = "https://github.com/actions/runner/releases"
VERSION = r"[0-9]{1,4}\.[0-9]{1,4}\.[0-9]{1,4}"
SHA256 = "[0-9a-f]{64}"
PLACEHOLDER = "{version}"


@dataclass(frozen=True)
class Release:
    # Empty for an archive that is known by its hash alone.
    version: str
    sha256: str
    url: str


@dataclass(frozen=True)
class Source:
    """With a hash, it pins one archive. Without, it follows the release that GitHub offers."""

    version: str = ""
    sha256: str = ""
    mirror: str = ""
    # Tells the newest release to those who have no API credential.
    latest_url: str = ""

    @property
    def pinned(self) -> Release | None:
        return self.release(self.version, self.sha256) if self.sha256 else None

    def release(self, version: str, sha256: str) -> Release:
        return Release(version, sha256, self.mirror.replace(PLACEHOLDER, version) or address_at_github(version))

    def locate(self, offered: Release) -> Release:
        """GitHub's version and hash, with the address that this host downloads it from."""
        if (mirrored := version_in(self.mirror)) not in ("", offered.version):
            raise XpuciError(
                f"actions_runner_download_url names runner {mirrored}, and the newest is {offered.version}. Write "
                f"{PLACEHOLDER} in place of the number, or set actions_runner_sha256 to stay with {mirrored}."
            )
        return self.release(offered.version, offered.sha256) if self.mirror else offered


def archive_name(version: str) -> str:
    return f"actions-runner-linux-x64-{version}.tar.gz"


def address_at_github(version: str) -> str:
    return f"{RELEASES}/download/v{version}/{archive_name(version)}"


def version_in(address: str) -> str:
    """The version in an archive's file name, or "" if it has none."""
    found = re.search(rf"(?<![0-9.])({VERSION})\.(?:tar\.gz|tgz)(?:$|[?#])", address)
    return found[1] if found else ""


def known_version(sha256: str) -> str:
    return next((version for version, known in KNOWN_SHA256.items() if known == sha256), "")


def is_newer(version: str, than: str) -> bool:
    """Every version is newer than one that is not known."""
    return leading_numbers(version) > leading_numbers(than)
