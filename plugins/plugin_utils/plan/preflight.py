"""Whether a host can become what the inventory says. Pure: it judges the host's facts."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from ...module_utils.xpuci.errors import UsageError
from ...module_utils.xpuci.render.text import one_line
from ..inventory import environment
from ..inventory.settings import Engine
from . import foreign_report, intel_gpu, level_zero
from .host import Host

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
class Problem:
    text: str
    # The roles that it concerns.
    roles: Collection[str]


@dataclass(frozen=True)
class Verdict:
    problems: list[Problem]
    warnings: list[str]
    # One line for each kind of thing that is there and is not xpuci's.
    not_ours: list[str]
    # False for a system or a later release of which the steps know nothing, so that their refusals would mislead.
    can_be_planned: bool = True

    def against(self, role: str | None) -> list[str]:
        """With no role, every problem counts."""
        return list(dict.fromkeys(it.text for it in self.problems if role is None or role in it.roles))


def assess(host: Host) -> Verdict:
    facts, last_run = host.facts, host.facts.last_run
    not_ours = foreign_report.Assessment([], []) if _system(host) else foreign_report.assess(host)
    problems = [
        *_stopping(ROLES, last_run.later_files),
        *_stopping(["actions_runner"], filter(None, [last_run.unreadable_stamp])),
        *_stopping(_INSTALL_PACKAGES, filter(None, [facts.unreadable_claims])),
        *_platform(host),
        # Used alone, each role refuses by itself what would replace someone else's packages or sources.
        *_stopping([], not_ours.problems),
        *_stopping(_NEED_ROOM, _disk(host)),
        *_stopping(_NEED_CARDS, _cards(host)),
        *_stopping(_NEED_SEATS, [*_amx(host), *host.seat_problems]),
        *_stopping(_NEED_DOCKER, _docker(host)),
        *_stopping(_SET_UP_JOBS, environment.problems(host.runners, host.settings.cycle.path)),
        *_stopping(_SET_UP_JOBS, facts.unusable_paths),
    ]
    can_be_planned = not (_system(host) or last_run.later_files)
    return Verdict(problems, _warnings(host), _brief(not_ours.lines) + facts.in_use, can_be_planned)


def _brief(lines: Sequence[str]) -> list[str]:
    """A line ends with what becomes of the thing, so it is its middle that is cut."""
    half = _MAX_LINE_LENGTH // 2
    shown = [one_line(line) for line in lines[:_MAX_LINES]]
    shown = [line if len(line) <= _MAX_LINE_LENGTH else f"{line[:half]} ... {line[-half:]}" for line in shown]
    if len(lines) > _MAX_LINES:
        shown.append(f"And {len(lines) - _MAX_LINES} more apt sources.")
    return shown


def _stopping(roles: Collection[str], texts: Iterable[str]) -> list[Problem]:
    return [Problem(text, roles) for text in texts]


def _warnings(host: Host) -> list[str]:
    warnings, facts, last_run = [], host.facts.kernels, host.facts.last_run
    if last_run.unreadable_config and not last_run.provisioned:
        unnoticed = "" if last_run.known_cards else "a card that has gone is not noticed, and "
        warnings.append(
            f"The record of its cards and seats will be written afresh, so {unnoticed}runners may change cards. "
            f"{last_run.unreadable_config}"
        )
    if host.needs_dkms and facts.secure_boot is None and not facts.dkms_loaded:
        warnings.append(
            "Whether Secure Boot is on cannot be told from /sys/firmware. If it is, Intel's DKMS driver will not load "
            "until its key is enrolled at the console."
        )
    return warnings


def _platform(host: Host) -> list[Problem]:
    problems = _stopping(_NEED_INTELS_SOFTWARE, _system(host))
    # No stack can be planned for a system that is not supported.
    if not problems:
        for role, wanted in (("intel_gpu", intel_gpu.wanted), ("level_zero", level_zero.wanted)):
            try:
                wanted(host)
            except UsageError as error:
                problems.append(Problem(str(error), [role]))
    if not host.facts.system.has_systemd:
        problems.append(Problem("systemd is not running. The job cycle is a systemd unit.", _NEED_SYSTEMD))
    return problems


def _system(host: Host) -> list[str]:
    problems = []
    system = host.facts.system.release
    if system not in SYSTEMS:
        problems.append(
            f"It runs {' '.join(system).strip()}. Supported: Ubuntu 24.04 and 26.04, Debian 13, "
            "and Ubuntu 22.04 for Xeon, Max and Flex."
        )
    if system == ("ubuntu", "22.04"):
        for name in sorted({card.model.name for card in host.cards if not card.model.family.dkms}):
            problems.append(f"Ubuntu 22.04 has no driver set for the {name}. Install Ubuntu 24.04 or later.")
    if host.facts.system.architecture != "x86_64":
        problems.append(
            f"Its architecture is {host.facts.system.architecture}. Intel's drivers and compiler need x86_64."
        )
    return problems


def _disk(host: Host) -> list[str]:
    last_run, wanted = host.facts.last_run, host.settings.preflight.free_gib
    is_rerun = last_run.provisioned or last_run.unreadable_config or last_run.is_copy
    needed = min(wanted, RERUN_FREE_GIB) if is_rerun else wanted
    return [
        f"{folder} has {free:.1f} GiB free, and needs {needed}. Make room, or lower preflight_free_gib."
        for folder, free in host.facts.free_gib.items()
        if free < needed
    ]


def _cards(host: Host) -> list[str]:
    profile, exact = host.settings.profile, host.settings.preflight.gpu_count
    problems = []
    cards, before = host.cards, host.facts.last_run.known_cards
    # Addresses may shift with a firmware update, so it is the count that tells of a loss. A stated count is consent.
    if exact != len(cards) and profile.gpus != 0 and len(cards) < len(before):
        gone = ", ".join(sorted(set(before) - {card.address for card in cards}))
        problems.append(
            f"It was provisioned with {len(before)} cards, and {gone} is gone from the bus. Power-cycle the host and "
            f"reseat the card or, if it was taken out on purpose, set preflight_gpu_count: {len(cards)}."
        )
    if len(cards) < (profile.gpus or 0) or exact not in (None, len(cards)):
        listed = ", ".join(f"{card.address} ({card.model.name})" for card in cards) or "none"
        expected = f"{profile.name} needs {profile.gpus}" if exact is None else f"preflight_gpu_count is {exact}"
        problems.append(
            f"It has {len(cards)} discrete Intel GPUs, and {expected}. Found: {listed}. Check that `lspci` lists each "
            "card, or set preflight_gpu_count to the number that the host should have."
        )
    for card in cards:
        if profile.gpu_family not in ("any", card.model.family.name):
            problems.append(
                f"Card {card.address} ({card.model.name}) is not of the {profile.gpu_family} family, which jobs for "
                "this host expect. Choose another profile, or set preflight_gpu_family: any."
            )
    return problems


def _amx(host: Host) -> list[str]:
    if not host.settings.profile.amx or host.facts.has_amx:
        return []
    return [
        "Its CPU or its kernel offers no AMX (amx_tile, amx_bf16 and amx_int8 in /proc/cpuinfo). Use a 4th "
        "generation Xeon or later, pass the flags on to a virtual machine, or set smoke_require_amx: false."
    ]


def _docker(host: Host) -> list[str]:
    engine = host.settings.docker.engine
    if host.facts.docker == "snap" and engine is not Engine.NONE:
        return ["Its Docker is a snap, which cannot mount a runner's work folder. Run `snap remove docker`."]
    if host.facts.docker is None and engine is Engine.EXISTING:
        return ["docker_engine is `existing`, and there is no dockerd. Install one, or set docker_engine: auto."]
    return []
