"""What the check after a change to the stack has found, and how the change ended."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum

from ..findings import Overall


@dataclass(frozen=True)
class Comparison:
    """The medians of one measurement in two runs."""

    device: str | None
    metric: str
    unit: str
    before: float
    after: float
    slower: bool

    @property
    def key(self) -> tuple[str | None, str]:
        return self.device, self.metric

    def describe(self) -> str:
        return f"{self.device or 'CPU'} {self.metric} fell from {self.before:.4g} to {self.after:.4g} {self.unit}"


@dataclass
class Judgement:
    """A change that never reached its check has only problems."""

    problems: list[str] = field(default_factory=list)
    comparison: list[Comparison] = field(default_factory=list)
    # The check's `status` and the stack's versions. With no baseline, the status before is None.
    before: dict[str, str | None] = field(default_factory=dict)
    after: dict[str, str | None] = field(default_factory=dict)

    @property
    def could_not_check(self) -> bool:
        """That is no pass, and no evidence against the change either."""
        return self.after.get("status") == Overall.UNKNOWN


class Ending(str, Enum):
    UNCHANGED = "unchanged"
    # The change goes on after a reboot.
    REBOOT = "reboot"
    PROVEN = "proven"
    # It is installed on a host that has no check yet.
    UNCHECKED = "unchecked"
    # It did not pass, and there was no proven set to go back to.
    UNPROVEN = "unproven"
    ROLLED_BACK = "rolled-back"
    # The rollback failed too, so the host is quarantined.
    HELD = "held"


@dataclass(frozen=True)
class Outcome:
    state: Ending
    message: str = ""
    verdict: Judgement = field(default_factory=Judgement)
