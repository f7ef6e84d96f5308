"""Docker's settings as values: whose each one is, what they should be, and how to show them without a secret."""

from __future__ import annotations

import copy
import json
import re
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from ..ownership import Claim

# Docker decides what daemon.json can hold, and xpuci passes it on.
Settings = dict[str, Any]
# The keys that lead to one value, such as ("log-opts", "max-size").
Key = tuple[str, ...]

LIVE_RESTORE = "live-restore"
HIDDEN = "(hidden)"
_ROTATION = {"max-size": "50m", "max-file": "3"}
# Any other text may be a password, whatever its key is called.
_SHOWN = {("log-driver",), ("log-opts", "max-size"), ("log-opts", "max-file"), ("data-root",), ("storage-driver",)}
_USER_IN_URL = re.compile(r"(?<=//)[^/\s]*@")
_SECRET_KEY = re.compile("token|passw|secret|credential", re.IGNORECASE)
# Hiding a shorter text would only garble a message.
_SHORTEST_SECRET = 4


def defaults(chosen: Settings, flags: Collection[str], in_swarm: bool, is_own_engine: bool = False) -> Settings:
    """`flags` are on dockerd's command line. It does not start if the file has the same setting."""
    found: Settings = {}
    if "--feature" not in flags:
        found["features"] = {"cdi": True}
    if chosen.get("log-driver", "json-file") == "json-file" and {"--log-driver", "--log-opt"}.isdisjoint(flags):
        found["log-opts"] = dict(_ROTATION)
    if "--live-restore" not in flags and not in_swarm:
        found[LIVE_RESTORE] = True
    if is_own_engine:
        # Docker's own default from 28.2 on. Before that, the cache of the jobs' builds grows until the disk is full.
        found["builder"] = {"gc": {"enabled": True}}
    return found


def overlay(below: Settings, above: Settings) -> Settings:
    merged = dict(below)
    for key, value in above.items():
        both_nested = isinstance(value, dict) and isinstance(merged.get(key), dict)
        merged[key] = overlay(merged[key], value) if both_nested else value
    return merged


def flatten(settings: Settings, above: Key = ()) -> dict[Key, str]:
    """Each value as JSON, in which true and 1 differ. An empty mapping sets nothing, and so has no entry."""
    flat = {}
    for name, value in settings.items():
        if isinstance(value, dict):
            flat.update(flatten(value, (*above, name)))
        else:
            flat[(*above, name)] = json.dumps(value, sort_keys=True)
    return flat


def differing(one: Settings, other: Settings) -> set[Key]:
    return {key for key, _ in flatten(one).items() ^ flatten(other).items()}


def claims(theirs: Settings, wanted: Settings) -> dict[str, Claim]:
    """What `without` needs in order to get from `wanted` back to `theirs`. "" stands for no value."""
    before, after = flatten(theirs), flatten(wanted)
    return {json.dumps(key): Claim(after.get(key, ""), before.get(key)) for key in differing(theirs, wanted)}


def without(settings: Settings, claimed: Mapping[str, Claim]) -> Settings:
    """Undo xpuci's changes. A value that someone has changed since is theirs, and stays."""
    flat, theirs = flatten(settings), copy.deepcopy(settings)
    by_key = {tuple(json.loads(name)): claim for name, claim in claimed.items()}
    ours = {key: claim for key, claim in by_key.items() if flat.get(key, "") == claim.value}
    for key, claim in ours.items():
        if claim.value:
            _delete(theirs, key)
    for key, claim in ours.items():
        if claim.before is not None:
            _put(theirs, key, json.loads(claim.before))
    return theirs


def name_of(key: Key) -> str:
    return ".".join(key)


def show(settings: Settings, keys: Collection[Key]) -> str:
    """One line for each of `keys` that has a value."""
    values = sorted(flatten(settings).items())
    return "".join(f"{name_of(key)}: {shown(key, value)}\n" for key, value in values if key in keys)


def shown(key: Key, value: str) -> str:
    return value if key in _SHOWN or not any(_texts(json.loads(value))) else HIDDEN


def secrets_in(*all_settings: Settings) -> set[str]:
    """Each text that may be one, as it is and as JSON spells it."""
    return {
        spelling
        for settings in all_settings
        for key, value in flatten(settings).items()
        if key not in _SHOWN
        for text in _texts(json.loads(value))
        if len(text) >= _SHORTEST_SECRET
        for spelling in (text, json.dumps(text)[1:-1])
    }


def hide(message: str, *all_settings: Settings) -> str:
    """Docker quotes a value that it rejects."""
    for text in sorted(secrets_in(*all_settings), key=len, reverse=True):
        message = message.replace(text, HIDDEN)
    return _USER_IN_URL.sub(f"{HIDDEN}@", message)


def holds_secret(settings: Settings) -> bool:
    return any("@" in value or _SECRET_KEY.search(name_of(key)) for key, value in flatten(settings).items())


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for entry in value.values() if isinstance(value, dict) else value:
            yield from _texts(entry)


def _delete(settings: Settings, key: Key) -> None:
    if len(key) > 1:
        _delete(settings[key[0]], key[1:])
    if len(key) == 1 or not settings[key[0]]:
        del settings[key[0]]


def _put(settings: Settings, key: Key, value: object) -> None:
    """It yields to values of the admin's that are now above or below `key`."""
    found = settings.setdefault(key[0], {})
    if isinstance(found, dict) and len(key) > 1:
        _put(found, key[1:], value)
    elif isinstance(found, dict) and not flatten(found):
        settings[key[0]] = value
