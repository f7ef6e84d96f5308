"""Finds the discrete Intel GPUs on the PCI bus."""

import re
from dataclasses import dataclass
from pathlib import Path

from .files import read_int
from .models import INTEL, MODELS, Model

DEVICES = Path("sys/bus/pci/devices")
_ADDRESS = re.compile(r"(?:([0-9a-f]{4,8}):)?([0-9a-f]{2}:[0-9a-f]{2}\.[0-7])")


@dataclass(frozen=True)
class Card:
    address: str
    device_id: int
    # The kernel driver that it is bound to.
    driver: str | None = None
    numa_node: int | None = None
    # Names below /dev/dri.
    card_node: str | None = None
    render_node: str | None = None

    @property
    def model(self) -> Model:
        return MODELS[self.device_id]

    def __str__(self) -> str:
        return f"{self.address} ({self.model.name})"


def find_cards(root: Path = Path("/")) -> list[Card]:
    """Return the cards in address order. Integrated GPUs, BMC chips and virtual functions are not cards."""
    cards = []
    for device in sorted((root / DEVICES).glob("*")):
        device_id = read_int(device / "device", 16)
        if device_id in MODELS and read_int(device / "vendor", 16) == INTEL and not (device / "physfn").is_symlink():
            cards.append(_read_card(device, device_id))
    return cards


def normalise_address(text: str) -> str | None:
    """Turn an address as lspci prints it (`3B:00.0`) into sysfs form, or return None if it is not one."""
    match = _ADDRESS.fullmatch(text.strip().lower())
    return f"{int(match[1] or '0', 16):04x}:{match[2]}" if match else None


def _read_card(device: Path, device_id: int) -> Card:
    driver = device / "driver"
    numa_node = read_int(device / "numa_node")
    return Card(
        address=device.name,
        device_id=device_id,
        driver=driver.readlink().name if driver.is_symlink() else None,
        numa_node=numa_node if numa_node is not None and numa_node >= 0 else None,
        card_node=next((node.name for node in device.glob("drm/card[0-9]*")), None),
        render_node=next((node.name for node in device.glob("drm/renderD[0-9]*")), None),
    )
