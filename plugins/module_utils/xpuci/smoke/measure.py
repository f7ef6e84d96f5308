"""Measurements with their spread, and the comparison with a baseline."""

import contextlib
import statistics
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from .. import paths, store
from ..errors import CannotTellError
from ..findings import Finding, Measurement, Report
from ..spec import checks
from ..spec.judgement import Comparison

SCHEMA = 1
BASELINES = paths.STATE_DIR / "baselines"
DEFAULT_LIMIT_PERCENT = 20
_UNITS = {"compute": "GFLOP/s", "answers": "million/s"}

_ACCEPT = "`sudo xpuci smoke --level full --new-baseline`"


@dataclass(frozen=True)
class _File:
    measurements: list[Measurement]


def summarise(samples: Iterable[Mapping[str, str]]) -> list[Measurement]:
    series: dict[tuple[str, str], list[float]] = {}
    for sample in samples:
        series.setdefault((sample["card"], sample["metric"]), []).append(float(sample["value"]))
    measurements = []
    for (card, metric), values in series.items():
        low, median, high = statistics.quantiles(values, method="inclusive") if len(values) > 1 else values * 3
        device = None if card == "cpu" else card
        measurements.append(Measurement(device, metric, _UNITS.get(metric, "GB/s"), values, median, high - low))
    return measurements


def compare(before: Sequence[Measurement], after: Sequence[Measurement], limit_percent: float) -> list[Comparison]:
    """Pair the measurements up. One is `slower` if it fell past the limit by more than both spreads together."""
    earlier = {entry.key: entry for entry in before}
    rows = []
    for new in after:
        if old := earlier.get(new.key):
            is_slower = new.median < _floor(old, limit_percent) - new.spread
            rows.append(Comparison(new.device, new.metric, new.unit, old.median, new.median, is_slower))
    return rows


def is_waived(measurement: Measurement, report: Report) -> bool:
    """Whether the run left this measurement out on purpose, so that a baseline which has it is no reproach."""
    has_no_copies = checks.PEER.id in report.waived or bool(checks.gaps(report))
    return checks.SPEED.id in report.waived or (measurement.metric == "card-to-card" and has_no_copies)


def against_baseline(runner: str | None, measurements: list[Measurement]) -> Finding:
    try:
        before = _baseline(runner)
    except CannotTellError as error:
        return checks.SPEED.warned("Measured, but the baseline cannot be read.", remedy=str(error))
    rows = compare(before, measurements, DEFAULT_LIMIT_PERCENT)
    if slower := [row.describe() for row in rows if row.slower]:
        return checks.SPEED.warned(
            f"It is slower than its baseline: {slower[0]}.",
            evidence="\n".join(slower),
            remedy=f"Look for other load, heat or a narrow PCIe link. To accept this speed, run {_ACCEPT}.",
        )
    return checks.SPEED.passed("It is no slower than its baseline." if rows else "Measured. There was no baseline.")


def raise_baseline(runner: str | None, measurements: list[Measurement]) -> None:
    """A figure rises once two runs in a row beat it, and only to the lower one, so one lucky run sets no bar."""
    best = {entry.key: entry for entry in _baseline(runner)}
    previous = {entry.key: entry for entry in _read(_last_run(runner))}
    for new in measurements:
        old = best.setdefault(new.key, new)
        proven = min(new, previous.get(new.key, old), key=lambda entry: entry.median)
        # A wider spread would lower the bar although the median rose.
        if proven.median > old.median and _floor(proven) >= _floor(old):
            best[new.key] = proven
    measured = {entry.device for entry in measurements}
    own = {entry.key for entry in _read(_path(runner))}
    _save(_path(runner), [entry for key, entry in best.items() if key in own or entry.device in measured])
    _save(_last_run(runner), measurements)


def replace_baseline(runner: str | None, measurements: list[Measurement]) -> Finding:
    _save(_path(runner), measurements)
    _save(_last_run(runner), measurements)
    return checks.SPEED.passed(f"Measured, and saved as the baseline in {_path(runner)}.")


def _baseline(runner: str | None) -> list[Measurement]:
    """The runner's own figures and, for a card that it took over from another runner, the latest of those."""
    figures: dict[tuple[str | None, str], Measurement] = {}
    for path in sorted(BASELINES.glob("*.json"), key=lambda path: path.stat().st_mtime):
        # Another runner's damaged file is that runner's to report.
        with contextlib.suppress(CannotTellError):
            # The CPU's figures depend on the runner's cores, and those of copies on its other cards.
            figures |= {it.key: it for it in _read(path) if it.device and it.metric != "card-to-card"}
    return list((figures | {entry.key: entry for entry in _read(_path(runner))}).values())


def _floor(measurement: Measurement, limit_percent: float = DEFAULT_LIMIT_PERCENT) -> float:
    return measurement.median * (1 - limit_percent / 100) - measurement.spread


def _path(runner: str | None) -> Path:
    return BASELINES / f"{runner or 'host'}.json"


def _last_run(runner: str | None) -> Path:
    return BASELINES / "last-run" / _path(runner).name


def _read(path: Path) -> list[Measurement]:
    stored = store.read(path, SCHEMA, _File, f"To write it afresh, run {_ACCEPT}.")
    return stored.measurements if stored else []


def _save(path: Path, measurements: list[Measurement]) -> None:
    store.save(path, SCHEMA, asdict(_File(measurements)))
