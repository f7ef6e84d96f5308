"""One host as the planners see it: what the inventory says, and what was found there."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from ...module_utils.xpuci.spec.config import HostConfig, Seat
from ...module_utils.xpuci.spec.facts import CardFacts, HostFacts
from ...module_utils.xpuci.spec.registration import RunnerSurvey, WantedRunners
from ...module_utils.xpuci.spec.work import Work
from ..inventory import seats
from ..inventory.runners import RunnerSettings
from ..inventory.settings import Settings


@dataclass(frozen=True)
class Host:
    settings: Settings
    facts: HostFacts
    # The plan is for `--check`.
    is_only_checked: bool = False
    # An ephemeral runner's id changes with each job, so its facts may be out of date by the time GitHub answers.
    survey_runners: Callable[[WantedRunners], RunnerSurvey] | None = None
    # By name, the steps that this run takes before the one that is being planned. Tags may leave any step out.
    earlier: Mapping[str, Work] = field(default_factory=dict)

    @property
    def cards(self) -> list[CardFacts]:
        """Those that count. A profile with no GPU stack leaves all of them alone."""
        return [] if self.settings.profile.gpus == 0 else self.facts.cards

    @property
    def needs_dkms(self) -> bool:
        return any(card.model.family.dkms for card in self.cards)

    @cached_property
    def runners(self) -> list[RunnerSettings]:
        """Each with the account that it has on this host, or will get."""
        return [replace(it, account=it.account.on_host(self.seats_before)) for it in self.settings.runners]

    @property
    def seat_problems(self) -> list[str]:
        return self._seating[1]

    @property
    def config(self) -> HostConfig:
        """What host.json is to hold."""
        settings = self.settings
        return HostConfig(
            profile=settings.profile.name,
            cards=tuple(card.address for card in self.cards),
            require_amx=settings.profile.amx,
            docker=settings.docker.is_used,
            kernel_timeout=settings.smoke.kernel_timeout,
            seats=tuple(self._seating[0]),
            waived=settings.smoke.waived_checks,
        ).with_environments({})

    @property
    def seats_before(self) -> tuple[Seat, ...]:
        return (self.facts.last_run.provisioned or HostConfig()).seats

    @cached_property
    def _seating(self) -> tuple[list[Seat], list[str]]:
        nodes = {card.address: card.numa_node for card in self.cards}
        return seats.assign(self.runners, nodes, self.facts.numa_nodes, self.seats_before)
