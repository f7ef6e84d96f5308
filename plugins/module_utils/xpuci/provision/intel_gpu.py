"""Chooses kernel, firmware and kernel driver from the cards' PCI ids."""

from collections.abc import Mapping
from typing import Any

from ..errors import UsageError
from ..hardware.models import MODELS
from ..inventory import values
from ..packages import leading_numbers
from ..upgrade.request import Request, wish
from . import intel_repository

_FIRMWARE = {
    ("debian", "13"): "firmware-intel-graphics",
    ("ubuntu", "22.04"): "linux-firmware",
    ("ubuntu", "24.04"): "linux-firmware",
    ("ubuntu", "26.04"): "linux-firmware-intel-graphics",
}
_KERNELS = {
    ("debian", "13"): "linux-image-amd64",
    ("ubuntu", "22.04"): "linux-generic",
    ("ubuntu", "24.04"): "linux-generic-hwe-24.04",
    ("ubuntu", "26.04"): "linux-generic",
}
_DEBIAN_STOCK_KERNEL = (6, 12)
_DKMS, _DKMS_FIRMWARE = "intel-i915-dkms", "intel-fw-gpu"


def plan(host: Mapping[str, Any], variables: Mapping[str, Any]) -> dict[str, Any]:
    cards, system = host["cards"], (host["os"]["id"], host["os"]["version"])
    if not cards:
        return wish(Request("none"))
    families = {MODELS[card["device_id"]].family for card in cards}
    dkms = any(family.dkms for family in families)
    if dkms and any(family.driver == "xe" for family in families):
        raise UsageError(
            "It has both Max or Flex cards, which need Intel's LTS driver on an older kernel, and Arc B cards, which "
            "need a newer one. Put them in separate hosts."
        )
    firmware = _DKMS_FIRMWARE if dkms else _FIRMWARE[system]
    firmware_version = values.version(variables["intel_gpu_firmware_version"], "intel_gpu_firmware_version")
    unbound = any(card["driver"] is None for card in cards)
    request = Request(
        label=f"LTS {intel_repository.lts_release(variables)}" if dkms else "in-tree",
        packages={firmware: firmware_version},
        owns=[firmware, _DKMS],
        pinned=dkms or bool(firmware_version),
        # A first firmware package changes nothing for cards that already run.
        reboot_after=["linux-image-*", _DKMS, *([firmware] if unbound or firmware in host["kernel_packages"] else [])],
    )
    if not firmware_version and any(card["driver"] is None and not card["firmware"] for card in cards):
        request.newest.append(firmware)
    _add_kernel(request, host, variables)
    if not dkms:
        return wish(request)
    source = intel_repository.lts(host, variables)
    request.origin = source.origin
    request.packages |= dict.fromkeys([_DKMS, "flex", "bison", f"linux-headers-{host['kernel']}"], "")
    if system[0] == "ubuntu":
        request.packages[f"linux-modules-extra-{host['kernel']}"] = ""
    return wish(request, [source])


def _add_kernel(request: Request, host: Mapping[str, Any], variables: Mapping[str, Any]) -> None:
    system = (host["os"]["id"], host["os"]["version"])
    chosen = values.package_names(variables["intel_gpu_kernel_packages"], "intel_gpu_kernel_packages")
    request.packages |= dict.fromkeys(chosen, "")
    model = max((MODELS[card["device_id"]] for card in host["cards"]), key=lambda model: model.kernel_floor)
    floor = model.kernel_floor
    # A vendor's kernel may drive a card in spite of its number.
    if leading_numbers(host["kernel"]) >= floor or all(_drives(card) for card in host["cards"]):
        return
    request.reboot_now = (
        f"the {model.name} needs kernel {floor[0]}.{floor[1]} or later, and {host['kernel']} is running"
    )
    images = [name.removeprefix("linux-image-").removeprefix("unsigned-") for name in host["kernel_packages"]]
    if not chosen and not any(leading_numbers(image) >= floor for image in images):
        request.packages[_KERNELS[system]] = ""
        request.newest.append(_KERNELS[system])
        request.backports = system[0] == "debian" and floor > _DEBIAN_STOCK_KERNEL


def _drives(card: Mapping[str, Any]) -> bool:
    return bool(card["driver"] == MODELS[card["device_id"]].family.driver)
