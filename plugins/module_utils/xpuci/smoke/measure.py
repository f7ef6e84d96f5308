"""Measurements with their spread, and the comparison with a baseline."""

import contextlib
import statistics
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from .. import paths, store
from ..errors import CannotTellError
from ..findings import Finding, Report
from . import checks

SCHEMA = 1
BASELINES = paths.STATE_DIR / "baselines"
DEFAULT_LIMIT_PERCENT = 20
_UNITS = {"compute": "GFLOP/s", "answers": "million/s"}

_ACCEPT = "`sudo xpuci smoke --level full --new-baseline`"

Measurement = dict[str, Any]


@dataclass(frozen=True)
class _Figure:
    """A measurement as it is stored."""

    device: str | None
    metric: str
    unit: str
    samples: list[float]
    median: float
    spread: float


@dataclass(frozen=True)
class _Figures:
    measurements: list[_Figure]


def summarise(samples: Iterable[Mapping[str, str]]) -> list[Measurement]:
    """The spread is the range of the middle half of the samples."""
    series: dict[tuple[str, str], list[float]] = {}
    for sample in samples:
        series.setdefault((sample["card"], sample["metric"]), []).append(float(sample["value"]))
    measurements = []
    for (card, metric), values in series.items():
        low, median, high = statistics.quantiles(values, method="inclusive") if len(values) > 1 else values * 3
        subject = {"device": None if card == "cpu" else card, "metric": metric, "unit": _UNITS.get(metric, "GB/s")}
        measurements.append({**subject, "samples": values, "median": median, "spread": high - low})
    return measurements


def compare(before: Sequence[Measurement], after: Sequence[Measurement], limit_percent: float) -> list[dict[str, Any]]:
    """Pair the measurements up. One is `slower` if it fell past the limit by more than both spreads together."""
    earlier = {(entry["device"], entry["metric"]): entry for entry in before}
    rows = []
    for new in after:
        if old := earlier.get((new["device"], new["metric"])):
            floor = old["median"] * (1 - limit_percent / 100) - old["spread"] - new["spread"]
            medians = {"before": old["median"], "after": new["median"], "slower": new["median"] < floor}
            rows.append({key: new[key] for key in ("device", "metric", "unit")} | medians)
    return rows


def is_waived(measurement: Measurement, report: Report) -> bool:
    """Whether the run left this measurement out on purpose, so that a baseline which has it is no reproach."""
    waived = report.facts.get("waived", [])
    has_no_copies = checks.PEER.id in waived or bool(checks.gaps(report))
    return checks.SPEED.id in waived or (measurement["metric"] == "card-to-card" and has_no_copies)


def describe(row: Mapping[str, Any]) -> str:
    return f"{row['device'] or 'CPU'} {row['metric']} fell from {row['before']:.4g} to {row['after']:.4g} {row['unit']}"


def against_baseline(runner: str | None, measurements: list[Measurement]) -> Finding:
    try:
        before = _baseline(runner)
    except CannotTellError as error:
        return checks.SPEED.warned("Measured, but the baseline cannot be read.", remedy=str(error))
    rows = compare(before, measurements, DEFAULT_LIMIT_PERCENT)
    if slower := [describe(row) for row in rows if row["slower"]]:
        return checks.SPEED.warned(
            f"It is slower than its baseline: {slower[0]}.",
            evidence="\n".join(slower),
            remedy=f"Look for other load, heat or a narrow PCIe link. To accept this speed, run {_ACCEPT}.",
        )
    return checks.SPEED.passed("It is no slower than its baseline." if rows else "Measured. There was no baseline.")


def raise_baseline(runner: str | None, measurements: list[Measurement]) -> None:
    """A figure rises once two runs in a row beat it, and only to the lower one, so one lucky run sets no bar."""
    best = {_key(entry): entry for entry in _baseline(runner)}
    previous = {_key(entry): entry for entry in _read(_last_run(runner))}
    for new in measurements:
        old = best.setdefault(_key(new), new)
        proven = min(new, previous.get(_key(new), old), key=lambda entry: float(entry["median"]))
        # A wider spread would lower the bar although the median rose.
        if proven["median"] > old["median"] and _floor(proven) >= _floor(old):
            best[_key(new)] = proven
    measured = {entry["device"] for entry in measurements}
    own = {_key(entry) for entry in _read(_path(runner))}
    _save(_path(runner), [entry for key, entry in best.items() if key in own or entry["device"] in measured])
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
            figures |= {_key(it): it for it in _read(path) if it["device"] and it["metric"] != "card-to-card"}
    return list((figures | {_key(entry): entry for entry in _read(_path(runner))}).values())


def _key(measurement: Measurement) -> tuple[str | None, str]:
    return measurement["device"], measurement["metric"]


def _floor(measurement: Measurement) -> float:
    return float(measurement["median"] * (1 - DEFAULT_LIMIT_PERCENT / 100) - measurement["spread"])


def _path(runner: str | None) -> Path:
    return BASELINES / f"{runner or 'host'}.json"


def _last_run(runner: str | None) -> Path:
    return BASELINES / "last-run" / _path(runner).name


def _read(path: Path) -> list[Measurement]:
    stored = store.read(path, SCHEMA, _Figures, f"To write it afresh, run {_ACCEPT}.")
    return [asdict(figure) for figure in stored.measurements] if stored else []


def _save(path: Path, measurements: list[Measurement]) -> None:
    store.save(path, SCHEMA, {"measurements": measurements})
