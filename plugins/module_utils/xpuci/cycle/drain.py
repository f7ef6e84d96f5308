"""Drains: flags that let a running job finish and keep the next one away.

A drain writes its flag and then reads each runner's phase. A supervisor writes its phase and then reads the flags.
So one of the two always sees the other, and a runner that a drain finds at rest stays at rest.
"""

from __future__ import annotations

import re
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass, replace

from .. import fence, paths, store
from ..errors import UsageError, XpuciError
from ..render.text import one_line
from ..spec import config
from . import locks, quarantine, state, unfinished

SCHEMA = 1
# No person's name has a slash, so no login can be taken for one of these two.
# Owns the drain that lasts until a change to the stack has its verdict.
UPGRADE = "xpuci/upgrade"
# Owns the drain that a play sets for its own changes.
PLAY = "xpuci/ansible"
MAX_REASON_LENGTH = 300
_OWNER = re.compile(r"[\w.@+-]{1,64}")
_POLL_SECONDS = 0.1
_MOMENT_SECONDS = 120
_ROLE = "(intel_gpu|level_zero|oneapi)"
# Release 0.1.0's plays drained under names that a person can have too. Only these reasons were theirs.
_PLAYS_OF_0_1_0 = {
    "ansible": (
        PLAY,
        "installing packages|restarting Docker|changing (users and groups|the runners|the runners' settings)",
    ),
    "upgrade": (UPGRADE, f"changing (the stack|{_ROLE}(, {_ROLE})*)"),
}


@dataclass(frozen=True)
class Drain:
    owner: str
    reason: str
    # None covers the whole host, runners that are added later included.
    runner: str | None
    since: float

    def __str__(self) -> str:
        return f"{self.owner}: {self.reason}" if self.reason else self.owner


@dataclass(frozen=True)
class _File:
    drains: list[Drain]
    # False in a file of release 0.1.0. That release ignores this field, whereas it refuses a new one in a drain.
    plays_are_apart: bool = False


def current() -> list[Drain]:
    stored = store.read(paths.DRAINS, SCHEMA, _File, "Remove it, and drain again.") or _File([])
    return stored.drains if stored.plays_are_apart else [_told_apart(entry) for entry in stored.drains]


def _told_apart(entry: Drain) -> Drain:
    if entry.owner in _PLAYS_OF_0_1_0:
        play, reasons = _PLAYS_OF_0_1_0[entry.owner]
        if re.fullmatch(reasons, entry.reason):
            return replace(entry, owner=play)
    return entry


def person(name: str) -> str:
    """The owner of a drain that someone sets by hand."""
    if not _OWNER.fullmatch(name.strip()):
        raise UsageError(f"{name!r} cannot own a drain. Use one word of up to 64 letters, digits and . _ @ + -")
    return name.strip().lower()


def covering(name: str) -> list[Drain]:
    return [entry for entry in current() if entry.runner in (None, name)]


def obstacles(runners: Sequence[str] = (), drains: Sequence[Drain] | None = None) -> list[str]:
    """The drains and the hold that keep any of these runners (of all, if none is named) offline."""
    drains = current() if drains is None else drains
    found = [f"drained by {entry}" for entry in drains if not runners or entry.runner in (None, *runners)]
    return found + [hold for hold in [quarantine.host_hold()] if hold]


def drain(
    owner: str,
    reason: str,
    runners: Sequence[str] = (),
    timeout: float = 3600.0,
    *,
    dry_run: bool = False,
    progress: Callable[[str], None] = lambda _: None,
) -> bool:
    """Return, once the runners (all, if none is named) are at rest, whether the drain is new."""
    owner, reason = _clean_owner(owner), one_line(reason)
    if len(reason) > MAX_REASON_LENGTH:
        raise UsageError(f"The reason has {len(reason)} characters. Keep it to {MAX_REASON_LENGTH}.")
    if not timeout >= 0:
        raise UsageError(f"The timeout is {timeout:g}. Give a number of seconds, 0 or more.")
    changed = _update(lambda drains: added(drains, owner, reason, runners), dry_run)
    if not dry_run:
        _wait_for_rest(owner, runners, timeout, progress)
    return changed


def resume(owner: str, runners: Sequence[str] = (), force: bool = False, *, dry_run: bool = False) -> bool:
    """Lift `owner`'s drains, or everyone's with `force`. Return whether there was one."""
    owner = _clean_owner(owner)
    if owner == UPGRADE and not force and paths.UPGRADE_JOURNAL.exists():
        raise XpuciError("An upgrade has not finished, so the stack is unproven. Run its playbook again.")
    return _update(lambda drains: lifted(drains, owner, runners, force), dry_run)


def added(drains: list[Drain], owner: str, reason: str, runners: Sequence[str]) -> list[Drain]:
    """The drains as `drain` would leave them."""
    entries, reason = {(entry.owner, entry.runner): entry for entry in drains}, one_line(reason)
    targets: Sequence[str | None] = runners or [None]
    for runner in targets:
        entry = entries.get((owner, runner)) or Drain(owner, reason, runner, time.time())
        entries[owner, runner] = replace(entry, reason=reason or entry.reason)
    return list(entries.values())


def lifted(drains: list[Drain], owner: str, runners: Sequence[str], force: bool) -> list[Drain]:
    """The drains as `resume` would leave them."""
    owner, kept = _clean_owner(owner), []
    for entry in drains:
        if not force and entry.owner != owner:
            kept.append(entry)
        elif runners and entry.runner is None:
            seats = (config.load() or config.HostConfig()).seats
            kept += [replace(entry, runner=seat.name) for seat in seats if seat.name not in runners]
        elif runners and entry.runner not in runners:
            kept.append(entry)
    return list({(entry.owner, entry.runner): entry for entry in kept}.values())


def hand_on(leaving: Sequence[str], successors: Sequence[str]) -> None:
    """Runners that come as others go get those cards, so whoever drained the old ones has drained them too."""

    def extend(drains: list[Drain]) -> list[Drain]:
        handed = [replace(entry, runner=name) for entry in drains if entry.runner in leaving for name in successors]
        return list({(entry.owner, entry.runner): entry for entry in (*drains, *handed)}.values())

    _update(extend, dry_run=False)


def forget(name: str) -> bool:
    """Drop the drains that name a retired runner."""
    return _update(lambda drains: [entry for entry in drains if entry.runner != name], dry_run=False)


def _update(change: Callable[[list[Drain]], list[Drain]], dry_run: bool) -> bool:
    if dry_run:
        return change(before := current()) != before
    with locks.drains():
        after = change(before := current())
        if after and after != before:
            store.save(paths.DRAINS, SCHEMA, asdict(_File(after, plays_are_apart=True)))
        elif not after:
            paths.DRAINS.unlink(missing_ok=True)
    return after != before


def _wait_for_rest(owner: str, runners: Sequence[str], timeout: float, progress: Callable[[str], None]) -> None:
    started, shown = time.monotonic(), ""
    if untidy := [name for name in _concerned(runners) if unfinished.reason(name)]:
        state.request_rechecks(untidy)
    while active := {name: activity for name in _concerned(runners) if (activity := _activity(name))}:
        doing = "; ".join(f"{name} {activity}" for name, activity in active.items())
        if time.monotonic() - started >= (patience := _patience(active, timeout)):
            raise XpuciError(f"The drain did not finish in {patience:g} s: {doing}. {_after_timeout(owner)}")
        if doing != shown:
            progress(shown := doing)
        fence.check()
        time.sleep(_POLL_SECONDS)
    for name in runners or state.live_runners():
        if not any(entry.owner == owner for entry in covering(name)):
            raise XpuciError(f"Someone lifted the drain of {name} while it was waiting. Drain again.")


def _after_timeout(owner: str) -> str:
    if owner in (PLAY, UPGRADE):
        return "Nothing was stopped. Run again when that is over. xpuci_drain_timeout is the time that a job gets."
    return (
        "Nothing was stopped, and the drain stays. "
        f"Drain again to go on waiting, or lift it with `xpuci resume --owner {owner}`."
    )


def _concerned(runners: Sequence[str]) -> Sequence[str]:
    return runners or sorted({*state.live_runners(), *(mark.stem for mark in unfinished.FOLDER.glob("*.json"))})


def _activity(name: str) -> str:
    """Empty for a runner that is at rest."""
    now = state.read(name)
    if now and now.phase is state.Phase.BUSY:
        return f"is running the job {now.job!r}"
    if leftovers := unfinished.reason(name):
        retry = "" if now else f" `systemctl start {paths.runner_unit(name)}` cleans up again."
        return f"has leftovers of its last job: {leftovers}{retry}".removesuffix(".")
    return f"is {now.phase.value}" if now and now.phase not in state.AT_REST else ""


def _patience(active: Iterable[str], timeout: float) -> float:
    """An idle runner needs a moment to sign off, however short the timeout. Leftovers do not go by waiting longer."""
    phases = {name: now.phase if (now := state.read(name)) else None for name in active}
    if state.Phase.BUSY in phases.values():
        return timeout
    if all(map(unfinished.reason, phases)):
        return _MOMENT_SECONDS
    return max(timeout, _MOMENT_SECONDS)


def _clean_owner(text: str) -> str:
    return text if text in (PLAY, UPGRADE) else person(text)
