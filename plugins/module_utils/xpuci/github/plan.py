"""What the controller has decided for a host's runners."""

from dataclasses import asdict, dataclass
from typing import Any

from ..runner.holdings import Holdings
from ..runner.records import Registration
from ..runner.release import Release
from ..runner.survey import Local
from .groups import Group
from .reconcile import Step, is_own_ephemeral
from .runners import Remote


@dataclass
class Task:
    runner: Registration
    local: Local
    remote: Remote | None
    group: Group | None
    step: Step
    replacing: bool
    # What the host has to do, in words.
    work: list[str]
    has_moved: bool
    release: Release | None = None

    @property
    def is_own(self) -> bool:
        """Whether GitHub's runner of this name is the one that the host holds."""
        held = None if self.has_moved else self.local.held
        if held is None or self.remote is None or self.local.rejected:
            return False
        return held.id == self.remote.id or is_own_ephemeral(self.local, self.remote)

    @property
    def keeps_unknown_group(self) -> bool:
        held = None if self.has_moved else self.local.held
        keeps_group = self.replacing or self.step is Step.ADOPT
        return keeps_group and ((held and held.group) or "").lower() != (self.runner.group or "").lower()

    def for_host(self) -> dict[str, Any]:
        return {
            "registration": asdict(self.runner),
            "step": self.step.value,
            "replace": self.replacing,
            "release": self.release and asdict(self.release),
        }


@dataclass(frozen=True)
class Plan:
    tasks: list[Task]
    # The names of the runners that the inventory has dropped.
    retired: list[str]
    holdings: Holdings
