"""A record is filed under a PCI address, and nothing tells which card is there now.

Cards change slots while the host is off, and a firmware update may shift addresses. After either, any card may be the
one that failed, so each must pass that card's level once.
"""

from dataclasses import replace

from .. import paths, store
from ..spec.config import HostConfig
from ..spec.levels import deepest
from . import record, standing

SEEN_SINCE_BOOT = paths.RUNTIME_DIR / "cards-seen"


def allow_for(host: HostConfig) -> None:
    """Root calls this before each check."""
    cards, known = set(host.cards), {subject for subject in record.recorded_subjects() if not record.is_cpu(subject)}
    if known - cards and cards - known:
        _spread(known, host)
    if not SEEN_SINCE_BOOT.exists():
        _spread(known & cards, host)
        store.make_directory(SEEN_SINCE_BOOT.parent)
        SEEN_SINCE_BOOT.touch()


def _spread(addresses: set[str], host: HostConfig) -> None:
    standings = [standing.of_one(address, host.waived) for address in addresses]
    if not (owed := [card.owed for card in standings if card.owed]):
        return
    level = deepest(*owed)
    # A card that owes as much is asked for nothing more, and one whose record is damaged gets no job anyway.
    settled = {card.subject for card in standings if card.unreadable or card.owed is level}
    # New addresses come last, since their records show that this has been done.
    for card in sorted(set(host.cards) - settled, key=lambda card: card not in addresses):
        record.update(card, lambda old: replace(old, requested=deepest(old.requested, level)))
