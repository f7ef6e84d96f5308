"""Whether a host can become what the inventory says. Pure: it judges what `host.probe` saw."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ..config import HostConfig
from ..errors import UsageError
from ..hardware.models import MODELS
from ..inventory import environment, seats, settings
from ..inventory.profiles import Profile
from ..inventory.runners import Runner
from ..render.text import one_line
from . import dkms, foreign_report, intel_gpu, level_zero
from .kernels import KernelFacts

SYSTEMS = {("ubuntu", "22.04"), ("ubuntu", "24.04"), ("ubuntu", "26.04"), ("debian", "13")}
# A rerun may be what frees the disk, so a provisioned host needs only room to work in.
RERUN_FREE_GIB = 2
_MAX_LINES, _MAX_LINE_LENGTH = 10, 400

# Any problem stops our playbooks. A role in someone else's playbook is stopped only by those that concern it.
ROLES = ("intel_gpu", "level_zero", "oneapi", "docker", "runner_user", "smoke", "job_cycle", "actions_runner")
_NEED_INTELS_SOFTWARE = ("intel_gpu", "level_zero", "oneapi", "smoke", "actions_runner")
_INSTALL_PACKAGES = ("intel_gpu", "level_zero", "oneapi", "docker", "runner_user", "actions_runner")
_NEED_SYSTEMD = ("docker", "job_cycle", "actions_runner")
_NEED_ROOM = ("oneapi", "actions_runner")
# The cards decide the packages, the accounts' groups and what is recorded as normal.
_NEED_CARDS = ("intel_gpu", "level_zero", "runner_user", "smoke", "actions_runner")
_NEED_SEATS = ("smoke", "actions_runner")
_NEED_DOCKER = ("docker", "actions_runner")
_SET_UP_JOBS = ("smoke", "job_cycle", "actions_runner")


@dataclass(frozen=True)
class _Problem:
    text: str
    # The roles that it concerns.
    roles: Collection[str]


def assess(
    probed: Mapping[str, Any], profile: Profile, runners: Sequence[Runner], variables: Mapping[str, Any]
) -> dict[str, Any]:
    """Return the probe with the cards that count, each runner's seat, and every problem and warning."""
    host = {**probed, "cards": [] if profile.gpus == 0 else probed["cards"]}
    before = HostConfig.from_json(host["provisioned"]) if host["provisioned"] else HostConfig()
    cards = {card["address"]: card["numa_node"] for card in host["cards"]}
    assigned, seat_problems = seats.assign(runners, cards, host["numa_nodes"], before.seats)
    wanted = HostConfig(
        profile=profile.name,
        cards=tuple(cards),
        require_amx=profile.amx,
        docker=variables["docker_engine"] != "none",
        kernel_timeout=variables["smoke_kernel_timeout"],
        seats=tuple(assigned),
        waived=settings.waived_checks(variables),
    )
    not_ours = foreign_report.Assessment([], []) if _system(host) else foreign_report.assess(host, variables)
    problems = [
        *_stopping(ROLES, host["later_files"]),
        *_stopping(["actions_runner"], filter(None, [host["unreadable_stamp"]])),
        *_stopping(_INSTALL_PACKAGES, filter(None, [host["unreadable_claims"]])),
        *_platform(host, variables),
        # Used alone, each role refuses by itself what would replace someone else's packages or sources.
        *_stopping([], not_ours.problems),
        *_stopping(_NEED_ROOM, _disk(host, variables["preflight_free_gib"])),
        *_stopping(_NEED_CARDS, _cards(host, profile, variables["preflight_gpu_count"])),
        *_stopping(_NEED_SEATS, [*_amx(host, profile), *seat_problems]),
        *_stopping(_NEED_DOCKER, _docker(host, variables["docker_engine"])),
        *_stopping(_SET_UP_JOBS, environment.problems(runners, variables["job_cycle_path"])),
        *_stopping(_SET_UP_JOBS, host["unusable_paths"]),
    ]
    return {
        **host,
        "config": wanted.with_environments({}).to_json(),
        "problems": list(dict.fromkeys(problem.text for problem in problems)),
        "problems_of": {role: [it.text for it in problems if role in it.roles] for role in ROLES},
        "warnings": _warnings(host),
        "not_ours": _brief(not_ours.lines),
    }


def _brief(lines: Sequence[str]) -> list[str]:
    """A line ends with what becomes of the thing, so it is its middle that is cut."""
    half = _MAX_LINE_LENGTH // 2
    shown = [one_line(line) for line in lines[:_MAX_LINES]]
    shown = [line if len(line) <= _MAX_LINE_LENGTH else f"{line[:half]} ... {line[-half:]}" for line in shown]
    if len(lines) > _MAX_LINES:
        shown.append(f"And {len(lines) - _MAX_LINES} more apt sources.")
    return shown


def _stopping(roles: Collection[str], texts: Iterable[str]) -> list[_Problem]:
    return [_Problem(text, roles) for text in texts]


def _warnings(host: Mapping[str, Any]) -> list[str]:
    warnings, facts = [], KernelFacts.of(host)
    if host["unreadable_config"] and not host["provisioned"]:
        unnoticed = "" if host["known_cards"] else "a card that has gone is not noticed, and "
        warnings.append(
            f"The record of its cards and seats will be written afresh, so {unnoticed}runners may change cards. "
            f"{host['unreadable_config']}"
        )
    if dkms.is_needed(host) and facts.secure_boot is None and not facts.dkms_loaded:
        warnings.append(
            "Whether Secure Boot is on cannot be told from /sys/firmware. If it is, Intel's DKMS driver will not load "
            "until its key is enrolled at the console."
        )
    return warnings


def _platform(host: Mapping[str, Any], variables: Mapping[str, Any]) -> list[_Problem]:
    problems = _stopping(_NEED_INTELS_SOFTWARE, _system(host))
    # No stack can be planned for a system that is not supported.
    if not problems:
        for role, plan in (("intel_gpu", intel_gpu.plan), ("level_zero", level_zero.plan)):
            try:
                plan(host, variables)
            except UsageError as error:
                problems.append(_Problem(str(error), [role]))
    if not host["systemd"]:
        problems.append(_Problem("systemd is not running. The job cycle is a systemd unit.", _NEED_SYSTEMD))
    return problems


def _system(host: Mapping[str, Any]) -> list[str]:
    problems = []
    system = (host["os"]["id"], host["os"]["version"])
    if system not in SYSTEMS:
        problems.append(
            f"It runs {' '.join(system).strip()}. Supported: Ubuntu 24.04 and 26.04, Debian 13, "
            "and Ubuntu 22.04 for Xeon, Max and Flex."
        )
    if system == ("ubuntu", "22.04"):
        for name in sorted({card["name"] for card in host["cards"] if not MODELS[card["device_id"]].family.dkms}):
            problems.append(f"Ubuntu 22.04 has no driver set for the {name}. Install Ubuntu 24.04 or later.")
    if host["architecture"] != "x86_64":
        problems.append(f"Its architecture is {host['architecture']}. Intel's drivers and compiler need x86_64.")
    return problems


def _disk(host: Mapping[str, Any], wanted: int) -> list[str]:
    is_rerun = host["provisioned"] or host["unreadable_config"] or host["is_copy"]
    needed = min(wanted, RERUN_FREE_GIB) if is_rerun else wanted
    return [
        f"{folder} has {free:.1f} GiB free, and needs {needed}. Make room, or lower preflight_free_gib."
        for folder, free in host["free_gib"].items()
        if free < needed
    ]


def _cards(host: Mapping[str, Any], profile: Profile, exact: int | None) -> list[str]:
    problems = []
    cards, before = host["cards"], host["known_cards"]
    # Addresses may shift with a firmware update, so it is the count that tells of a loss. A stated count is consent.
    if exact != len(cards) and profile.gpus != 0 and len(cards) < len(before):
        gone = ", ".join(sorted(set(before) - {card["address"] for card in cards}))
        problems.append(
            f"It was provisioned with {len(before)} cards, and {gone} is gone from the bus. Power-cycle the host and "
            f"reseat the card or, if it was taken out on purpose, set preflight_gpu_count: {len(cards)}."
        )
    if len(cards) < (profile.gpus or 0) or exact not in (None, len(cards)):
        listed = ", ".join(f"{card['address']} ({card['name']})" for card in cards) or "none"
        expected = f"{profile.name} needs {profile.gpus}" if exact is None else f"preflight_gpu_count is {exact}"
        problems.append(
            f"It has {len(cards)} discrete Intel GPUs, and {expected}. Found: {listed}. Check that `lspci` lists each "
            "card, or set preflight_gpu_count to the number that the host should have."
        )
    for card in cards:
        if profile.gpu_family not in ("any", card["family"]):
            problems.append(
                f"Card {card['address']} ({card['name']}) is not of the {profile.gpu_family} family, which jobs for "
                "this host expect. Choose another profile, or set preflight_gpu_family: any."
            )
    return problems


def _amx(host: Mapping[str, Any], profile: Profile) -> list[str]:
    if not profile.amx or host["amx"]:
        return []
    return [
        "Its CPU or its kernel offers no AMX (amx_tile, amx_bf16 and amx_int8 in /proc/cpuinfo). Use a 4th "
        "generation Xeon or later, pass the flags on to a virtual machine, or set smoke_require_amx: false."
    ]


def _docker(host: Mapping[str, Any], engine: str) -> list[str]:
    if host["docker"] == "snap" and engine != "none":
        return ["Its Docker is a snap, which cannot mount a runner's work folder. Run `snap remove docker`."]
    if host["docker"] is None and engine == "existing":
        return ["docker_engine is `existing`, and there is no dockerd. Install one, or set docker_engine: auto."]
    return []
