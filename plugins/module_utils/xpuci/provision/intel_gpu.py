"""Chooses kernel, firmware and kernel driver from the cards' PCI ids."""

from collections.abc import Mapping
from typing import Any

from ..errors import UsageError
from ..hardware.models import MODELS
from ..inventory import values
from ..upgrade import firmware
from ..upgrade.request import Request, wish
from . import dkms, intel_repository, kernels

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


def plan(host: Mapping[str, Any], variables: Mapping[str, Any]) -> dict[str, Any]:
    cards, system = host["cards"], (host["os"]["id"], host["os"]["version"])
    if not cards:
        return wish(Request("none"))
    drivers = {MODELS[card["device_id"]].family.driver for card in cards}
    out_of_tree = dkms.is_needed(host)
    if out_of_tree and "xe" in drivers:
        raise UsageError(
            "It has both Max or Flex cards, which need Intel's LTS driver on an older kernel, and Arc B cards, which "
            "need a newer one. Put them in separate hosts."
        )
    if out_of_tree and _keeps_own_driver(host, variables):
        return wish(Request("preinstalled"))
    package = dkms.FIRMWARE if out_of_tree else _FIRMWARE[system]
    version = values.version(variables["intel_gpu_firmware_version"], "intel_gpu_firmware_version")
    request = Request(
        label=f"LTS {intel_repository.lts_release(variables)}" if out_of_tree else "in-tree",
        packages={package: version},
        owns=[package, dkms.DRIVER, firmware.PACKAGE],
        pinned=out_of_tree or bool(version),
        clears=[firmware.PACKAGE],
        reboot_after=["linux-image-*", dkms.DRIVER, firmware.PACKAGE],
        advice=_ADVICE,
    )
    unbound = [card for card in cards if card["driver"] is None]
    # A first firmware package changes nothing for cards that already run.
    if unbound or package in host["firmware_packages"]:
        request.reboot_after.append(package)
    if not version and not all(card["firmware"] for card in unbound):
        request.newest.append(package)
    # One list may serve a whole fleet, so a file for another driver is no reason to reboot this host.
    _add_firmware_files(request, [file for file in firmware.parse(variables) if file.driver in drivers], out_of_tree)
    kernels.add_to(request, host, variables)
    if not out_of_tree:
        return wish(request)
    source = intel_repository.lts(host, variables)
    request.origin = source.origin
    dkms.add_to(request, host, variables)
    return wish(request, [source])


def _keeps_own_driver(host: Mapping[str, Any], variables: Mapping[str, Any]) -> bool:
    """The route `preinstalled` also covers a kernel driver that someone else has installed."""
    return variables["level_zero_route"] == "preinstalled" and dkms.DRIVER in host["foreign"]["packages"]


def _add_firmware_files(request: Request, files: list[firmware.FirmwareFile], out_of_tree: bool) -> None:
    if not files:
        return
    if out_of_tree:
        raise UsageError(
            f"intel_gpu_firmware_files has {files[0].name}, but the driver for Max and Flex needs the very files of "
            f"{dkms.FIRMWARE}. Leave it out for this host, and use intel_gpu_firmware_version."
        )
    request.firmware_files = files
    request.packages[firmware.PACKAGE] = firmware.version(files)
    request.label += " with " + ", ".join(f"{file.name} {file.sha256[:8]}" for file in files)
