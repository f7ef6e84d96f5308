"""A runner's own labels."""

import re
from collections.abc import Iterable

from ...module_utils.xpuci.errors import UsageError
from ...module_utils.xpuci.github.labels import DEFAULTS, folded
from .variables import Variables

# The API takes 100 labels at a time, the default ones included.
MAX_COUNT = 100 - len(DEFAULTS)
MAX_LENGTH = 256


def read(variables: Variables, key: str) -> list[str]:
    labels = []
    for piece in re.split("[,\n]", ",".join(variables[key] or ())):
        with variables.noting(key):
            labels.append(_checked(piece.strip()))
    return labels


def merged(labels: Iterable[str]) -> tuple[str, ...]:
    """Each once, in the order given, and none of those that GitHub adds."""
    defaults = folded(DEFAULTS)
    own: dict[str, str] = {}
    for label in labels:
        if label and label.lower() not in defaults:
            own.setdefault(label.lower(), label)
    if len(own) > MAX_COUNT:
        raise UsageError(f"A runner can have {MAX_COUNT} labels of its own at most. Remove some.")
    return tuple(own.values())


def _checked(label: str) -> str:
    if len(label) > MAX_LENGTH:
        raise UsageError(f"The label {label[:40]!r}... is longer than {MAX_LENGTH} characters. Shorten it.")
    if len(label.split()) > 1:
        raise UsageError(
            f"The label {label!r} has a space in it, so GitHub would take it as one label that no job asks for. "
            f"For several, write {', '.join(label.split())!r}."
        )
    if not label.isprintable() or re.search(r"""["'\[\]{}\\<>;]""", label):
        raise UsageError(
            f"The label {label!r} has a quote, a bracket, a semicolon or an unprintable character in it. "
            "Write labels as a YAML list or as `a, b`."
        )
    return label
