"""The runners that a host should have."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from ..config import HIERARCHY
from ..errors import UsageError
from ..github import labels, scope
from ..hardware.pci import normalise_address
from . import values
from .profiles import Profile
from .spelling import suggestion

MAX_RUNNERS = 64
DEFAULT_USER = "gha-runner"
_MAX_USER_LENGTH = 32
_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,63}")
_USER = re.compile(r"(?!root$)[a-z_][a-z0-9_-]{0,31}")
# An instance takes these from the host's actions_runner_* variables unless it has its own.
_INHERITED = ("url", "default_labels", "group", "ephemeral")
_KEYS = ("name", "user", "uid", "labels", "cards", "numa_node", "environment", *_INHERITED)


@dataclass(frozen=True)
class Runner:
    name: str
    user: str
    uid: int | None = None
    url: str | None = None
    labels: list[str] = field(default_factory=list)
    default_labels: bool = True
    group: str | None = None
    ephemeral: bool = False
    # PCI addresses, a count, or None for all of them.
    cards: list[str] | int | None = None
    numa_node: int | None = None
    environment: dict[str, str] = field(default_factory=dict)
    # The inventory spells out the user's name. Otherwise xpuci made it up.
    user_is_named: bool = False


def parse(host: str, variables: Mapping[str, Any], profile: Profile) -> tuple[list[Runner], list[str]]:
    """Return the runners, and every problem with them."""
    instances = variables["actions_runner_instances"] or []
    if len(instances) > MAX_RUNNERS:
        return [], [f"actions_runner_instances has {len(instances)} entries. A host can have {MAX_RUNNERS} at most."]
    only = {
        "name": variables["actions_runner_name"] or host,
        "user": variables["runner_user_name"],
        "uid": variables["runner_user_uid"],
    }
    runners, problems = [], []
    for position, instance in enumerate(instances or [only], 1):
        try:
            runners.append(_runner(instance, variables, profile))
        except UsageError as error:
            problems.append(f"Entry {position} of actions_runner_instances: {error}" if instances else str(error))
    return runners, problems + _shared(runners)


def keep_accounts(runners: list[Runner], had: Mapping[str, str], variables: Mapping[str, Any]) -> list[Runner]:
    """`had` maps the names of the host's runners to their users.

    A runner's user is spelt one way with actions_runner_instances and another way without. That alone is no reason to
    move it to a new account, away from its token and caches. A changed runner_user_name or `user` is.
    """
    prefix, taken = _prefix(variables), {runner.user for runner in runners}
    before = {name.lower(): user for name, user in had.items()}
    kept = []
    for runner in runners:
        user = before.get(runner.name.lower(), runner.user)
        has_own_user = runner.user_is_named and bool(variables["actions_runner_instances"])
        keeps = not has_own_user and user not in taken and user in (prefix, _user_for(runner.name, prefix))
        kept.append(replace(runner, user=user, user_is_named=False) if keeps else runner)
    return kept


def _prefix(variables: Mapping[str, Any]) -> str:
    return str(variables["runner_user_name"] or DEFAULT_USER)


def _runner(instance: object, variables: Mapping[str, Any], profile: Profile) -> Runner:
    if not isinstance(instance, Mapping):
        raise UsageError("It must be a mapping, such as `{name: xpu-01-a, cards: 2}`.")
    for key in instance:
        if key not in _KEYS:
            raise UsageError(f"{key!r:.80} is not a setting of a runner.{suggestion(str(key), _KEYS)}")
    own = {key: value for key, value in instance.items() if value is not None and str(value).strip()}
    given = {key: variables[f"actions_runner_{key}"] for key in _INHERITED} | own
    if "name" not in given:
        raise UsageError("It needs a name, by which the runner keeps its identity when the list changes.")
    name = values.matching(
        given["name"], "The runner's name", _NAME, "at most 64 letters, digits, dots, hyphens and underscores"
    )
    where = scope.parse(given["url"]) if given["url"] else None
    prefix = _prefix(variables)
    user = given.get("user") or (_user_for(name, prefix) if variables["actions_runner_instances"] else prefix)
    runner = Runner(
        name=name,
        user=values.matching(user, "The runner's user", _USER, "a lower-case account name, and not root"),
        uid=values.number(given["uid"], "The runner's uid", 1, 2**31 - 1) if "uid" in given else None,
        url=where.url if where else None,
        labels=labels.parse(
            [*profile.labels, *labels.parse(variables["actions_runner_labels"]), *labels.parse(given.get("labels"))]
        ),
        default_labels=values.truth(given["default_labels"], "default_labels"),
        group=str(given["group"] or "").strip() or None,
        ephemeral=values.truth(given["ephemeral"], "ephemeral"),
        cards=_cards(given["cards"]) if "cards" in given else None,
        numa_node=values.number(given["numa_node"], "numa_node", 0, 1023) if "numa_node" in given else None,
        environment=_environment(variables["actions_runner_environment"]) | _environment(given.get("environment")),
        user_is_named="user" in given,
    )
    if runner.group and where and where.kind == "repository":
        raise UsageError(
            f"A repository has no runner groups. Remove the group, or use the URL of {where.name}'s owner."
        )
    if not runner.default_labels and not runner.labels:
        raise UsageError("With no default labels and none of its own, no job could ask for the runner. Add a label.")
    return runner


def _user_for(name: str, prefix: str) -> str:
    user = f"{prefix}-{name.lower().replace('.', '-')}"
    if len(user) <= _MAX_USER_LENGTH:
        return user
    return f"{user[: _MAX_USER_LENGTH - 7]}-{hashlib.sha256(user.encode()).hexdigest()[:6]}"


def _cards(given: object) -> list[str] | int:
    if not isinstance(given, list | tuple) and re.fullmatch(r"-?[0-9]+", str(given).strip()):
        return values.number(given, "The number of cards", 1, 64)
    addresses = {word: normalise_address(word) for word in values.words(given)}
    wrong = [word for word, address in addresses.items() if address is None]
    if wrong or not addresses:
        # YAML reads an unquoted 0000:18:00.0 as a number in base 60.
        raise UsageError(
            f"cards is {given!r:.120}. Give a count, or PCI addresses in quotes, such as ['0000:3b:00.0']. "
            "`xpuci doctor` and `lspci -D` list them."
        )
    return sorted({address for address in addresses.values() if address})


def _environment(given: object) -> dict[str, str]:
    if not isinstance(given or {}, Mapping):
        raise UsageError("The runner's environment must be a mapping of names to values.")
    environment = {}
    for key, value in (given if isinstance(given, Mapping) else {}).items():
        name = values.matching(key, "A name in the environment", "[A-Za-z_][A-Za-z0-9_]*", "letters, digits and _")
        text = str(value).lower() if isinstance(value, bool) else str(value)
        if name == "ZE_AFFINITY_MASK":
            raise UsageError("ZE_AFFINITY_MASK follows from `cards` in actions_runner_instances. Set that instead.")
        if not isinstance(value, str | int | float) or not text.isprintable():
            raise UsageError(f"The value of {name} in the runner's environment must be one line of text.")
        environment[name] = _hierarchy(text) if name == HIERARCHY and text else text
    return environment


def _hierarchy(text: str) -> str:
    """Intel's driver compares it exactly, and takes any other spelling for its default without a word."""
    modes = "FLAT, COMPOSITE or COMBINED"
    return values.matching(text.upper(), f"{HIERARCHY} in the runner's environment", "FLAT|COMPOSITE|COMBINED", modes)


def _shared(runners: list[Runner]) -> list[str]:
    problems = []
    for setting in ("name", "user", "uid"):
        taken = [str(getattr(runner, setting)).lower() for runner in runners if getattr(runner, setting) is not None]
        for value in sorted({value for value in taken if taken.count(value) > 1}):
            problems.append(f"Two runners have the {setting} {value}. Give each its own.")
    return problems
