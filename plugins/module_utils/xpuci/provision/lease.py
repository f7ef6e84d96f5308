"""Lets one playbook run at a time change a host. It is on disk, so that it outlasts an upgrade's reboot."""

import time
from dataclasses import asdict, dataclass

from .. import fence, paths, store
from ..cycle import drain, layout, locks

SCHEMA = 1
FILE = paths.STATE_DIR / "lease.json"
# Longer than the longest drain and upgrade together.
EXPIRY_SECONDS = 24 * 3600


@dataclass(frozen=True)
class Run:
    controller: str
    pid: int
    # Tells two runs with one process id apart, as on a controller that is a container. Release 0.1.0 had none.
    token: str = ""

    def __str__(self) -> str:
        return f"process {self.pid} on {self.controller}"


@dataclass(frozen=True)
class Lease:
    run: Run
    since: float


def acquire(run: Run, instead_of: Run | None) -> Lease | None:
    """Return the other run's lease, if there is one that still counts."""
    with locks.lease():
        lease = _read()
        if lease and lease.run not in (run, instead_of) and time.time() - lease.since < EXPIRY_SECONDS:
            return lease
        store.save(FILE, SCHEMA, asdict(Lease(run, time.time())))
    return None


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
            if not layout.UPGRADE_JOURNAL.exists():
                drain.resume(drain.UPGRADE)
            FILE.unlink()


def _read() -> Lease | None:
    return store.read(FILE, SCHEMA, Lease, "Remove it when no playbook is running, and run yours again.")
