"""Repacks conda-forge's build of the real runner in the layout of GitHub's archive."""

import hashlib
import tarfile
from pathlib import Path

from .. import conda
from . import REPOSITORY, RUNNER_VERSION, releases


def build(folder: Path) -> Path:
    """The archive has no Node.js, so the lab runs no JavaScript actions."""
    # The build is self-contained, and takes ICU and OpenSSL from the host as GitHub's does.
    prefix = conda.exactly("actions-runner", [f"actions-runner=={RUNNER_VERSION}"])
    archive = folder / releases.archive_name(RUNNER_VERSION)
    folder.mkdir(parents=True, exist_ok=True)
    with tarfile.open(archive, "w:gz", compresslevel=1) as packed:
        packed.add(prefix / "lib/actions-runner", ".", filter=_as_released)
    return archive


def inventory_variables(url: str, tarball: Path) -> dict[str, str]:
    return {
        "actions_runner_url": f"{url}/{REPOSITORY}",
        "actions_runner_version": RUNNER_VERSION,
        "actions_runner_download_url": releases.download_url(url, RUNNER_VERSION),
        "actions_runner_sha256": hashlib.sha256(tarball.read_bytes()).hexdigest(),
    }


def _as_released(member):
    if member.name.startswith("./externals/"):
        return None
    member.uid = member.gid = 1001
    member.uname = member.gname = ""
    member.mode = 0o755 if member.mode & 0o100 or member.name.endswith(".sh") else 0o644
    return member
