"""The files and folders on a host that the inventory makes its jobs depend on."""

from collections.abc import Mapping
from typing import Any

from ..cycle import settings as cycle_settings
from ..provision.job_paths import Needs
from . import environment, profiles, runners, settings


def of_jobs(host: str, variables: Mapping[str, Any], accounts: Mapping[str, str]) -> list[Needs]:
    """`accounts` has the user of each runner that the host already has. Runners that need nothing are left out."""
    prefix = "job_cycle_"
    cycle = cycle_settings.parse(
        {name.removeprefix(prefix): variables[name] for name in variables if name.startswith(prefix)}
    )
    parsed, _ = runners.parse(host, variables, profiles.choose(variables))
    found = []
    for runner in runners.keep_accounts(parsed, accounts, variables):
        # Any other value is refused before it comes to the host.
        paths = {name: value for name, value in runner.environment.items() if value.startswith("/")}
        hooks = [*cycle.started_hooks, *cycle.completed_hooks, *(paths[it] for it in environment.HOOKS if it in paths)]
        folders = {name: paths[name] for name in environment.FOLDERS if name in paths}
        if hooks or folders:
            found.append(Needs(runner.user, runner.uid, settings.groups(variables), hooks, folders))
    return found
