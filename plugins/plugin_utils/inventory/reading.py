"""Turns one host's variables into settings, or lists every problem with them. It contacts no host."""

import os
from collections.abc import Collection, Iterable, Mapping
from types import MappingProxyType

from ...module_utils.xpuci.errors import UsageError
from ...module_utils.xpuci.spec.checks import checked_image_names
from ...module_utils.xpuci.spec.levels import Level
from . import (
    cycle_reading,
    environment,
    environment_reading,
    options,
    profiles,
    registration,
    runners,
    seats,
    spelling,
    stack_reading,
    unquoted,
    values,
)
from .options import OPTIONS
from .settings import (
    AccountSettings,
    DockerSettings,
    Engine,
    PreflightSettings,
    RunSettings,
    Settings,
    SmokeSettings,
)
from .variables import Variables


class InventoryError(UsageError):
    def __init__(self, problems: Iterable[str]) -> None:
        self.problems = list(dict.fromkeys(problems))
        lines = [f"- {problem}" for problem in self.problems]
        super().__init__("\n".join(["The inventory needs mending. Nothing was changed.", *lines]))


def read(
    host: str,
    given: Mapping[str, object],
    all_names: Collection[str] = (),
    registers: bool = False,
    installs_driver: bool = False,
) -> Settings:
    """`given` has xpuci's variables, and `all_names` every one's name.

    Some problems count only where the play sets up runners or installs a driver, so that they stop no drain, rollback
    or removal.
    """
    variables = Variables(given)
    profile = profiles.choose(variables)
    found = runners.read(host, variables, profile)
    settings = Settings(
        host_name=host,
        profile=profile,
        runners=found.runners,
        data_folder=variables.text("xpuci_data_folder", values.data_folder),
        run=_run(variables),
        preflight=PreflightSettings(variables["preflight_gpu_count"], variables["preflight_free_gib"]),
        intel=stack_reading.intel(variables),
        intel_gpu=stack_reading.intel_gpu(variables),
        level_zero=stack_reading.level_zero(variables, profile, installs_driver),
        oneapi=stack_reading.oneapi(variables),
        docker=_docker(variables),
        accounts=_accounts(variables),
        smoke=_smoke(variables),
        cycle=cycle_reading.read(variables),
        registration=registration.read(variables),
    )
    if variables.are_sound("xpuci_profile", "preflight_gpu_count"):
        for problem in seats.overlaps(found.comparable, uses_gpus=profile.gpus != 0):
            variables.note(runners.INSTANCES, problem)
    problems = [*spelling.problems(all_names, OPTIONS), *variables.problems]
    if registers:
        problems += _to_register(variables, settings, found, spelling.meant(all_names, OPTIONS))
    if problems:
        raise InventoryError(problems)
    return settings


def warnings(given: Mapping[str, object], all_names: Iterable[str]) -> list[str]:
    """About variables that look as if they were meant for xpuci."""

    def is_set(name: str) -> bool:
        value = given.get(name)
        return not options.is_empty(value) and unquoted.native(value) != OPTIONS[name].get("default")

    return spelling.warnings(all_names, OPTIONS, is_set)


def duplicates(names: Mapping[str, Iterable[str]]) -> list[str]:
    """`names` has each host's runners."""
    owners: dict[str, str] = {}
    return [
        f"{owners[name.lower()]} and {host} both have a runner named {name}. Give each its own name."
        for host, own in names.items()
        for name in own
        if owners.setdefault(name.lower(), host) != host
    ]


def _to_register(variables: Variables, settings: Settings, found: runners.Reading, misspelt: set[str]) -> list[str]:
    problems = list(settings.registration.credential_problems)
    if not variables.is_set("xpuci_profile") and "xpuci_profile" not in misspelt:
        problems.append(f"xpuci_profile is not set. Choose one of: {', '.join(profiles.PROFILES)}.")
    if found.lacks_url and "actions_runner_url" not in misspelt:
        problems.append(
            "actions_runner_url is not set. Give the address of the repository, organisation or enterprise."
        )
    # A PATH is not blamed for lacking what a bad job_cycle_path may have.
    in_front = settings.cycle.path if variables.are_sound("job_cycle_path") else ("/usr/bin",)
    return problems + environment.problems(settings.runners, in_front, found.common_environment)


def _run(variables: Variables) -> RunSettings:
    return RunSettings(
        drain_timeout=variables["xpuci_drain_timeout"],
        apt_lock_timeout=variables["xpuci_apt_lock_timeout"],
        break_lease=variables["xpuci_break_lease"],
        allow_reboot=variables["xpuci_allow_reboot"],
        reboot_timeout=variables["xpuci_reboot_timeout"],
        trial_timeout=variables["xpuci_trial_timeout"],
        slowdown_limit=variables["xpuci_slowdown_limit"],
        allow_no_rollback=variables["xpuci_allow_no_rollback"],
        upgrade_batch=variables["xpuci_upgrade_batch"],
        remove_stack=variables["xpuci_remove_stack"],
        drain_owner=variables["xpuci_drain_owner"] or os.environ.get("USER") or "admin",
        drain_reason=variables["xpuci_drain_reason"],
        drain_runners=tuple(values.words(variables["xpuci_drain_runners"])),
        resume_force=variables["xpuci_resume_force"],
        report_folder=variables["fleet_report_folder"],
        environment=MappingProxyType(environment_reading.for_the_play(variables, "xpuci_environment")),
    )


def _docker(variables: Variables) -> DockerSettings:
    live_restore = variables["docker_live_restore"]
    chosen = {} if live_restore is None else {"live-restore": live_restore}
    listed = {str(key): unquoted.native(it) for key, it in variables["docker_daemon_options"].items()}
    return DockerSettings(
        engine=Engine(variables["docker_engine"]),
        version=variables.text("docker_version", values.version),
        daemon_options=MappingProxyType(chosen | listed),
        repository=stack_reading.repository(variables, "docker", "docker_repository_url"),
    )


def _accounts(variables: Variables) -> AccountSettings:
    return AccountSettings(
        groups=variables.each("runner_user_groups", _group, as_words=True),
        render_gid=variables["runner_user_render_gid"],
        sudo=variables["runner_user_sudo"],
        huggingface=variables["runner_user_huggingface"],
        huggingface_token=variables["runner_user_huggingface_token"],
        packages=variables.each("runner_user_packages", values.package_name, as_words=True),
    )


def _smoke(variables: Variables) -> SmokeSettings:
    images = variables.each("smoke_images", lambda image, _: checked_image_names([image])[0], as_words=True)
    with variables.noting("smoke_images"):
        checked_image_names(images)
    return SmokeSettings(
        level=Level(variables["smoke_level"]),
        images=images,
        kernel_timeout=variables["smoke_kernel_timeout"],
        waived_checks=tuple(sorted(set(variables["smoke_waived_checks"]))),
    )


def _group(text: str, name: str) -> str:
    return values.matching(text, name, r"[A-Za-z_][\w.-]{0,31}", "a group's name")
