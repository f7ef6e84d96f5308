"""Root's own record of each runner. A job can change the runner's folder, so this is what the folder is mended from."""

from __future__ import annotations

import re
from dataclasses import asdict, dataclass, field
from pathlib import Path

from .. import store
from ..errors import CannotTellError
from . import layout

SCHEMA = 1
# An ephemeral runner has asked for an identity, and has had no answer. GitHub may have made it all the same.
UNKNOWN_ID = 0
_CREDENTIAL_FIELDS = {"token", "app_id", "app_key"}
_BASE64 = re.compile(r"(?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?")
_REMEDY = "Remove it, and rerun site.yml with a credential."


@dataclass(frozen=True)
class Registration:
    name: str
    user: str
    url: str
    labels: list[str] = field(default_factory=list)
    default_labels: bool = True
    group: str | None = None
    ephemeral: bool = False
    self_update: bool = True
    # GitHub's numbers, where they are known.
    id: int | None = None
    group_id: int | None = None


@dataclass
class Record:
    registration: Registration
    # The SHA-256 of the archive that the folder came from, and a digest of the programs as unpacked.
    archive: str = ""
    programs: str = ""
    # The identity files, in base64.
    identity: dict[str, str] = field(default_factory=dict, repr=False)
    # Only an ephemeral runner has one.
    credential: dict[str, str] = field(default_factory=dict, repr=False)


def load(name: str) -> Record | None:
    record = store.read(_path(name), SCHEMA, Record, _REMEDY)
    if record and (flaw := _flaw(record, name)):
        raise CannotTellError(f"{_path(name)} is damaged: {flaw}. It was left as it is. {_REMEDY}")
    return record


def load_all() -> list[Record]:
    return [record for name in names() if (record := load(name))]


def save(record: Record) -> None:
    store.save(_path(record.registration.name), SCHEMA, asdict(record), 0o600)


def forget(name: str) -> None:
    _path(name).unlink(missing_ok=True)


def written_at(name: str) -> float:
    return _path(name).stat().st_mtime


def names() -> list[str]:
    return sorted(path.stem for path in layout.RECORDS.glob("*.json"))


def _path(name: str) -> Path:
    return layout.RECORDS / f"{name}.json"


def _flaw(record: Record, name: str) -> str | None:
    if record.registration.name != name:
        return "it is the record of another runner"
    if not record.credential.keys() <= _CREDENTIAL_FIELDS:
        return "its credential has an unknown field"
    if not all(map(_BASE64.fullmatch, record.identity.values())):
        return "its identity is not in base64"
    return None
