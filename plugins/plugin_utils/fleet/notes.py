"""What a run notes of each host, for the tasks that look at all of them."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from enum import Enum

from ...module_utils.xpuci.findings import Check
from ...module_utils.xpuci.spec.inspection import Inspection
from ...module_utils.xpuci.spec.judgement import Judgement

REACHABLE = Check("fleet.reachable", "The host answered, and gave its report.")


@dataclass(frozen=True)
class Answer:
    inspection: Inspection
    is_unreachable: bool = False

    @classmethod
    def missing(cls, why: str, is_unreachable: bool = False) -> Answer:
        return cls(Inspection([REACHABLE.skipped(why)]), is_unreachable)


class UpgradeState(str, Enum):
    # Something is due, and the rollout has not come to the host.
    PLANNED = "planned"
    REFUSED = "refused"
    UNCHANGED = "unchanged"
    PROVEN = "proven"
    UNCHECKED = "unchecked"
    REBOOT = "reboot"
    ROLLED_BACK = "rolled-back"
    HELD = "held"
    FAILED = "failed"


@dataclass(frozen=True)
class Upgrade:
    state: UpgradeState
    message: str
    # None until the host has had its turn.
    verdict: Judgement | None = None

    @property
    def has_succeeded(self) -> bool:
        return self.state in (UpgradeState.PROVEN, UpgradeState.UNCHANGED)

    def to_json(self) -> dict[str, object]:
        document: dict[str, object] = {"state": self.state.value, "message": self.message}
        if self.verdict is not None:
            # A change that was never judged has no fields here.
            document["verdict"] = {} if self.verdict == Judgement() else asdict(self.verdict)
        return document
