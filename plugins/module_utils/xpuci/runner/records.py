"""Root's own record of each runner. A job can change the runner's folder, so this is what the folder is mended from."""

from __future__ import annotations

import re
from dataclasses import asdict, dataclass, field
from pathlib import Path

from .. import paths, store
from ..errors import CannotTellError
from ..spec.registration import Registration

SCHEMA = 1
_CREDENTIAL_FIELDS = {"token", "app_id", "app_key"}
_BASE64 = re.compile(r"(?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?")
_REMEDY = "Remove it, and rerun site.yml with a credential."


@dataclass
class RegistrationRecord:
    registration: Registration
    # The SHA-256 of the archive that the folder came from, and a digest of the programs as unpacked.
    archive: str = ""
    programs: str = ""
    # The identity files, in base64.
    identity: dict[str, str] = field(default_factory=dict, repr=False)
    # Only an ephemeral runner has one.
    credential: dict[str, str] = field(default_factory=dict, repr=False)


def load(name: str) -> RegistrationRecord | None:
    record = store.read(_path(name), SCHEMA, RegistrationRecord, _REMEDY)
    if record and (flaw := _flaw(record, name)):
        raise CannotTellError(f"{_path(name)} is damaged: {flaw}. It was left as it is. {_REMEDY}")
    return record


def load_all() -> list[RegistrationRecord]:
    return [record for name in names() if (record := load(name))]


def save(record: RegistrationRecord) -> None:
    store.save(_path(record.registration.name), SCHEMA, asdict(record), 0o600)


def forget(name: str) -> None:
    _path(name).unlink(missing_ok=True)


def written_at(name: str) -> float:
    return _path(name).stat().st_mtime


def names() -> list[str]:
    return sorted(path.stem for path in paths.REGISTRATIONS.glob("*.json"))


def _path(name: str) -> Path:
    return paths.REGISTRATIONS / f"{name}.json"


def _flaw(record: RegistrationRecord, name: str) -> str | None:
    if record.registration.name != name:
        return "it is the record of another runner"
    if not record.credential.keys() <= _CREDENTIAL_FIELDS:
        return "its credential has an unknown field"
    if not all(map(_BASE64.fullmatch, record.identity.values())):
        return "its identity is not in base64"
    return None
