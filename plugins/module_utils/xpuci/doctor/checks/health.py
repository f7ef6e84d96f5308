"""What the kernel has logged about a card and its firmware."""

import re
from dataclasses import dataclass

from ...findings import Check, Finding
from ...hardware.models import BATTLEMAGE
from .. import known_faults
from ..probe.bus import Gpu
from ..probe.log import Kind
from ..probe.snapshot import Snapshot
from . import history

HEALTH = Check("card.health", "The driver has not given the card up: wedged, in survivability mode, or off the bus.")
FIRMWARE = Check(
    "card.firmware", "The card's GuC firmware is installed and loads. Its version matters only if the card has faults."
)
RESETS = Check("card.resets", "The kernel has logged no engine reset or page fault for the card in the last day.")

_WEDGED = (Kind.WEDGED, Kind.WEDGED_AT_START, Kind.RESET_FAILED)
_TROUBLES = {
    "is in survivability mode": (
        (Kind.SURVIVABILITY,),
        "Power-cycle the host. If it stays so, flash the card's firmware.",
    ),
    "has dropped off the bus": ((Kind.LOST,), "Power-cycle the host. Reseat the card and its power cables."),
    "is wedged": (_WEDGED, "Rebind its driver, or reboot the host."),
}


def health(host: Snapshot, gpu: Gpu) -> Finding | None:
    for trouble, (kinds, remedy) in _TROUBLES.items():
        evidence = history.quote(host, gpu.address, *kinds)
        if gpu.survivability and Kind.SURVIVABILITY in kinds:
            evidence = evidence or f"/{gpu.folder}/survivability_mode exists"
        if not evidence:
            continue
        if kinds == _WEDGED and _never_had_firmware(host, gpu):
            return HEALTH.skipped("The card never started, for want of its firmware.", device=gpu.address)
        doubt = _doubt(host, gpu) if kinds == _WEDGED else None
        cure = f"{remedy} Its GuC firmware {doubt.reason}. {doubt.cure}" if doubt else remedy
        return HEALTH.failed(f"Card {gpu} {trouble}.", device=gpu.address, evidence=evidence, remedy=cure)
    return HEALTH.passed("The kernel log shows no lasting fault.", device=gpu.address) if host.log else None


def _never_had_firmware(host: Snapshot, gpu: Gpu) -> bool:
    """A hung card refuses its firmware too, during the reset that fails. That is not the firmware's fault."""
    missing, refused, at_start = (
        bool(history.quote(host, gpu.address, kind))
        for kind in (Kind.FIRMWARE_MISSING, Kind.FIRMWARE_REFUSED, Kind.WEDGED_AT_START)
    )
    return missing or (refused and at_start)


def firmware(host: Snapshot, gpu: Gpu) -> Finding | None:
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
    version, doubt = _loaded_version(host, gpu), _doubt(host, gpu)
    # Distributions ship such versions for years, so a card that works on one gets no warning. And a job's own bug
    # resets an engine too, so one that has faults gets no more than a warning.
    if doubt and (faults := history.recent_faults(host, gpu)):
        return FIRMWARE.warned(
            f"Card {gpu} has had faults lately, and its GuC firmware {doubt.reason}.",
            device=gpu.address,
            evidence="\n".join([doubt.evidence, *faults[-3:]]),
            remedy=doubt.cure,
        )
    if doubt:
        summary = f"Its GuC firmware {doubt.reason}, but the card has had no fault in the last day."
        return FIRMWARE.passed(summary, device=gpu.address, evidence=doubt.evidence)
    if version or files:
        summary = f"GuC {version} is loaded." if version else "GuC firmware is installed."
        return FIRMWARE.passed(summary, device=gpu.address)
    return None


@dataclass(frozen=True)
class _Doubt:
    """Why the loaded firmware is a suspect when the card has faults."""

    reason: str
    evidence: str
    replacement: str

    @property
    def cure(self) -> str:
        return (
            f"Pin a file with GuC {self.replacement} in intel_gpu_firmware_files and rerun site.yml, "
            "or put one in /lib/firmware/updates, update the initramfs and reboot."
        )


def _doubt(host: Snapshot, gpu: Gpu) -> _Doubt | None:
    version = _loaded_version(host, gpu)
    if gpu.model and gpu.model.family is BATTLEMAGE and (faulty := known_faults.FAULTY_BATTLEMAGE_GUC.get(version)):
        evidence = f"{history.quote(host, gpu.address, Kind.GUC)}\n{faulty.source}"
        return _Doubt(f"{version} has been reported to fault under load", evidence, faulty.replacement)
    if advice := history.quote(host, gpu.address, Kind.GUC_OLD):
        wanted = re.search(r"\(([0-9.]+)\) is recommended", advice)
        replacement = f"{wanted[1]} or later" if wanted else "of the recommended version"
        return _Doubt("is older than the kernel recommends", advice, replacement)
    return None


def _loaded_version(host: Snapshot, gpu: Gpu) -> str:
    return "".join(re.findall(r"version ([0-9.]+[0-9])", history.quote(host, gpu.address, Kind.GUC))[-1:])


def resets(host: Snapshot, gpu: Gpu) -> Finding | None:
    if faults := history.recent_faults(host, gpu):
        # A job's own bug resets an engine too, so only `xpuci smoke` can condemn the card.
        return RESETS.warned(
            f"Card {gpu} has had engine resets or page faults lately.",
            device=gpu.address,
            evidence="\n".join(faults[-4:]),
            remedy="Run `xpuci smoke --level full`. If different jobs set it off, try another driver set or firmware.",
        )
    return RESETS.passed("No reset is logged for the last day.", device=gpu.address) if host.log else None
