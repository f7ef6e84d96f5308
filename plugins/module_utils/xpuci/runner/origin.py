"""Where a runner's programs come from, and which release it is meant to have."""

from __future__ import annotations

import contextlib
from dataclasses import asdict, dataclass

from .. import file_locks, paths, store
from ..spec import release
from ..spec.release import Source
from .records import RegistrationRecord

SCHEMA = 1


@dataclass(frozen=True)
class Origin:
    source: Source
    # Written before the folder is unpacked. Until the record has the same hash, the unpacking is not finished.
    version: str
    sha256: str
    # When the supervisor last asked GitHub for a newer release.
    checked_at: float = 0


def load(name: str) -> Origin | None:
    return store.read(paths.runner_upkeep(name) / "origin.json", SCHEMA, Origin, "Remove it, and rerun site.yml.")


def save(name: str, origin: Origin) -> None:
    # A mirror's address may hold a signature.
    store.save(paths.runner_upkeep(name) / "origin.json", SCHEMA, asdict(origin), 0o600)


def version_of(record: RegistrationRecord) -> str:
    """The version of the archive that the folder came from, or "" if that is not known."""
    origin = load(record.registration.name)
    return origin.version if origin and origin.sha256 == record.archive else release.known_version(record.archive)


def locked() -> contextlib.AbstractContextManager[None]:
    """site.yml and every supervisor share the archives, and both write records. Never wait for a drain in here."""
    return file_locks.exclusive(paths.RUNNER_ARCHIVES_LOCK)
