"""The file that node_exporter's textfile collector reads: each runner's state, its cards' health, and versions."""

from __future__ import annotations

import contextlib
import sys
from collections.abc import Collection, Iterator, Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path

from .. import __version__, file_locks, paths, store
from ..doctor.versions import stack_versions
from ..errors import CannotTellError
from ..findings import Report
from ..health import record, standing, verdict
from ..health.verdict import Verdict
from ..render.text import one_line
from ..spec import config
from .state import Phase

FOLDER = paths.STATE_DIR / "metrics"
SCHEMA = 1
MAX_LABEL_LENGTH = 200
# A metric's name, its labels and its value.
_Sample = tuple[str, dict[str, str], float]

_METRICS = {
    "xpuci_runner_state": ("gauge", "1 for the state that the runner is in."),
    "xpuci_runner_reason_info": ("gauge", "Why the runner is in its state, if it has a reason."),
    "xpuci_runner_healthy": ("gauge", "1 if the runner's last hardware check passed, and it is not quarantined."),
    "xpuci_runner_update_failed": ("gauge", "1 if the runner could not update itself, and still has that version."),
    "xpuci_card_healthy": ("gauge", "1 if the card has no failed check that keeps it from jobs."),
    "xpuci_check_failed": ("gauge", "1 for each finding that failed, and has not passed since."),
    "xpuci_check_could_not_run": ("gauge", "1 if the runner's last hardware check could not run. No card is blamed."),
    "xpuci_last_check_timestamp_seconds": ("gauge", "When the runner's hardware was last checked."),
    "xpuci_jobs_total": ("counter", "Jobs that the runner has finished, by result."),
    "xpuci_lost_contact_total": ("counter", "Listeners that were started afresh because their polls of GitHub failed."),
    "xpuci_version_info": ("gauge", "The installed version of each part of the stack."),
}


@dataclass(frozen=True)
class RunnerSample:
    """What is None keeps the value that was last published."""

    name: str
    state: Phase
    reason: str = ""
    cards: tuple[str, ...] = ()
    report: Report | None = None
    checked_at: float | None = None
    jobs: Mapping[str, int] | None = None
    update_failed: bool | None = None
    lost_contacts: int | None = None


@dataclass
class _Entry:
    """What a runner last published. The verdict on its cards is not kept here, but read from their records."""

    state: Phase
    reason: str = ""
    cards: list[str] = field(default_factory=list)
    # Of the last check.
    healthy: bool | None = None
    could_not_run: bool = False
    failures: list[list[str]] = field(default_factory=list)
    checked_at: float | None = None
    jobs: dict[str, int] = field(default_factory=dict)
    update_failed: bool | None = None
    lost_contacts: int | None = None

    def __post_init__(self) -> None:
        if any(len(failure) != 2 for failure in self.failures):
            raise ValueError("a failure is not a check and a card")

    def note(self, report: Report) -> None:
        self.healthy = report.healthy
        self.could_not_run = verdict.of_gate(report) is Verdict.UNCHECKED
        failures = [] if self.could_not_run else report.failures
        self.failures = [[it.id, it.device or ""] for it in failures if it.id != standing.VERDICT.id]


@dataclass
class _Entries:
    runners: dict[str, _Entry] = field(default_factory=dict)


def publish(sample: RunnerSample, folder: Path | None = None) -> None:
    with _best_effort(), _runners(folder or FOLDER) as runners:
        entry = runners.setdefault(sample.name, _Entry(sample.state))
        entry.state, entry.reason, entry.cards = sample.state, sample.reason, list(sample.cards)
        if sample.report is not None:
            entry.note(sample.report)
        if sample.checked_at is not None:
            entry.checked_at = sample.checked_at
        if sample.jobs is not None:
            entry.jobs = dict(sample.jobs)
        if sample.update_failed is not None:
            entry.update_failed = sample.update_failed
        if sample.lost_contacts is not None:
            entry.lost_contacts = sample.lost_contacts


def checked_by_hand(name: str, report: Report) -> None:
    """The runner may be drained or stopped, and then publishes nothing itself."""
    with _best_effort(), _runners(FOLDER) as runners:
        if name in runners:
            runners[name].note(report)


def forget(name: str) -> None:
    if FOLDER.is_dir():
        with _best_effort(), _runners(FOLDER) as runners:
            runners.pop(name, None)


def render(runners: Mapping[str, _Entry], versions: Mapping[str, str], waived: Collection[str]) -> str:
    # Keyed by labels, because the collector drops a whole file that has one series twice.
    series: dict[str, dict[str, float]] = {name: {} for name in _METRICS}
    for runner, entry in sorted(runners.items()):
        for name, labels, value in _samples(runner, entry, waived):
            series[name][_labels({"runner": runner, **labels})] = value
    for part, version in versions.items():
        series["xpuci_version_info"][_labels({"part": part, "version": version})] = 1
    lines = []
    for name, (kind, description) in _METRICS.items():
        if series[name]:
            lines += [f"# HELP {name} {description}", f"# TYPE {name} {kind}"]
            lines += [f"{name}{{{labels}}} {int(value)}" for labels, value in series[name].items()]
    return "".join(f"{line}\n" for line in lines)


def _samples(runner: str, entry: _Entry, waived: Collection[str]) -> Iterator[_Sample]:
    # The reason is a series of its own: rewording it must not restart an alert's timer.
    yield "xpuci_runner_state", {"state": entry.state.value}, 1
    if entry.reason:
        yield "xpuci_runner_reason_info", {"reason": entry.reason}, 1
    yield from _health_samples(runner, entry, waived)
    if entry.update_failed is not None:
        yield "xpuci_runner_update_failed", {}, entry.update_failed
    if entry.lost_contacts is not None:
        yield "xpuci_lost_contact_total", {}, entry.lost_contacts
    if entry.checked_at is not None:
        yield "xpuci_last_check_timestamp_seconds", {}, entry.checked_at
    for result, count in sorted(entry.jobs.items()):
        yield "xpuci_jobs_total", {"result": result}, count


def _health_samples(runner: str, entry: _Entry, waived: Collection[str]) -> Iterator[_Sample]:
    standings = standing.of(runner, entry.cards, waived)
    is_fit = all(card.is_fit for card in standings)
    if entry.healthy is None and is_fit:
        return
    yield "xpuci_runner_healthy", {}, bool(entry.healthy) and is_fit and entry.state is not Phase.QUARANTINED
    yield "xpuci_check_could_not_run", {}, entry.could_not_run
    for check, address in entry.failures:
        yield "xpuci_check_failed", {"check": check, "card": address}, 1
    for card in standings:
        address = "" if record.is_cpu(card.subject) else card.subject
        if address and not card.unreadable:
            yield "xpuci_card_healthy", {"card": address}, not card.faults
        for fault in card.faults:
            yield "xpuci_check_failed", {"check": fault.check, "card": address}, 1


def _labels(labels: Mapping[str, str]) -> str:
    def quoted(value: str) -> str:
        return one_line(value)[:MAX_LABEL_LENGTH].replace("\\", "\\\\").replace('"', '\\"')

    return ",".join(f'{name}="{quoted(value)}"' for name, value in labels.items())


@contextlib.contextmanager
def _runners(folder: Path) -> Iterator[dict[str, _Entry]]:
    """Yield every runner's last sample, then write them out. The host's runners take turns."""
    with file_locks.exclusive(folder / "lock"):
        entries = _read_entries(folder / "runners.json")
        yield entries.runners
        store.save(folder / "runners.json", SCHEMA, asdict(entries))
        text = render(entries.runners, {**stack_versions(), "xpuci": __version__}, _waived())
        store.write_atomically(folder / "xpuci.prom", text.encode())


def _read_entries(path: Path) -> _Entries:
    try:
        return store.read(path, SCHEMA, _Entries, "") or _Entries()
    except store.LaterSchemaError:
        raise
    except CannotTellError:
        # It holds nothing of its own: each runner publishes again at its next check.
        print(f"xpuci: {path} could not be read, and is written afresh.", file=sys.stderr)
        return _Entries()


def _waived() -> tuple[str, ...]:
    # A damaged host.json is the very reason that a runner may have to publish.
    with contextlib.suppress(CannotTellError):
        return (config.load() or config.HostConfig()).waived
    return ()


@contextlib.contextmanager
def _best_effort() -> Iterator[None]:
    """A full disk must not stop a runner. The alert on the last check's age shows that the file is stale."""
    try:
        yield
    except (OSError, store.LaterSchemaError) as error:
        print(f"xpuci: The metrics could not be written: {error}", file=sys.stderr)
