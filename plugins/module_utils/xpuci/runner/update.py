"""Moves a runner to the release that GitHub offers, with no help from site.yml. If it cannot, the runner goes on."""

import time
from dataclasses import replace

from .. import download, paths
from ..errors import XpuciError
from ..github import releases, scope
from ..github.credential import Credential
from ..github.runners import Directory
from ..spec import release
from ..spec.release import Release, Source
from ..system_log import log
from . import archives, folder, origin, records
from .origin import Origin
from .records import RegistrationRecord


def ask(record: RegistrationRecord, source: Source, environment: dict[str, str]) -> Release | None:
    """Each call is tried once, because the supervisor must stay free to answer a drain."""
    proxies, directory = download.proxies_in(environment), None
    try:
        if record.credential:
            where = scope.parse(record.registration.url)
            directory = Directory(Credential(**record.credential).client(where, proxies, attempts=1), where)
        return releases.newest(directory, source.latest_url, proxies, attempts=1)
    except XpuciError as error:
        log(f"GitHub did not say which runner is the newest. {error}")
        return None


def install(name: str, offered: Release | None, environment: dict[str, str]) -> None:
    """Install `offered` if it is newer. Also finish an installation that was cut short."""
    with origin.locked():
        # site.yml may have rewritten both while GitHub was asked.
        record, wanted = records.load(name), origin.load(name)
        if not (record and wanted):
            return
        if offered and _is_needed(offered, record, wanted):
            try:
                archives.fetch(wanted.source.locate(offered), environment)
                wanted = replace(wanted, version=offered.version, sha256=offered.sha256)
            except (XpuciError, OSError) as error:
                log(f"Runner {offered.version} is out, and was not installed. {error}")
        origin.save(name, replace(wanted, checked_at=time.time()))
        if wanted.sha256 != record.archive:
            _switch(record, wanted)


def _is_needed(offered: Release, record: RegistrationRecord, wanted: Origin) -> bool:
    runner = record.registration
    if wanted.source.pinned:
        return False
    if runner.ephemeral and not paths.runner_archive(wanted.sha256).exists():
        return True
    updated = folder.self_updated_version(runner.name) if runner.self_update else None
    return offered.sha256 != wanted.sha256 and release.is_newer(offered.version, updated or wanted.version)


def _switch(record: RegistrationRecord, wanted: Origin) -> None:
    if record.registration.ephemeral:
        # Its folder is unpacked for each job anyway.
        record.archive = wanted.sha256
    else:
        archives.unpack(record, record.registration.user, wanted.sha256)
    records.save(record)
    archives.prune()
    log(f"Installed runner {wanted.version}.")
