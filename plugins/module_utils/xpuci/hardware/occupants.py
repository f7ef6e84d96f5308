"""Who keeps data in a card's own memory, by the accounts that xe and i915 show for each open file."""

import contextlib
import re
from dataclasses import dataclass
from pathlib import Path

from . import container_access
from .files import read_link, read_text
from .pci import Card

_PROC = Path("/proc")
# A desktop, a monitor or another runner's job has the card open too, and holds less. A check leaves room for that.
_LEAST_MIB = 512
_HELD = re.compile(r"^drm-total-(?:vram|local)[0-9]+:\s+([0-9]{1,20})( KiB| MiB|)$", re.MULTILINE)
_BYTES = {"": 1, " KiB": 1 << 10, " MiB": 1 << 20}


@dataclass(frozen=True)
class Occupant:
    pid: int
    mib: int

    def __str__(self) -> str:
        return f"process {self.pid} holds {self.mib} MiB of its memory"


def largest(card: Card) -> Occupant | None:
    """None is no proof that the card is free: only root sees every process, and old drivers keep no accounts."""
    nodes = {str(container_access.DRI / node) for node in (card.card_node, card.render_node) if node}
    found = []
    for folder in _PROC.glob("[0-9]*"):
        # A process may end at any moment.
        with contextlib.suppress(OSError):
            # Only this card's files are asked, because the driver of one that hangs may never answer.
            for name in [link.name for link in (folder / "fd").iterdir() if read_link(link) in nodes]:
                found.append(Occupant(int(folder.name), _mib(read_text(folder / "fdinfo" / name) or "", card)))
    return max((it for it in found if it.mib >= _LEAST_MIB), key=lambda it: it.mib, default=None)


def _mib(accounts: str, card: Card) -> int:
    # In a container, the node of that name may be another card's.
    if card.address not in accounts:
        return 0
    return sum(int(number) * _BYTES[unit] for number, unit in _HELD.findall(accounts)) >> 20
