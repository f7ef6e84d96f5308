"""The PCI bus as sysfs shows it, or as much of it as a capture kept."""

from __future__ import annotations

import posixpath
import re
from dataclasses import dataclass

from ...hardware.models import INTEL, MODELS, Model
from ...hardware.pci import DEVICES, normalise_address
from ..host_reader import Tree, lines_like

_ID = r"(?:0x)?([0-9a-f]{4})"
_BAR = re.compile(r"(0x[0-9a-f]{1,16}) +(0x[0-9a-f]{1,16}) +0x[0-9a-f]+ *", re.IGNORECASE)
_DISPLAY_CLASS = "03"
_SLOWEST_SPEED = 2.5


@dataclass(frozen=True)
class Link:
    """Speeds are in GT/s."""

    port: str
    width: int
    max_width: int
    speed: float | None
    # What both the card and its slot can do.
    max_speed: float | None


@dataclass(frozen=True)
class Gpu:
    address: str
    device_id: int | None = None
    # Where it is in the tree. None for a card that only the kernel log mentions.
    folder: str | None = None
    driver: str | None = None
    # False when no driver shows, but the capture may simply have left it out.
    binding_known: bool = False
    render_node: str | None = None
    bar_bytes: int | None = None
    link: Link | None = None
    survivability: bool = False

    @property
    def model(self) -> Model | None:
        return MODELS.get(self.device_id or 0)

    @property
    def integrated(self) -> bool:
        return self.model is None and self.address.endswith(":00:02.0")

    def __str__(self) -> str:
        name = self.model.name if self.model else "integrated GPU" if self.integrated else "Intel GPU"
        return f"{self.address} ({name})"


@dataclass(frozen=True)
class Bus:
    gpus: list[Gpu]
    # Devices that may be cards, but whose ids cannot be read.
    unidentified: list[str]
    # The device id of the host bridge, if it is Intel's.
    intel_host_bridge: int | None


def read(tree: Tree) -> Bus | None:
    """Return None if the tree shows no PCI device at all."""
    folders = _folders(tree)
    if not folders:
        return None
    shows_drivers = tree.whole or any(_driver(tree, address, folder) for address, folder in folders.items())
    gpus, unidentified, host_bridge = [], [], None
    for address, folder in sorted(folders.items()):
        vendor, device = _ids(tree, folder)
        pci_class = tree.text(f"{folder}/class", lambda text: text[:8].removeprefix("0x")[:2])
        if address == "0000:00:00.0" and vendor == INTEL:
            host_bridge = device
        if vendor not in (INTEL, None) or tree.link_target(f"{folder}/physfn") or tree.exists(f"{folder}/physfn"):
            continue
        if not (vendor and device):
            if pci_class == _DISPLAY_CLASS or not re.fullmatch("[01][0-9a-f]", pci_class or ""):
                unidentified.append(address)
        elif device in MODELS or pci_class == _DISPLAY_CLASS or _driver(tree, address, folder) in ("xe", "i915"):
            gpus.append(_gpu(tree, address, folder, device, shows_drivers))
    return Bus(gpus, unidentified, host_bridge)


def _folders(tree: Tree) -> dict[str, str]:
    """Each device's folder. A capture may have lost the links from sys/bus, or replaced them with copies."""
    folders = {}
    for name in tree.names(str(DEVICES)):
        if address := normalise_address(name):
            folders[address] = tree.real(f"{DEVICES}/{name}")
    pending = [] if tree.whole else [f"sys/devices/{name}" for name in tree.peek("sys/devices", "pci*")]
    while pending:
        parent = pending.pop()
        for name in tree.peek(parent):
            folder = f"{parent}/{name}"
            if (address := normalise_address(name)) and tree.real(folder) == folder and tree.is_folder(folder):
                pending.append(folder)
                if address not in folders or tree.exists(f"{folder}/device"):
                    folders[address] = folder
    if tree.whole:
        return folders
    for name in tree.peek("sys/class/drm", "card*"):
        folder = f"sys/class/drm/{name}/device"
        if address := normalise_address(_uevent(tree, folder).get("PCI_SLOT_NAME", "")):
            folders.setdefault(address, tree.real(folder))
    return folders


def _uevent(tree: Tree, folder: str) -> dict[str, str]:
    text = tree.text(f"{folder}/uevent", lines_like(r"(?:DRIVER|PCI_ID|PCI_SLOT_NAME)=\S+")) or ""
    return dict(line.split("=", 1) for line in text.splitlines())


def _ids(tree: Tree, folder: str) -> tuple[int | None, int | None]:
    vendor, device = tree.value(f"{folder}/vendor", _ID), tree.value(f"{folder}/device", _ID)
    if not (vendor and device) and (
        match := re.fullmatch(f"{_ID}:{_ID}", _uevent(tree, folder).get("PCI_ID", "").lower())
    ):
        vendor, device = match.groups()
    return int(vendor, 16) if vendor else None, int(device, 16) if device else None


def _driver(tree: Tree, address: str, folder: str) -> str | None:
    if name := tree.link_target(f"{folder}/driver") or _uevent(tree, folder).get("DRIVER"):
        return name
    # Some ways of copying turn a link into a file that holds its target.
    if name := tree.value(f"{folder}/driver", r"(?:\S*/)?([\w-]+)"):
        return name
    return next((name for name in ("xe", "i915") if tree.names(f"sys/bus/pci/drivers/{name}", address)), None)


def _gpu(tree: Tree, address: str, folder: str, device_id: int, shows_drivers: bool) -> Gpu:
    driver = _driver(tree, address, folder)
    # A link that was copied as a folder says that there is a driver, but not which.
    nameless = not driver and tree.exists(f"{folder}/driver")
    shows_drivers = shows_drivers or bool(_uevent(tree, folder)) or tree.is_folder("sys/bus/pci/drivers")
    return Gpu(
        address=address,
        device_id=device_id,
        folder=folder,
        driver=driver,
        binding_known=bool(driver) or (shows_drivers and not nameless),
        render_node=next(iter(tree.names(f"{folder}/drm", "renderD[0-9]*")), None),
        bar_bytes=_bar_bytes(tree, f"{folder}/resource"),
        link=_link(tree, _slot_end(tree, folder)),
        survivability=tree.exists(f"{folder}/survivability_mode"),
    )


def _bar_bytes(tree: Tree, path: str) -> int | None:
    """The size of BAR 2, through which the CPU sees the card's memory."""
    text = tree.text(path, lambda whole: "\n".join(whole[:400].splitlines()[:3]))
    if text is None:
        return None
    if match := _BAR.fullmatch("".join(text.splitlines()[2:])):
        start, end = int(match[1], 16), int(match[2], 16)
        size = end - start + 1 if end else 0
        if size >= 0 and size % (1 << 20) == 0:
            return size
    tree.garbled.add(path)
    return None


def _slot_end(tree: Tree, folder: str) -> str:
    """Arc, Flex and Max GPUs sit behind a switch on their own card. The link to the slot is two levels up."""
    switch = posixpath.dirname(posixpath.dirname(folder))
    is_below_a_port = normalise_address(posixpath.basename(posixpath.dirname(switch))) is not None
    has_switch = is_below_a_port and _ids(tree, switch)[0] == INTEL
    # A virtual machine or a capture may not show the switch. The 2.5 GT/s x1 that a GPU claims to it says nothing.
    claimed = (_speed(tree, folder, "current"), _width(tree, folder, "current"))
    return switch if has_switch or claimed in ((_SLOWEST_SPEED, 1), (None, 1), (None, None)) else folder


def _link(tree: Tree, folder: str) -> Link | None:
    port = normalise_address(posixpath.basename(folder))
    width, max_width = _width(tree, folder, "current"), _width(tree, folder, "max")
    if not (port and width and max_width):
        return None
    limits = list(filter(None, (_speed(tree, end, "max") for end in (folder, posixpath.dirname(folder)))))
    # A sleeping link runs at its lowest speed.
    asleep = tree.text(f"{folder}/power/runtime_status", lambda text: text[:20]) == "suspended"
    speed = None if asleep else _speed(tree, folder, "current")
    return Link(port, width, max_width, speed, min(limits, default=None))


def _speed(tree: Tree, folder: str, which: str) -> float | None:
    text = tree.value(f"{folder}/{which}_link_speed", r"([0-9]{1,3}(?:\.[0-9])?) GT/s(?: PCIe)?|Unknown.*")
    return float(text) if text else None


def _width(tree: Tree, folder: str, which: str) -> int | None:
    """A virtual machine, or a card that is powered down, gives 0, 63 or 255."""
    width = int(tree.value(f"{folder}/{which}_link_width", r"x?([0-9]{1,3})") or 0)
    return width if 0 < width <= 32 else None
