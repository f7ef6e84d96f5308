"""Gives an ephemeral runner a clean folder and a new identity for its next job."""

import base64
import json
from dataclasses import replace

from .. import download
from ..errors import XpuciError
from ..github import labels, scope
from ..github.client import GitHubError
from ..github.credential import Credential
from ..github.runners import Directory
from . import folder, layout, records
from .records import Record

# An identity was asked for, and the answer never came. GitHub may have made it all the same.
_UNKNOWN_ID = 0


def renew(record: Record, environment: dict[str, str]) -> None:
    runner = record.registration
    folder.unpack(runner.name, runner.user, layout.archive(record.archive), keep=("_work",))
    where = scope.parse(runner.url)
    client = Credential(**record.credential).client(where, download.proxies_in(environment))
    # The supervisor has its own back-off, and must stay free to answer a drain.
    client.attempts = 1
    directory = Directory(client, where)
    own_labels = [*(labels.DEFAULTS if runner.default_labels else ()), *runner.labels]
    if runner.id == _UNKNOWN_ID:
        for remote in directory.find([runner.name]).values():
            if not (remote.online or remote.busy):
                directory.delete(remote.id)
    elif runner.id:
        # A drain or a reboot leaves an identity behind that never had a job.
        directory.delete(runner.id)
    _remember(record, _UNKNOWN_ID)
    try:
        runner_id, encoded = directory.just_in_time(runner.name, own_labels, runner.group_id)
    except GitHubError as error:
        if error.status == 409:
            _remember(record, None)
            raise XpuciError(f"{runner.url} has another runner named {runner.name}. Remove or rename one.") from error
        raise
    _remember(record, runner_id)
    # As files: `--jitconfig` would show the runner's key in its command line.
    identity = json.loads(base64.b64decode(encoded))
    # An update would be lost with the folder, and be fetched again for every job.
    settings = json.loads(base64.b64decode(identity[".runner"])) | {"DisableUpdate": "True"}
    folder.write_identity(runner.name, identity | {".runner": base64.b64encode(json.dumps(settings).encode()).decode()})


def _remember(record: Record, runner_id: int | None) -> None:
    records.save(replace(record, registration=replace(record.registration, id=runner_id)))
