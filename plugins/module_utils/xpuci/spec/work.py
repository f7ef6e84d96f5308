"""What a step has to do on a host, or has done. The plan, each task's result and its diff are all made from this."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum


class Kind(str, Enum):
    """In the order in which a plan lists them."""

    REBOOT = "reboot"
    RESTART = "restart"
    REMOVAL = "remove"
    PACKAGE = "package"
    MOVE = "move"
    ACCOUNT = "account"
    RUNNER = "runner"
    FILE = "file"


@dataclass(frozen=True)
class Diff:
    """It is shown as it is, so it holds no secret."""

    name: str
    before: str
    after: str


@dataclass(frozen=True)
class Item:
    """A change's short form. A plan makes one list of those that have the same heading."""

    heading: str
    name: str


@dataclass(frozen=True)
class Change:
    kind: Kind
    # One line that reads on from the kind, such as `libze1 1.24.1 -> 1.25.0`.
    text: str
    # People who do not use xpuci's runners would notice it.
    disturbs_others: bool = False
    waits_for_jobs: bool = True
    diff: Diff | None = None
    item: Item | None = field(default=None, compare=False)


def new_package(name: str, version: str = "") -> Change:
    named = f"{name} {version}".strip()
    return Change(Kind.PACKAGE, f"{named} is installed", item=Item("new", named))


def new_file(path: object, waits_for_jobs: bool = False, diff: Diff | None = None) -> Change:
    return Change(Kind.FILE, f"{path} is created", False, waits_for_jobs, diff, Item("new", str(path)))


@dataclass
class Work:
    changes: list[Change] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    # Why the step must not be taken. One is enough to stop the play before its first change.
    refusals: list[str] = field(default_factory=list)
    # The host is called although nothing is to change: to check it, or so that xpuci's own records catch up.
    needs_visit: bool = False

    @property
    def is_due(self) -> bool:
        return bool(self.changes or self.needs_visit)

    def __add__(self, other: Work) -> Work:
        return Work(
            self.changes + other.changes,
            self.warnings + other.warnings,
            self.refusals + other.refusals,
            self.needs_visit or other.needs_visit,
        )
