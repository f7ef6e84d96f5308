"""Turns parsed JSON into a dataclass, and says where it does not have that dataclass's shape."""

import dataclasses
import enum
import functools
import types
import typing
from typing import Any, TypeVar

_Value = TypeVar("_Value")
_NAMES = {str: "text", int: "a whole number", float: "a number", bool: "true or false", type(None): "null"}


class ShapeError(ValueError):
    """It never quotes a value, because stored files hold secrets."""

    def __init__(self, place: str, problem: str) -> None:
        super().__init__(f"{place.lstrip('.') or 'its content'} {problem}")


def build(kind: type[_Value], document: object) -> _Value:
    """An unknown field is refused too: it would be lost when the file is written again."""
    return typing.cast(_Value, _build(kind, document, ""))


def _build(kind: Any, value: object, place: str) -> Any:
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if kind is Any:
        return value
    if origin in (types.UnionType, typing.Union):
        (inner,) = set(arguments) - {type(None)}
        return None if value is None else _build(inner, value, place)
    if origin in (list, tuple):
        if not isinstance(value, list):
            raise ShapeError(place, "is not a list")
        return origin(_build(arguments[0], item, f"{place}[{index}]") for index, item in enumerate(value))
    if origin is dict:
        return {key: _build(arguments[1], item, f"{place}.{key}") for key, item in _fields(value, place).items()}
    if dataclasses.is_dataclass(kind):
        return _build_dataclass(kind, _fields(value, place), place)
    if issubclass(kind, enum.Enum):
        known = [member.value for member in kind]
        if value not in known:
            raise ShapeError(place, f"is none of {', '.join(map(str, known))}")
        return kind(value)
    # To Python, true is a whole number. To JSON, 1 is as good a number as 1.0.
    if type(value) is not kind and (kind, type(value)) != (float, int):
        raise ShapeError(place, f"is not {_NAMES[kind]}")
    return value


def _build_dataclass(kind: Any, given: dict[str, object], place: str) -> Any:
    hints = _hints(kind)
    if unknown := sorted(given.keys() - hints.keys()):
        raise ShapeError(place, f"has the unknown field {unknown[0]!r:.60}")
    for field in dataclasses.fields(kind):
        has_default = field.default is not dataclasses.MISSING or field.default_factory is not dataclasses.MISSING
        if field.name not in given and not has_default:
            raise ShapeError(place, f"lacks the field {field.name!r}")
    return kind(**{name: _build(hints[name], value, f"{place}.{name}") for name, value in given.items()})


def _fields(value: object, place: str) -> dict[str, object]:
    if not isinstance(value, dict):
        raise ShapeError(place, "is not an object")
    return value


_hints = functools.cache(typing.get_type_hints)
