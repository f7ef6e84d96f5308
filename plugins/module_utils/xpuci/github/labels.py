"""Runner labels. GitHub ignores their order and letter case."""

from collections.abc import Iterable

DEFAULTS = ("self-hosted", "Linux", "X64")


def folded(labels: Iterable[str]) -> frozenset[str]:
    """The form in which two sets of labels are compared."""
    return frozenset(label.lower() for label in labels)
