"""What the host holds of each runner, for the controller to compare with GitHub. It carries no secret."""

from __future__ import annotations

import contextlib
import pwd
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ... import machine, paths
from ...cycle import service, state
from ...cycle.state import Phase
from ...errors import UsageError, XpuciError
from ...github import scope
from ...github.credential import Credential
from ...machine import Standing
from ...runner import folder, leftovers, origin, records
from ...runner.records import RegistrationRecord
from ...spec import release
from ...spec.accounts import Account
from ...spec.registration import (
    Holding,
    Holdings,
    Local,
    Registration,
    Repair,
    RunnerFacts,
    RunnerSurvey,
    WantedRunners,
)
from ...spec.release import Release, Source
from ..account_claims import find


def facts(wanted: WantedRunners, accounts: Sequence[Account]) -> RunnerFacts:
    """The runners' part of the one look at the host. Each runner has the account at its place in `accounts`."""
    runners = [replace(it, user=account.name) for it, account in zip(wanted.registrations, accounts, strict=True)]
    try:
        survey = take(replace(wanted, registrations=runners))
        not_started = service.not_started([runner.name for runner in runners])
    except (XpuciError, OSError) as error:
        return RunnerFacts(problem=str(error))
    for account in accounts:
        # The run gives the account its new uid first, and the folder is then no longer the account's.
        existing = find(pwd.getpwnam, account.name)
        if existing and account.uid not in (None, existing.pw_uid):
            survey.wanted[account.runner] = replace(survey.wanted[account.runner], repairs=[Repair.PROGRAMS])
    return RunnerFacts(survey, not_started)


def take(wanted: WantedRunners) -> RunnerSurvey:
    """It reads every record, so that a damaged one stops the play before anything is changed."""
    stored = {record.registration.name: record for record in records.load_all()}
    standing = machine.standing()
    held = {name: _holding(record.registration, standing) for name, record in stored.items()}
    runners = {}
    for runner in wanted.registrations:
        if standing is Standing.COPY:
            runners[runner.name] = Local(repairs=[Repair.PROGRAMS])
        elif runner.name in stored:
            runners[runner.name] = _recorded(runner, stored[runner.name], held[runner.name], wanted.source)
        else:
            runners[runner.name] = _unrecorded(runner, wanted.take_over)
    return RunnerSurvey(Holdings(standing, machine.is_stamp_current(), held), runners)


def _holding(runner: Registration, standing: Standing) -> Holding:
    now = state.read(runner.name)
    return Holding(
        runner,
        is_connected=now is not None and now.phase in (Phase.LISTENING, Phase.BUSY),
        is_rejected=runner.id is not None and state.read_record(runner.name).rejected_id == runner.id,
        may_be_copied=standing is Standing.UNSTAMPED and machine.was_renamed_since(records.written_at(runner.name)),
    )


def _recorded(wanted: Registration, record: RegistrationRecord, holding: Holding, source: Source) -> Local:
    noted = origin.load(wanted.name)
    return Local(
        held=record.registration,
        credential=Credential(**record.credential).digest if record.credential else None,
        rejected=holding.is_rejected,
        may_be_copied=holding.may_be_copied,
        leftovers=leftovers.load(record.registration),
        repairs=repairs(wanted, record, source.pinned),
        version=origin.version_of(record),
        sha256=record.archive,
        is_cached=paths.runner_archive(record.archive).exists(),
        updated_to=folder.self_updated_version(wanted.name) or "",
        knows_source=noted is not None and noted.source == source,
    )


def _unrecorded(wanted: Registration, take_over: Sequence[str]) -> Local:
    if (path := adoptable(wanted, take_over)) is None:
        return Local(repairs=[Repair.PROGRAMS])
    found_in = "" if path == paths.runner_folder(wanted.name) else str(path)
    return Local(found=folder.runner_id(folder.read_identity(path)), found_in=found_in, repairs=[Repair.PROGRAMS])


def repairs(wanted: Registration, record: RegistrationRecord | None, required: Release | None) -> list[Repair]:
    """With no release required, any that is whole will do."""
    if record is None or not folder.is_owned_by(wanted.name, wanted.user):
        return [Repair.PROGRAMS]
    needed = [] if _has_programs(wanted, record, required) else [Repair.PROGRAMS]
    if record.identity and not wanted.ephemeral and not folder.holds(wanted.name, record.identity):
        needed.append(Repair.IDENTITY)
    return needed


def _has_programs(wanted: Registration, record: RegistrationRecord, required: Release | None) -> bool:
    if wanted.self_update and (updated := folder.self_updated_version(wanted.name)):
        return required is None or not release.is_newer(required.version, updated)
    if required and required.sha256 != record.archive:
        return False
    if wanted.ephemeral:
        # The supervisor unpacks the folder afresh for each job.
        return paths.runner_archive(record.archive).exists()
    return record.programs == folder.programs(wanted.name)


def adoptable(wanted: Registration, take_over: Sequence[str]) -> Path | None:
    """The folder that holds this runner's identity: one set up by hand, or its own after a run that was cut short."""
    for path in map(Path, take_over):
        if not folder.settings(folder.read_identity(path)):
            raise XpuciError(f"actions_runner_take_over lists {path}, which holds no configured runner. Correct it.")
    for path in (*map(Path, take_over), paths.runner_folder(wanted.name)):
        found = folder.settings(folder.read_identity(path))
        with contextlib.suppress(UsageError):
            same_name = str(found.get("agentname")).lower() == wanted.name.lower()
            if same_name and scope.parse(found.get("githuburl")) == scope.parse(wanted.url):
                return path
    return None
