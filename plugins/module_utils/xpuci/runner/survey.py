"""What the host holds of each runner, for the controller to compare with GitHub. It carries no secret."""

import contextlib
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from ..cycle import state
from ..errors import UsageError, XpuciError
from ..github import scope
from ..github.credential import Credential
from ..packages import leading_numbers
from . import folder, layout, records
from .records import Record, Registration
from .release import Release

UNPACK, RESTORE = "install the runner's programs", "restore its identity"


def host(wanted: Sequence[Registration], release: Release, take_over: Sequence[str]) -> dict[str, Any]:
    own = {registration.name for registration in wanted}
    others = [record for name in records.names() if name not in own and (record := records.load(name))]
    return {
        "runners": {registration.name: runner(registration, release, take_over) for registration in wanted},
        "others": [asdict(record.registration) for record in others],
    }


def runner(wanted: Registration, release: Release, take_over: Sequence[str]) -> dict[str, Any]:
    record = records.load(wanted.name)
    source = None if record else adoptable(wanted, take_over)
    return {
        "record": asdict(record.registration) if record else None,
        "credential": Credential(**record.credential).digest if record and record.credential else None,
        "found": folder.runner_id(folder.read_identity(source)) if source else None,
        "rejected": bool(record and (state.read_record(wanted.name).rejected_id or -1) == record.registration.id),
        "repairs": repairs(wanted, record, release),
    }


def repairs(wanted: Registration, record: Record | None, release: Release) -> list[str]:
    if record is None or not folder.is_owned_by(wanted.name, wanted.user):
        return [UNPACK]
    if wanted.ephemeral:
        # The supervisor unpacks the folder afresh for each job.
        return [UNPACK] * (record.archive != release.sha256 or not layout.archive(release.sha256).exists())
    updated = folder.self_updated_version(wanted.name) if wanted.self_update else None
    current = (
        leading_numbers(updated) >= leading_numbers(release.version)
        if updated
        else (record.archive, record.programs) == (release.sha256, folder.programs(wanted.name))
    )
    has_identity = folder.holds(wanted.name, record.identity)
    return [UNPACK] * (not current) + [RESTORE] * (not has_identity and bool(record.identity))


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
