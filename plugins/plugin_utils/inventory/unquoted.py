"""Finds out how a number or a boolean was typed, since YAML reads 29.10 as 29.1, 010 as 8 and `no` as false."""

import contextlib
import functools
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import yaml

_YAML_SCALAR = re.compile(r"(?:[&!]\S+\s+)*([\w.+-]+(?::[0-9][\w.]*)*)")
_YAML_BOOLEAN_ENTRY = re.compile(r"[^:]*:\s+(?:&\S+\s+)?(true|false|yes|no|on|off)\b", re.IGNORECASE)
_INI_NUMBER = re.compile(r"(?<![\w.+-])[+-]?\.?[0-9][\w.+-]*")


@dataclass(frozen=True)
class Origin:
    """Where Ansible read a value. YAML gives a line and a column, INI only a line, and JSON neither."""

    # None for the command line.
    path: str | None
    line: int | None = None
    column: int | None = None

    def __str__(self) -> str:
        return f"line {self.line} of {self.path}" if self.path and self.line else self.path or "--extra-vars"


@dataclass(frozen=True)
class Unquoted:
    value: float
    typed: str
    origin: Origin

    def __str__(self) -> str:
        return self.typed

    @property
    def is_intact(self) -> bool:
        if isinstance(self.value, bool):
            return self.typed.lower() == str(self.value).lower()
        return self.typed == str(self.value)

    @property
    def advice(self) -> str:
        if self.origin.line and not self.origin.column:
            return f"""Put it in quotes, in {self.origin}. A host's line in an INI file needs two pairs: '"1.10"'."""
        return f"Put it in quotes, in {self.origin}."


@dataclass(frozen=True)
class Unreadable:
    """Stands for a value that Ansible could not template or decrypt."""

    # It reads on from the variable's name.
    complaint: str


def number(value: float, origin: Origin, extra_vars: Sequence[str]) -> float | Unquoted:
    """The number stays bare where its source cannot be read, as in an encrypted file."""
    spellings = [
        typed
        for source in _sources(origin, extra_vars)
        for typed, meaning in _numbers(source, origin.line, origin.column)
        if meaning == value and type(meaning) is type(value)
    ]
    if not spellings:
        return value
    # A line of INI or a JSON file may have the number twice. Then the doubtful spelling counts.
    return Unquoted(value, next((typed for typed in spellings if typed != str(value)), str(value)), origin)


def boolean(value: bool, origin_of_key: Origin, extra_vars: Sequence[str]) -> bool | Unquoted:
    """Ansible keeps no origin for a boolean, so it is looked for behind its key."""
    line, column = origin_of_key.line, origin_of_key.column
    if not line or not column:
        return value
    for source in _sources(origin_of_key, extra_vars):
        found = _YAML_BOOLEAN_ENTRY.match(_line(source, line), column - 1)
        if found and _as_yaml(found[1]) is value:
            return Unquoted(value, found[1], origin_of_key)
    return value


def native(value: object) -> object:
    """For what is meant as JSON, in which a number is a number."""
    if isinstance(value, dict):
        return {str(key): native(entry) for key, entry in value.items()}
    if isinstance(value, list):
        return [native(entry) for entry in value]
    if isinstance(value, Unquoted):
        return value.value
    return value if value is None or isinstance(value, int | float) else str(value)


def _sources(origin: Origin, extra_vars: Sequence[str]) -> list[str]:
    return [_file(origin.path)] if origin.path else [text for text in extra_vars if text.startswith("{")]


@functools.cache
def _file(path: str) -> str:
    try:
        # A pipe, as in `-e @<(...)`, has been read already.
        content = Path(path).read_bytes() if Path(path).is_file() else b""
    except OSError:
        return ""
    return content.decode("utf-8-sig", errors="replace")


@functools.cache
def _lines(source: str) -> list[str]:
    return source.splitlines()


def _line(source: str, line: int) -> str:
    return "".join(_lines(source)[line - 1 : line])


@functools.cache
def _numbers(source: str, line: int | None, column: int | None) -> list[tuple[str, object]]:
    """The numbers at that place, each as it is typed and as Ansible reads it."""
    if line and column:
        found = _YAML_SCALAR.match(_line(source, line), column - 1)
        return [(found[1], _as_yaml(found[1]))] if found else []
    if line:
        return [(typed, _as_python(typed)) for typed in _INI_NUMBER.findall(_line(source, line))]
    # JSON has only one way to write an integer.
    fractions: list[str] = []
    with contextlib.suppress(ValueError):
        json.loads(source, parse_float=fractions.append)
    return [(typed, float(typed)) for typed in set(fractions)]


@functools.cache
def _as_yaml(typed: str) -> object:
    with contextlib.suppress(yaml.YAMLError, ValueError):
        return yaml.safe_load(typed)
    return None


def _as_python(typed: str) -> float | None:
    with contextlib.suppress(ValueError):
        return int(typed, 0)
    with contextlib.suppress(ValueError):
        return float(typed)
    return None
