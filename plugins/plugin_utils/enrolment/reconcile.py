"""Compares what the inventory wants, what the host holds and what GitHub has, and says what to do. Pure."""

from ...module_utils.xpuci.errors import XpuciError
from ...module_utils.xpuci.github import labels, scope
from ...module_utils.xpuci.github.credential import HOW_TO_GIVE, Credential
from ...module_utils.xpuci.github.runners import Remote
from ...module_utils.xpuci.spec.registration import UNKNOWN_ID, Local, Registration, Step


class NoCredentialError(XpuciError):
    """GitHub must be told something, and the credential that this takes was not given."""


def decide(
    wanted: Registration, local: Local, remote: Remote | None, credential: Credential, replace: bool
) -> tuple[Step, bool]:
    """Return the step, and whether it may replace GitHub's runner of that name."""
    held = local.held if local.held and scope.parse(local.held.url) == scope.parse(wanted.url) else None
    if wanted.ephemeral and not credential.reaches_api and (held is None or _differs(held, wanted, in_place=False)):
        raise NoCredentialError(f"{wanted.name} is ephemeral, so setting it up needs an API token or a GitHub App.")
    if credential.reaches_api:
        return _with_api(wanted, held, local, remote, replace)
    registers_again = local.rejected and credential.registration_token and not wanted.ephemeral
    if held and not _differs(held, wanted, in_place=False) and not registers_again:
        return Step.KEEP, False
    if held and wanted.group and wanted.group.lower() != (held.group or "").lower() and not local.rejected:
        raise XpuciError(
            f"{wanted.name} is to move to the group {wanted.group}, and registering it again would leave it where it "
            "is. Give an API token or a GitHub App. Or remove the runner on GitHub, wait until `xpuci status` says "
            "so, and run again with a registration token."
        )
    if not credential.registration_token:
        need = "has settings that GitHub must learn" if held else "is not registered"
        raise NoCredentialError(f"{wanted.name} {need}, and there is no credential. {HOW_TO_GIVE}")
    if not held and local.found:
        return Step.ADOPT, False
    # Once GitHub has dropped our record, the name may have gone to someone else. On a copy it is the original's.
    return Step.REGISTER, replace or bool(held and not local.rejected and not local.may_be_copied)


def is_own_ephemeral(local: Local, remote: Remote) -> bool:
    """GitHub's listing need not say whether a runner is ephemeral, and never says whose it is."""
    if not (local.held and local.held.ephemeral):
        return False
    return remote.id in (local.held.id, *local.leftovers) or (local.held.id == UNKNOWN_ID and remote.is_unused)


def _with_api(
    wanted: Registration, held: Registration | None, local: Local, remote: Remote | None, replace: bool
) -> tuple[Step, bool]:
    # An ephemeral runner has a new id for each job, and none in between.
    if held and held.ephemeral and (remote is None or is_own_ephemeral(local, remote)):
        return (Step.REGISTER, True) if _differs(held, wanted, in_place=False) else (Step.KEEP, False)
    if remote is None:
        return Step.REGISTER, False
    # A runner keeps its id when another machine replaces it. Only our rejected key shows that.
    if held and held.id == remote.id and not local.rejected:
        return (Step.REGISTER, True) if _differs(held, wanted, in_place=True) else (Step.KEEP, False)
    if not held and local.found == remote.id:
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
