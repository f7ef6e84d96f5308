"""Changes that are all decided before the first is made, so that a refusal or check mode changes nothing."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from .. import process

Action = Callable[[], object]


@dataclass
class Changes:
    # In words for the admin.
    descriptions: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    actions: list[Action] = field(default_factory=list)

    def add(self, description: str, *actions: Action) -> None:
        self.descriptions.append(description)
        self.actions += actions

    def record(self, action: Action) -> None:
        """Bring xpuci's own record up to date. No job can notice that, so it does not count as a change."""
        self.actions.append(action)

    def carry_out(self) -> None:
        for action in self.actions:
            action()


def command(*argv: str) -> Action:
    # `usermod --uid` goes through the whole home, which can hold terabytes of models.
    return partial(process.output, argv, timeout=1800, env={"PATH": process.SYSTEM_PATH})
