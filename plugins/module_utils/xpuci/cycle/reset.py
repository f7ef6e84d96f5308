"""Resets a card that failed its check, after saving what the driver recorded about the failure."""

import contextlib
import os
import time
from pathlib import Path

from .. import process, store
from ..errors import XpuciError
from ..hardware import pci
from . import layout, processes

_WRITE_SECONDS = 60
_MAX_DUMP_BYTES = 256 << 20
_DUMPS_KEPT = 8


def reset(card: pci.Card, root: Path = Path("/")) -> None:
    """The caller keeps jobs off the whole host: while a card is unbound, every later card has another number."""
    if users := _users(card, root):
        raise XpuciError(f"Card {card} was not reset: process {users[0]} has it open.")
    device = root / pci.DEVICES / card.address
    _keep_dump(card, device)
    if card.driver == "i915":
        # A function-level reset fails on some of the cards that i915 drives.
        number = (card.card_node or "").removeprefix("card")
        _write(root / f"sys/kernel/debug/dri/{number}/i915_wedged", "-1")
        return
    driver = root / "sys/bus/pci/drivers" / card.model.family.driver
    if card.driver:
        _write(driver / "unbind", card.address)
    try:
        _write(device / "reset", "1")
    finally:
        _write(driver / "bind", card.address)


def _users(card: pci.Card, root: Path) -> list[int]:
    nodes = [root / "dev/dri" / node for node in (card.card_node, card.render_node) if node]
    numbers = {node.stat().st_rdev for node in nodes if node.exists()}
    return [pid for pid in processes.everyone() if _has_open(pid, numbers)]


def _has_open(pid: int, numbers: set[int]) -> bool:
    with contextlib.suppress(OSError):
        for link in (processes.PROC / str(pid) / "fd").iterdir():
            # The name comes first, because asking about a file on a dead network mount never returns.
            with contextlib.suppress(OSError):
                if "/dev/dri/" in str(link.readlink()) and link.stat().st_rdev in numbers:
                    return True
    return False


def _keep_dump(card: pci.Card, device: Path) -> None:
    for source in (device / "devcoredump/data", device / f"drm/{card.card_node}/error"):
        if source.exists():
            with source.open("rb") as stream:
                dump = stream.read(_MAX_DUMP_BYTES)
            name = f"{time.strftime('%Y%m%dT%H%M%SZ', time.gmtime())}-{card.address}.dump"
            # It holds pieces of a job's GPU memory.
            store.write_atomically(layout.CRASH_DUMPS / name, dump, 0o600)
    for old in sorted(layout.CRASH_DUMPS.glob("*.dump"))[:-_DUMPS_KEPT]:
        old.unlink()


def _write(path: Path, text: str) -> None:
    if not os.access(path, os.W_OK):
        raise XpuciError(f"The card cannot be reset: {path} is missing or read-only. Reboot the host.")
    # In a child, because a write to a hung driver may never return.
    process.output(["tee", path], stdin=text.encode(), timeout=_WRITE_SECONDS)
