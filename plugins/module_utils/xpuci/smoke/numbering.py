"""Which numbers in ZE_AFFINITY_MASK stand for which card.

The driver numbers the GPUs that it could open, in PCI order, and then lists them by family. So a card's place in a
listing says nothing, and only what a mask really shows is believed.
"""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence

from ..hardware.pci import Card
from ..hardware.variables import HIERARCHY
from . import trouble
from .target import MASK
from .transcript import Transcript

_ENTRY = r"\s*[0-9]{1,9}(?:\.[0-9]{1,9}){0,2}\s*"


def likely(cards: Sequence[Card], environment: Mapping[str, str]) -> list[str]:
    """The address behind each number, if the driver takes every card of the host and puts no other GPU first."""
    addresses = []
    for card in cards:
        if card.render_node:
            addresses += [card.address] * (1 if environment.get(HIERARCHY) == "COMPOSITE" else card.model.tiles)
    return addresses


def find(
    own: Collection[str], guess: Sequence[str], most: int, list_under: Callable[[str], Transcript]
) -> dict[int, str]:
    """Return the numbers, below `most`, that show one of the cards `own`, each with its card.

    The driver is never asked without a mask. It would start every card, and one that hangs would stop all runners.
    """
    guessed = {number: address for number, address in enumerate(guess) if address in own}
    if guessed:
        listing = list_under(mask(guessed))
        if not listing.mishap and sorted(listing.devices) == sorted(guessed.values()):
            return guessed
    listings = trouble.at_once(list_under, map(str, range(most)))
    return {number: address for number, listing in enumerate(listings) for address in listing.devices if address in own}


def upper_bound(cards: Sequence[Card], render_nodes: int) -> int:
    """Integrated GPUs and virtual functions take numbers too, and each has a render node."""
    return max(render_nodes, len(cards)) + sum(card.model.tiles - 1 for card in cards)


def is_readable(mask: str) -> bool:
    """The driver aborts the process over an entry that is no number."""
    return mask in ("", "default") or bool(re.fullmatch(f"{_ENTRY}(?:,{_ENTRY})*,?", mask))


def hiding_all_but(card: Card, environment: Mapping[str, str]) -> dict[str, str]:
    """A mask would not do, because the driver opens and queries every card before it reads the mask."""
    unmasked = {name: value for name, value in environment.items() if name != MASK}
    return unmasked | {"NEOReadDebugKeys": "1", "FilterBdfPath": card.address}


def mask(numbers: Iterable[int]) -> str:
    return ",".join(map(str, sorted(numbers)))
