"""Tells a card's own faults from those of the software and the settings around it."""

from collections.abc import Mapping
from pathlib import Path

from .. import process
from ..findings import Check, Finding
from ..hardware import container_access
from ..hardware.pci import Card
from ..spec.checks import HARDWARE_REMEDY, SYCL
from .transcript import Transcript

_SOFTWARE_REMEDY = (
    "The fault is in the host's software or permissions. Rerun site.yml, which restores the pinned driver set, the "
    "compiler and the runner's groups. `xpuci doctor` names other causes."
)
_BAR_REMEDY = 'Turn on "Above 4G Decoding" and "Resizable BAR" in the firmware set-up.'
_LINK_REMEDY = "Run `udevadm trigger --subsystem-match=drm`, which makes the link again."
# The kernel does not compile, no permission, a missing library, and two for a driver's age.
_SOFTWARE_CODES = {"0x70000004", "0x70010000", "0x70020000", "0x78000002", "0x78000003"}
# What the check program reports for a device whose address the driver does not give.
_NO_ADDRESS = "0000:00:00.0"
_DRIVER = "libze_intel_gpu.so.1"
_LOAD_SECONDS = 60


def failure(
    check: Check,
    card: Card,
    what: str,
    transcript: Transcript,
    dri: Path = container_access.DRI,
    unloadable: str | None = None,
) -> Finding:
    cause, remedy = (unloadable, _SOFTWARE_REMEDY) if unloadable else _cause(check, card, transcript, dri)
    summary = f"Card {card}: {what}. {cause}".strip()
    return check.failed(summary, device=card.address, evidence=transcript.evidence, remedy=remedy)


def unloadable_driver(environment: Mapping[str, str], user: str | None, library: str = _DRIVER) -> str | None:
    """The loader passes over a driver that it cannot load without a word, just as over a card that is dead."""
    if environment.get("ZE_ENABLE_ALT_DRIVERS"):
        return None
    # As `ldd` does: the library and those that it needs are mapped, and none of their code runs.
    tracing = {"LD_PRELOAD": library, "LD_TRACE_LOADED_OBJECTS": "1"}
    outcome = process.run(["/bin/true"], timeout=_LOAD_SECONDS, env={**environment, **tracing}, user=user)
    if outcome.ok and "cannot be preloaded" not in outcome.stderr and "=> not found" not in outcome.stdout:
        return None
    return (
        f"The driver's library {library}, or one that it needs, is missing, damaged or closed to {user or 'this user'}."
    )


def clears_the_card(finding: Finding) -> bool:
    """Whether the finding's cause is known, and is nothing that a reset or a new card would cure."""
    return finding.remedy in (_SOFTWARE_REMEDY, _BAR_REMEDY, _LINK_REMEDY)


def _cause(check: Check, card: Card, transcript: Transcript, dri: Path) -> tuple[str, str]:
    codes = {error.get("code") for error in transcript.events("error")}
    if codes & _SOFTWARE_CODES or transcript.outcome.returncode == process.NOT_STARTED:
        return "", _SOFTWARE_REMEDY
    if card.address in transcript.devices or transcript.outcome.timed_out:
        return "", HARDWARE_REMEDY
    if check is SYCL:
        return "Level Zero has just computed on it.", _SOFTWARE_REMEDY
    warnings = (f"{words} for device {card.address}" for words in ("Resizable BAR not detected", "Small BAR detected"))
    if card.driver == "xe" and any(warning in transcript.outcome.stderr for warning in warnings):
        return "The driver leaves out a card that maps only part of its memory.", _BAR_REMEDY
    link = dri / f"by-path/pci-{card.address}-render"
    if card.render_node and any(link.parent.glob("*")) and not link.is_symlink():
        return f"The driver finds cards by their links, and {link} is missing.", _LINK_REMEDY
    if _NO_ADDRESS in transcript.devices:
        return "The driver does not give its devices' PCI addresses.", _SOFTWARE_REMEDY
    return "", HARDWARE_REMEDY
