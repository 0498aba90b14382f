"""Quantile forecasts of normal values, for which every metric's true value has a formula."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.random import Generator
from scipy.signal import lfilter
from scipy.stats import norm

from benchmarks.simulation.scoring import FOR_THE_RECORD, Answers, Question, Target, Trial
from reportgen.arrays import Array
from reportgen.config.loading import make_config
from reportgen.pipeline.run import assess
from reportgen.reading.test_sets.reader import ONLY, read_test_sets
from reportgen.tasks.registry import TASKS, vocabulary
from reportgen.tasks.regression.forecasts import how_it_holds

LEVELS = np.array([0.1, 0.25, 0.5, 0.75, 0.9])
METRICS = ["wis", "pinball", "wape", "coverage@80", "width@80"]
MEAN = 30
COVERS, SELDOM = Target(low=0.92), Target(high=0.06)


def true_values(spread: float) -> dict[str, float]:
    """Of a model that states `spread` times its errors' deviation, which averages 1."""
    stated = spread * norm.ppf(LEVELS)
    pinball = float(np.mean(norm.pdf(stated) + stated * (norm.cdf(stated) - LEVELS)))
    return {
        "wis": 2 * pinball,
        "pinball": pinball,
        "wape": np.sqrt(2 / np.pi) / MEAN,
        "coverage@80": 2 * norm.cdf(stated[-1]) - 1,
        "width@80": 2 * stated[-1],
    }


@dataclass(frozen=True)
class Forecasters:
    """Two equal models with this `spread`, and a third that is right."""

    periods: int
    series: int = 1
    # From one period's error to the next. With any, the config names the time.
    correlation: float = 0
    spread: float = 0.7

    def _noise(self, generator: Generator) -> Array:
        """Of variance 1. With several series, a third of it is shared by those of a period."""
        shape, r = (self.series + 1, self.periods + 50), self.correlation
        paths = lfilter([np.sqrt(1 - r**2)], [1, -r], generator.normal(size=shape))[:, 50:]
        shared = 1 / 3 if self.series > 1 else 0
        return np.ravel(np.sqrt(shared) * paths[0] + np.sqrt(1 - shared) * paths[1:])

    def __call__(self, generator: Generator) -> Answers:
        series, period = np.divmod(np.arange(self.series * self.periods), self.periods)
        actual, common = generator.normal(MEAN, 5, len(period)), self._noise(generator)
        rows = {"id": np.arange(len(period)), "y_true": actual, "series": series, "week": period}
        models = []
        for name, spread in (("a", self.spread), ("b", self.spread), ("right", 1)):
            deviation = generator.uniform(0.5, 1.5, len(period))
            centre = actual + deviation * (common + self._noise(generator)) / np.sqrt(2)
            quantiles = {f"q{at}": centre + spread * deviation * norm.ppf(at) for at in LEVELS}
            models.append({"name": name, "file": pa.table(rows | quantiles)})
        columns = {"time": "week"} if self.correlation else {}
        columns |= {"group": "series"} if self.series > 1 else {}
        config = make_config(
            {"models": models, "metrics": METRICS, "columns": columns}, vocabulary()
        )
        predictions = read_test_sets(config, TASKS)[ONLY]
        assessment = assess(TASKS[predictions.task], config, predictions)
        assessment.tally([])
        (one, equal, right), comparator = assessment.models, assessment.leaderboard.comparator
        truth, best = true_values(self.spread), true_values(1)
        for metric in assessment.choice.shown:
            name, own = metric.name, one.estimate(metric)
            covered = own.width and own.low <= truth[name] <= own.high
            yield Question(name, "value covered", COVERS), bool(covered)
            gap = comparator.compare(right, one, metric).difference
            covered = gap.width and gap.low <= best[name] - truth[name] <= gap.high
            yield Question(name, "gap covered", COVERS), bool(covered)
            clear = comparator.compare(equal, one, metric).clear_gain
            yield Question(name, "false winner", SELDOM), bool(clear)
        faults = [held and held.fault for held in map(how_it_holds, (right, one))]
        yield Question("intervals", "false warning", SELDOM), bool(faults[0])
        yield Question("intervals", "found too narrow", FOR_THE_RECORD), faults[1] == "narrow"


FORECAST_CASES: dict[str, Trial] = {
    "forecast-rows": Forecasters(200),
    "forecast-time": Forecasters(365, correlation=0.5),
    "forecast-time-and-groups": Forecasters(52, series=20, correlation=0.5),
}
