"""Reads the variables that hold an environment. No message quotes a value, because any of them may be a password."""

import re

from ...module_utils.xpuci.errors import UsageError
from ...module_utils.xpuci.hardware.variables import HIERARCHY
from . import options
from .unquoted import Unquoted
from .variables import Variables


def read(variables: Variables, key: str) -> dict[str, str]:
    """A runner's environment."""
    environment = {}
    for name, text in as_text(variables, key).items():
        with variables.noting(key):
            environment[name.strip()] = _for_a_runner(name.strip(), text, variables.name(key))
    return environment


def for_the_play(variables: Variables, key: str) -> dict[str, str]:
    environment = as_text(variables, key)
    for name, text in environment.items():
        with variables.noting(key):
            _require_a_name(name, variables.name(key))
            if "\0" in text:
                raise UsageError(f"{name} in {variables.name(key)} holds a NUL character. Remove it.")
    return environment


def as_text(variables: Variables, key: str) -> dict[str, str]:
    texts = {}
    for typed_name, value in (variables[key] or {}).items():
        with variables.noting(key):
            name = options.text(typed_name, f"A name in {variables.name(key)}")
            if isinstance(value, bool) or (isinstance(value, Unquoted) and value.is_intact):
                texts[name] = str(value).lower()
            # An empty entry of xpuci_environment sets nothing.
            elif value is not None or key != "xpuci_environment":
                texts[name] = options.text(value, f"{_shown(name)} in {variables.name(key)}", is_secret=True)
    return texts


def _shown(name: str) -> str:
    """Whoever writes `{NAME=value}` has put the value into the name."""
    return re.sub("=.*", "=...", name, flags=re.DOTALL)[:60]


def _require_a_name(name: str, where: str) -> None:
    if not re.fullmatch("[A-Za-z_][A-Za-z0-9_]*", name):
        raise UsageError(f"A name in {where} is {_shown(name)!r}. It must be letters, digits and _.")


def _for_a_runner(name: str, text: str, where: str) -> str:
    _require_a_name(name, where)
    if name == "ZE_AFFINITY_MASK":
        raise UsageError(f"{name} in {where} follows from `cards` in actions_runner_instances. Set that instead.")
    if not text.isprintable():
        raise UsageError(f"{name} in {where} must be one line of text.")
    if name != HIERARCHY or not text:
        return text
    # Intel's driver compares it exactly, and takes any other spelling for its default without a word.
    if (mode := text.strip().upper()) not in ("FLAT", "COMPOSITE", "COMBINED"):
        raise UsageError(f"{name} in {where} must be FLAT, COMPOSITE or COMBINED.")
    return mode
