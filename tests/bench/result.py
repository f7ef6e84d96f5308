import statistics
from dataclasses import asdict, dataclass


@dataclass(frozen=True)
class Result:
    name: str
    unit: str
    measured: float
    baseline: float | None
    # The most that `measured` may be. None only informs.
    limit: float | None

    @property
    def met(self):
        return None if self.limit is None else self.measured <= self.limit

    @property
    def ratio(self):
        return self.baseline and self.measured / self.baseline

    def to_json(self):
        return {**asdict(self), "ratio": self.ratio, "met": self.met}

    def row(self):
        figures = ["-" if it is None else f"{it:.3g} {self.unit}" for it in (self.measured, self.baseline, self.limit)]
        return [
            self.name,
            *figures,
            f"{self.ratio:.2f}" if self.ratio else "-",
            {None: "-", True: "met", False: "MISSED"}[self.met],
        ]


def against(name, measured, baseline, times, unit="s"):
    return Result(name, unit, measured, baseline, times and baseline * times)


def medians(rounds, *measures):
    """Take turns, so that a noisy moment hits each measure alike."""
    samples = [[measure() for measure in measures] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*samples, strict=True)]
