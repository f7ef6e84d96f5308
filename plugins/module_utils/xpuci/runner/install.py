"""Carries out on the host what the controller decided for each runner."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from .. import config, download, process
from ..cycle import service
from ..errors import XpuciError
from ..github.reconcile import Step
from ..provision import accounts
from ..smoke.target import login_environment
from . import folder, layout, records, survey
from .records import Record, Registration
from .release import Release

_MAX_ARCHIVE_BYTES = 2 << 30
_REMEDIES = {
    "A runner exists with the same name": "Choose another name, or set actions_runner_replace: true to take this one.",
    "NotFound": "The registration token is wrong, is for another URL, or is over an hour old. Get a new one.",
    "clock may be out of sync": "Set the host's clock.",
}


def apply(
    task: Mapping[str, Any],
    secrets: Mapping[str, str],
    release: Release,
    take_over: Sequence[str],
    quiesce: Callable[[], None],
) -> None:
    wanted, step = Registration(**task["registration"]), Step(task["step"])
    seat = (config.load() or config.HostConfig()).seat(wanted.name)
    record = records.load(wanted.name)
    repairs = survey.repairs(wanted, record, release)
    source = survey.adoptable(wanted, take_over) if step is Step.ADOPT else None
    if survey.UNPACK in repairs:
        archive, proxies = layout.archive(release.sha256), download.proxies_in(seat.environment)
        download.fetch(release.url, archive, max_bytes=_MAX_ARCHIVE_BYTES, sha256=release.sha256, proxies=proxies)
    # An ephemeral runner's supervisor writes the record too.
    if repairs or step is not Step.KEEP or wanted.ephemeral:
        quiesce()
    record = records.load(wanted.name) or Record(wanted)
    if source:
        if unit := folder.service_of(source):
            service.systemctl("disable", "--now", unit)
        record.identity = folder.read_identity(source)
    if survey.UNPACK in repairs:
        folder.unpack(wanted.name, wanted.user, layout.archive(release.sha256))
        record.archive, record.programs = release.sha256, folder.programs(wanted.name)
    if wanted.ephemeral:
        record.identity, record.credential = {}, dict(secrets) or record.credential
        # The supervisor deletes this id at GitHub before it makes the next.
        stays = step is Step.KEEP or (wanted.id is None and record.registration.url == wanted.url)
        wanted = replace(wanted, id=record.registration.id if stays else wanted.id)
    else:
        if step is Step.REGISTER:
            record.identity = _register(wanted, secrets["registration_token"], task["replace"], seat)
        elif not folder.holds(wanted.name, record.identity):
            folder.write_identity(wanted.name, record.identity)
        wanted, record.credential = replace(wanted, id=folder.runner_id(record.identity)), {}
    if source:
        # Not what the inventory wants, so that the next comparison brings GitHub into line.
        self_update = str(folder.settings(record.identity).get("disableupdate")).lower() != "true"
        wanted = replace(wanted, labels=["(not known)"], self_update=self_update)
    record.registration = wanted
    records.save(record)


def retire(name: str) -> None:
    record = records.load(name)
    service.retire(name)
    folder.remove(name)
    if record and all(other.registration.user != record.registration.user for other in _records_but(name)):
        accounts.strip(record.registration.user)
    records.forget(name)


def prune_archives() -> None:
    used = {layout.archive(record.archive) for record in _records_but(None)}
    for archive in set(layout.ARCHIVES.glob("*.tar.gz")) - used:
        archive.unlink()


def _records_but(name: str | None) -> list[Record]:
    return [record for other in records.names() if other != name and (record := records.load(other))]


def _register(wanted: Registration, token: str, replacing: bool, seat: config.Seat) -> dict[str, str]:
    """Return the new identity. If GitHub refuses, the runner keeps the one that it had."""
    path = layout.folder(wanted.name)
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
