"""One runner's configuration, and the environment that its jobs get."""

from __future__ import annotations

import os
import pwd
from dataclasses import dataclass
from pathlib import Path

from .. import paths, process
from ..errors import XpuciError
from ..smoke.target import MASK, login_environment
from ..spec import config, cycle_settings

STARTED_HOOK = "ACTIONS_RUNNER_HOOK_JOB_STARTED"
COMPLETED_HOOK = "ACTIONS_RUNNER_HOOK_JOB_COMPLETED"
# The hooks run as the user, who cannot read the file of environments.
_CHAINED = "XPUCI_CHAINED_"
_PROXIES = ("http_proxy", "https_proxy", "no_proxy")


@dataclass(frozen=True)
class Runner:
    host: config.HostConfig
    seat: config.Seat
    settings: cycle_settings.Settings
    account: pwd.struct_passwd

    @classmethod
    def load(cls, name: str) -> Runner:
        host, options = config.load(), cycle_settings.load()
        if host is None or options is None:
            missing = paths.HOST_CONFIG if host is None else paths.CYCLE_SETTINGS
            raise XpuciError(f"{missing} does not exist. Run site.yml to set this host up.")
        seat = host.seat(name)
        try:
            return cls(host, seat, options, pwd.getpwnam(seat.user))
        except KeyError:
            raise XpuciError(f"The user {seat.user} does not exist. Rerun site.yml to create it.") from None

    @property
    def name(self) -> str:
        return self.seat.name

    @property
    def cards(self) -> tuple[str, ...]:
        return self.host.cards_of(self.seat)

    @property
    def folder(self) -> Path:
        return paths.runner_folder(self.name)

    def hooks(self, variable: str) -> list[str]:
        """The admin's hooks. One that is set the stock way, in the runner's environment, is chained too."""
        listed = self.settings.started_hooks if variable == STARTED_HOOK else self.settings.completed_hooks
        stock = self.seat.environment.get(variable) or os.environ.get(f"{_CHAINED}{variable}")
        return [hook for hook in (*listed, stock) if hook]

    def environment(self, mask: str | None) -> dict[str, str]:
        own = self.seat.environment | ({MASK: mask} if mask else {})
        wrappers = [str(paths.JOB_SCRIPTS / "bin")] if self.host.docker else []
        variables = {
            **login_environment(self.seat.user),
            **own,
            **{f"{_CHAINED}{hook}": own[hook] for hook in (STARTED_HOOK, COMPLETED_HOOK) if hook in own},
            "PATH": ":".join([*wrappers, *self.settings.path, own.get("PATH") or process.SYSTEM_PATH]),
            config.NAME_VARIABLE: self.name,
            STARTED_HOOK: str(paths.JOB_STARTED_HOOK),
        }
        if self.hooks(COMPLETED_HOOK):
            variables[COMPLETED_HOOK] = str(paths.JOB_SCRIPTS / "job-completed.sh")
        # Some programs read only one spelling.
        for proxy in _PROXIES:
            if value := variables.get(proxy) or variables.get(proxy.upper()):
                variables = {proxy: value, proxy.upper(): value, **variables}
        return variables
