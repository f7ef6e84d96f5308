"""/etc/xpuci/cycle.json: the `job_cycle_*` variables, cleaned. Their defaults are the role's."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from typing import Any

from .. import store
from ..errors import CannotTellError, UsageError
from . import layout
from .policy import Policy

SCHEMA = 1
MAX_ENTRIES = 200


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


def parse(options: Mapping[str, Any]) -> Settings:
    """`options` has every variable, without the `job_cycle_` prefix."""
    if found := problems({f"job_cycle_{name}": options[name] for name in _CLEANERS}):
        raise UsageError("\n".join(found))
    return Settings(**{name: clean(options[name]) for name, clean in _CLEANERS.items()})


def problems(variables: Mapping[str, Any]) -> list[str]:
    found = []
    for name, clean in _CLEANERS.items():
        if (variable := f"job_cycle_{name}") in variables:
            try:
                clean(variables[variable])
            except ValueError as error:
                found.append(f"{variable}: {error}")
    return found


def load() -> Settings | None:
    remedy = "Rerun site.yml to write it again."
    stored = store.read(layout.SETTINGS, SCHEMA, Settings, remedy)
    try:
        # A value of the right type may still be out of range, or name a cache outside the runner's home.
        return None if stored is None else parse(stored.to_json())
    except UsageError as error:
        raise CannotTellError(f"{layout.SETTINGS} is damaged: {error} It was left as it is. {remedy}") from error


def _between(low: int, high: int) -> Callable[[Any], int]:
    def clean(value: Any) -> int:
        text = str(value).strip()
        if not re.fullmatch("[0-9]{1,9}", text) or not low <= int(text) <= high:
            raise ValueError(f"{value!r} is not a whole number from {low} to {high}.")
        return int(text)

    return clean


def _boolean(value: Any) -> bool:
    word = str(value).strip().lower()
    if word not in ("true", "yes", "on", "1", "false", "no", "off", "0"):
        raise ValueError(f"{value!r} is neither true nor false.")
    return word in ("true", "yes", "on", "1")


def _list_of(pattern: str, expected: str, tidy: Callable[[str], str] = str) -> Callable[[Any], tuple[str, ...]]:
    def clean(value: Any) -> tuple[str, ...]:
        items = re.split("[,\n]", value) if isinstance(value, str) else [] if value is None else value
        if not isinstance(items, list | tuple) or len(items) > MAX_ENTRIES:
            raise ValueError(f"expected a list of at most {MAX_ENTRIES} entries, each {expected}.")
        cleaned = [tidy(str(item).strip()) for item in items if str(item).strip()]
        for item in cleaned:
            if not re.fullmatch(pattern, item) or ".." in item.split("/"):
                raise ValueError(f"{item!r} is not {expected}.")
        return tuple(dict.fromkeys(cleaned))

    return clean


def _repository(text: str) -> str:
    return re.sub(r"^https?://[^/]+/", "", text.lower()).rstrip("/").removesuffix(".git")


_POLICY_CLEANERS: dict[str, Callable[[Any], Any]] = {
    "repositories": _list_of(r"[\w.*-]+/[\w.*-]+", "a repository such as owner/name or owner/*", _repository),
    "events": _list_of("[a-z_]+", "an event name such as push or workflow_dispatch", str.lower),
    "workflows": _list_of(
        r"[^/@\n]*(\.ya?ml|\*)(@refs/\S+)?",
        "a workflow file such as ci.yml or ci.yml@refs/heads/main",
        lambda text: text.removeprefix(".github/workflows/"),
    ),
    "forks": _boolean,
}


def _policy(value: Any) -> Policy | None:
    if value is None or value == {}:
        return None
    known = ", ".join(_POLICY_CLEANERS)
    if not isinstance(value, Mapping):
        raise ValueError(f"expected a mapping with any of {known}.")
    if unknown := [key for key in value if key not in _POLICY_CLEANERS]:
        raise ValueError(f"{unknown[0]!r} is not one of {known}.")
    return Policy(**{key: _POLICY_CLEANERS[key](entry) for key, entry in value.items() if entry is not None})


_HOOKS = _list_of(r"/[^\0\n]+", "the absolute path of a program on the host")
_CLEANERS: dict[str, Callable[[Any], Any]] = {
    "idle_check_seconds": _between(5, 86400),
    "stop_grace_seconds": _between(1, 120),
    "prune_above_percent": _between(1, 100),
    "min_free_gib": _between(0, 100_000),
    "caches": _list_of(
        r"(?!\.(/|$))[^/~\0\n][^\0\n]*",
        "a folder below the runner's home, such as .cache/pip",
        lambda text: text.removeprefix("~/").rstrip("/"),
    ),
    "reset_cards": _boolean,
    "path": _list_of(r"/[^:$\0\n]*", "one absolute folder, with no colon or variable in it"),
    "started_hooks": _HOOKS,
    "completed_hooks": _HOOKS,
    "policy": _policy,
}
