"""Asks GitHub for the newest release of the runner, and for its hash."""

import re

from .. import download
from ..spec import release
from ..spec.release import Release
from .client import ATTEMPTS, Client, GitHubError
from .runners import Directory

_IN_NOTES = re.compile(rf"<!-- BEGIN SHA linux-x64 -->({release.SHA256})<!-- END SHA linux-x64 -->")


def newest(
    directory: Directory | None, latest_url: str, proxies: dict[str, str] | None = None, attempts: int = ATTEMPTS
) -> Release:
    """What the runner's own server offers comes first: a release reaches some organisations later than others."""
    if directory and (offered := offered_by(directory)):
        return offered
    if not latest_url:
        raise GitHubError("Nobody else was asked, because actions_runner_latest_release_url is empty.")
    # No token goes with this call, since it may be to another server.
    if published := in_release_notes(Client(latest_url, proxies=proxies, attempts=attempts).call("GET", "")):
        return published
    raise GitHubError(
        f"{download.shown(latest_url)} names no linux-x64 runner with a hash. Check actions_runner_latest_release_url."
    )


def offered_by(directory: Directory) -> Release | None:
    try:
        return in_downloads(directory.downloads())
    except GitHubError as error:
        if error.status not in (403, 404):
            raise
    return None


def in_downloads(reply: object) -> Release | None:
    """None if there is no such archive, or no hash for it: GitHub's schema makes that optional."""
    for entry in _objects(reply):
        version = release.version_in(str(entry.get("filename")))
        if entry.get("filename") == release.archive_name(version):
            # An Enterprise Server's own copy needs a token that would be over before the host used it.
            address = None if entry.get("temp_download_token") else entry.get("download_url")
            return _checked(version, entry.get("sha256_checksum") or release.KNOWN_SHA256.get(version), address)
    return None


def in_release_notes(reply: object) -> Release | None:
    if not isinstance(reply, dict):
        return None
    version = str(reply.get("tag_name")).removeprefix("v")
    asset = next((it for it in _objects(reply.get("assets")) if it.get("name") == release.archive_name(version)), {})
    noted = _IN_NOTES.search(str(reply.get("body")))
    sha256 = noted[1] if noted else str(asset.get("digest")).removeprefix("sha256:")
    return _checked(version, sha256, asset.get("browser_download_url"))


def _objects(value: object) -> list[dict[str, object]]:
    return [entry for entry in value if isinstance(entry, dict)] if isinstance(value, list) else []


def _checked(version: str, sha256: object, address: object) -> Release | None:
    digest = str(sha256).lower()
    if not (re.fullmatch(release.VERSION, version) and re.fullmatch(release.SHA256, digest)):
        return None
    is_web_address = re.fullmatch(r"https?://[!-~]+", str(address))
    return Release(version, digest, str(address) if is_web_address else release.address_at_github(version))
