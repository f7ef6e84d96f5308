"""Brings xpuci's settings into daemon.json and into the engine, and takes them out again."""

from __future__ import annotations

import contextlib
import json
import shutil
import tempfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from .. import process
from ..errors import XpuciError
from ..ownership import Claim, Handback, Ledger
from . import daemon_file, docker_engine, docker_settings
from .daemon_file import PATH
from .docker_engine import Engine
from .docker_plan import FILE, Plan, has_unloaded_edit
from .docker_settings import LIVE_RESTORE, Settings, differing, flatten, name_of, overlay

# Each value that xpuci set, as docker_settings.claims names it.
VALUES = Ledger("docker-settings")


@dataclass
class Result:
    changed: bool = False
    # The settings that differ, without their secrets.
    before: str = ""
    after: str = ""
    warnings: list[str] = field(default_factory=list)


def configure(explicit: Settings, quiesce: Callable[[], None], check_mode: bool) -> Result:
    """The admin's file wins over xpuci's defaults, and `explicit`, which the inventory gives, over both."""
    plan = _decide(explicit)
    if plan.is_due and not check_mode:
        quiesce()
        # During the drain, someone may have started a container.
        plan = _decide(explicit)
    before, after = (docker_settings.show(settings, plan.changed) for settings in (plan.current, plan.wanted))
    result = Result(plan.is_due, before, after, plan.waiting())
    if plan.is_due and not check_mode:
        docker_engine.claim_start()
        _change(plan, is_secret=docker_settings.holds_secret(explicit))
    return result


def give_back(check_mode: bool) -> Handback:
    claimed, found = VALUES.read(), FILE.read()
    if not (claimed or found or docker_engine.UNITS.read()):
        return Handback(left=_unproven(claimed))
    try:
        text, current = daemon_file.read()
        engine = docker_engine.look()
    except XpuciError as error:
        return Handback(left=[f"Docker's settings stay as they are. {error}"])
    theirs = docker_settings.without(current, claimed)
    plan = Plan(engine, text, current, theirs, theirs, has_unloaded_edit(engine, text, theirs))
    handback = Handback(left=plan.waiting() + _unproven(claimed))
    values = flatten(current)
    for name, claim in sorted(claimed.items()):
        key = tuple(json.loads(name))
        if key in plan.changed:
            (handback.removed if claim.before is None else handback.restored).append(f"{name_of(key)} in {PATH}")
        elif key in values:
            handback.left.append(f"{name_of(key)} in {PATH} stays: someone has changed it since.")
    if not check_mode:
        if plan.is_due:
            _apply(plan, _text_to_leave(theirs, found.get("text")), start=False)
        _restore_mode(found)
        VALUES.release(claimed)
        FILE.release(["text", "mode", "restart"])
    return handback + docker_engine.give_back(engine, check_mode)


def _decide(explicit: Settings) -> Plan:
    text, current = daemon_file.read()
    engine, theirs = docker_engine.look(), docker_settings.without(current, VALUES.read())
    chosen = overlay(theirs, explicit)
    if _reads_another_file(engine):
        if explicit:
            raise XpuciError(
                f"Docker runs with another --config-file than {PATH}. Put the settings there yourself, and remove "
                "docker_daemon_options and docker_live_restore."
            )
        return Plan(engine, text, current, current, current)
    defaults = docker_settings.defaults(chosen, engine.flags, engine.in_swarm, docker_engine.is_own())
    if engine.is_shared and theirs.get("log-opts") == current.get("log-opts"):
        # Rotation would also cut the logs of other people's next containers.
        defaults.pop("log-opts", None)
    # The outer overlay keeps the admin's keys in their order.
    wanted = overlay(chosen, overlay(defaults, chosen))
    is_edited = has_unloaded_edit(engine, text, theirs)
    plan = Plan(engine, text, current, theirs, wanted, is_edited, frozenset(flatten(explicit)))
    if plan.changed:
        _validate(plan)
    if plan.asked and plan.obstacle:
        raise XpuciError(
            f"docker_daemon_options changes {', '.join(map(name_of, plan.asked))}, which needs a restart of Docker, "
            f"and {plan.obstacle}. {PATH} was left as it is. Run again once Docker is free, or drop the change."
        )
    return plan


def _reads_another_file(engine: Engine) -> bool:
    named = any(argument.removeprefix("--config-file=") == str(PATH) for argument in engine.arguments)
    return "--config-file" in engine.flags and not named


def _validate(plan: Plan) -> None:
    if plan.engine.in_swarm and plan.live_restore:
        raise XpuciError(
            f"Docker is a swarm node, which cannot start with live-restore. {PATH} was left as it is. "
            "Set docker_live_restore: false."
        )
    # Before Docker is installed, check mode has nobody to ask.
    if not shutil.which("dockerd", path=process.SYSTEM_PATH):
        return
    with tempfile.NamedTemporaryFile("w") as draft:
        draft.write(daemon_file.spell(plan.wanted))
        draft.flush()
        argv = ["dockerd", *plan.engine.arguments, "--validate", "--config-file", draft.name]
        outcome = process.run(argv, timeout=60, env={"PATH": process.SYSTEM_PATH})
    if not outcome.ok:
        raise XpuciError(
            f"Docker rejects the settings, so {PATH} was left as it is. Correct docker_daemon_options or that file:\n"
            + docker_settings.hide(outcome.tail(3), plan.wanted)
        )


def _change(plan: Plan, is_secret: bool) -> None:
    earlier, claims = VALUES.read(), docker_settings.claims(plan.theirs, plan.wanted)
    mode, text = daemon_file.mode(), daemon_file.spell(plan.wanted) if plan.changed else plan.text
    _claim_text(plan, text)
    if is_secret and mode != daemon_file.PRIVATE:
        FILE.claim({"mode": Claim(before=f"{mode:o}")})
    # A dropped value stays on record until it is out of the file.
    _record(earlier | claims)
    try:
        _apply(plan, text, start=True, is_secret=is_secret)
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
    restarts = (engine.is_running or start) and (bool(keys) or not engine.is_shared) and not plan.obstacle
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
