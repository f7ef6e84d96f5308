"""Checks one value against its option in a role's argument spec. We tidy what was typed, and Ansible judges it."""

import datetime
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml
from ansible.module_utils.common.arg_spec import ArgumentSpecValidator

from ...module_utils.xpuci.errors import UsageError
from ...module_utils.xpuci.spec import cycle_settings
from . import spelling, values
from .unquoted import Unquoted, Unreadable

ROLES = Path(__file__).resolve().parents[3] / "roles"
Option = Mapping[str, Any]


def _read_options() -> dict[str, Option]:
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    specs = (yaml.load(path.read_bytes(), loader) for path in sorted(ROLES.glob("*/meta/argument_specs.yml")))
    declared = (entry for spec in specs for entry in spec["argument_specs"]["main"].get("options", {}).items())
    # The specs leave `default: []` out, since Ansible refuses an empty value for a list that has a default.
    return {name: {"default": [], **option} if option["type"] == "list" else option for name, option in declared}


# Read on import, so that the workers which Ansible forks for each task inherit it.
OPTIONS = _read_options()
CREDENTIALS = [name for name, option in OPTIONS.items() if option.get("no_log") and option["type"] == "str"]

# An argument spec cannot state a range.
_ANY_NUMBER = (0, 2**31 - 1)
_RANGES = {
    "xpuci_slowdown_limit": (1, 100),
    "xpuci_upgrade_batch": (1, 1000),
    "smoke_kernel_timeout": (1, 3600),
    "xpuci_trial_timeout": (60, 86400),
    "uid": (1, 2**31 - 1),
    "runner_user_uid": (1, 2**31 - 1),
    "numa_node": (0, 1023),
    **{f"job_cycle_{name}": limits for name, limits in cycle_settings.RANGES.items()},
}
# Intel has never had ten releases in a year, so 2025.3 can be trusted even where its source cannot be read.
_ONE_DECIMAL = "oneapi_version"
_EXPECTED = {"bool": "true or false", "str": "one piece of text", "list": "a list", "dict": "a mapping"}


def is_empty(value: object) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())


def entries(value: object, option: Option, name: str) -> list[object]:
    """Those of a list, which may be typed as `a, b`."""
    if isinstance(value, Unreadable):
        raise UsageError(f"{name} {value.complaint}")
    if isinstance(value, list | tuple):
        listed = list(value)
    elif option["elements"] == "dict" or isinstance(value, dict):
        raise UsageError(f"{name} is {_kind(value)}. It must be a list.")
    else:
        listed = [*re.split(r"[,\s]" if "choices" in option else "[,\n]", value)] if isinstance(value, str) else [value]
    return [entry for entry in listed if not is_empty(entry)]


def checked(value: object, option: Option, key: str, name: str) -> Any:
    """`value` is a variable's, or one entry of it if it is a list. `name` is what a message calls it."""
    if isinstance(value, Unreadable):
        raise UsageError(f"{name} {value.complaint}")
    kind = option.get("elements", option["type"])
    if kind == "str":
        value = text(str(value) if key == _ONE_DECIMAL and type(value) is float else value, name, "no_log" in option)
        value = _spelt_as_listed(value.strip(), option.get("choices", ()))
    elif kind == "int":
        value = _number(value, name, *_RANGES.get(key, _ANY_NUMBER))
    elif kind == "bool" and isinstance(value, Unquoted):
        value = value.value
    # Each value goes by itself, since Ansible's messages would quote a secret and name no entry.
    spec = {"type": kind, "choices": option.get("choices")}
    result = ArgumentSpecValidator({key: spec}).validate({key: value})
    # Ansible 2.16 hands back as it is some text that only starts like a mapping.
    if not result.error_messages and (kind != "dict" or isinstance(result.validated_parameters[key], dict)):
        return result.validated_parameters[key]
    if choices := [choice for choice in option.get("choices", ()) if choice]:
        nearest = spelling.suggestion(str(value).lower(), choices)
        raise UsageError(f"{name} is {value!r:.60}.{nearest} It must be one of: {', '.join(choices)}.")
    if keys := option.get("options"):
        raise UsageError(f"{name} is {_kind(value)}. It must be a mapping with the keys {', '.join(keys)}.")
    found = f"{value!r:.80}" if kind == "bool" and isinstance(value, str | int | float) else _kind(value)
    raise UsageError(f"{name} is {found}. It must be {_EXPECTED[kind]}.")


def text(value: object, name: str, is_secret: bool = False) -> str:
    """What the admin typed. A number passes only where it still says the same."""
    if isinstance(value, Unquoted):
        if value.is_intact and not isinstance(value.value, bool):
            return value.typed
        found = "" if is_secret else f"is {value.typed}, which "
        meaning = _kind(value) if is_secret else str(value.value).lower()
        raise UsageError(f"{name} {found}is read as {meaning} and not as text. {value.advice}")
    if isinstance(value, bool | float | datetime.datetime):
        meaning = _kind(value) if is_secret else f"{_kind(value)} ({str(value).lower()})"
        raise UsageError(f"{name} is read as {meaning} and not as text. Put it in quotes.")
    if not isinstance(value, str | int):
        raise UsageError(f"{name} is {_kind(value)}. It must be {_EXPECTED['str']}.")
    return str(value)


def _number(value: object, name: str, lowest: int, highest: int) -> int:
    """Ansible by itself would take `true` for 1, and crash on `inf`."""
    if isinstance(value, Unquoted):
        if value.typed.isdigit() and int(value.typed) != value.value:
            raise UsageError(f"{name} is {value.typed}, which is read as {value.value}. Leave out the leading zero.")
        value = value.value
    if isinstance(value, dict | list):
        raise UsageError(f"{name} is {_kind(value)}. It must be a whole number from {lowest} to {highest}.")
    return values.number(value, name, lowest, highest)


def _spelt_as_listed(typed: str, choices: list[str]) -> str:
    folded = re.sub(r"[\s_-]+", "-", typed.lower())
    return folded if folded in choices else typed


def _kind(value: object) -> str:
    bare = value.value if isinstance(value, Unquoted) else value
    kinds = {bool: "a boolean", int: "a number", float: "a number", str: "text", list: "a list", dict: "a mapping"}
    return "empty" if bare is None else kinds.get(type(bare), "a time")
