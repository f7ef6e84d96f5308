"""Which machine this host's state belongs to. A copy of the disk holds the same files, so the hardware must tell."""

from __future__ import annotations

import re
from dataclasses import asdict, dataclass
from enum import Enum
from pathlib import Path

from . import paths, store
from .errors import XpuciError
from .hardware.files import read_text, text_if_present

SCHEMA = 1
STAMP = paths.STATE_DIR / "machine.json"
ROOT = Path("/")
IF_SAME_MACHINE = (
    f"If this is the only machine with this disk, as after a new mainboard, remove {STAMP} and rerun site.yml: "
    "the runners then keep their registrations."
)

# Firmware leaves these in place of a UUID, on any number of boards.
_PLACEHOLDERS = (
    "03000200-0400-0500-0006-000700080009",
    "00020003-0004-0005-0006-000700080009",
    "12345678-1234-5678-90ab-cddeefaabbcc",
    "00000000-0000-0000-0000-000000000000",
    "ffffffff-ffff-ffff-ffff-ffffffffffff",
)
_EC2_INSTANCE = re.compile(r"i-[0-9a-f]{17}")
# The second digit shows that a maker gave the address out. Virtual functions and a BMC's link make theirs up.
_MAKERS_ADDRESS = re.compile(r"[0-9a-f][048c](:[0-9a-f]{2}){5}")
_NO_ADDRESS = "00:00:00:00:00:00"
# NET_ADDR_PERM, in linux/netdevice.h.
_PERMANENT = "0"


class Standing(str, Enum):
    SAME = "same"
    COPY = "copy"
    # No runner has been registered yet, or release 0.1.0 did that.
    UNSTAMPED = "unstamped"


@dataclass(frozen=True)
class Marks:
    """Each is empty where the machine has none."""

    product_uuid: str
    board_serial: str
    network_addresses: tuple[str, ...]
    machine_id: str

    def is_same_machine(self, other: Marks) -> bool:
        shares_network_card = bool(set(self.network_addresses) & set(other.network_addresses))
        has_network_card = bool(self.network_addresses or other.network_addresses)
        same_machine_id = self.machine_id == other.machine_id
        if self.product_uuid and other.product_uuid:
            # The UUID may be a placeholder that is not listed. It is doubted only if all network cards have changed,
            # and the serial number or the machine id with them.
            all_else_is_same = same_machine_id and self.board_serial == other.board_serial
            is_credible = shares_network_card or not has_network_card or all_else_is_same
            return self.product_uuid == other.product_uuid and is_credible
        # A copy often keeps /etc/machine-id, so that decides only where the hardware says nothing.
        return shares_network_card if has_network_card else same_machine_id and self.product_uuid == other.product_uuid


def standing() -> Standing:
    """Only root can tell."""
    if (stamped := _stamped()) is None:
        return Standing.UNSTAMPED
    return Standing.SAME if stamped.is_same_machine(marks()) else Standing.COPY


def is_copy() -> bool:
    return standing() is Standing.COPY


def refuse_copy() -> None:
    if is_copy():
        raise XpuciError(
            "This disk was set up on another machine, whose registration it must not use. If it is a copy, give its "
            f"runners names of their own and run site.yml. {IF_SAME_MACHINE}"
        )


def is_stamp_current() -> bool:
    """The stamp follows each small change, so that several in a row do not add up to another machine."""
    return _stamped() == marks()


def stamp() -> None:
    store.save(STAMP, SCHEMA, asdict(marks()), 0o600)


def was_renamed_since(moment: float) -> bool:
    """Whether the host has got a new name or machine id, as a copy usually does."""
    files = (ROOT / "etc/hostname", ROOT / "etc/machine-id")
    return any(file.exists() and file.stat().st_mtime > moment for file in files)


def marks() -> Marks:
    firmware = ROOT / "sys/class/dmi/id"
    # In an unprivileged container, not even root may read the UUID and the serial number.
    product_uuid = (read_text(firmware / "product_uuid") or "").lower()
    # An EC2 instance that is stopped starts on other hardware. Its id is sure to stay the same, unlike its UUID.
    if _EC2_INSTANCE.fullmatch(asset_tag := read_text(firmware / "board_asset_tag") or ""):
        product_uuid = asset_tag
    return Marks(
        product_uuid="" if product_uuid in _PLACEHOLDERS else product_uuid,
        board_serial=read_text(firmware / "board_serial") or "",
        network_addresses=_network_addresses(),
        machine_id=text_if_present(ROOT / "etc/machine-id") or "",
    )


def _network_addresses() -> tuple[str, ...]:
    """Only those of PCI cards: a USB adapter goes from one machine to the next."""
    found = {_permanent_address(port) for port in ROOT.glob("sys/bus/pci/devices/*/net/*")} - {_NO_ADDRESS}
    return tuple(sorted(address for address in found if _MAKERS_ADDRESS.fullmatch(address)))


def _permanent_address(port: Path) -> str:
    if read_text(port / "addr_assign_type") == _PERMANENT:
        return read_text(port / "address") or ""
    # A bond gives all its ports one address. Any other that was set comes from a file on the disk.
    return read_text(port / "bonding_slave/perm_hwaddr") or ""


def _stamped() -> Marks | None:
    remedy = "If the runners were registered on this machine, remove it and rerun site.yml."
    return store.read(STAMP, SCHEMA, Marks, remedy)
