"""Gives an ephemeral runner a clean folder and a new identity for its next job."""

import base64
import json
import secrets
from dataclasses import replace

from .. import download, machine, paths
from ..errors import XpuciError
from ..github import labels, scope
from ..github.client import GitHubError
from ..github.credential import Credential
from ..github.runners import Directory
from ..machine import Standing
from ..spec.registration import UNKNOWN_ID, Registration
from ..system_log import log
from . import folder, leftovers, logs, records
from .records import RegistrationRecord

# GitHub's limit is 64 characters, and the suffix takes 9.
_MAX_STEM = 55


def renew(record: RegistrationRecord, environment: dict[str, str]) -> None:
    runner = record.registration
    try:
        logs.keep(runner.name)
    except OSError as error:
        log(f"The runner's last logs could not be kept: {error}")
    folder.unpack(runner.name, runner.user, paths.runner_archive(record.archive), keep=("_work",))
    where = scope.parse(runner.url)
    # The supervisor has its own back-off, and must stay free to answer a drain.
    client = Credential(**record.credential).client(where, download.proxies_in(environment), attempts=1)
    directory = Directory(client, where)
    name = runner.name
    if not _delete_earlier_identities(directory, runner):
        name = f"{name[:_MAX_STEM]}-{secrets.token_hex(4)}"
        log(f"GitHub still counts an earlier identity as in use, so this one is named {name}.")
    own_labels = [*labels.DEFAULTS, *runner.labels] if runner.default_labels else runner.labels
    taken = XpuciError(f"{runner.url} has another runner named {name}. Remove or rename one.")
    # After a request with no answer, the runner of this name counts as ours. So the name must be free before it.
    if directory.find([name]):
        _remember(record, None)
        raise taken
    _remember(record, UNKNOWN_ID)
    try:
        runner_id, encoded = directory.just_in_time(name, own_labels, runner.group_id)
    except GitHubError as error:
        if error.status == 409:
            _remember(record, None)
            raise taken from error
        raise
    _remember(record, runner_id)
    # As files: `--jitconfig` would show the runner's key in its command line.
    identity = json.loads(base64.b64decode(encoded))
    # An update would be lost with the folder, and be fetched again for every job.
    settings = json.loads(base64.b64decode(identity[".runner"])) | {"DisableUpdate": "True"}
    folder.write_identity(runner.name, identity | {".runner": base64.b64encode(json.dumps(settings).encode()).decode()})


def _delete_earlier_identities(directory: Directory, runner: Registration) -> bool:
    """Return whether all are gone. A drain leaves one that never had a job, and a crash one that is busy for hours."""
    left_before = leftovers.load(runner)
    earlier = set(left_before)
    if runner.id == UNKNOWN_ID:
        earlier |= {remote.id for remote in directory.find([runner.name]).values() if remote.is_unused}
    elif runner.id:
        earlier.add(runner.id)
    left = [runner_id for runner_id in sorted(earlier) if not _delete(directory, runner_id)]
    if left != left_before:
        leftovers.save(runner, left)
    return not left


def _delete(directory: Directory, runner_id: int) -> bool:
    """Return whether the identity is gone."""
    # With no stamp this disk may be a copy. Our own listener is stopped, so one that is online is the original's.
    if machine.standing() is Standing.UNSTAMPED and (remote := directory.get(runner_id)) and remote.online:
        return False
    try:
        directory.delete(runner_id)
    except GitHubError as error:
        if error.status != 422:
            raise
        return False
    return True


def _remember(record: RegistrationRecord, runner_id: int | None) -> None:
    records.save(replace(record, registration=replace(record.registration, id=runner_id)))
