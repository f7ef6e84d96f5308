"""The paths that data takes: from a card to its slot, and from card to card."""

import re

from ...findings import Check, Finding
from .. import known_faults
from ..probe.bus import Gpu
from ..probe.log import NO_DEVICE, Kind
from ..probe.snapshot import Snapshot
from . import history

LINK = Check("card.link", "The PCIe link between the card and its slot has its full width and speed.")
PEER_PATH = Check("card.peer-path", "The kernel offers card-to-card copies, and allows them across the bridges.")


def link(_: Snapshot, gpu: Gpu) -> Finding | None:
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


def peer_path(host: Snapshot) -> Finding:
    if host.observed.kernel_peer_to_peer is False:
        return PEER_PATH.warned(
            f"Kernel {host.kernel} was built without PCI peer-to-peer, so direct copies between the cards may fail.",
            evidence="CONFIG_PCI_P2PDMA is not set",
            remedy="`xpuci smoke` checks such copies. For jobs that span cards, name a kernel that has the option "
            "in intel_gpu_kernel_packages.",
        )
    bridge = host.bus.intel_host_bridge if host.bus else None
    root_ports = {tuple(re.findall(r"pci[0-9a-f:]+/[^/]+", gpu.folder or "")[:1]) for gpu in host.gpus}
    crosses_host_bridge = len(root_ports) > 1 or root_ports == {()}
    refusal = history.quote(host, NO_DEVICE, Kind.PEER_REFUSED)
    if refusal or (bridge and bridge not in known_faults.PEER_HOST_BRIDGES and crosses_host_bridge):
        return PEER_PATH.warned(
            "Copies between the cards cross a bridge that Linux does not allow. They may fail or arrive corrupt.",
            evidence=refusal or f"host bridge 8086:{bridge:04x}",
            remedy="`xpuci smoke` checks such copies. Put the cards behind one switch with ACS redirect off.",
        )
    if bridge is None:
        return PEER_PATH.skipped("The host bridge is not one of Intel's, or is not shown.")
    if host.observed.kernel_peer_to_peer is None:
        return PEER_PATH.skipped("The bridges allow copies between the cards, but the kernel's options are not shown.")
    return PEER_PATH.passed("Linux allows copies between the cards.")
