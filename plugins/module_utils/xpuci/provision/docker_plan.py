"""What a change of daemon.json needs of the running engine, and what holds a restart back."""

from __future__ import annotations

import json
import tempfile
from dataclasses import dataclass

from .. import process
from ..errors import XpuciError
from ..ownership import Ledger
from ..spec import docker_settings
from ..spec.docker_settings import LIVE_RESTORE, Key, Settings, differing, flatten, name_of, overlay
from . import daemon_file, docker_engine
from .daemon_file import PATH
from .docker_engine import Engine

# The file's "text" and "mode" as xpuci found them, and the old values that the engine keeps until its "restart".
# The value of "text" is the digest of what xpuci wrote, unless that holds an edit which the engine has not loaded.
FILE = Ledger("docker-file")
# Each value that xpuci set, as docker_settings.claims names it.
VALUES = Ledger("docker-settings")


@dataclass(frozen=True)
class Plan:
    engine: Engine
    # None if there is no file.
    text: str | None
    current: Settings
    # The settings as they would be without xpuci.
    theirs: Settings
    wanted: Settings
    has_unloaded_edit: bool = False
    # The keys that the inventory gives.
    explicit: frozenset[Key] = frozenset()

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
    def asked(self) -> list[Key]:
        """What the inventory changes, and only a restart applies."""
        return sorted(self.changed & self.need_restart & self.explicit)

    @property
    def obstacle(self) -> str | None:
        # First, because the advice below would otherwise lead the admin to do that very harm.
        if harm := self.engine.obstacle(self.need_restart, self.live_restore):
            return harm
        if self.has_unloaded_edit and (self.engine.is_shared or not self.asked):
            return (
                f"{daemon_file.PATH} has been edited since Docker started, and it is for you to put that into effect "
                "with `systemctl restart docker`"
            )
        return None

    @property
    def is_due(self) -> bool:
        return bool(self.changed or (self.need_restart and not self.obstacle))

    def restarts(self, may_start: bool) -> bool:
        """An engine that nobody else uses is restarted for any change, since a reload forgets no value."""
        is_called_for = bool(self.need_restart) or not self.engine.is_shared
        return (self.engine.is_running or may_start) and is_called_for and not self.obstacle

    def waiting(self) -> list[str]:
        if not (self.need_restart and self.obstacle):
            return []
        names = ", ".join(sorted(map(name_of, self.need_restart)))
        return [f"Docker is not restarted: {self.obstacle}. The change of {names} takes effect when it next starts."]


def decide(explicit: Settings, engine: Engine, is_own_engine: bool) -> Plan:
    """The admin's file wins over xpuci's defaults, and `explicit`, which the inventory gives, over both."""
    text, current = daemon_file.read()
    theirs = docker_settings.without(current, VALUES.read())
    chosen = overlay(theirs, explicit)
    if _reads_another_file(engine):
        if explicit:
            raise XpuciError(
                f"Docker runs with another --config-file than {PATH}. Put the settings there yourself, and remove "
                "docker_daemon_options and docker_live_restore."
            )
        return Plan(engine, text, current, current, current)
    defaults = docker_settings.defaults(chosen, engine.flags, engine.in_swarm, is_own_engine)
    if engine.is_shared:
        # Rotation would also cut the logs of other people's next containers, so none of it is added.
        present = flatten(current)
        kept = {name: it for name, it in defaults.pop("log-opts", {}).items() if ("log-opts", name) in present}
        if kept:
            defaults["log-opts"] = kept
    # The outer overlay keeps the admin's keys in their order.
    wanted = overlay(chosen, overlay(defaults, chosen))
    is_edited = has_unloaded_edit(engine, text, theirs)
    return Plan(engine, text, current, theirs, wanted, is_edited, frozenset(flatten(explicit)))


def checked(explicit: Settings, engine: Engine) -> Plan:
    """For the engine that is there. Raise if it would reject the plan, or if someone would come to harm."""
    plan = decide(explicit, engine, docker_engine.is_on_record())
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
    if not docker_engine.is_installed():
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


def has_unloaded_edit(engine: Engine, text: str | None, theirs: Settings) -> bool:
    """Docker does not say what it loaded. An edit counts if it can have been one of storage or networks."""
    if not (engine.is_running and daemon_file.has_changed_since(engine.started_at)):
        return False
    written = FILE.read().get("text")
    if written and written.value == daemon_file.digest(text):
        return False
    return engine.root != docker_engine.USUAL_ROOT or any(map(docker_engine.is_risky, flatten(theirs)))
