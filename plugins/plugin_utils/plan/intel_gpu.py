"""Chooses kernel, firmware and kernel driver from the cards' PCI ids."""

from ...module_utils.xpuci.errors import UsageError
from ...module_utils.xpuci.spec import firmware_files
from ...module_utils.xpuci.spec.apt_source import Source
from ...module_utils.xpuci.spec.firmware_files import FirmwareFile
from ...module_utils.xpuci.spec.request import Request
from ..inventory.settings import Route
from . import dkms, intel_repository, kernels
from .host import Host

_FIRMWARE = {
    ("debian", "13"): "firmware-intel-graphics",
    ("ubuntu", "22.04"): "linux-firmware",
    ("ubuntu", "24.04"): "linux-firmware",
    ("ubuntu", "26.04"): "linux-firmware-intel-graphics",
}
_ADVICE = {
    "firmware-intel-graphics": (
        "Debian keeps it in the component non-free-firmware. Add that beside `main` in /etc/apt/sources.list or "
        "/etc/apt/sources.list.d/debian.sources"
    )
}


def wanted(host: Host) -> tuple[Request, list[Source]]:
    cards, settings = host.cards, host.settings.intel_gpu
    if not cards:
        return Request("none"), []
    drivers = {card.model.family.driver for card in cards}
    out_of_tree = host.needs_dkms
    if out_of_tree and "xe" in drivers:
        raise UsageError(
            "It has both Max or Flex cards, which need Intel's LTS driver on an older kernel, and Arc B cards, which "
            "need a newer one. Put them in separate hosts."
        )
    if out_of_tree and _keeps_own_driver(host):
        return Request("preinstalled"), []
    package = dkms.FIRMWARE if out_of_tree else _FIRMWARE[host.facts.system.release]
    version = settings.firmware_version
    request = Request(
        label=f"LTS {host.settings.intel.lts_release}" if out_of_tree else "in-tree",
        packages={package: version},
        owns=[package, dkms.DRIVER, firmware_files.PACKAGE],
        pinned=out_of_tree or bool(version),
        clears=[firmware_files.PACKAGE],
        reboot_after=["linux-image-*", dkms.DRIVER, firmware_files.PACKAGE],
        advice=_ADVICE,
    )
    unbound = [card for card in cards if card.driver is None]
    # A first firmware package changes nothing for cards that already run.
    if unbound or package in host.facts.installed.versions:
        request.reboot_after.append(package)
    if not version and not all(card.has_firmware for card in unbound):
        request.newest.append(package)
    # One list may serve a whole fleet, so a file for another driver is no reason to reboot this host.
    _add_firmware_files(request, [file for file in settings.firmware_files if file.driver in drivers], out_of_tree)
    kernels.add_to(request, host)
    if not out_of_tree:
        return request, []
    source = intel_repository.lts(host)
    request.origin = source.origin
    dkms.add_to(request, host)
    return request, [source]


def _keeps_own_driver(host: Host) -> bool:
    """The route `preinstalled` also covers a kernel driver that someone else has installed."""
    return host.settings.level_zero.route is Route.PREINSTALLED and dkms.DRIVER in host.facts.foreign.packages


def _add_firmware_files(request: Request, files: list[FirmwareFile], out_of_tree: bool) -> None:
    if not files:
        return
    if out_of_tree:
        raise UsageError(
            f"intel_gpu_firmware_files has {files[0].name}, but the driver for Max and Flex needs the very files of "
            f"{dkms.FIRMWARE}. Leave it out for this host, and use intel_gpu_firmware_version."
        )
    request.firmware_files = files
    request.packages[firmware_files.PACKAGE] = firmware_files.version(files)
    request.label += " with " + ", ".join(f"{file.name} {file.sha256[:8]}" for file in files)
