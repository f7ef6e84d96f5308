"""Which Docker packages a host gets, and the engine's settings."""

import json
import tempfile
from collections.abc import Callable, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from .. import process, store
from ..cycle.service import systemctl
from ..errors import XpuciError
from ..inventory import values
from .sources import Source

DAEMON_FILE = Path("/etc/docker/daemon.json")
_ROTATION = {"max-size": "50m", "max-file": "3"}


def plan(host: Mapping[str, Any], variables: Mapping[str, Any]) -> dict[str, Any]:
    """The arguments of the module `software`."""
    engine, system = variables["docker_engine"], host["os"]
    version = values.version(variables["docker_version"], "docker_version")
    if engine == "auto":
        engine = host["docker"] or "ce"
    if engine == "distro":
        return {
            "packages": dict.fromkeys(["docker.io", *["docker-cli"] * (system["id"] == "debian")], version),
            "sources": [],
        }
    if engine != "ce":
        return {"packages": {}, "sources": []}
    defaults = {"docker_repository_url": f"https://download.docker.com/linux/{system['id']}"}
    defaults["docker_key_url"] = f"{variables['docker_repository_url'] or defaults['docker_repository_url']}/gpg"
    given = {name: variables[name] for name in (*defaults, "docker_key_fingerprints") if variables[name]}
    source = Source.from_variables("docker", system["codename"], "stable", defaults | given, "docker", "repository_url")
    others = dict.fromkeys(["containerd.io", "docker-buildx-plugin", "docker-compose-plugin"], "")
    return {"packages": {"docker-ce": version, "docker-ce-cli": version, **others}, "sources": [asdict(source)]}


def merge(existing: Mapping[str, Any], live_restore: bool, options: Mapping[str, Any]) -> dict[str, Any]:
    """The admin's file wins over our defaults, and docker_daemon_options over both."""
    driver = {**existing, **options}.get("log-driver", "json-file")
    defaults = {"features": {"cdi": True}, **({"log-opts": _ROTATION} if driver == "json-file" else {})}
    return _overlay(_overlay(_overlay(defaults, existing), {"live-restore": live_restore}), options)


def configure(
    live_restore: bool, options: Mapping[str, Any], quiesce: Callable[[], None], check_mode: bool
) -> tuple[str, str]:
    """Return the settings before and after."""
    text = DAEMON_FILE.read_bytes() if DAEMON_FILE.exists() else b""
    try:
        existing = dict(json.loads(text.strip() or "{}"))
    except (ValueError, TypeError) as error:
        raise XpuciError(f"{DAEMON_FILE} is not a JSON object ({error}). It was left as it is. Correct it.") from error
    before, after = (
        json.dumps(it, indent=2, sort_keys=True) + "\n" for it in (existing, merge(existing, live_restore, options))
    )
    if before != after and not check_mode:
        _validate(after)
        quiesce()
        _restart_with(after.encode(), text, live_restore)
    return before, after


def start(check_mode: bool) -> bool:
    answers = [
        process.run(["systemctl", question, "docker.service"], timeout=60).ok
        for question in ("is-active", "is-enabled")
    ]
    if not all(answers) and not check_mode:
        systemctl("enable", "--now", "docker.service")
    return not all(answers)


def _overlay(below: Mapping[str, Any], above: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(below)
    for key, value in above.items():
        both_nested = isinstance(value, Mapping) and isinstance(merged.get(key), Mapping)
        merged[key] = _overlay(merged[key], value) if both_nested else value
    return merged


def _validate(text: str) -> None:
    with tempfile.NamedTemporaryFile("w") as draft:
        draft.write(text)
        draft.flush()
        outcome = process.run(
            ["dockerd", "--validate", "--config-file", draft.name], timeout=60, env={"PATH": process.SYSTEM_PATH}
        )
    if not outcome.ok:
        raise XpuciError(
            f"Docker rejects the settings, so nothing was changed. Correct docker_daemon_options:\n{outcome.tail(3)}"
        )


def _restart_with(text: bytes, previous: bytes, live_restore: bool) -> None:
    mode = DAEMON_FILE.stat().st_mode & 0o777 if DAEMON_FILE.exists() else 0o644
    store.write_atomically(DAEMON_FILE, text, mode)
    # A reload switches live-restore on, so that the admin's own containers outlast the restart.
    if live_restore and process.run(["systemctl", "reload", "docker.service"], timeout=60).ok:
        process.run(["docker", "info"], timeout=60)
    if not process.run(["systemctl", "restart", "docker.service"], timeout=600).ok:
        said = process.run(["journalctl", "--unit=docker.service", "--lines=30", "--output=cat"], timeout=60).tail(12)
        store.write_atomically(DAEMON_FILE, previous or b"{}\n", mode)
        systemctl("reset-failed", "docker.service", "docker.socket")
        systemctl("restart", "docker.service")
        raise XpuciError(f"Docker does not start with the new settings, so it has the old ones again:\n{said}")
