"""What the controller has decided for a host's runners."""

from dataclasses import dataclass, field

from ...module_utils.xpuci.github.runners import Remote
from ...module_utils.xpuci.machine import Standing
from ...module_utils.xpuci.spec.registration import Holdings, Local, Registration, Repair, Step
from .groups import Group
from .reconcile import is_own_ephemeral
from .versions import Choice


@dataclass
class Task:
    runner: Registration
    local: Local
    remote: Remote | None
    group: Group | None
    step: Step
    replacing: bool
    # The host holds it at another URL.
    has_moved: bool
    is_record_behind: bool
    choice: Choice = field(default_factory=Choice)
    # These two change in place at GitHub, with no new registration.
    relabels: bool = False
    regroups: bool = False

    @property
    def held_here(self) -> Registration | None:
        return None if self.has_moved else self.local.held

    @property
    def needs_host(self) -> bool:
        needs_files = self.choice.release is not None or Repair.IDENTITY in self.local.repairs
        return self.step is not Step.KEEP or needs_files or self.is_record_behind

    @property
    def is_own(self) -> bool:
        """Whether GitHub's runner of this name is the one that the host holds."""
        if self.held_here is None or self.remote is None or self.local.rejected:
            return False
        return self.held_here.id == self.remote.id or is_own_ephemeral(self.local, self.remote)

    @property
    def may_displace_another(self) -> bool:
        """Without the API, only the host's own record speaks for the name being ours."""
        if self.remote:
            return self.replacing and not self.is_own
        return self.replacing and (self.held_here is None or self.local.rejected or self.local.may_be_copied)

    @property
    def keeps_unknown_group(self) -> bool:
        held = self.held_here
        keeps_group = self.replacing or self.step is Step.ADOPT
        return keeps_group and ((held and held.group) or "").lower() != (self.runner.group or "").lower()


@dataclass(frozen=True)
class Decision:
    tasks: list[Task]
    holdings: Holdings
    warnings: list[str]
    # As in Chooser.
    accepted: dict[str, str] = field(default_factory=dict)

    @property
    def surely_accepted(self) -> list[str]:
        """The runners that get the very release that GitHub offers them, which it cannot have retired."""
        getting = [(task.runner, task.choice.release) for task in self.tasks]
        return [runner.name for runner, it in getting if it and it.sha256 == self.accepted.get(runner.url)]

    @property
    def is_copy(self) -> bool:
        return self.holdings.standing is Standing.COPY

    @property
    def dropped(self) -> list[Registration]:
        """The runners that the disk holds and the inventory does not want."""
        wanted = {task.runner.name for task in self.tasks}
        return [holding.registration for name, holding in self.holdings.by_name.items() if name not in wanted]

    @property
    def retired(self) -> list[Registration]:
        """A copy only forgets its runners, because they are the original's."""
        return [] if self.is_copy else self.dropped

    @property
    def needs_stamp(self) -> bool:
        return bool(self.tasks) and not self.holdings.is_stamp_current

    @property
    def doubted(self) -> list[Task]:
        """With no stamp, only GitHub can show that a runner which the host wants to keep is another machine's."""
        if self.holdings.standing is not Standing.UNSTAMPED:
            return []
        online = [task for task in self.tasks if task.is_own and task.remote and task.remote.online]
        return [task for task in online if not self.holdings.by_name[task.runner.name].is_connected]
