"""Compares what the inventory wants, what the host holds and what GitHub has, and says what to do. Pure."""

from collections.abc import Mapping
from enum import Enum
from typing import Any

from ..errors import XpuciError
from ..runner.records import Registration
from . import labels, scope
from .credential import HOW_TO_GIVE, Credential
from .runners import Remote


class Step(str, Enum):
    # Labels and group may still change, in place.
    KEEP = "keep"
    # Use the identity that is in a folder on the host.
    ADOPT = "adopt"
    REGISTER = "register"


def decide(
    wanted: Registration, local: Mapping[str, Any], remote: Remote | None, credential: Credential, replace: bool
) -> tuple[Step, bool]:
    """Return the step, and whether it may replace GitHub's runner of that name. `local` is from `survey.runner`."""
    held = Registration(**local["record"]) if local["record"] else None
    held = held if held and scope.parse(held.url) == scope.parse(wanted.url) else None
    if wanted.ephemeral and not credential.reaches_api and (held is None or _differs(held, wanted, in_place=False)):
        raise XpuciError(f"{wanted.name} is ephemeral, so setting it up needs an API token or a GitHub App.")
    if credential.reaches_api:
        return _with_api(wanted, held, local["found"], remote, replace)
    if (
        held
        and not _differs(held, wanted, in_place=False)
        and not (local["rejected"] and credential.registration_token)
    ):
        return Step.KEEP, False
    if not credential.registration_token:
        need = "has settings that GitHub must learn" if held else "is not registered"
        raise XpuciError(f"{wanted.name} {need}, and there is no credential. {HOW_TO_GIVE}")
    if not held and local["found"]:
        return Step.ADOPT, False
    # Once GitHub has dropped our record, the name may have gone to someone else.
    return Step.REGISTER, replace or bool(held and not local["rejected"])


def _with_api(
    wanted: Registration, held: Registration | None, found: int | None, remote: Remote | None, replace: bool
) -> tuple[Step, bool]:
    # An ephemeral runner has a new id for each job, and none in between.
    if held and held.ephemeral and (remote is None or remote.ephemeral or remote.id == held.id):
        return (Step.REGISTER, True) if _differs(held, wanted, in_place=False) else (Step.KEEP, False)
    if remote is None:
        return Step.REGISTER, False
    if held and held.id == remote.id:
        return (Step.REGISTER, True) if _differs(held, wanted, in_place=True) else (Step.KEEP, False)
    if not held and found == remote.id:
        return Step.ADOPT, False
    if not replace:
        raise XpuciError(
            f"{wanted.url} already has a runner named {remote.name} (id {remote.id}) that this host did not register. "
            "Choose another name; or list its folder in actions_runner_take_over, if it is on this host; or set "
            "actions_runner_replace: true to take the name from it."
        )
    if remote.busy:
        raise XpuciError(
            f"The runner {remote.name} that would be replaced is running a job. Run again when it is done."
        )
    return Step.REGISTER, True


def _differs(held: Registration, wanted: Registration, in_place: bool) -> bool:
    """With the API, labels and group change in place. The rest is fixed when a runner registers."""

    def settings(registration: Registration) -> tuple[object, ...]:
        fixed = (registration.default_labels, registration.ephemeral, registration.self_update)
        return fixed if in_place else (*fixed, labels.folded(registration.labels), (registration.group or "").lower())

    return settings(held) != settings(wanted)
