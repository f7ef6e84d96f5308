"""The plan for one host: what to ask it, and from its answer the work of every step."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from ...module_utils.xpuci.errors import UsageError, XpuciError
from ...module_utils.xpuci.spec.orders import ReadHost
from ...module_utils.xpuci.spec.work import Work
from ..inventory.settings import Settings
from . import accounts, files, preflight, runners, software
from .host import Host
from .steps import Step


@dataclass(frozen=True)
class Plan:
    # By the step's name.
    steps: dict[str, Work] = field(default_factory=dict)
    # Preflight's.
    warnings: list[str] = field(default_factory=list)
    busy_runners: list[str] = field(default_factory=list)


def question(settings: Settings) -> ReadHost:
    return ReadHost(
        needs=accounts.needs_of_jobs(settings),
        data_folder=settings.data_folder,
        docker=software.docker_settings(settings),
        accounts=accounts.question(settings),
        files=files.to_read(settings),
        units=files.units(settings),
        runners=runners.wanted(settings, settings.runners),
        runner_accounts=[runner.account for runner in settings.runners],
    )


def make(host: Host, verdict: preflight.Verdict, steps: Sequence[Step], alone: str | None = None) -> Plan:
    """Raise with every reason against it. For a role that is used `alone`, only those that concern it count."""
    problems, planned = verdict.against(alone), dict(host.earlier)
    if verdict.can_be_planned or not problems:
        for step in steps:
            planned[step.name] = _work(step, replace(host, earlier=dict(planned)))
    for refusal in (refusal for work in planned.values() for refusal in work.refusals):
        # Preflight may have said the same, and more.
        if not any(refusal in problem for problem in problems):
            problems.append(refusal)
    if problems:
        name = host.settings.host_name
        heading = (
            f"The role {alone} cannot run on {name}." if alone else f"{name} cannot be set up. Nothing was changed."
        )
        raise UsageError("\n".join([heading, *(f"- {problem}" for problem in problems)]))
    return Plan(planned, verdict.warnings, host.facts.busy_runners)


def _work(step: Step, host: Host) -> Work:
    try:
        return step.work(host)
    except XpuciError as error:
        return Work(refusals=[str(error)])
