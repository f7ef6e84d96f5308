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
from .docker_settings import LIVE_RESTORE, Key, Settings, differing, flatten, name_of, overlay

# Each value that xpuci set, as docker_settings.claims names it.
VALUES = Ledger("docker-settings")
# The file's "text" and "mode" as xpuci found them, and the old values that the engine keeps until its "restart".
FILE = Ledger("docker-file")


@dataclass
class Result:
    changed: bool = False
    # The settings that differ, without their secrets.
    before: str = ""
    after: str = ""
    warnings: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class _Plan:
    engine: Engine
    # None if there is no file.
    text: str | None
    current: Settings
    # The settings as they would be without xpuci.
    theirs: Settings
    wanted: Settings

    @property
    def changed(self) -> set[Key]:
        return differing(self.current, self.wanted)

    @property
    def live_restore(self) -> bool:
        by_flag = "--live-restore" in self.engine.flags and self.engine.live_restore
        return by_flag or self.wanted.get(LIVE_RESTORE) is True

    @property
    def running(self) -> dict[Key, str | None]:
        """The values that the engine works with. They are the file's, unless a restart is still owed."""
        owed = FILE.read().get("restart")
        kept = json.loads(owed.value).get(self.engine.invocation, []) if owed else []
        return {**flatten(self.current), **{tuple(key): value for key, value in kept}}

    @property
    def need_restart(self) -> set[Key]:
        running, wanted = self.running, flatten(self.wanted)
        reloaded = {key for key in wanted if key[0] in docker_engine.RELOADED} | {(LIVE_RESTORE,)}
        return {key for key in {*running, *wanted} - reloaded if running.get(key) != wanted.get(key)}

    @property
    def obstacle(self) -> str | None:
        return self.engine.obstacle(self.need_restart, self.live_restore)

    @property
    def is_due(self) -> bool:
        return bool(self.changed or (self.need_restart and not self.obstacle))

    def waiting(self) -> list[str]:
        if not (self.need_restart and self.obstacle):
            return []
        names = ", ".join(sorted(map(name_of, self.need_restart)))
        return [f"Docker was not restarted: {self.obstacle}. The change of {names} takes effect when it next starts."]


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
    plan = _Plan(engine, text, current, theirs, theirs)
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


def _decide(explicit: Settings) -> _Plan:
    text, current = daemon_file.read()
    engine, theirs = docker_engine.look(), docker_settings.without(current, VALUES.read())
    chosen = overlay(theirs, explicit)
    if _reads_another_file(engine):
        if explicit:
            raise XpuciError(
                f"Docker runs with another --config-file than {PATH}. Put the settings there yourself, and remove "
                "docker_daemon_options and docker_live_restore."
            )
        return _Plan(engine, text, current, current, current)
    defaults = docker_settings.defaults(chosen, engine.flags, engine.in_swarm)
    # The outer overlay keeps the admin's keys in their order.
    plan = _Plan(engine, text, current, theirs, overlay(chosen, overlay(defaults, chosen)))
    if plan.changed:
        _validate(plan)
    asked = sorted(plan.changed & plan.need_restart & flatten(explicit).keys())
    if asked and plan.obstacle:
        raise XpuciError(
            f"docker_daemon_options changes {', '.join(map(name_of, asked))}, which needs a restart of Docker, and "
            f"{plan.obstacle}. {PATH} was left as it is. Run again once Docker is free, or drop the change."
        )
    return plan


def _reads_another_file(engine: Engine) -> bool:
    named = any(argument.removeprefix("--config-file=") == str(PATH) for argument in engine.arguments)
    return "--config-file" in engine.flags and not named


def _validate(plan: _Plan) -> None:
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


def _change(plan: _Plan, is_secret: bool) -> None:
    earlier, claims = VALUES.read(), docker_settings.claims(plan.theirs, plan.wanted)
    mode = daemon_file.mode()
    FILE.claim({"text": Claim(before=plan.text)})
    if is_secret and mode != daemon_file.PRIVATE:
        FILE.claim({"mode": Claim(before=f"{mode:o}")})
    # A dropped value stays on record until it is out of the file.
    _record(earlier | claims)
    try:
        _apply(plan, daemon_file.spell(plan.wanted) if plan.changed else plan.text, start=True, is_secret=is_secret)
    except XpuciError:
        _record(earlier)
        if plan.text is not None:
            daemon_file.PATH.chmod(mode)
        raise
    _record(claims)


def _record(claims: Mapping[str, Claim]) -> None:
    """Where the admin has changed a value since, theirs is the one to give back."""
    VALUES.release(
        name for name, old in VALUES.read().items() if name not in claims or claims[name].before != old.before
    )
    VALUES.claim(claims)


def _apply(plan: _Plan, text: str | None, start: bool, is_secret: bool = False) -> None:
    """Write the file, and bring the engine into line with it as far as that harms nobody."""
    engine, keys = plan.engine, plan.need_restart
    restarts = (engine.is_running or start) and (not engine.is_shared or (bool(keys) and not plan.obstacle))
    has_restarted = False
    try:
        if engine.is_shared and engine.live_restore and not plan.live_restore:
            _switch_live_restore_off(plan.wanted, is_secret)
        daemon_file.write(text, is_secret)
        if engine.is_shared and text is not None:
            # This also switches live-restore on ahead of the restart.
            docker_engine.reload(plan.live_restore)
        if restarts:
            has_restarted = True
            docker_engine.restart()
    except XpuciError as error:
        _undo(plan, has_restarted)
        said = docker_settings.hide(str(error), plan.current, plan.wanted)
        raise XpuciError(f"The new settings failed, so {PATH} has the old ones again. {said}") from None
    if keys and engine.is_running and not restarts:
        running = [(key, plan.running.get(key)) for key in sorted(keys)]
        FILE.claim({"restart": Claim(json.dumps({engine.invocation: running}))})
    else:
        FILE.release(["restart"])


def _switch_live_restore_off(settings: Settings, is_secret: bool = False) -> None:
    """A reload ignores a key that is gone, so the file has to say `false` for a moment."""
    daemon_file.write(daemon_file.spell(settings | {LIVE_RESTORE: False}), is_secret)
    docker_engine.reload(live_restore=False)


def _undo(plan: _Plan, has_restarted: bool) -> None:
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
            return [f"Log rotation, live-restore and CDI stay in {PATH}: no record shows that xpuci added them."]
    return []
