"""What a change of daemon.json needs of the running engine, and what holds a restart back."""

from __future__ import annotations

import json
from dataclasses import dataclass

from ..ownership import Ledger
from . import daemon_file, docker_engine
from .docker_engine import Engine
from .docker_settings import LIVE_RESTORE, Key, Settings, differing, flatten, name_of

# The file's "text" and "mode" as xpuci found them, and the old values that the engine keeps until its "restart".
# The value of "text" is the digest of what xpuci wrote, unless that holds an edit which the engine has not loaded.
FILE = Ledger("docker-file")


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

    def waiting(self) -> list[str]:
        if not (self.need_restart and self.obstacle):
            return []
        names = ", ".join(sorted(map(name_of, self.need_restart)))
        return [f"Docker was not restarted: {self.obstacle}. The change of {names} takes effect when it next starts."]


def has_unloaded_edit(engine: Engine, text: str | None, theirs: Settings) -> bool:
    """Docker does not say what it loaded. An edit counts if it can have been one of storage or networks."""
    if not (engine.is_running and daemon_file.has_changed_since(engine.started_at)):
        return False
    written = FILE.read().get("text")
    if written and written.value == daemon_file.digest(text):
        return False
    return engine.root != docker_engine.USUAL_ROOT or any(map(docker_engine.is_risky, flatten(theirs)))
