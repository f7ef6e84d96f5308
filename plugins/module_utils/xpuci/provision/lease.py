"""Lets one playbook run at a time change a host. It is on disk, so that it outlasts an upgrade's reboot."""

import time
from dataclasses import asdict

from .. import fence, paths, store
from ..cycle import drain, locks
from ..spec.lease import Lease, Run

SCHEMA = 1
FILE = paths.STATE_DIR / "lease.json"
# Longer than the longest drain and upgrade together.
EXPIRY_SECONDS = 24 * 3600


def acquire(run: Run, instead_of: Run | None) -> Lease | None:
    """Return the other run's lease, if there is one that still counts."""
    with locks.lease():
        lease = _read()
        if lease and lease.run not in (run, instead_of) and time.time() - lease.since < EXPIRY_SECONDS:
            return lease
        store.save(FILE, SCHEMA, asdict(Lease(run, time.time())))
    return None


def turn() -> int | None:
    """It moves whenever the lease is taken or given back, as either changes the folder. None while a run has it."""
    if FILE.exists():
        return None
    return FILE.parent.stat().st_mtime_ns if FILE.parent.exists() else 0


def require(run: Run) -> None:
    lease = _read()
    if lease is None or lease.run != run:
        successor = f" to {lease.run}" if lease else ""
        raise fence.ReplacedError(
            f"This run has lost the host{successor}, and stopped before its next change. "
            "Run it again when no other run is changing the host."
        )


def release(run: Run) -> None:
    """Also lift the drains of this run and of any that died before it, unless an upgrade still awaits its verdict."""
    with locks.lease():
        lease = _read()
        if lease and lease.run == run:
            drain.resume(drain.PLAY)
            if not paths.UPGRADE_JOURNAL.exists():
                drain.resume(drain.UPGRADE)
            paths.TOOL_OF_THE_RUN.unlink(missing_ok=True)
            FILE.unlink()


def _read() -> Lease | None:
    return store.read(FILE, SCHEMA, Lease, "Remove it when no playbook is running, and run yours again.")
