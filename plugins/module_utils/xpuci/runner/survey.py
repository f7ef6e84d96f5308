"""What the host holds of each runner, for the controller to compare with GitHub. It carries no secret."""

from __future__ import annotations

import contextlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..errors import UsageError, XpuciError
from ..github import scope
from ..github.credential import Credential
from . import folder, holdings, layout, leftovers, origin, records, release
from .records import Record, Registration
from .release import Release, Source

UNPACK, RESTORE = "install the runner's programs", "restore its identity"


@dataclass(frozen=True)
class Local:
    held: Registration | None = None
    # A digest of the credential that an ephemeral runner has on the host.
    credential: str | None = None
    # The id of an identity that could be taken over.
    found: int | None = None
    # GitHub told the listener that it no longer has this registration.
    rejected: bool = False
    may_be_copied: bool = False
    leftovers: list[int] = field(default_factory=list)
    repairs: list[str] = field(default_factory=list)
    # The archive that the folder came from, and whether the host still has it.
    version: str = ""
    sha256: str = ""
    is_cached: bool = False
    # The version that the runner has updated itself to since then.
    updated_to: str = ""
    # The supervisor has been told where releases come from, as the inventory says it now.
    knows_source: bool = True

    @classmethod
    def from_json(cls, fields: Mapping[str, Any]) -> Local:
        return cls(**{**fields, "held": Registration(**fields["held"]) if fields["held"] else None})


def runner(wanted: Registration, source: Source, take_over: Sequence[str]) -> Local:
    record = records.load(wanted.name)
    if record is None:
        path = adoptable(wanted, take_over)
        return Local(found=folder.runner_id(folder.read_identity(path)) if path else None, repairs=[UNPACK])
    held, noted = record.registration, origin.load(wanted.name)
    return Local(
        held=held,
        credential=Credential(**record.credential).digest if record.credential else None,
        rejected=holdings.is_rejected(held),
        may_be_copied=holdings.may_be_copied(held),
        leftovers=leftovers.load(held),
        repairs=repairs(wanted, record, source.pinned),
        version=origin.version_of(record),
        sha256=record.archive,
        is_cached=layout.archive(record.archive).exists(),
        updated_to=folder.self_updated_version(wanted.name) or "",
        knows_source=noted is not None and noted.source == source,
    )


def repairs(wanted: Registration, record: Record | None, required: Release | None) -> list[str]:
    """With no release required, any that is whole will do."""
    if record is None or not folder.is_owned_by(wanted.name, wanted.user):
        return [UNPACK]
    needed = [] if _has_programs(wanted, record, required) else [UNPACK]
    if record.identity and not wanted.ephemeral and not folder.holds(wanted.name, record.identity):
        needed.append(RESTORE)
    return needed


def _has_programs(wanted: Registration, record: Record, required: Release | None) -> bool:
    if wanted.self_update and (updated := folder.self_updated_version(wanted.name)):
        return required is None or not release.is_newer(required.version, updated)
    if required and required.sha256 != record.archive:
        return False
    if wanted.ephemeral:
        # The supervisor unpacks the folder afresh for each job.
        return layout.archive(record.archive).exists()
    return record.programs == folder.programs(wanted.name)


def adoptable(wanted: Registration, take_over: Sequence[str]) -> Path | None:
    """The folder that holds this runner's identity: one set up by hand, or its own after a run that was cut short."""
    for path in map(Path, take_over):
        if not folder.settings(folder.read_identity(path)):
            raise XpuciError(f"actions_runner_take_over lists {path}, which holds no configured runner. Correct it.")
    for path in (*map(Path, take_over), layout.folder(wanted.name)):
        found = folder.settings(folder.read_identity(path))
        with contextlib.suppress(UsageError):
            same_name = str(found.get("agentname")).lower() == wanted.name.lower()
            if same_name and scope.parse(found.get("githuburl")) == scope.parse(wanted.url):
                return path
    return None
