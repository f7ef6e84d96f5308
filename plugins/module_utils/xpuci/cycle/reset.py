"""Resets a card that failed its check, after saving what the driver recorded about the failure."""

import os
import time
from pathlib import Path

from .. import paths, process, processes, store
from ..errors import CannotTellError, XpuciError
from ..hardware import kernel, pci

_WRITE_SECONDS = 60
_MAX_DUMP_BYTES = 256 << 20
_DUMPS_KEPT = 8
# What i915's file holds when it has nothing to tell.
_NO_DUMP = b"No error state collected"


def reset(card: pci.Card, root: Path = Path("/")) -> None:
    """The caller keeps jobs off the whole host: while a card is unbound, every later card has another number."""
    if users := _users(card, root):
        raise XpuciError(f"Card {card} was not reset: process {users[0]} has it open.")
    device = root / pci.DEVICES / card.address
    _keep_dump(card, device)
    if card.model.family.driver != "i915":
        _rebind(card, root, function_reset=True)
        return
    # A function-level reset fails on some of the cards that i915 drives, so the driver is asked to reset the card.
    in_debugfs = root / f"sys/kernel/debug/dri/{(card.card_node or '').removeprefix('card')}/i915_wedged"
    # Only Intel's DKMS driver has this one. It refuses a card that is wedged already, so debugfs comes first.
    in_sysfs = device / f"drm/{card.card_node}/prelim_reset_all_gt"
    # Lockdown, which Secure Boot turns on, shows debugfs as writable and then refuses the write.
    if kernel.lockdown(root) in (kernel.Lockdown.NONE, None) and os.access(in_debugfs, os.W_OK):
        _write(in_debugfs, "-1")
    elif in_sysfs.exists():
        _write(in_sysfs, "1")
    else:
        # i915 resets a card whenever it takes one.
        _rebind(card, root, function_reset=False)


def _rebind(card: pci.Card, root: Path, *, function_reset: bool) -> None:
    driver = root / "sys/bus/pci/drivers" / card.model.family.driver
    if card.driver:
        _write(driver / "unbind", card.address)
    try:
        if function_reset:
            _write(root / pci.DEVICES / card.address / "reset", "1")
    finally:
        _write(driver / "bind", card.address)


def _users(card: pci.Card, root: Path) -> list[int]:
    nodes = [root / "dev/dri" / node for node in (card.card_node, card.render_node) if node]
    numbers = {node.stat().st_rdev for node in nodes if node.exists()}
    return [pid for pid in processes.everyone() if _has_open(pid, numbers)]


def _has_open(pid: int, numbers: set[int]) -> bool:
    try:
        return any(_is_node(link, numbers) for link in (processes.PROC / str(pid) / "fd").iterdir())
    except OSError as error:
        if processes.is_alive(pid):
            raise CannotTellError(f"No card was reset: the files of process {pid} cannot be read: {error}.") from error
        return False


def _is_node(link: Path, numbers: set[int]) -> bool:
    try:
        # The name comes first, because asking about a file on a dead network mount never returns.
        return "/dev/dri/" in str(link.readlink()) and link.stat().st_rdev in numbers
    except FileNotFoundError:
        return False


def _keep_dump(card: pci.Card, device: Path) -> None:
    for source in (device / "devcoredump/data", device / f"drm/{card.card_node}/error"):
        try:
            with source.open("rb") as stream:
                dump = stream.read(_MAX_DUMP_BYTES)
        except OSError:
            # There is none, or the driver could not capture one. The card needs its reset all the same.
            continue
        if not dump.startswith(_NO_DUMP):
            name = f"{time.strftime('%Y%m%dT%H%M%SZ', time.gmtime())}-{card.address}.dump"
            # It holds pieces of a job's GPU memory.
            store.write_atomically(paths.CRASH_DUMPS / name, dump, 0o600)
    for old in sorted(paths.CRASH_DUMPS.glob("*.dump"))[:-_DUMPS_KEPT]:
        old.unlink()


def _write(path: Path, text: str) -> None:
    if not os.access(path, os.W_OK):
        raise XpuciError(f"The card cannot be reset: {path} is missing or read-only. Reboot the host.")
    # In a child, because a write to a hung driver may never return.
    process.output(["tee", path], stdin=text.encode(), timeout=_WRITE_SECONDS)
