"""Brings xpuci's settings into daemon.json and into the engine, and takes them out again."""

from __future__ import annotations

import contextlib
import json
import os
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from .. import paths
from ..errors import XpuciError
from ..ownership import Claim, Handback
from ..spec import docker_settings
from ..spec.docker_settings import LIVE_RESTORE, Settings, differing, flatten, name_of
from ..spec.work import Change, Work
from . import daemon_file, docker_changes, docker_engine, docker_plan
from .daemon_file import PATH
from .docker_engine import Engine
from .docker_plan import FILE, VALUES, Plan, has_unloaded_edit

# Whatever is in one of these may give a new engine a flag or a swarm that the defaults clash with.
_TRACES_OF_AN_ENGINE = (
    Path(docker_engine.USUAL_ROOT, "swarm"),
    Path("/etc/default/docker"),
    paths.SYSTEMD_UNITS / docker_engine.SERVICE,
    paths.SYSTEMD_UNITS / f"{docker_engine.SERVICE}.d",
)
# They outlast an engine's packages, and the next engine starts those whose restart policy says so.
_CONTAINERS = Path(docker_engine.USUAL_ROOT, "containers")


def configure(explicit: Settings, quiesce: Callable[[], None]) -> Work:
    plan = docker_plan.checked(explicit, docker_engine.look())
    if plan.is_due:
        quiesce()
        # During the drain, someone may have started a container.
        plan = docker_plan.checked(explicit, docker_engine.look())
    work = describe(plan, explicit, docker_engine.is_ours())
    if plan.is_due:
        docker_engine.claim_start()
        _change(plan, docker_settings.holds_secret(explicit), start=True)
    return work


def describe(plan: Plan, explicit: Settings, is_ours: bool) -> Work:
    in_file = docker_changes.in_file(plan, docker_settings.holds_secret(explicit))
    return Work(in_file + docker_changes.in_engine(plan, is_ours, may_start=True), plan.waiting())


def is_untouched() -> bool:
    """The host has no engine, and nothing that one would pick up."""
    traces = (daemon_file.PATH, *_TRACES_OF_AN_ENGINE)
    return not (docker_engine.is_installed() or any(map(os.path.lexists, traces)) or any(_CONTAINERS.glob("*")))


@contextlib.contextmanager
def defaults_first() -> Iterator[list[Change]]:
    """An engine that is installed in the block starts with xpuci's defaults, which spares it a restart."""
    if not is_untouched():
        yield []
        return
    plan = docker_plan.decide({}, Engine(), is_own_engine=True)
    changes = docker_changes.in_file(plan, is_secret=False)
    _change(plan, is_secret=False, start=False)
    try:
        yield changes
    finally:
        if not docker_engine.is_installed():
            give_back(check_mode=False)


def plan_of_return() -> Plan:
    text, current = daemon_file.read()
    engine, theirs = docker_engine.look(), docker_settings.without(current, VALUES.read())
    return Plan(engine, text, current, theirs, theirs, has_unloaded_edit(engine, text, theirs))


def give_back(check_mode: bool) -> Handback:
    claimed, found = VALUES.read(), FILE.read()
    if not (claimed or found or docker_engine.UNITS.read()):
        return Handback(left=_unproven(claimed))
    try:
        plan = plan_of_return()
    except XpuciError as error:
        return Handback(left=[f"Docker's settings stay as they are. {error}"])
    handback = Handback(left=plan.waiting() + _unproven(claimed))
    values = flatten(plan.current)
    for name, claim in sorted(claimed.items()):
        key = tuple(json.loads(name))
        if key in plan.changed:
            (handback.removed if claim.before is None else handback.restored).append(f"{name_of(key)} in {PATH}")
        elif key in values:
            handback.left.append(f"{name_of(key)} in {PATH} stays: someone has changed it since.")
    if plan.is_due and plan.restarts(may_start=False):
        handback.restored.append("the settings that Docker runs with, for which it is restarted")
    if not check_mode:
        if plan.is_due:
            _apply(plan, _text_to_leave(plan.theirs, found.get("text")), start=False)
        _restore_mode(found)
        VALUES.release(claimed)
        FILE.release(["text", "mode", "restart"])
    return handback + docker_engine.give_back(plan.engine, check_mode)


def _change(plan: Plan, is_secret: bool, start: bool) -> None:
    earlier, claims = VALUES.read(), docker_settings.claims(plan.theirs, plan.wanted)
    mode, text = daemon_file.mode(), daemon_file.spell(plan.wanted) if plan.changed else plan.text
    _claim_text(plan, text)
    if is_secret and mode != daemon_file.PRIVATE:
        FILE.claim({"mode": Claim(before=f"{mode:o}")})
    # A dropped value stays on record until it is out of the file.
    _record(earlier | claims)
    try:
        _apply(plan, text, start, is_secret)
    except XpuciError:
        _record(earlier)
        _claim_text(plan, plan.text)
        if plan.text is not None:
            daemon_file.PATH.chmod(mode)
        raise
    _record(claims)


def _claim_text(plan: Plan, text: str | None) -> None:
    FILE.claim({"text": Claim("" if plan.has_unloaded_edit else daemon_file.digest(text), plan.text)})


def _record(claims: Mapping[str, Claim]) -> None:
    """Where the admin has changed a value since, theirs is the one to give back."""
    VALUES.release(
        name for name, old in VALUES.read().items() if name not in claims or claims[name].before != old.before
    )
    VALUES.claim(claims)


def _apply(plan: Plan, text: str | None, start: bool, is_secret: bool = False) -> None:
    """Write the file, and bring the engine into line with it as far as that harms nobody."""
    engine, keys = plan.engine, plan.need_restart
    restarts = plan.restarts(may_start=start)
    # Otherwise a restart alone brings the settings in.
    reloads = engine.is_shared or (engine.is_running and not restarts)
    if keys and engine.is_running:
        # First, so that a run that is cut short still owes the restart.
        running = [(key, plan.running.get(key)) for key in sorted(keys)]
        FILE.claim({"restart": Claim(json.dumps({engine.invocation: running}))})
    has_restarted = False
    try:
        if reloads and engine.live_restore and not plan.live_restore:
            _switch_live_restore_off(plan.wanted, is_secret)
        daemon_file.write(text, is_secret)
        if reloads and text is not None:
            # This also switches live-restore on ahead of the restart.
            docker_engine.reload(plan.live_restore)
        if restarts:
            has_restarted = True
            docker_engine.restart()
    except XpuciError as error:
        _undo(plan, has_restarted)
        said = docker_settings.hide(str(error), plan.current, plan.wanted)
        raise XpuciError(f"The new settings failed, so {PATH} has the old ones again. {said}") from None
    if restarts or not (keys and engine.is_running):
        FILE.release(["restart"])


def _switch_live_restore_off(settings: Settings, is_secret: bool = False) -> None:
    """A reload ignores a key that is gone, so the file has to say `false` for a moment."""
    daemon_file.write(daemon_file.spell(settings | {LIVE_RESTORE: False}), is_secret)
    docker_engine.reload(live_restore=False)


def _undo(plan: Plan, has_restarted: bool) -> None:
    # An engine that starts without live-restore stops the containers that outlasted the restart.
    bridges = has_restarted and plan.engine.is_shared and not plan.engine.live_restore
    daemon_file.write(daemon_file.spell(plan.current | {LIVE_RESTORE: True}) if bridges else plan.text)
    try:
        if has_restarted:
            docker_engine.restart()
        if bridges:
            _switch_live_restore_off(plan.current)
    except XpuciError as error:
        said = docker_settings.hide(str(error), plan.current, plan.wanted)
        raise XpuciError(f"{PATH} has its old settings again, and they fail too. {said}") from None
    finally:
        daemon_file.write(plan.text)


def _text_to_leave(theirs: Settings, found: Claim | None) -> str | None:
    """The very text that xpuci found, unless someone has changed a setting since."""
    if found and not differing(theirs, daemon_file.parse(found.before or "")):
        return found.before
    return daemon_file.spell(theirs)


def _restore_mode(found: Mapping[str, Claim]) -> None:
    """A secret that the admin has added since relies on the mode that the file has now."""
    text, settings = daemon_file.read()
    if "mode" in found and daemon_file.mode() == daemon_file.PRIVATE:
        is_as_found = "text" in found and text == found["text"].before
        if is_as_found or not docker_settings.holds_secret(settings):
            daemon_file.PATH.chmod(int(found["mode"].before or "644", 8))


def _unproven(claimed: Mapping[str, Claim]) -> list[str]:
    defaults = flatten(docker_settings.defaults({}, (), in_swarm=False))
    with contextlib.suppress(XpuciError):
        if defaults.items() <= flatten(docker_settings.without(daemon_file.read()[1], claimed)).items():
            return [
                f"Log rotation, live-restore and CDI stay in {PATH}, as do any docker_daemon_options that release "
                "0.1.0 wrote: no record shows that xpuci added them."
            ]
    return []
