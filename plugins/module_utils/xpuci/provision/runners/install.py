"""Carries out on the host what the controller decided for each runner."""

from __future__ import annotations

import shutil
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ... import paths, process
from ...cycle import service
from ...errors import XpuciError
from ...runner import archives, folder, origin, records
from ...runner.origin import Origin
from ...runner.records import RegistrationRecord
from ...smoke.target import login_environment
from ...spec import config
from ...spec.registration import Assignment, Registration, Repair, Step
from ...spec.release import Release, Source
from .. import accounts
from . import survey, takeover

_REMEDIES = {
    "A runner exists with the same name": "Choose another name, or set actions_runner_replace: true to take this one.",
    # GitHub answers NotFound to this too, so it comes first.
    "version is out of date": "Raise actions_runner_version if it is set, or put the newest release on your mirror.",
    "NotFound": "The registration token is wrong, is for another URL, or is over an hour old. Get a new one.",
    "clock may be out of sync": "Set the host's clock.",
}


@dataclass(frozen=True)
class Prepared:
    order: Assignment
    # None if the folder already has the programs.
    release: Release | None
    # Where the identity to take over is.
    old_folder: Path | None
    needs_drain: bool


def fetch(name: str, release: Release) -> None:
    with origin.locked():
        archives.fetch(release, _seat(name).environment)


def prepare(order: Assignment, take_over: Sequence[str]) -> Prepared:
    wanted = order.wanted
    repairs = survey.repairs(wanted, records.load(wanted.name), order.release)
    release = order.release if Repair.PROGRAMS in repairs else None
    old_folder = survey.adoptable(wanted, take_over) if order.step is Step.ADOPT else None
    # An ephemeral runner's supervisor writes the record for each job.
    needs_drain = bool(release or Repair.IDENTITY in repairs or order.step is not Step.KEEP or wanted.ephemeral)
    return Prepared(order, release, old_folder, needs_drain)


def apply(prepared: Prepared, source: Source, drain_timeout: float) -> None:
    """The caller has drained the host if that is needed."""
    order, wanted, release, old_folder = prepared.order, prepared.order.wanted, prepared.release, prepared.old_folder
    if old_folder:
        takeover.stop_service(old_folder, drain_timeout)
    with origin.locked():
        record = records.load(wanted.name) or RegistrationRecord(wanted)
        if old_folder:
            record.identity = folder.read_identity(old_folder)
        if release:
            # A supervisor may have pruned the archive during the drain.
            archives.fetch(release, _seat(wanted.name).environment)
            origin.save(wanted.name, Origin(source, release.version, release.sha256))
            archives.unpack(record, wanted.user, release.sha256)
        else:
            origin.save(wanted.name, Origin(source, origin.version_of(record), record.archive))
        if wanted.ephemeral:
            _make_ephemeral(record, order)
        else:
            _make_lasting(record, order, prepared.needs_drain)
        if old_folder:
            # Not what the inventory wants, so that the next comparison brings GitHub into line.
            self_update = str(folder.settings(record.identity).get("disableupdate")).lower() != "true"
            record.registration = replace(record.registration, labels=["(not known)"], self_update=self_update)
        records.save(record)


def retire(name: str, needed_users: Sequence[str] = ()) -> Path | None:
    """`needed_users` keep their rights, as does any user who has another runner. Return a mount that stays."""
    record = records.load(name)
    service.retire(name)
    users = [other.registration.user for other in records.load_all() if other.registration.name != name]
    if record and record.registration.user not in (*users, *needed_users):
        accounts.strip(record.registration.user)
    return discard(name)


def discard(name: str) -> Path | None:
    """The record goes last, so that the next run takes up a delete that failed."""
    try:
        mount = folder.remove(name)
        if paths.runner_upkeep(name).exists():
            shutil.rmtree(paths.runner_upkeep(name))
    except OSError as error:
        raise XpuciError(
            f"The files of the runner {name} could not all be deleted: {error}. Its record and its registration were "
            "left as they are. Mend that, and run the playbook again."
        ) from error
    records.forget(name)
    return mount


def prune_archives() -> None:
    with origin.locked():
        archives.prune()


def _seat(name: str) -> config.Seat:
    return (config.load() or config.HostConfig()).seat(name)


def _make_ephemeral(record: RegistrationRecord, order: Assignment) -> None:
    wanted, held = order.wanted, record.registration
    record.identity, record.credential = {}, dict(order.secrets) or record.credential
    # The supervisor deletes this id at GitHub before it makes the next.
    stays = order.step is Step.KEEP or (wanted.id is None and held.url == wanted.url)
    record.registration = replace(wanted, id=held.id if stays else wanted.id)


def _make_lasting(record: RegistrationRecord, order: Assignment, is_drained: bool) -> None:
    wanted = order.wanted
    if order.step is Step.REGISTER:
        record.identity = _register(wanted, order.secrets["registration_token"], order.replacing, _seat(wanted.name))
    elif is_drained and not folder.holds(wanted.name, record.identity):
        folder.write_identity(wanted.name, record.identity)
    record.registration, record.credential = replace(wanted, id=folder.runner_id(record.identity)), {}


def _register(wanted: Registration, token: str, replacing: bool, seat: config.Seat) -> dict[str, str]:
    """Return the new identity. If GitHub refuses, the runner keeps the one that it had."""
    path = paths.runner_folder(wanted.name)
    # By environment: anyone can read a command line, and the runner drops a value that starts with a hyphen.
    inputs = {
        "URL": wanted.url,
        "TOKEN": token,
        "NAME": wanted.name,
        "LABELS": ",".join(wanted.labels),
        "RUNNERGROUP": wanted.group,
    }
    environment = login_environment(wanted.user) | seat.environment
    environment |= {f"ACTIONS_RUNNER_INPUT_{name}": value for name, value in inputs.items() if value}
    switches = {
        "--replace": replacing,
        "--no-default-labels": not wanted.default_labels,
        "--disableupdate": not wanted.self_update,
    }
    command = [str(path / "bin/Runner.Listener"), "configure", "--unattended", *filter(switches.get, switches)]
    before = folder.read_identity(path)
    folder.write_identity(wanted.name, {})
    outcome = process.run(command, timeout=600, env=environment, user=wanted.user, cwd=path)
    if outcome.ok and folder.runner_id(identity := folder.read_identity(path)):
        return identity
    folder.write_identity(wanted.name, before)
    said = outcome.stderr.strip()[-1000:] or outcome.tail(4) or "It did not finish."
    remedy = next((remedy for sign, remedy in _REMEDIES.items() if sign in said), "Check the URL and the proxy.")
    raise XpuciError(f"{wanted.name} could not register with {wanted.url}. {remedy} The runner said:\n{said}")
