"""Checks all of one host's variables on the controller, and lists every problem at once."""

import re
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

from ..cycle import settings as cycle_settings
from ..data_folder import places
from ..errors import UsageError
from ..provision import dkms, driver_sets, oneapi
from ..runner import release
from ..smoke.checks import WAIVABLE
from ..smoke.image import checked_names
from ..upgrade import firmware
from . import environment, profiles, runners, seats, spelling, values

_CHOICES = {
    "preflight_gpu_family": ("any", "battlemage", "alchemist", "flex", "max"),
    "level_zero_route": ("auto", "release", "omix", "lts", "ppa", "distro", "preinstalled"),
    "docker_engine": ("auto", "ce", "distro", "existing", "none"),
    "smoke_level": ("quick", "standard", "full"),
}
_SHAPES: dict[str, tuple[Any, str]] = {
    "str": (str | int | float, "one piece of text"),
    "list": (list, "a list"),
    "dict": (dict, "a mapping"),
}
_RANGES = {
    "xpuci_slowdown_limit": (1, 100),
    "xpuci_upgrade_batch": (1, 1000),
    "smoke_kernel_timeout": (1, 3600),
    "xpuci_trial_timeout": (60, 86400),
}


def clean(name: str, value: Any, option: Mapping[str, Any]) -> Any:
    """Give a value the type of its argument spec. An empty one means the default."""
    kind = option["type"]
    if value is None or (isinstance(value, str) and not value.strip()):
        return option.get("default")
    if kind == "bool":
        return values.truth(value, name)
    if kind == "int":
        return values.number(value, name, *_RANGES.get(name, (0, 2**31 - 1)))
    if kind != "raw" and not isinstance(value, _SHAPES[kind][0]):
        raise UsageError(f"{name} must be {_SHAPES[kind][1]}.")
    if name in _CHOICES:
        choice = str(value).strip().lower()
        if choice not in _CHOICES[name]:
            nearest = spelling.suggestion(choice, _CHOICES[name])
            raise UsageError(f"{name} is {choice!r:.60}.{nearest} It must be one of: {', '.join(_CHOICES[name])}.")
        return choice
    return str(value).strip() if kind == "str" else value


def problems(host: str, variables: Mapping[str, Any], given_names: Iterable[str], registers: bool) -> list[str]:
    """`variables` cleans each value as it is read. `registers` says that the play sets up runners."""
    found = spelling.problems(given_names, list(variables))
    # The later checks read several variables, and would only repeat these.
    if mistyped := _failures(partial(variables.__getitem__, name) for name in variables):
        return found + mistyped
    return list(
        dict.fromkeys(
            [*found, *_runners(host, variables, registers), *_stack(variables), *cycle_settings.problems(variables)]
        )
    )


def duplicates(names: Mapping[str, Iterable[str]]) -> list[str]:
    """`names` has each host's runners."""
    owners: dict[str, str] = {}
    return [
        f"{owners[name.lower()]} and {host} both have a runner named {name}. Give each its own name."
        for host, own in names.items()
        for name in own
        if owners.setdefault(name.lower(), host) != host
    ]


def images(variables: Mapping[str, Any]) -> list[str]:
    return checked_names(values.words(variables["smoke_images"]))


def waived_checks(variables: Mapping[str, Any]) -> tuple[str, ...]:
    waivable = [check.id for check in WAIVABLE]
    given = sorted({word.lower() for word in values.words(variables["smoke_waived_checks"])})
    for word in given:
        if word not in waivable:
            raise UsageError(f"smoke_waived_checks has {word!r:.60}. Only these can be waived: {', '.join(waivable)}.")
    return tuple(given)


def groups(variables: Mapping[str, Any]) -> list[str]:
    words = values.words(variables["runner_user_groups"])
    return [
        values.matching(word, "An entry of runner_user_groups", r"[A-Za-z_][\w.-]{0,31}", "a group's name")
        for word in words
    ]


def folders_to_take_over(variables: Mapping[str, Any]) -> list[str]:
    given = variables["actions_runner_take_over"]
    entries = [entry for entry in (given if isinstance(given, list) else str(given).split(",")) if str(entry).strip()]
    return [
        values.matching(it, "An entry of actions_runner_take_over", "/.+", "an absolute path").rstrip("/")
        for it in entries
    ]


def data_folder(variables: Mapping[str, Any]) -> str:
    return places.clean(variables["xpuci_data_folder"])


def runner_release(variables: Mapping[str, Any]) -> release.Source:
    return release.from_variables(variables)


def _runners(host: str, variables: Mapping[str, Any], registers: bool) -> list[str]:
    try:
        profile = profiles.choose(variables)
    except UsageError as error:
        return [str(error), *runners.parse(host, variables, profiles.Profile(None))[1]]
    parsed, found = runners.parse(host, variables, profile)
    if registers and profile.name is None:
        found.append(f"xpuci_profile is not set. Choose one of: {', '.join(profiles.PROFILES)}.")
    if registers and any(runner.url is None for runner in parsed):
        found.append("actions_runner_url is not set. Give the address of the repository, organisation or enterprise.")
    # Only where runners are set up, so that such a value stops no drain, rollback or removal.
    if registers:
        found += environment.problems(parsed, variables["job_cycle_path"])
    return found + seats.overlaps(parsed, uses_gpus=profile.gpus != 0)


def _stack(variables: Mapping[str, Any]) -> list[str]:
    readers = (
        oneapi.plan,
        firmware.parse,
        dkms.ceiling,
        images,
        waived_checks,
        groups,
        folders_to_take_over,
        data_folder,
        runner_release,
    )
    checks: list[Callable[[], object]] = [partial(read, variables) for read in readers]
    kinds = {r"_(?:repository|key|release|ppa)_url$": values.url, "_fingerprints$": values.fingerprints}
    kinds |= {"_packages$": values.package_names, "(?<!actions_runner)_(?:version|release)$": values.version}
    for name in variables:
        checks += [
            partial(check, variables[name], name)
            for suffix, check in kinds.items()
            if re.search(suffix, name) and variables[name]
        ]
    if variables["level_zero_route"] == "release":
        version = partial(values.version, variables["level_zero_version"], "level_zero_version")
        checks.append(lambda: driver_sets.find(version(), variables["level_zero_extra_sets"]))
    return _failures(checks)


def _failures(checks: Iterable[Callable[[], object]]) -> list[str]:
    found = []
    for check in checks:
        try:
            check()
        except UsageError as error:
            found.append(str(error))
    return found
