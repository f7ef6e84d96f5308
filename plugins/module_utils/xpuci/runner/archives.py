"""The host's cache of the runner's archives, each named by its hash. Hold `origin.locked` to change it."""

from .. import download, paths
from ..github import proxy
from ..spec.release import Release
from . import folder, origin, records
from .records import RegistrationRecord

_MAX_BYTES = 2 << 30


def fetch(release: Release, environment: dict[str, str]) -> None:
    path, proxies = (
        paths.runner_archive(release.sha256),
        proxy.for_address(release.url, download.proxies_in(environment)),
    )
    download.fetch(release.url, path, max_bytes=_MAX_BYTES, sha256=release.sha256, proxies=proxies)


def unpack(record: RegistrationRecord, user: str, sha256: str) -> None:
    """The identity and the work folder stay. The caller saves the record."""
    name = record.registration.name
    folder.unpack(name, user, paths.runner_archive(sha256))
    record.archive, record.programs = sha256, folder.programs(name)


def prune() -> None:
    hashes = [record.archive for record in records.load_all()]
    # An installation that was cut short is finished from its archive.
    hashes += [wanted.sha256 for name in records.names() if (wanted := origin.load(name))]
    used = {paths.runner_archive(sha256) for sha256 in hashes}
    for archive in set(paths.RUNNER_ARCHIVES.glob("*.tar.gz")) - used:
        archive.unlink()
