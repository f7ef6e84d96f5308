"""Everything that the checks may know about a host, read in one pass."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from ... import paths
from ...errors import CannotTellError, UsageError
from ...findings import Finding
from ...hardware.kernel import Kernel
from ...hardware.models import Family
from ...spec import config
from ...spec.config import HostConfig, Seat
from ..host_reader import Tree, lines_like
from . import bus, environment, log_sources, observed, stack, users
from .bus import Bus, Gpu
from .environment import Environment
from .log import KernelLog, Kind
from .observed import DRI, Observed
from .stack import Stack
from .users import Accounts, Process, User

_FIRMWARE_FOLDERS = ("lib/firmware", "usr/lib/firmware", "lib/firmware/updates", "usr/lib/firmware/updates")
_BOOT_OPTION = re.compile(r"(?<!\S)(?:nomodeset|(?:xe|i915)\.\S+|(?:modprobe\.|module_)blacklist=\S+)")
_BLACKLISTING = lines_like(r"[ \t]*(?:blacklist|install) (?:xe|i915)(?!\S)")


@dataclass(frozen=True)
class Snapshot:
    observed: Observed
    host: HostConfig | None
    # The runners to judge.
    seats: list[Seat]
    bus: Bus | None
    # The GPUs to judge.
    gpus: list[Gpu]
    log: KernelLog | None
    uptime: float | None
    kernel: str | None
    # Boot options and modprobe rules about the GPU drivers.
    driver_settings: list[str]
    # Which of xe and i915 are in the kernel, bound to a card or not.
    loaded_drivers: list[str]
    # The GuC files of each family of cards. A family is left out if the tree does not show its firmware.
    firmware: dict[Family, list[str]]
    # Entries of /dev/dri/by-path, with the node that each leads to.
    by_path: dict[str, str | None]
    accounts: Accounts | None
    # Those who must be able to open the cards, and, if nobody was named, those of whom one must.
    users: list[str]
    processes: list[Process]
    stack: Stack
    cpu_flags: frozenset[str] | None
    reboot_reasons: list[str] | None
    known_good: dict[str, str]
    garbled: list[str]

    def user(self, name: str) -> User | None:
        return self.accounts.users.get(name) if self.accounts else None


def take(
    tree: Tree,
    host: HostConfig | None,
    runner: str | None,
    expect_gpus: int | None,
    user: str | None,
    job_cycle: Sequence[Finding] = (),
) -> Snapshot:
    host = _host_config(tree, host)
    seen = observed.read(tree, host)
    tree.whole = seen.whole
    expect_gpus = seen.expect_gpus if expect_gpus is None else expect_gpus
    seen = replace(seen, runner=runner or seen.runner, user=user or seen.user, expect_gpus=expect_gpus)
    seen = replace(seen, job_cycle=list(job_cycle) or seen.job_cycle)
    tree.unreadable.update(seen.unreadable)
    if seen.runner and host is None:
        raise UsageError("This host has no runners, because site.yml has not set it up. Leave out --runner.")
    seats = [] if host is None else [host.seat(seen.runner)] if seen.runner else list(host.seats)

    uptime_text = tree.value("proc/uptime", r"([0-9]{1,10}(?:\.[0-9]+)?)(?: .*)?")
    uptime = float(uptime_text) if uptime_text else None
    log = log_sources.read(tree, uptime)
    pci = bus.read(tree)
    gpus = _gpus_to_judge(pci, log, host, seats if seen.runner else [], expect_gpus)

    names = (
        [seen.user] if seen.user else [seat.user for seat in seats] or ([] if seen.whole else users.unit_users(tree))
    )
    gids = [node.gid for node in (seen.nodes or {}).values() if node.gid is not None]
    accounts = users.read_accounts(tree, names, gids)
    if user and accounts and user not in accounts.users:
        raise UsageError(f"There is no user named {user!r} on this host.")
    if not names and accounts and users.DEFAULT_RUNNER_USER in accounts.users:
        names = [users.DEFAULT_RUNNER_USER]
    uids = {accounts.users[name].uid for name in names if accounts and name in accounts.users}
    running = [process for pid in seen.processes if (process := users.read_process(tree, pid))]
    processes = [process for process in running if process.uid != 0 and (process.uid in uids or not names)]
    # A runner's environment is its listener's; anyone else's is that of the processes that the tree shows.
    pids = [process.pid for process in processes] if seats else seen.processes

    kernel = _kernel(tree)
    snapshot = Snapshot(
        observed=_with_kernels_answers(seen, Kernel(kernel, tree.root), gpus) if kernel else seen,
        host=host,
        seats=seats,
        bus=pci,
        gpus=gpus,
        log=log,
        uptime=uptime,
        kernel=kernel,
        driver_settings=_driver_settings(tree),
        loaded_drivers=[name for name in ("xe", "i915") if tree.is_folder(f"sys/bus/pci/drivers/{name}")],
        firmware=_firmware(tree, {gpu.model.family for gpu in gpus if gpu.model}, seen.whole),
        by_path={name: tree.link_target(f"{DRI}/by-path/{name}") for name in tree.names(f"{DRI}/by-path")},
        accounts=accounts,
        users=list(dict.fromkeys(names)),
        processes=processes,
        stack=stack.read(tree, _environments(tree, seats, pids, seen.whole)),
        cpu_flags=_cpu_flags(tree),
        reboot_reasons=_reboot_reasons(tree),
        known_good=_known_good(tree),
        garbled=sorted(tree.garbled),
    )
    seen = replace(snapshot.observed, unreadable=sorted(tree.unreadable))
    tree.files[observed.FILE] = seen.dumps()
    return replace(snapshot, observed=seen)


def _with_kernels_answers(seen: Observed, kernel: Kernel, gpus: list[Gpu]) -> Observed:
    """Add what the kernel's files say to what a bundle has stored."""
    takes = dict(seen.kernel_takes)
    for gpu in gpus:
        # No kernel lists a card of the DKMS driver until that is built, and another kernel would not help.
        if gpu.device_id and gpu.model and not gpu.model.family.dkms:
            answer = kernel.takes(gpu.device_id)
            if answer is not None:
                takes |= {gpu.address: answer}
    option = kernel.option("CONFIG_PCI_P2PDMA") if len(gpus) > 1 else None
    peer_to_peer = seen.kernel_peer_to_peer if option is None else option == "y"
    return replace(seen, kernel_takes=takes, kernel_peer_to_peer=peer_to_peer)


def _host_config(tree: Tree, given: HostConfig | None) -> HostConfig | None:
    """Keep only the variables that the checks read: a runner's others may hold a proxy's password."""
    path = tree.locate(str(paths.HOST_CONFIG))
    try:
        host = given or (config.load(path) if tree.exists(str(paths.HOST_CONFIG)) and path.is_file() else None)
        if host is None:
            return None
        words = [*host.cards, *(word for seat in host.seats for word in (seat.name, seat.user, *(seat.cards or ())))]
        "".join([*words, *(value for seat in host.seats for value in seat.environment.values())])
    except (TypeError, AttributeError, RecursionError) as error:
        raise CannotTellError(f"{path} is damaged ({error!r}). Rerun site.yml to write it again.") from error
    seats = tuple(replace(seat, environment=environment.relevant(seat.environment)) for seat in host.seats)
    host = replace(host, seats=seats)
    tree.remember(str(paths.HOST_CONFIG), json.dumps({"schema": config.SCHEMA, **host.to_json()}, indent=2))
    return host


def _gpus_to_judge(
    pci: Bus | None, log: KernelLog | None, host: HostConfig | None, seats: list[Seat], expected: int | None
) -> list[Gpu]:
    gpus = pci.gpus if pci else [_gpu_from_log(log, address) for address in sorted(log.drivers)] if log else []
    discrete = [gpu for gpu in gpus if not gpu.integrated]
    if host and (seats or not host.cards):
        return [gpu for gpu in discrete if any(gpu.address in host.cards_of(seat) for seat in seats)]
    # Someone with only an integrated GPU asks about that one.
    return discrete if discrete or host or expected == 0 else gpus


def _gpu_from_log(log: KernelLog, address: str) -> Gpu:
    device_id = re.search(r"device ID ([0-9a-f]{4})", log.quote(address, Kind.FOUND))
    return Gpu(address, int(device_id[1], 16) if device_id else None)


def _environments(tree: Tree, seats: list[Seat], pids: Iterable[str], whole: bool) -> list[Environment]:
    found = [Environment(f"runner {seat.name}", seat.environment) for seat in seats]
    for pid in pids:
        own = environment.of_process(tree, pid, "this process" if pid == "self" else f"process {pid}")
        if own:
            found.append(own)
    return found + environment.of_start_up_files(tree, whole=whole, in_force=not (whole or seats))


def _kernel(tree: Tree) -> str | None:
    release = r"([0-9]+\.[0-9]+\.[0-9]\S*)"
    return tree.value("proc/sys/kernel/osrelease", release) or tree.value(
        "proc/version", rf"(?s)Linux version {release}.*"
    )


def _driver_settings(tree: Tree) -> list[str]:
    options = tree.text("proc/cmdline", lambda text: " ".join(_BOOT_OPTION.findall(text))) or ""
    settings = [f"/proc/cmdline: {option}" for option in options.split()]
    for name in tree.peek("etc/modprobe.d", "*.conf"):
        rules = tree.text(f"etc/modprobe.d/{name}", _BLACKLISTING, needed=False) or ""
        settings += [f"/etc/modprobe.d/{name}: {rule.strip()}" for rule in rules.splitlines()]
    return settings


def _firmware(tree: Tree, families: set[Family], whole: bool) -> dict[Family, list[str]]:
    found = {}
    for family in families:
        subfolder, pattern = family.firmware_glob.split("/")
        files = [name for folder in _FIRMWARE_FOLDERS for name in tree.names(f"{folder}/{subfolder}", f"{pattern}*")]
        if not files and any(tree.hides(f"{folder}/{subfolder}") for folder in _FIRMWARE_FOLDERS):
            continue
        shown = ("",) if whole else ("/xe", "/i915")
        if any(tree.is_folder(folder + part) for folder in _FIRMWARE_FOLDERS for part in shown):
            found[family] = sorted(set(files))
    return found


def _cpu_flags(tree: Tree) -> frozenset[str] | None:
    text = tree.text("proc/cpuinfo", lambda whole: lines_like(r"flags\s*:.*")(whole).partition("\n")[0])
    return frozenset(text.partition(":")[2].split()) if text else None


def _stored(tree: Tree, path: str, field: str) -> object:
    text = tree.text(path)
    try:
        return None if text is None else json.loads(text)[field]
    except (ValueError, TypeError, KeyError, RecursionError):
        tree.garbled.add(path)
        return None


def _reboot_reasons(tree: Tree) -> list[str] | None:
    if not (tree.is_folder("run") or tree.is_folder("var/run")):
        return None
    ours = _stored(tree, f"{paths.RUNTIME_DIR}/reboot-owed".lstrip("/"), "reasons")
    reasons = [str(reason) for reason in ours] if isinstance(ours, list) else []
    if tree.exists("run/reboot-required") or tree.exists("var/run/reboot-required"):
        reasons.append("a package upgrade asked for it in /run/reboot-required")
    return None if not reasons and tree.hides("run") else reasons


def _known_good(tree: Tree) -> dict[str, str]:
    sets = _stored(tree, f"{paths.STATE_DIR}/stack/known-good.json".lstrip("/"), "sets")
    driver_set = sets.get("level_zero") if isinstance(sets, dict) else None
    versions = driver_set.get("packages") if isinstance(driver_set, dict) else None
    return {name: str(version) for name, version in versions.items()} if isinstance(versions, dict) else {}
