"""The running Docker engine: who uses it, what a restart would cost them, and whether it starts at boot."""

from __future__ import annotations

import json
import shutil
import time
from collections.abc import Collection
from dataclasses import dataclass

from .. import docker_api, docker_clients, process, processes
from ..cycle.containers import LABEL
from ..errors import XpuciError
from ..ownership import Claim, Handback, Ledger
from ..render.text import first_few
from ..spec import docker_packages, own_sources
from ..spec.docker_settings import LIVE_RESTORE, Key, name_of
from ..systemd import systemctl
from . import package_claims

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
_HARMLESS_VALUES = {("features", "cdi"), ("builder", "gc", "enabled")}
USUAL_ROOT = "/var/lib/docker"
_CONTAINER = (
    "[{{json .Name}},{{json .Config.Labels}},{{json .Config.AttachStdout}},{{json .ExecIDs}},{{json .State.Status}},"
    "{{json .State.ExitCode}},{{json .HostConfig.RestartPolicy}},{{json .RestartCount}}]"
)
_RELOAD_SECONDS = 30
_NAMED = 5


@dataclass(frozen=True)
class Container:
    name: str
    # Someone runs it in the foreground or has a command running in it. Even live restore cuts them off.
    has_client: bool = False
    # Its restart policy starts it again with the engine, even if someone stopped it by hand.
    is_stopped: bool = False


@dataclass(frozen=True)
class Engine:
    is_running: bool = False
    # It differs after each start.
    invocation: str = ""
    arguments: tuple[str, ...] = ()
    live_restore: bool = False
    in_swarm: bool = False
    # The containers that no job of xpuci's made, and that run or would start with the engine.
    foreign: tuple[Container, ...] = ()
    # Other people's builds, pulls and the like.
    commands: tuple[str, ...] = ()
    started_at: float = 0
    root: str = USUAL_ROOT

    @property
    def flags(self) -> set[str]:
        return {argument.partition("=")[0] for argument in self.arguments}

    @property
    def is_shared(self) -> bool:
        return bool(self.foreign or self.commands) or self.in_swarm

    def users(self) -> str:
        names = [container.name for container in self.foreign]
        if names:
            return f"containers that are not xpuci's ({first_few(names, _NAMED)})"
        return self.commands[0] if self.commands else "the work of its swarm"

    def obstacle(self, changed: Collection[Key], live_restore: bool) -> str | None:
        """Why a restart would harm someone. `live_restore` says whether the engine has it with the new settings."""
        if stopped := [container.name for container in self.foreign if container.is_stopped]:
            return f"a restart would start the stopped container {stopped[0]}, through its restart policy"
        harm = f"a restart would stop {self.users()}"
        if self.in_swarm:
            return f"{harm}, as a swarm node has no live-restore"
        if self.foreign and not live_restore:
            return f"{harm}, as live-restore is off"
        if self.foreign and (risky := sorted(filter(is_risky, changed))):
            return f"{harm}, as live-restore may not outlast a change of {name_of(risky[0])}"
        if attended := [container.name for container in self.foreign if container.has_client]:
            return f"a restart would cut off whoever is attached to the container {attended[0]}"
        return f"a restart would cut off {self.commands[0]}" if self.commands else None


def is_risky(key: Key) -> bool:
    return key[0] not in _HARMLESS and key not in _HARMLESS_VALUES


def is_on_record() -> bool:
    return any(map(package_claims.was_added, docker_packages.ENGINES))


def is_ours() -> bool:
    """Release 0.1.0 kept no record of packages, and wrote its source only to install Docker from it."""
    return own_sources.source_file("docker").exists() or is_on_record()


def is_installed() -> bool:
    return shutil.which("dockerd", path=process.SYSTEM_PATH) is not None


def look() -> Engine:
    shown = systemctl("show", "--property=ActiveState,MainPID,InvocationID", SERVICE)
    unit = dict(line.partition("=")[::2] for line in shown.splitlines())
    # Asking an engine that is stopped would start it, through its socket.
    if unit["ActiveState"] not in ("active", "reloading"):
        return Engine()
    pid, info = int(unit["MainPID"]), docker_api.get("/info")
    return Engine(
        is_running=True,
        invocation=unit["InvocationID"],
        arguments=docker_clients.arguments_of(pid),
        live_restore=info["LiveRestoreEnabled"],
        in_swarm=info["Swarm"]["LocalNodeState"] not in ("", "inactive"),
        foreign=_foreign_containers(),
        commands=docker_clients.at_work(),
        started_at=processes.started_at(pid),
        root=info["DockerRootDir"],
    )


def reload(live_restore: bool) -> None:
    """A reload is only a signal, so wait until the engine reports the expected live-restore."""
    systemctl("reload", SERVICE)
    deadline = time.monotonic() + _RELOAD_SECONDS
    while docker_api.get("/info")["LiveRestoreEnabled"] != live_restore:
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
    if is_stopped() and is_disabled():
        UNITS.claim({"started": Claim()})


def is_stopped() -> bool:
    """An engine that its socket starts on demand counts as running."""
    return not _either_unit("is-active")


def is_active() -> bool:
    """If it is not, a question on its socket would start it."""
    return _unit("is-active", SERVICE)


def is_disabled() -> bool:
    return not _either_unit("is-enabled")


def keep_available() -> None:
    if is_stopped():
        claim_start()
        restart()
    if is_disabled():
        UNITS.claim({"enabled": Claim()})
        systemctl("enable", SERVICE)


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


def _docker(*arguments: str) -> process.Result:
    # Root's own context or DOCKER_HOST may name another engine than the one that xpuci would restart.
    argv = ["docker", "--host=unix:///run/docker.sock", *arguments]
    return process.run(argv, timeout=60, env={"PATH": process.SYSTEM_PATH})


def _no_answer(outcome: process.Result) -> XpuciError:
    return XpuciError(
        f"Docker does not say who uses it: {outcome.tail(1) or 'it timed out'}. See `systemctl status docker`."
    )


def _foreign_containers() -> tuple[Container, ...]:
    listed = docker_api.get("/containers/json?all=1")
    if not (identities := [it["Id"] for it in listed if not (it.get("Labels") or {}).get(LABEL)]):
        return ()
    outcome = _docker("container", "inspect", "--format", _CONTAINER, *identities)
    # A container may have gone in between.
    if not outcome.ok and "No such container" not in outcome.stderr:
        raise _no_answer(outcome)
    return tuple(filter(None, map(foreign_container, filter(None, outcome.stdout.split("\n")))))


def foreign_container(line: str) -> Container | None:
    """None for a job's, and for one that a restart leaves as it is."""
    name, labels, is_attached, commands, status, exit_code, policy, restarts = json.loads(line)
    name, labels = name.lstrip("/"), labels or {}
    # An image that a job committed passes the label on, with no value.
    if labels.get(LABEL):
        return None
    if status in ("running", "paused", "restarting"):
        # Compose marks its containers as attached even when it runs them in the background.
        in_foreground = is_attached and "com.docker.compose.project" not in labels
        return Container(name, has_client=in_foreground or bool(commands))
    # See ShouldRestart in Docker's restartmanager.go.
    has_tries_left = policy["MaximumRetryCount"] == 0 or restarts < policy["MaximumRetryCount"]
    would_start = policy["Name"] == "always" or (policy["Name"] == "on-failure" and exit_code and has_tries_left)
    return Container(name, is_stopped=True) if status == "exited" and would_start else None
