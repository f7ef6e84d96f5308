"""The runners' accounts, and what their jobs need on the host."""

from ...module_utils.xpuci.spec.accounts import AccountsQuestion, Needs, Token, WantedAccounts, no_such_group
from ...module_utils.xpuci.spec.orders import EnsureAccounts
from ...module_utils.xpuci.spec.work import Kind, Work
from ..inventory import environment
from ..inventory.settings import Settings
from .host import Host

# The steps that install packages before the accounts are made. The GPU stack is installed after them.
_MAY_BRING_GROUPS = ("docker_packages", "job_packages")


def question(settings: Settings) -> AccountsQuestion:
    given, profile = settings.accounts, settings.profile
    token = Token.of(given.huggingface_token)
    wanted = WantedAccounts(
        users=[runner.account for runner in settings.runners],
        groups=["docker", *given.groups] if settings.docker.is_used else list(given.groups),
        render_gid=given.render_gid,
        new_render_gid=profile.render_gid,
        huggingface=True if profile.huggingface or token else given.huggingface,
    )
    return AccountsQuestion(wanted, [] if profile.gpus == 0 else ["render", "video"], Token(token.sha256))


def order(host: Host) -> EnsureAccounts:
    wanted = question(host.settings).on_host(host.seats_before, has_cards=bool(host.facts.cards))
    return EnsureAccounts(wanted, host.settings.accounts.huggingface_token.strip())


def work(host: Host) -> Work:
    found = host.facts.accounts
    before = [change for name in _MAY_BRING_GROUPS for change in host.earlier.get(name, Work()).changes]
    if not any(change.kind is Kind.PACKAGE for change in before):
        return found.work + Work(refusals=[no_such_group(name) for name in found.missing_groups])
    warnings = [
        f"runner_user_groups lists {name}, and the host has no such group yet. The run stops at the accounts unless "
        "one of its packages brings it."
        for name in found.missing_groups
    ]
    return found.work + Work(warnings=warnings)


def needs_of_jobs(settings: Settings) -> list[Needs]:
    """Runners that need nothing are left out."""
    found, cycle = [], settings.cycle
    for runner in settings.runners:
        # Any other value is refused before it comes to the host.
        paths = {name: value for name, value in runner.environment.items() if value.startswith("/")}
        hooks = [*cycle.started_hooks, *cycle.completed_hooks, *(paths[it] for it in environment.HOOKS if it in paths)]
        folders = {name: paths[name] for name in environment.FOLDERS if name in paths}
        if hooks or folders:
            found.append(Needs(runner.account, list(settings.accounts.groups), hooks, folders))
    return found
