"""The running Docker engine: who uses it, what a restart would cost them, and whether it starts at boot."""

from __future__ import annotations

import json
import time
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from .. import process
from ..cycle.containers import LABEL
from ..cycle.service import systemctl
from ..errors import XpuciError
from ..ownership import Claim, Handback, Ledger
from .docker_settings import LIVE_RESTORE, Key, name_of

SERVICE, SOCKET = "docker.service", "docker.socket"
# What xpuci did to the units: "started" and "enabled".
UNITS = Ledger("docker-units")
# A reload applies a new value of these: see Reload in Docker's daemon/reload.go. It forgets no value that is gone.
RELOADED = {
    *(LIVE_RESTORE, "debug", "labels", "shutdown-timeout", "registry-mirrors", "insecure-registries", "runtimes"),
    *("default-runtime", "default-shm-size", "max-concurrent-downloads", "max-concurrent-uploads"),
    "max-download-attempts",
}
# Live restore holds only while storage and networks stay as they are. These are known to touch neither.
_HARMLESS = {*RELOADED, "log-driver", "log-opts", "proxies", "default-ulimits", "dns", "dns-search", "dns-opts"}
_CDI = ("features", "cdi")
_INFO = "[{{json .LiveRestoreEnabled}},{{json .Swarm.LocalNodeState}}]"
_CONTAINER = "[{{json .Name}},{{json .Config.Labels}},{{json .Config.AttachStdout}},{{json .ExecIDs}}]"
_RELOAD_SECONDS = 30
_NAMED = 5


@dataclass(frozen=True)
class Container:
    name: str
    # Someone runs it in the foreground or has a command running in it. Even live restore cuts them off.
    has_client: bool = False


@dataclass(frozen=True)
class Engine:
    is_running: bool = False
    # It differs after each start.
    invocation: str = ""
    arguments: tuple[str, ...] = ()
    live_restore: bool = False
    in_swarm: bool = False
    # The running containers that no job of xpuci's started.
    foreign: tuple[Container, ...] = ()

    @property
    def flags(self) -> set[str]:
        return {argument.partition("=")[0] for argument in self.arguments}

    @property
    def is_shared(self) -> bool:
        return bool(self.foreign) or self.in_swarm

    def users(self) -> str:
        names = [container.name for container in self.foreign]
        more = f" and {len(names) - _NAMED} more" if len(names) > _NAMED else ""
        return (
            f"containers that are not xpuci's ({', '.join(names[:_NAMED])}{more})" if names else "the work of its swarm"
        )

    def obstacle(self, changed: Collection[Key], live_restore: bool) -> str | None:
        """Why a restart would harm someone. `live_restore` says whether the engine has it with the new settings."""
        if not self.is_shared:
            return None
        harm = f"a restart would stop {self.users()}"
        if self.in_swarm:
            return f"{harm}, as a swarm node has no live-restore"
        if not live_restore:
            return f"{harm}, as live-restore is off"
        if risky := sorted(key for key in changed if key[0] not in _HARMLESS and key != _CDI):
            return f"{harm}, as live-restore may not outlast a change of {name_of(risky[0])}"
        if attended := [container.name for container in self.foreign if container.has_client]:
            return f"a restart would cut off whoever is attached to the container {attended[0]}"
        return None


def look() -> Engine:
    shown = systemctl("show", "--property=ActiveState,MainPID,InvocationID", SERVICE)
    unit = dict(line.partition("=")[::2] for line in shown.splitlines())
    # Asking an engine that is stopped would start it, through its socket.
    if unit["ActiveState"] not in ("active", "reloading"):
        return Engine()
    arguments = arguments_of(int(unit["MainPID"]))
    live_restore, swarm = json.loads(_ask("info", "--format", _INFO))
    in_swarm = swarm not in ("", "inactive")
    return Engine(True, unit["InvocationID"], arguments, live_restore, in_swarm, _foreign_containers())


def arguments_of(pid: int) -> tuple[str, ...]:
    return tuple(Path(f"/proc/{pid}/cmdline").read_bytes().decode(errors="replace").split("\0")[1:-1])


def reload(live_restore: bool) -> None:
    """A reload is only a signal, so wait until the engine reports the expected live-restore."""
    systemctl("reload", SERVICE)
    deadline = time.monotonic() + _RELOAD_SECONDS
    while json.loads(_ask("info", "--format", _INFO))[0] != live_restore:
        if time.monotonic() > deadline:
            raise XpuciError(f"Docker did not take the new settings within {_RELOAD_SECONDS} s of a reload.")
        time.sleep(0.1)


def restart() -> None:
    # The unit allows three starts a minute.
    process.run(["systemctl", "reset-failed", SERVICE, SOCKET], timeout=60)
    if not process.run(["systemctl", "restart", SERVICE], timeout=600).ok:
        log = process.run(["journalctl", f"--unit={SERVICE}", "--lines=30", "--output=cat"], timeout=60)
        raise XpuciError(f"Docker does not start:\n{log.tail(12)}")


def require_unmasked() -> None:
    if process.run(["systemctl", "is-enabled", SERVICE], timeout=60).stdout.startswith("masked"):
        raise XpuciError(f"Someone has masked {SERVICE}. Unmask it, or set docker_engine: none.")


def claim_start() -> None:
    """An engine that starts at boot was meant to run, so there is nothing to give back."""
    if not _either_unit("is-active") and not _either_unit("is-enabled"):
        UNITS.claim({"started": Claim()})


def keep_available(check_mode: bool) -> bool:
    """An engine that its socket starts on demand needs nothing more."""
    is_stopped, is_disabled = not _either_unit("is-active"), not _either_unit("is-enabled")
    if is_stopped and not check_mode:
        claim_start()
        restart()
    if is_disabled and not check_mode:
        UNITS.claim({"enabled": Claim()})
        systemctl("enable", SERVICE)
    return is_stopped or is_disabled


def give_back(engine: Engine, check_mode: bool) -> Handback:
    handback, claimed, commands = Handback(), UNITS.read(), []
    if "enabled" in claimed and _unit("is-enabled", SERVICE):
        handback.restored.append("Docker does not start at boot, as before")
        commands.append(["disable", SERVICE])
    if "started" in claimed and engine.is_shared:
        handback.left.append(f"Docker, which xpuci started, keeps running for {engine.users()}.")
    elif "started" in claimed and engine.is_running:
        handback.restored.append("Docker is stopped, as before")
        commands.append(["stop", *(unit for unit in (SOCKET, SERVICE) if _unit("is-active", unit))])
    if claimed and not check_mode:
        for arguments in commands:
            systemctl(*arguments)
        UNITS.release(claimed)
    return handback


def _unit(question: str, unit: str) -> bool:
    return process.run(["systemctl", question, unit], timeout=60).ok


def _either_unit(question: str) -> bool:
    return _unit(question, SERVICE) or _unit(question, SOCKET)


def _docker(*arguments: str) -> process.Outcome:
    # Root's own context or DOCKER_HOST may name another engine than the one that xpuci would restart.
    argv = ["docker", "--host=unix:///run/docker.sock", *arguments]
    return process.run(argv, timeout=60, env={"PATH": process.SYSTEM_PATH})


def _ask(*arguments: str) -> str:
    if not (outcome := _docker(*arguments)).ok:
        raise _no_answer(outcome)
    return outcome.stdout


def _no_answer(outcome: process.Outcome) -> XpuciError:
    return XpuciError(
        f"Docker does not say who uses it: {outcome.tail(1) or 'it timed out'}. See `systemctl status docker`."
    )


def _foreign_containers() -> tuple[Container, ...]:
    if not (identities := _ask("ps", "--quiet").split()):
        return ()
    outcome = _docker("container", "inspect", "--format", _CONTAINER, *identities)
    # A container may have gone in between.
    if not outcome.ok and "No such container" not in outcome.stderr:
        raise _no_answer(outcome)
    found = []
    for line in filter(None, outcome.stdout.split("\n")):
        name, labels, is_attached, commands = json.loads(line)
        if LABEL not in (labels or {}):
            # Compose marks its containers as attached even when it runs them in the background.
            in_foreground = is_attached and "com.docker.compose.project" not in (labels or {})
            found.append(Container(name.lstrip("/"), has_client=in_foreground or bool(commands)))
    return tuple(found)
