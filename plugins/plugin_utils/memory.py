"""What one task of a run leaves for the next. Ansible runs each in a process of its own.

It is kept in the run's scratch folder on the controller, which Ansible makes private and removes at the end. As a
registered variable it would be copied for every task, and printed by `-v`. It holds no secret.
"""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path

from ansible import constants

from ..module_utils.xpuci import shapes
from ..module_utils.xpuci.spec import stack_records
from ..module_utils.xpuci.spec.facts import HostFacts
from ..module_utils.xpuci.spec.judgement import Outcome
from .fleet.notes import Answer, Upgrade
from .plan.whole import Plan


@dataclass(frozen=True)
class Tool:
    """The controller's own code on the host, compiled."""

    path: str
    # The one that runs Ansible's modules. The bytecode is for this one, and the plan would take any other's for drift.
    python: str


@dataclass
class Notes:
    plan: Plan | None = None
    # A step has waited for a job. Anything may have happened meanwhile, so every later step looks for itself.
    has_waited: bool = False
    # A step has made a change that may have moved more than the plan foresaw, as a package does that brings a group.
    is_stale: bool = False
    holds_lease: bool = False
    # With none, each order brings its code along.
    tool: Tool | None = None
    # The steps that several roles share, and that this run's tags do not select.
    left_out: list[str] = field(default_factory=list)
    # By role, the packages that have been fetched and are yet to be installed. None where it needs none.
    prepared: dict[str, stack_records.Plan | None] = field(default_factory=dict)
    # What the host has hashed of those packages' files.
    verified_files: dict[str, str] = field(default_factory=dict)
    # How the change to the stack ended, also if that failed its task. None if there was none, or it had no verdict.
    outcome: Outcome | None = None
    # The smoke check's, for the run's last lines.
    summary: list[str] = field(default_factory=list)
    # The runners that this run has given the release that GitHub offers.
    surely_accepted: list[str] = field(default_factory=list)
    # For the fleet's report: what the host last said of itself, and how far upgrade.yml has come with it.
    answer: Answer | None = None
    upgrade: Upgrade | None = None


def scratch_folder() -> Path:
    return Path(constants.DEFAULT_LOCAL_TMP)


class Memory:
    def __init__(self, host_name: str) -> None:
        # A host's name may hold any character.
        stem = f"xpuci-{hashlib.sha256(host_name.encode()).hexdigest()}"
        self._notes, self._facts = (scratch_folder() / f"{stem}.{part}.json" for part in ("notes", "facts"))

    @cached_property
    def notes(self) -> Notes:
        return shapes.build(Notes, json.loads(self._notes.read_bytes())) if self._notes.exists() else Notes()

    def save(self) -> None:
        if "notes" in vars(self):
            self._notes.write_text(json.dumps(asdict(self.notes)))

    def facts(self) -> HostFacts:
        """They are apart from the notes because they are large, and a step with nothing to do does not need them."""
        return shapes.build(HostFacts, json.loads(self._facts.read_bytes()))

    def keep(self, facts: HostFacts, plan: Plan) -> None:
        self._facts.write_text(json.dumps(asdict(facts)))
        self.notes.plan, self.notes.outcome, self.notes.surely_accepted = plan, None, []
        self.notes.has_waited = self.notes.is_stale = False
