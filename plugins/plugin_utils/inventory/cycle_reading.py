"""Reads the `job_cycle_*` variables. The rules for them are the host's, which checks its file by the same."""

import re
from collections.abc import Callable

from ...module_utils.xpuci.errors import UsageError
from ...module_utils.xpuci.spec import cycle_settings
from ...module_utils.xpuci.spec.cycle_settings import MAX_ENTRIES, RULES
from ...module_utils.xpuci.spec.policy import Policy
from .variables import Variables

_PREFIX = "job_cycle_"


def read(variables: Variables) -> cycle_settings.Settings:
    return cycle_settings.Settings(
        idle_check_seconds=variables["job_cycle_idle_check_seconds"],
        stop_grace_seconds=variables["job_cycle_stop_grace_seconds"],
        prune_above_percent=variables["job_cycle_prune_above_percent"],
        min_free_gib=variables["job_cycle_min_free_gib"],
        caches=_list(variables, "job_cycle_caches", lambda text: text.removeprefix("~/").rstrip("/")),
        reset_cards=variables["job_cycle_reset_cards"],
        path=_list(variables, "job_cycle_path"),
        started_hooks=_list(variables, "job_cycle_started_hooks"),
        completed_hooks=_list(variables, "job_cycle_completed_hooks"),
        policy=_policy(variables.keys_of("job_cycle_policy")) if variables["job_cycle_policy"] else None,
    )


def _policy(keys: Variables) -> Policy:
    return Policy(
        repositories=_list(keys, "repositories", _repository),
        events=_list(keys, "events", str.lower),
        workflows=_list(keys, "workflows", lambda text: text.removeprefix(".github/workflows/")),
        forks=keys["forks"],
    )


def _list(variables: Variables, key: str, tidy: Callable[[str], str] = str) -> tuple[str, ...]:
    rule = RULES[key.removeprefix(_PREFIX)]

    def convert(typed: str, name: str) -> str:
        if not rule.admits(entry := tidy(typed)):
            raise UsageError(f"{name} is {entry!r:.120}. It must be {rule.expected}.")
        return entry

    entries = variables.each(key, convert)
    if len(entries) > MAX_ENTRIES:
        variables.note(key, f"{variables.name(key)} has {len(entries)} entries. List at most {MAX_ENTRIES}.")
    return entries


def _repository(text: str) -> str:
    return re.sub(r"^https?://[^/]+/", "", text.lower()).rstrip("/").removesuffix(".git")
