"""Each card, from the bus up to its device node. The first failure is the cause, so the rest is then skipped."""

import re
from collections.abc import Callable, Iterator

from ...findings import Check, Finding, Status
from ...hardware.models import BATTLEMAGE
from ...packages import leading_numbers
from .. import known
from ..probe.bus import Gpu
from ..probe.log import NO_DEVICE, Kind
from ..probe.snapshot import Snapshot
from . import history

PRESENT = Check("card.present", "The PCI bus has the cards that the host should have.")
KERNEL = Check("card.kernel", "The running kernel is new enough for the card.")
FIRMWARE = Check("card.firmware", "The card's GuC firmware is installed, loads, and is not a version known to fault.")
HEALTH = Check("card.health", "The driver has not given the card up: wedged, in survivability mode, or off the bus.")
DRIVER = Check("card.driver", "The card is bound to the right kernel driver.")
BAR = Check("card.bar", "Resizable BAR lets the CPU see all of the card's memory.")
NODE = Check("card.node", "The card has a render node in /dev/dri.")
BY_PATH = Check("card.by-path", "/dev/dri/by-path leads to the card's node, as oneCCL needs.")
RESETS = Check("card.resets", "The kernel has logged no engine reset or page fault for the card in the last day.")
LINK = Check("card.link", "The PCIe link between the card and its slot has its full width and speed.")
PEER_PATH = Check("card.peer-path", "Linux allows card-to-card copies across the bridges between the cards.")

_GIB = 1 << 30
_POWER_CYCLE = "Power-cycle the host."


def judge(host: Snapshot) -> Iterator[Finding]:
    yield from _present(host)
    for gpu in host.gpus:
        failed = False
        for check, examine in _CHAIN:
            if failed:
                yield check.skipped("It depends on a check that failed.", device=gpu.address)
                continue
            finding = examine(host, gpu) or check.skipped("The host's files do not show it.", device=gpu.address)
            failed = finding.status is Status.FAIL
            yield finding
    if len(host.gpus) > 1:
        yield _peer_path(host)


def _present(host: Snapshot) -> Iterator[Finding]:
    if host.bus is None or host.bus.unidentified:
        unread = ", ".join(host.bus.unidentified) if host.bus else ""
        yield PRESENT.skipped("The PCI bus cannot be read in full.", evidence=unread)
        return
    found = [gpu.address for gpu in host.bus.gpus if not gpu.integrated]
    listed = "\n".join(map(str, host.bus.gpus))
    remedy = f"{_POWER_CYCLE} Reseat the card and its power cables, and check that `lspci` lists it."
    config, expected = host.host, host.observed.expect_gpus
    wanted = {card for seat in host.seats for card in config.cards_of(seat)} or set(config.cards) if config else set()
    if gone := sorted(wanted - set(found)):
        for address in gone:
            yield PRESENT.failed(
                f"Card {address} is gone from the PCI bus.", device=address, evidence=listed, remedy=remedy
            )
    elif expected and len(found) != expected:
        summary = f"The PCI bus has {len(found)} discrete Intel GPUs, and should have {expected}."
        yield PRESENT.failed(summary, evidence=listed, remedy=remedy)
    elif host.gpus:
        yield PRESENT.passed(f"Intel GPUs to judge: {len(host.gpus)}.", evidence=listed)
    else:
        yield PRESENT.skipped("The host has no Intel GPU, and none is expected. --expect-gpus asks for some.")


def _kernel(host: Snapshot, gpu: Gpu) -> Finding | None:
    if not (host.kernel and gpu.model):
        return None
    if leading_numbers(host.kernel) >= gpu.model.kernel_floor:
        return KERNEL.passed(f"Kernel {host.kernel} is new enough.", device=gpu.address)
    floor = ".".join(map(str, gpu.model.kernel_floor))
    # A vendor's kernel may drive a card in spite of its number.
    verdict = KERNEL.warned if gpu.driver == gpu.model.family.driver else KERNEL.failed
    return verdict(
        f"Card {gpu} needs kernel {floor} or later, and {host.kernel} is running.",
        device=gpu.address,
        evidence=history.quote(host, NO_DEVICE, Kind.MODULE_FAILED),
        remedy="Install a newer kernel (Ubuntu's HWE kernel, or Debian's backports) and reboot. site.yml does both.",
    )


def _firmware(host: Snapshot, gpu: Gpu) -> Finding | None:
    family = gpu.model.family if gpu.model else None
    files = host.firmware.get(family) if family else None
    refusal = history.quote(host, gpu.address, Kind.FIRMWARE_MISSING, Kind.FIRMWARE_REFUSED)
    if refusal or files == []:
        verdict = FIRMWARE.warned if gpu.driver and not refusal else FIRMWARE.failed
        return verdict(
            f"Card {gpu}: its GuC firmware {'did not load' if refusal else 'is not installed'}.",
            device=gpu.address,
            evidence=refusal or f"No /lib/firmware/{family.firmware_glob if family else ''}",
            remedy="Update linux-firmware (firmware-intel-graphics on Debian) and the initramfs, and reboot.",
        )
    loaded = history.quote(host, gpu.address, Kind.GUC)
    version = "".join(re.findall(r"version ([0-9.]+[0-9])", loaded)[-1:])
    if family is BATTLEMAGE and (faulty := known.FAULTY_BATTLEMAGE_GUC.get(version)):
        faults = history.recent_faults(host, gpu)
        return (FIRMWARE.failed if faults else FIRMWARE.warned)(
            f"Card {gpu} runs GuC firmware {version}, which {'faults' if faults else 'is known to fault'} under load.",
            device=gpu.address,
            evidence="\n".join([loaded, *faults[-3:], faulty.source]),
            remedy=f"Install firmware with GuC {faulty.replacement}, and reboot.",
        )
    if advice := history.quote(host, gpu.address, Kind.GUC_OLD):
        summary = f"Card {gpu} runs older GuC firmware than the kernel recommends."
        return FIRMWARE.warned(summary, device=gpu.address, evidence=advice, remedy="Upgrade the firmware package.")
    if version or files:
        return FIRMWARE.passed(
            f"GuC {version} is loaded." if version else "GuC firmware is installed.", device=gpu.address
        )
    return None


def _health(host: Snapshot, gpu: Gpu) -> Finding | None:
    troubles = {
        "is in survivability mode": (
            (Kind.SURVIVABILITY,),
            f"{_POWER_CYCLE} If it stays so, flash the card's firmware.",
        ),
        "has dropped off the bus": ((Kind.LOST,), f"{_POWER_CYCLE} Reseat the card and its power cables."),
        "is wedged": ((Kind.WEDGED, Kind.WEDGED_AT_START, Kind.RESET_FAILED), "Rebind its driver, or reboot the host."),
    }
    for trouble, (kinds, remedy) in troubles.items():
        evidence = history.quote(host, gpu.address, *kinds)
        if gpu.survivability and Kind.SURVIVABILITY in kinds:
            evidence = evidence or f"/{gpu.folder}/survivability_mode exists"
        if evidence:
            return HEALTH.failed(f"Card {gpu} {trouble}.", device=gpu.address, evidence=evidence, remedy=remedy)
    return HEALTH.passed("The kernel log shows no lasting fault.", device=gpu.address) if host.log else None


def _driver(host: Snapshot, gpu: Gpu) -> Finding | None:
    wanted = gpu.model.family.driver if gpu.model else None
    failure = history.quote(host, gpu.address, Kind.PROBE_FAILED, Kind.NEEDS_FORCE)
    if gpu.driver in ((wanted,) if wanted else ("xe", "i915")):
        return DRIVER.passed(f"It is bound to {gpu.driver}.", device=gpu.address)
    if gpu.driver:
        return (DRIVER.warned if gpu.driver == "xe" else DRIVER.failed)(
            f"Card {gpu} is bound to {gpu.driver}, and needs {wanted or 'xe or i915'}.",
            device=gpu.address,
            evidence="\n".join(host.driver_settings),
            remedy=f"Remove the boot option or the modprobe rule that gives it to {gpu.driver}, and reboot.",
        )
    if not (gpu.binding_known or failure):
        return None
    cause, evidence, remedy = _why_unbound(host, gpu, wanted or "i915", failure)
    return DRIVER.failed(f"Card {gpu} has no driver{cause}.", device=gpu.address, evidence=evidence, remedy=remedy)


def _why_unbound(host: Snapshot, gpu: Gpu, module: str, failure: str) -> tuple[str, str, str]:
    barring = rf"nomodeset|(?:blacklist|install)[ =](?:\S*,)?{module}\b|{module}\.(?:modeset=0|force_probe=\S*!)"
    if settings := [setting for setting in host.driver_settings if re.search(barring, setting)]:
        return (
            f": {module} is switched off",
            "\n".join(settings),
            "Remove that setting, rebuild the initramfs and reboot.",
        )
    if unsigned := history.quote(host, NO_DEVICE, Kind.UNSIGNED):
        return ": Secure Boot rejects the module", unsigned, "Enrol the DKMS key with `mokutil --import`, and reboot."
    if mismatch := history.quote(host, NO_DEVICE, Kind.MODULE_FAILED):
        return (
            ": the module does not fit the kernel",
            mismatch,
            "Rebuild the DKMS module, or remove it if the card needs none.",
        )
    if gpu.bar_bytes == 0:
        return ": its memory got no address", failure, 'Turn on "Above 4G Decoding" in the firmware set-up.'
    package = "intel-i915-dkms" if gpu.model and gpu.model.family.dkms else "a kernel that supports the card"
    return "", failure, f"Try `modprobe {module}` and read the kernel log. Install {package}, or run site.yml."


def _bar(host: Snapshot, gpu: Gpu) -> Finding | None:
    if gpu.integrated:
        return BAR.skipped("An integrated GPU has no memory of its own.", device=gpu.address)
    logged = history.quote(host, gpu.address, Kind.SMALL_BAR)
    battlemage = bool(gpu.model and gpu.model.family is BATTLEMAGE)
    small = gpu.bar_bytes is not None and gpu.bar_bytes < (gpu.model.memory_gib if gpu.model else 4) * _GIB
    if not (small or re.search("Small BAR|reduced BAR", logged)):
        return BAR.passed(f"It maps {gpu.bar_bytes // _GIB} GiB.", device=gpu.address) if gpu.bar_bytes else None
    refused = battlemage or gpu.driver == "xe" or history.runtime_build(host) == known.BUILD_REFUSING_SMALL_BAR
    mapped = "only a part" if gpu.bar_bytes is None else f"{gpu.bar_bytes >> 20} MiB"
    return (BAR.failed if refused else BAR.warned)(
        f"Card {gpu} maps {mapped} of its memory; {'the runtime needs all of it' if refused else 'that is slow'}.",
        device=gpu.address,
        evidence=logged,
        remedy='Turn on "Above 4G Decoding" and "Resizable BAR" in the firmware set-up. If they are on, turn off CSM, '
        "or try another IOMMU setting.",
    )


def node_name(host: Snapshot, gpu: Gpu) -> str | None:
    """Which node is the card's. A capture that does not say leaves the choice only if there is just one."""
    nodes = list(host.observed.nodes or ())
    only = nodes[0] if len(nodes) == 1 and not host.observed.whole else None
    return gpu.render_node or host.by_path.get(f"pci-{gpu.address}-render") or only


def _node(host: Snapshot, gpu: Gpu) -> Finding | None:
    nodes, name = host.observed.nodes, node_name(host, gpu)
    if nodes is None or (name is None and nodes and not host.observed.whole):
        return None
    if name in nodes:
        return NODE.passed("It has a render node.", device=gpu.address, evidence=f"/dev/dri/{name}")
    return NODE.failed(
        f"Card {gpu} has no render node{f': /dev/dri/{name} is missing' if name else ''}.",
        device=gpu.address,
        remedy="On a host, run `udevadm trigger` or reboot. Start a container with the flags from `xpuci docker-args`.",
    )


def _by_path(host: Snapshot, gpu: Gpu) -> Finding | None:
    link = f"pci-{gpu.address}-render"
    if not host.observed.nodes:
        return None
    if link in host.by_path and host.by_path[link] in (None, node_name(host, gpu)):
        return BY_PATH.passed("/dev/dri/by-path leads to it.", device=gpu.address)
    return BY_PATH.warned(
        f"/dev/dri/by-path/{link} is missing or stale, so oneCCL cannot start on card {gpu}.",
        device=gpu.address,
        remedy="Mount /dev/dri/by-path into a container, as `xpuci docker-args` does. Else run `udevadm trigger`.",
    )


def _resets(host: Snapshot, gpu: Gpu) -> Finding | None:
    if faults := history.recent_faults(host, gpu):
        # A job's own bug resets an engine too, so only `xpuci smoke` can condemn the card.
        return RESETS.warned(
            f"Card {gpu} has had engine resets or page faults lately.",
            device=gpu.address,
            evidence="\n".join(faults[-4:]),
            remedy="Run `xpuci smoke --level full`. If different jobs set it off, try another driver set or firmware.",
        )
    return RESETS.passed("No reset is logged for the last day.", device=gpu.address) if host.log else None


def _link(_: Snapshot, gpu: Gpu) -> Finding | None:
    if not (link := gpu.link):
        return None
    now = f"x{link.width}" + (f" at {link.speed:g} GT/s" if link.speed else "")
    # An idle link drops to 2.5 GT/s to save power.
    slow = link.speed and link.max_speed and 2.5 < link.speed < link.max_speed
    if link.width >= link.max_width and not slow:
        return LINK.passed(f"Its link is {now}.", device=gpu.address)
    return LINK.warned(
        f"Card {gpu} has a link of {now}, and can do x{link.max_width} at {link.max_speed or '?'} GT/s.",
        device=gpu.address,
        evidence=f"port {link.port}",
        remedy="Reseat the card, or move it to a slot with all lanes wired. Check risers and bifurcation.",
    )


def _peer_path(host: Snapshot) -> Finding:
    bridge = host.bus.intel_host_bridge if host.bus else None
    root_ports = {tuple(re.findall(r"pci[0-9a-f:]+/[^/]+", gpu.folder or "")[:1]) for gpu in host.gpus}
    crosses_host_bridge = len(root_ports) > 1 or root_ports == {()}
    refusal = history.quote(host, NO_DEVICE, Kind.PEER_REFUSED)
    if refusal or (bridge and bridge not in known.PEER_HOST_BRIDGES and crosses_host_bridge):
        return PEER_PATH.warned(
            "Copies between the cards cross a bridge that Linux does not allow. They may fail or arrive corrupt.",
            evidence=refusal or f"host bridge 8086:{bridge:04x}",
            remedy="`xpuci smoke` checks such copies. Put the cards behind one switch with ACS redirect off.",
        )
    if bridge is None:
        return PEER_PATH.skipped("The host bridge is not one of Intel's, or is not shown.")
    return PEER_PATH.passed("Linux allows copies between the cards.")


_CHAIN: list[tuple[Check, Callable[[Snapshot, Gpu], Finding | None]]] = [
    (KERNEL, _kernel),
    (FIRMWARE, _firmware),
    (HEALTH, _health),
    (DRIVER, _driver),
    (BAR, _bar),
    (NODE, _node),
    (BY_PATH, _by_path),
    (RESETS, _resets),
    (LINK, _link),
]
