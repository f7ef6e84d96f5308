"""Keeps a host from using, replacing or deleting a registration that may be another machine's."""

import time
from collections.abc import Iterable, Mapping, Sequence

from ...module_utils.xpuci.errors import XpuciError
from ...module_utils.xpuci.github import scope
from ...module_utils.xpuci.github.client import GitHubError
from ...module_utils.xpuci.github.runners import Remote
from ...module_utils.xpuci.machine import IF_SAME_MACHINE, Standing
from ...module_utils.xpuci.spec.registration import Holding, Holdings, Registration
from .session import Session

# GitHub takes a while to notice a listener that went without signing off.
SIGN_OFF_SECONDS = 90
_POLL_SECONDS = 3


def refuse_copied_names(
    session: Session, copied: Iterable[Holding], wanted: Sequence[Registration], remotes: Mapping[str, Remote]
) -> None:
    """Not even actions_runner_replace lets a copy take the name: the inventory may have been copied with it."""
    for original in (holding.registration for holding in copied):
        remote = remotes.get(original.name.lower())
        # An ephemeral runner is not listed between two jobs.
        is_gone = (
            session.credential.reaches_api and not original.ephemeral and not (remote and remote.id == original.id)
        )
        if not is_gone and any(_has_same_name(runner, original) for runner in wanted):
            raise XpuciError(
                f"This disk was set up on another machine, which registered {original.name} at {original.url}. That "
                "registration was left as it is. If this is a copy, give the runner another name (actions_runner_name, "
                f"or `name` in actions_runner_instances). {IF_SAME_MACHINE}"
            )


def refuse_if_used_elsewhere(session: Session, runner: Registration) -> None:
    """Call this only while the host is drained."""
    if (remote := _once_signed_off(session, runner)) and remote.online:
        raise XpuciError(
            f"{runner.name} is online at {runner.url} while its listener on this host is stopped, so another machine "
            "uses the registration. It was left as it is. If this disk is a copy, give the runner another name. If the "
            "other one is, stop it there first. If there is no other, GitHub is slow to notice: run again later."
        )


def deregister(session: Session, runner: Registration, holdings: Holdings) -> str | None:
    """Call this once the listener has stopped. Return a warning if the runner stays at GitHub."""
    if not session.credential.reaches_api:
        return needs_api(runner)
    stays = _stays(runner)
    try:
        if runner.id and session.directory(runner.url).get(runner.id):
            if doubt := _doubt(holdings.by_name[runner.name], holdings.standing) or _sign_of_use(session, runner):
                return f"{stays}: {doubt}."
            session.directory(runner.url).delete(runner.id)
    except GitHubError as error:
        return f"{stays}. {error}"
    return None


def needs_api(runner: Registration) -> str:
    return f"{_stays(runner)}: a registration token cannot remove a runner."


def _stays(runner: Registration) -> str:
    return f"{runner.name} stays listed at {runner.url}, until an admin removes it or it has been offline for 14 days"


def _doubt(holding: Holding, standing: Standing) -> str | None:
    if holding.is_rejected:
        return "GitHub no longer takes this host's key for it, so another machine has taken it over"
    if standing is Standing.UNSTAMPED and (holding.may_be_copied or not holding.is_connected):
        return "the host has no record of which machine registered it, and this disk may be a copy"
    return None


def _sign_of_use(session: Session, runner: Registration) -> str | None:
    if (remote := _once_signed_off(session, runner)) and not remote.is_unused:
        return "it is online or busy while its listener on this host is stopped, so another machine may be using it"
    return None


def _once_signed_off(session: Session, runner: Registration) -> Remote | None:
    """GitHub's runner as soon as it is offline, or as it is when the time is up."""
    if not runner.id:
        return None
    deadline = time.monotonic() + SIGN_OFF_SECONDS
    while (remote := session.directory(runner.url).get(runner.id)) and remote.online and time.monotonic() < deadline:
        time.sleep(_POLL_SECONDS)
    return remote


def _has_same_name(one: Registration, other: Registration) -> bool:
    return one.name.lower() == other.name.lower() and scope.parse(one.url) == scope.parse(other.url)
