"""Changes that are all decided before the first is made, so that a refusal or check mode changes nothing."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from .. import process
from ..errors import XpuciError
from ..spec.work import Change, Kind, Work

Action = Callable[[], object]


@dataclass
class Changes:
    listed: list[Change] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    refusals: list[str] = field(default_factory=list)
    actions: list[Action] = field(default_factory=list)

    @property
    def descriptions(self) -> list[str]:
        return [change.text for change in self.listed]

    @property
    def work(self) -> Work:
        return Work(self.listed, self.warnings, self.refusals, needs_visit=bool(self.actions))

    def add(self, description: str, *actions: Action, kind: Kind = Kind.ACCOUNT, disturbs_others: bool = False) -> None:
        self.listed.append(Change(kind, description, disturbs_others))
        self.actions += actions

    def record(self, action: Action) -> None:
        """Bring xpuci's own record up to date. No job can notice that, so it does not count as a change."""
        self.actions.append(action)

    def carry_out(self, quiesce: Callable[[], None] = lambda: None) -> None:
        if self.refusals:
            raise XpuciError("\n".join(self.refusals))
        if self.listed:
            quiesce()
        for action in self.actions:
            action()


def command(*argv: str) -> Action:
    # `usermod --uid` goes through the whole home, which can hold terabytes of models.
    return partial(process.output, argv, timeout=1800, env={"PATH": process.SYSTEM_PATH})
