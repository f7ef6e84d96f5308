"""Gives an ephemeral runner a clean folder and a new identity for its next job."""

import base64
import json

from .. import download
from ..errors import XpuciError
from ..github import labels, scope
from ..github.client import GitHubError
from ..github.credential import Credential
from ..github.runners import Directory
from . import folder, layout
from .records import Record


def renew(record: Record, environment: dict[str, str]) -> None:
    runner = record.registration
    folder.unpack(runner.name, runner.user, layout.archive(record.archive), keep=("_work",))
    where = scope.parse(runner.url)
    client = Credential(**record.credential).client(where, download.proxies_in(environment))
    # The supervisor has its own back-off, and must stay free to answer a drain.
    client.attempts = 1
    directory = Directory(client, where)
    own_labels = [*(labels.DEFAULTS if runner.default_labels else ()), *runner.labels]
    try:
        encoded = directory.just_in_time(runner.name, own_labels, runner.group_id)
    except GitHubError as error:
        if error.status != 409:
            raise
        _drop_unused_identity(directory, runner.name)
        encoded = directory.just_in_time(runner.name, own_labels, runner.group_id)
    # As files: `--jitconfig` would show the runner's key in its command line.
    folder.write_identity(runner.name, json.loads(base64.b64decode(encoded)))


def _drop_unused_identity(directory: Directory, name: str) -> None:
    """A drain or a reboot leaves one behind that never had a job."""
    for remote in directory.find([name]).values():
        if not remote.ephemeral or remote.online or remote.busy:
            raise XpuciError(
                f"{directory.scope.url} has another runner named {name} (id {remote.id}). Remove or rename one."
            )
        directory.delete(remote.id)
