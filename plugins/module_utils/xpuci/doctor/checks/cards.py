"""Each card, from the bus up to its device node. The first failure is the cause, so the rest is then skipped."""

import re
from collections.abc import Callable, Iterator

from ...findings import Check, Finding, Status
from ...hardware.models import BATTLEMAGE
from .. import known_faults
from ..probe.bus import Gpu
from ..probe.log import Kind
from ..probe.observed import DRI
from ..probe.snapshot import Snapshot
from . import binding, health, history, links

PRESENT = Check("card.present", "The PCI bus has the cards that the host should have.")
BAR = Check("card.bar", "Resizable BAR lets the CPU see all of the card's memory.")
NODE = Check("card.node", "The card has a render node in /dev/dri.")
BY_PATH = Check("card.by-path", "/dev/dri/by-path leads to the card's node, as Level Zero and oneCCL need.")

_GIB = 1 << 30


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
        yield links.peer_path(host)


def _present(host: Snapshot) -> Iterator[Finding]:
    if host.bus is None or host.bus.unidentified:
        unread = ", ".join(host.bus.unidentified) if host.bus else ""
        yield PRESENT.skipped("The PCI bus cannot be read in full.", evidence=unread)
        return
    found = [gpu.address for gpu in host.bus.gpus if not gpu.integrated]
    listed = "\n".join(map(str, host.bus.gpus))
    remedy = "Power-cycle the host. Reseat the card and its power cables, and check that `lspci` lists it."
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


def _bar(host: Snapshot, gpu: Gpu) -> Finding | None:
    if gpu.integrated:
        return BAR.skipped("An integrated GPU has no memory of its own.", device=gpu.address)
    logged = history.quote(host, gpu.address, Kind.SMALL_BAR)
    battlemage = bool(gpu.model and gpu.model.family is BATTLEMAGE)
    small = gpu.bar_bytes is not None and gpu.bar_bytes < (gpu.model.memory_gib if gpu.model else 4) * _GIB
    if not (small or re.search("Small BAR|reduced BAR", logged)):
        return BAR.passed(f"It maps {gpu.bar_bytes // _GIB} GiB.", device=gpu.address) if gpu.bar_bytes else None
    refused = battlemage or gpu.driver == "xe" or history.runtime_build(host) == known_faults.BUILD_REFUSING_SMALL_BAR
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
    if name is None and f"{gpu.folder}/drm" in host.observed.unreadable:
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
    if not host.observed.nodes or f"{DRI}/by-path" in host.observed.unreadable:
        return None
    if link in host.by_path and host.by_path[link] in (None, node_name(host, gpu)):
        return BY_PATH.passed("/dev/dri/by-path leads to it.", device=gpu.address)
    remedy = "Mount /dev/dri/by-path into a container, as `xpuci docker-args` does. Else run `udevadm trigger`."
    # Intel's driver tries every render node only if the folder has no entry at all.
    if host.by_path:
        return BY_PATH.failed(
            f"/dev/dri/by-path/{link} is missing or stale, so Level Zero leaves out card {gpu}.",
            device=gpu.address,
            evidence="\n".join(f"{name} -> {node or '?'}" for name, node in host.by_path.items()),
            remedy=remedy,
        )
    summary = f"/dev/dri/by-path is missing or empty, so oneCCL cannot start on card {gpu}."
    return BY_PATH.warned(summary, device=gpu.address, remedy=remedy)


_CHAIN: list[tuple[Check, Callable[[Snapshot, Gpu], Finding | None]]] = [
    (health.HEALTH, health.health),
    (binding.KERNEL, binding.kernel),
    (health.FIRMWARE, health.firmware),
    (binding.DRIVER, binding.driver),
    (BAR, _bar),
    (NODE, _node),
    (BY_PATH, _by_path),
    (health.RESETS, health.resets),
    (links.LINK, links.link),
]
