"""Reads and writes Docker's daemon.json, which is the admin's file."""

from __future__ import annotations

import hashlib
import json
import os
from pathlib import Path
from typing import Any

from .. import store
from ..errors import XpuciError
from ..spec.docker_settings import Settings

PATH = Path("/etc/docker/daemon.json")
PRIVATE = 0o600


def read() -> tuple[str | None, Settings]:
    """Return the text, which is None if there is no file, and the settings."""
    try:
        text = PATH.read_bytes().decode()
        settings = parse(text)
    except FileNotFoundError:
        return None, {}
    except ValueError as error:
        raise XpuciError(f"{PATH} is not JSON ({error}). It was left as it is. Correct it.") from error
    if not isinstance(settings, dict):
        raise XpuciError(f"{PATH} is not a JSON object. It was left as it is. Correct it.")
    return text, settings


def parse(text: str) -> Any:
    """Docker accepts an empty file, and a byte order mark."""
    return json.loads(text.removeprefix("\ufeff").strip() or "{}")


def spell(settings: Settings) -> str:
    return json.dumps(settings, indent=2) + "\n"


def digest(text: str | None) -> str:
    return hashlib.sha256((text or "").encode()).hexdigest()


def has_changed_since(moment: float) -> bool:
    return PATH.exists() and PATH.stat().st_ctime > moment


def mode() -> int:
    return PATH.stat().st_mode & 0o7777 if PATH.exists() else 0o644


def write(text: str | None, is_secret: bool = False) -> None:
    """A link stays a link, and the file keeps its owner. None deletes the file."""
    target = PATH.resolve()
    if text is None:
        target.unlink(missing_ok=True)
        return
    status = target.stat() if target.exists() else None
    store.write_atomically(target, text.encode(), PRIVATE if is_secret else mode())
    if status:
        os.chown(target, status.st_uid, status.st_gid)
