"""The runners' registrations and units. Of all the steps, only these ask GitHub."""

from collections.abc import Sequence

from ...module_utils.xpuci.errors import XpuciError
from ...module_utils.xpuci.github.client import GitHubError
from ...module_utils.xpuci.spec.orders import ForgetOriginal
from ...module_utils.xpuci.spec.registration import FORGETTING, Registration, WantedRunners, starting
from ...module_utils.xpuci.spec.work import Work
from ..enrolment import changes, session
from ..enrolment.deciding import Decider
from ..enrolment.decision import Decision
from ..inventory.runners import RunnerSettings
from ..inventory.settings import Settings
from . import prerequisites
from .host import Host

_ROLE = "actions_runner"
_WITHOUT_GITHUB = (
    "This host's runners are registered, so a run with no credential, in the inventory or in the environment, can "
    "still repair it."
)


def wanted(settings: Settings, runners: Sequence[RunnerSettings]) -> WantedRunners:
    given = settings.registration
    registrations = [
        Registration(
            name=runner.name,
            user=runner.account.name,
            url=runner.url or "",
            labels=list(runner.labels),
            default_labels=runner.default_labels,
            group=runner.group,
            ephemeral=runner.ephemeral,
            self_update=given.self_update and not runner.ephemeral,
        )
        for runner in runners
    ]
    return WantedRunners(registrations, given.releases, given.take_over)


def forgetting(host: Host) -> Work:
    """The keys go for good, so only once it is clear that the copy can have runners of its own."""
    if not host.facts.last_run.is_copy:
        return Work()
    return Work([FORGETTING], _decide(host).warnings)


def forget_order(host: Host) -> ForgetOriginal:
    return ForgetOriginal(wanted(host.settings, host.runners).registrations)


def registering(host: Host) -> Work:
    lacking = [check(host, _ROLE) for check in (prerequisites.accounts, prerequisites.tool, prerequisites.units)]
    refusals = [refusal for work in lacking for refusal in work.refusals]
    try:
        decision = _decide(host)
    except XpuciError as error:
        can_do_without = isinstance(error, GitHubError) and _is_registered(host)
        return Work(refusals=[*refusals, f"{error} {_WITHOUT_GITHUB}" if can_do_without else str(error)])
    return Work(changes.of(decision) + host.facts.accounts.once_unused, decision.warnings, refusals)


def going_online(host: Host) -> Work:
    """Only the host can say whether each runner listens, so it is asked on every run."""
    facts = host.facts.runners
    # An upgrade or a rollback registers no runner, and starts only those that are there.
    names = [name for name in facts.not_started if "runners" in host.earlier or facts.survey.wanted[name].held]
    return Work(starting(names), refusals=[facts.problem] if facts.problem else [], needs_visit=True)


def _is_registered(host: Host) -> bool:
    return all(local.held and not local.rejected for local in host.facts.runners.survey.wanted.values())


def _decide(host: Host) -> Decision:
    settings, facts = host.settings.registration, host.facts.runners
    if any(runner.url is None for runner in host.runners):
        raise XpuciError(
            "actions_runner_url is not set. Give the address of the repository, organisation or enterprise."
        )
    if facts.problem:
        raise XpuciError(facts.problem)
    decider = Decider(
        session.connect(settings.credential),
        wanted(host.settings, host.runners),
        settings.replace,
        survey_again=host.survey_runners or (lambda _: facts.survey),
        assumes_credential=host.is_only_checked,
    )
    return decider.decide(facts.survey)
