"""What a runner is doing now, and what it remembers across reboots. Only its supervisor writes either."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from enum import Enum
from pathlib import Path

from .. import paths, store
from ..findings import Overall
from ..spec.levels import Level

SCHEMA = 1
JOB_RESULTS = ("succeeded", "failed", "canceled", "refused", "unadmitted", "interrupted")


class Phase(str, Enum):
    STARTING = "starting"
    CHECKING = "checking"
    CONNECTING = "connecting"
    LISTENING = "listening"
    BUSY = "busy"
    CLEANING = "cleaning"
    UPDATING = "updating"
    DRAINED = "drained"
    QUARANTINED = "quarantined"
    RETRYING = "retrying"
    STOPPED = "stopped"


# No listener, job or check runs, and none will before the supervisor has read the drains again.
AT_REST = frozenset({Phase.DRAINED, Phase.QUARANTINED, Phase.RETRYING, Phase.STOPPED})


@dataclass(frozen=True)
class State:
    phase: Phase
    since: float
    # The configuration that the supervisor started with.
    stamp: str
    reason: str = ""
    job: str | None = None


@dataclass(frozen=True)
class LastCheck:
    at: float
    level: Level
    status: Overall


@dataclass
class RunnerRecord:
    # Why the runner is offline, and since when. Only a passed check clears it.
    quarantine: str | None = None
    quarantined_at: float | None = None
    # Failures in a row: starts that ended in quarantine or in a failed listener. Sets the back-off.
    # The name is the one in the stored file, which release 0.1.0 reads too.
    setbacks: int = 0
    resets: int = 0
    # Listeners that were started afresh because their polls failed.
    lost_contacts: int = 0
    # The registration that GitHub said it no longer has.
    rejected_id: int | None = None
    # Why the runner could not update itself, and the version that it is stuck at.
    update_failure: str | None = None
    outdated_version: str | None = None
    # The stack that last passed the standard level.
    versions: dict[str, str] = field(default_factory=dict)
    last_check: LastCheck | None = None
    affinity_mask: str | None = None
    jobs: dict[str, int] = field(default_factory=lambda: dict.fromkeys(JOB_RESULTS, 0))
    # Set from a job's start until it is counted, and until all that it left is gone.
    job_uncounted: bool = False
    job_started_at: float | None = None


def read(name: str) -> State | None:
    """Return None while the unit is stopped or between two starts."""
    remedy = f"Run `systemctl restart {paths.runner_unit(name)}`, which waits for a running job."
    return store.read(paths.live_state(name), SCHEMA, State, remedy)


def write(name: str, state: State) -> None:
    store.save(paths.live_state(name), SCHEMA, asdict(state))


def live_runners() -> list[str]:
    return sorted(folder.name for folder in paths.LIVE_RUNNERS.glob("*"))


def is_busy(name: str) -> bool:
    state = read(name)
    return state is not None and state.phase in (Phase.BUSY, Phase.CLEANING)


def request_rechecks(names: Sequence[str] = ()) -> None:
    """Cut the back-off short, for all runners if none is named."""
    for name in names or live_runners():
        with contextlib.suppress(FileNotFoundError):
            paths.recheck_request(name).touch()


def read_record(name: str) -> RunnerRecord:
    remedy = "Repair or delete it. Without it the runner counts its jobs from 0, and must pass the standard level."
    record = store.read(paths.cycle_record(name), SCHEMA, RunnerRecord, remedy) or RunnerRecord()
    # An older release may have counted fewer kinds of result.
    record.jobs = dict.fromkeys(JOB_RESULTS, 0) | record.jobs
    return record


def write_record(name: str, record: RunnerRecord) -> None:
    """Raises CannotTellError, and writes nothing, if the stored record is damaged or a later release's."""
    read_record(name)
    store.save(paths.cycle_record(name), SCHEMA, asdict(record))


def configuration_stamp(name: str) -> str:
    """Changes with anything that a listener reads only at its start, the user's groups included."""
    settings = (paths.HOST_CONFIG, paths.ENVIRONMENTS, paths.CYCLE_SETTINGS)
    files = (*settings, paths.TOOL, paths.RUNNER_UNIT_TEMPLATE, paths.runner_drop_in(name), Path("/etc/group"))
    return " ".join(map(_file_stamp, files))


def _file_stamp(path: Path) -> str:
    try:
        status = path.stat()
    except OSError:
        return "-"
    return f"{status.st_ino}:{status.st_mtime_ns}"
