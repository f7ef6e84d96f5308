"""The runners that a host should have."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from types import MappingProxyType

from ...module_utils.xpuci.errors import UsageError
from ...module_utils.xpuci.github import scope
from ...module_utils.xpuci.hardware.pci import normalise_address
from ...module_utils.xpuci.spec.accounts import Account
from . import environment_reading, labels, options, values
from .profiles import Profile
from .variables import Variables

MAX_RUNNERS = 64
DEFAULT_USER = "gha-runner"
INSTANCES = "actions_runner_instances"
_MAX_USER_LENGTH = 32


@dataclass(frozen=True)
class RunnerSettings:
    name: str
    account: Account
    url: str | None = None
    labels: tuple[str, ...] = ()
    default_labels: bool = True
    group: str | None = None
    ephemeral: bool = False
    # PCI addresses, a count, or None for all of them.
    cards: tuple[str, ...] | int | None = None
    numa_node: int | None = None
    environment: Mapping[str, str] = field(default_factory=dict, repr=False)

    @property
    def addresses(self) -> tuple[str, ...]:
        return () if self.cards is None or isinstance(self.cards, int) else self.cards


@dataclass(frozen=True)
class Reading:
    runners: tuple[RunnerSettings, ...]
    # Those whose name and share of the host were read without a problem, so that they can be compared.
    comparable: tuple[RunnerSettings, ...]
    lacks_url: bool
    common_environment: Mapping[str, str] = field(repr=False)


def read(host: str, variables: Variables, profile: Profile) -> Reading:
    common = RunnerSettings(
        name="",
        account=Account(runner="", name=variables.text("runner_user_name", _user) or DEFAULT_USER),
        url=variables.text("actions_runner_url", _url) or None,
        labels=_merged(variables, "actions_runner_labels", profile.labels),
        default_labels=variables["actions_runner_default_labels"],
        group=variables["actions_runner_group"] or None,
        ephemeral=variables["actions_runner_ephemeral"],
        environment=MappingProxyType(environment_reading.read(variables, "actions_runner_environment")),
    )
    has_url = variables.is_set("actions_runner_url")
    if not variables[INSTANCES] and variables.are_sound(INSTANCES):
        only = _only_runner(host, variables, common)
        _check_together(only, variables, variables, "actions_runner_")
        return Reading(_apart([only]), (only,) if only.name else (), not has_url, common.environment)

    instances = variables.entries_of(INSTANCES, MAX_RUNNERS)
    runners, comparable = [], []
    for instance in instances:
        runners.append(runner := _instance(instance, common))
        _check_together(runner, variables, instance, "")
        if runner.name and instance.are_sound("cards", "numa_node"):
            comparable.append(runner)
    for problem in _shared(runners):
        variables.note(INSTANCES, problem)
    lacks_url = not has_url and not all(instance.is_set("url") for instance in instances)
    return Reading(_apart(runners), tuple(comparable), lacks_url, common.environment)


def names(host: str, variables: Variables) -> list[str]:
    """Of the host's runners, as far as they can be read."""
    if variables[INSTANCES] or not variables.are_sound(INSTANCES):
        return [instance["name"] for instance in variables.entries_of(INSTANCES, MAX_RUNNERS) if instance["name"]]
    return [variables["actions_runner_name"] or host] if variables.are_sound("actions_runner_name") else []


def _only_runner(host: str, variables: Variables, common: RunnerSettings) -> RunnerSettings:
    name = variables.text("actions_runner_name", _name)
    if not variables.is_set("actions_runner_name"):
        with variables.noting("actions_runner_name"):
            name = _name(host, "actions_runner_name is not set, and the host's name")
    user = common.account.name
    account = Account(
        runner=name,
        name=user,
        uid=variables["runner_user_uid"],
        is_named=variables.is_set("runner_user_name"),
        may_keep=(user, _user_for(name, user)),
    )
    return replace(common, name=name, account=account)


def _instance(instance: Variables, common: RunnerSettings) -> RunnerSettings:
    name, user, prefix = instance.text("name", _name), instance.text("user", _user), common.account.name
    return RunnerSettings(
        name=name,
        account=Account(
            runner=name,
            name=user or _user_for(name, prefix),
            uid=instance["uid"],
            is_named=bool(user),
            may_keep=() if user else (prefix, _user_for(name, prefix)),
        ),
        url=instance.text("url", _url) or common.url,
        labels=_merged(instance, "labels", common.labels),
        default_labels=instance["default_labels"] if instance.is_set("default_labels") else common.default_labels,
        group=instance["group"] or common.group,
        ephemeral=instance["ephemeral"] if instance.is_set("ephemeral") else common.ephemeral,
        cards=_cards(instance),
        numa_node=instance["numa_node"],
        environment=MappingProxyType({**common.environment, **environment_reading.read(instance, "environment")}),
    )


def _check_together(runner: RunnerSettings, variables: Variables, own: Variables, prefix: str) -> None:
    """`own` has the runner's own settings, whose keys start with `prefix`."""

    def blame(key: str, problem: str) -> None:
        if own.is_set(prefix + key):
            own.note(prefix + key, problem)
        else:
            variables.note(f"actions_runner_{key}", problem)

    where = scope.parse(runner.url) if runner.url and own.are_sound(f"{prefix}url") else None
    if runner.group and where and where.kind == "repository":
        blame("group", f"A repository has no runner groups. Remove the group, or use the URL of {where.name}'s owner.")
    has_every_label = variables.are_sound("xpuci_profile", "actions_runner_labels") and own.are_sound(
        f"{prefix}labels", f"{prefix}default_labels"
    )
    if has_every_label and not runner.default_labels and not runner.labels:
        blame(
            "default_labels",
            "With no default labels and none of its own, no job could ask for the runner. Add a label.",
        )


def _apart(runners: list[RunnerSettings]) -> tuple[RunnerSettings, ...]:
    """A runner cannot keep an account that the inventory gives to another."""
    taken = {runner.account.name for runner in runners}

    def without_taken(account: Account) -> Account:
        return replace(account, may_keep=tuple(name for name in account.may_keep if name not in taken))

    return tuple(replace(runner, account=without_taken(runner.account)) for runner in runners)


def _name(text: str, name: str) -> str:
    expected = "at most 64 letters, digits, dots, hyphens and underscores"
    return values.matching(text, name, "[A-Za-z0-9][A-Za-z0-9._-]{0,63}", expected)


def _user(text: str, name: str) -> str:
    return values.matching(text, name, "(?!root$)[a-z_][a-z0-9_-]{0,31}", "a lower-case account name, and not root")


def _url(text: str, _: str) -> str:
    return scope.parse(text).url


def _merged(variables: Variables, key: str, inherited: tuple[str, ...]) -> tuple[str, ...]:
    with variables.noting(key):
        return labels.merged([*inherited, *labels.read(variables, key)])
    return inherited


def _user_for(name: str, prefix: str) -> str:
    user = f"{prefix}-{name.lower().replace('.', '-')}"
    if len(user) <= _MAX_USER_LENGTH:
        return user
    return f"{user[: _MAX_USER_LENGTH - 7]}-{hashlib.sha256(user.encode()).hexdigest()[:6]}"


def _cards(instance: Variables) -> tuple[str, ...] | int | None:
    given, name = instance["cards"], instance.name("cards")
    if given is None:
        return None
    with instance.noting("cards"):
        # YAML reads an unquoted 0000:18:00.0 as a number in base 60.
        typed = [options.text(entry, name).strip() for entry in (given if isinstance(given, list) else [given])]
        if not isinstance(given, list) and re.fullmatch("-?[0-9]+", typed[0]):
            return values.number(typed[0], name, 1, 64)
        addresses = [normalise_address(word) for word in values.words(typed)]
        if not addresses or None in addresses:
            raise UsageError(
                f"{name} is {typed!r:.120}. Give a count, or PCI addresses in quotes, such as ['0000:3b:00.0']. "
                "`xpuci doctor` and `lspci -D` list them."
            )
        return tuple(sorted({address for address in addresses if address}))
    return None


def _shared(runners: list[RunnerSettings]) -> list[str]:
    named = {runner.name.lower(): runner for runner in runners if runner.name}
    settings = {
        "name": [runner.name.lower() for runner in runners if runner.name],
        # Two runners of one name would also have one user, which follows from it.
        "user": [runner.account.name for runner in named.values()],
        "uid": [str(runner.account.uid) for runner in runners if runner.account.uid is not None],
    }
    return [
        f"Two runners have the {setting} {value}. Give each its own."
        for setting, taken in settings.items()
        for value in sorted({value for value in taken if taken.count(value) > 1})
    ]
