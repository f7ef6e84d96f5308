"""What each role asks its modules for, worked out on the controller from the variables and the host's probe."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

from .. import config
from ..cycle import layout
from ..cycle import settings as cycle_settings
from ..errors import UsageError
from ..inventory import profiles, runners, settings, values
from ..runner.records import Registration
from . import accounts, dkms, docker, docker_settings, files, intel_gpu, level_zero, oneapi, preflight, retirement


@dataclass
class Wishes:
    """Each public method answers the lookup `xpuci.runners.wish` of its name."""

    name: str
    variables: Mapping[str, Any]
    probed: Mapping[str, Any]

    def __post_init__(self) -> None:
        self._profile = profiles.choose(self.variables)
        parsed, problems = runners.parse(self.name, self.variables, self._profile)
        if problems:
            raise UsageError("\n".join(problems))
        seats = (self.probed.get("provisioned") or {}).get("seats", [])
        self._runners = runners.keep_accounts(parsed, {seat["name"]: seat["user"] for seat in seats}, self.variables)

    def host(self) -> dict[str, Any]:
        return preflight.assess(self.probed, self._profile, self._runners, self.variables)

    def intel_gpu(self) -> dict[str, Any]:
        return intel_gpu.plan(self.host(), self.variables)

    def holds_kernel(self) -> bool:
        return dkms.is_needed(self.host())

    def level_zero(self) -> dict[str, Any]:
        return level_zero.plan(self.host(), self.variables)

    def oneapi(self) -> dict[str, Any]:
        return oneapi.plan(self.variables)

    def docker(self) -> dict[str, Any]:
        return docker.plan(self.probed, self.variables)

    def docker_settings(self) -> dict[str, Any]:
        """Only what the inventory asks for. The defaults depend on what the host's file has."""
        live_restore = self.variables["docker_live_restore"]
        chosen = {} if live_restore is None else {docker_settings.LIVE_RESTORE: live_restore}
        return chosen | dict(self.variables["docker_daemon_options"])

    def tools(self) -> dict[str, Any]:
        extra = values.package_names(self.variables["runner_user_packages"], "runner_user_packages")
        sudo = ["sudo"] if self.variables["runner_user_sudo"] else []
        return {"packages": dict.fromkeys([*self._profile.packages, *extra, *sudo], ""), "sources": []}

    def accounts(self) -> dict[str, Any]:
        groups = ["render", "video"] if self.host()["cards"] else []
        groups += ["docker"] if self.variables["docker_engine"] != "none" else []
        has_token_file = self._profile.huggingface or self.variables["runner_user_huggingface_token"]
        wish = accounts.Wish(
            users=[accounts.User(runner.user, runner.uid, runner.user_is_named) for runner in self._runners],
            groups=list(dict.fromkeys([*groups, *settings.groups(self.variables)])),
            render_gid=self.variables["runner_user_render_gid"],
            new_render_gid=self._profile.render_gid,
            huggingface=True if has_token_file else self.variables["runner_user_huggingface"],
        )
        return asdict(wish)

    def sudoers(self) -> str | None:
        rules = "".join(retirement.sudo_rule(runner.user) for runner in self._runners)
        return (
            f"# {files.MARK}, because runner_user_sudo is set.\n{rules}" if self.variables["runner_user_sudo"] else None
        )

    def images(self) -> list[str]:
        return settings.images(self.variables)

    def host_file(self) -> str:
        return _stored(config.SCHEMA, self.host()["config"])

    def environments_file(self) -> str:
        return _stored(config.SCHEMA, {"runners": {runner.name: runner.environment for runner in self._runners}})

    def runner_names(self) -> list[str]:
        return sorted(runner.name for runner in self._runners)

    def cycle_file(self) -> str:
        options = {
            name.removeprefix("job_cycle_"): self.variables[name]
            for name in self.variables
            if name.startswith("job_cycle_")
        }
        return _stored(cycle_settings.SCHEMA, cycle_settings.parse(options).to_json())

    def drop_ins(self) -> list[dict[str, str]]:
        def placement(node: int | None) -> str:
            return "" if node is None else f"NUMAPolicy=bind\nNUMAMask={node}\nCPUAffinity=numa\n"

        return [
            {
                "path": str(layout.drop_in(runner.name)),
                "content": f"# Written by xpuci.\n[Service]\n{placement(runner.numa_node)}",
            }
            for runner in self._runners
        ]

    def registrations(self) -> list[Registration]:
        self_update = self.variables["actions_runner_self_update"]
        return [
            Registration(
                it.name,
                it.user,
                it.url or "",
                it.labels,
                it.default_labels,
                it.group,
                it.ephemeral,
                self_update and not it.ephemeral,
            )
            for it in self._runners
        ]


def _stored(schema: int, fields: Mapping[str, Any]) -> str:
    return json.dumps({"schema": schema, **fields}, indent=2) + "\n"
