"""Runner labels. GitHub ignores their order and letter case."""

import re
from collections.abc import Iterable

from ..errors import UsageError

DEFAULTS = ("self-hosted", "Linux", "X64")
# The API takes 100 labels at a time, the default ones included.
MAX_COUNT = 100 - len(DEFAULTS)
MAX_LENGTH = 256


def parse(given: object) -> list[str]:
    """Return the custom labels in a list or in `a, b`, each once, in the order given."""
    entries = given if isinstance(given, list | tuple) else [] if given is None else [given]
    defaults = folded(DEFAULTS)
    labels: dict[str, str] = {}
    for entry in entries:
        if isinstance(entry, bool) or not isinstance(entry, str | int):
            raise UsageError(f"The label {entry!r:.80} is not text. Put it in quotes.")
        for piece in re.split(r"[,\n]", str(entry)):
            label = piece.strip()
            if label and label.lower() not in defaults:
                labels.setdefault(label.lower(), _checked(label))
            if len(labels) > MAX_COUNT:
                raise UsageError(f"A runner can have {MAX_COUNT} labels of its own at most. Remove some.")
    return list(labels.values())


def folded(labels: Iterable[str]) -> frozenset[str]:
    """The form in which two sets of labels are compared."""
    return frozenset(label.lower() for label in labels)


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
