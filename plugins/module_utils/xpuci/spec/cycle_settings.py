"""/etc/xpuci/cycle.json: the `job_cycle_*` variables, cleaned. Their defaults are the role's."""

from __future__ import annotations

import re
from dataclasses import asdict, dataclass
from typing import Any

from .. import paths, store
from ..errors import CannotTellError
from .policy import Policy

SCHEMA = 1
MAX_ENTRIES = 200
RANGES = {
    "idle_check_seconds": (5, 86400),
    "stop_grace_seconds": (1, 120),
    "prune_above_percent": (1, 100),
    "min_free_gib": (0, 100_000),
}


@dataclass(frozen=True)
class Rule:
    """What each entry of a list must be."""

    pattern: str
    expected: str

    def admits(self, entry: str) -> bool:
        return bool(re.fullmatch(self.pattern, entry)) and ".." not in entry.split("/")


_HOOK = Rule(r"/[^\0\n]+", "the absolute path of a program on the host")
# The last three are the policy's.
RULES = {
    "caches": Rule(r"(?!\.(/|$))[^/~\0\n][^\0\n]*", "a folder below the runner's home, such as .cache/pip"),
    "path": Rule(r"/[^:$\0\n]*", "one absolute folder, with no colon or variable in it"),
    "started_hooks": _HOOK,
    "completed_hooks": _HOOK,
    "repositories": Rule(r"[\w.*-]+/[\w.*-]+", "a repository such as owner/name or owner/*"),
    "events": Rule("[a-z_]+", "an event name such as push or workflow_dispatch"),
    "workflows": Rule(r"[^/@\n]*(\.ya?ml|\*)(@refs/\S+)?", "a workflow file such as ci.yml or ci.yml@refs/heads/main"),
}


@dataclass(frozen=True)
class Settings:
    idle_check_seconds: int
    stop_grace_seconds: int
    prune_above_percent: int
    min_free_gib: int
    caches: tuple[str, ...]
    reset_cards: bool
    path: tuple[str, ...]
    started_hooks: tuple[str, ...]
    completed_hooks: tuple[str, ...]
    policy: Policy | None

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


def load() -> Settings | None:
    remedy = "Rerun site.yml to write it again."
    stored = store.read(paths.CYCLE_SETTINGS, SCHEMA, Settings, remedy)
    if stored and (damage := " ".join(_damage(stored))):
        raise CannotTellError(f"{paths.CYCLE_SETTINGS} is damaged: {damage} It was left as it is. {remedy}")
    return stored


def _damage(settings: Settings) -> list[str]:
    """A value of the right type may still be out of range, or name a cache outside the runner's home."""
    fields = asdict(settings) | asdict(settings.policy or Policy())
    found = [
        f"{name}: {fields[name]} is not a whole number from {low} to {high}."
        for name, (low, high) in RANGES.items()
        if not low <= fields[name] <= high
    ]
    for name, rule in RULES.items():
        if len(fields[name]) > MAX_ENTRIES:
            found.append(f"{name}: it has more than {MAX_ENTRIES} entries.")
        found += [f"{name}: {entry!r} is not {rule.expected}." for entry in fields[name] if not rule.admits(entry)]
    return found
