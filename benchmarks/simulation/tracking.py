"""Histories and sweeps of models that are right or wrong on each row, with known accuracies."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.random import Generator
from scipy.special import ndtri

from benchmarks.simulation.scoring import FOR_THE_RECORD, Answers, Question, Target, Trial
from reportgen.arrays import Array
from reportgen.config.loading import make_config
from reportgen.evaluation.assessment import Assessment
from reportgen.evaluation.model import tally_needs
from reportgen.evaluation.tracking.history import history
from reportgen.evaluation.tracking.sweep import sweep
from reportgen.pipeline.run import assess
from reportgen.reading.test_sets.reader import read_test_sets
from reportgen.tasks.registry import TASKS, vocabulary

ACCURACY, RETRAINING, DROP = 0.85, 0.004, 0.04
# How much of a row's difficulty all models share. A step then has an error of 0.4 points.
SHARED = 0.96
SELDOM = Target(high=0.06)


def right_or_wrong(generator: Generator, accuracies: Array, harder: Array) -> Array:
    """A row for each model. `harder` shifts the difficulty of each test row."""
    own = generator.standard_normal((len(accuracies), len(harder)))
    difficulty = SHARED**0.5 * generator.standard_normal(len(harder)) + (1 - SHARED) ** 0.5 * own
    return np.asarray(difficulty + harder < ndtri(accuracies)[:, None])


def table(right: Array, ids: Array) -> pa.Table:
    actual = ids % 2
    return pa.table(
        {"id": ids, "y_true": actual, "y_pred": np.where(right[ids], actual, 1 - actual)}
    )


def assessed(models: list[dict[str, Any]], **keys: Any) -> Assessment:
    """Read as any report is, with only the tallies that these questions take."""
    config = make_config({"models": models, "metrics": ["accuracy"], **keys}, vocabulary())
    (predictions,) = read_test_sets(config, TASKS).values()
    assessment = assess(TASKS[predictions.task], config, predictions)
    needs = [*assessment.metrics, *assessment.scorer.needs]
    assessment.per_model(lambda model: tally_needs([model], needs))
    return assessment


@dataclass(frozen=True)
class Versions:
    """Equal recipes, each trained once. With `drop`, those from some version on are worse."""

    versions: int
    drop: bool = False
    # Whether half of the rows are swapped for harder ones at some version.
    changes: bool = False
    rows: int = 3000

    def __call__(self, generator: Generator) -> Answers:
        at, version = generator.integers(1, self.versions), np.arange(self.versions)
        accuracies = generator.normal(ACCURACY - DROP * self.drop * (version >= at), RETRAINING)
        half = self.rows // 2
        right = right_or_wrong(generator, accuracies, np.repeat([0, 0, 0.5], half))
        starts = half * self.changes * (version >= at)
        models = [
            {"name": str(n), "file": table(right[n], starts[n] + np.arange(self.rows))}
            for n in version
        ]
        found = assessed(models, history=True)[history]
        assert found
        flagged, row = [fall.version for fall in found.falls], f"{self.versions} versions"
        if self.drop:
            yield Question(row, "at the exact version", Target(low=0.9)), flagged == [str(at)]
        else:
            yield Question(row, "false regression", SELDOM), bool(flagged)


@dataclass(frozen=True)
class Search:
    """A random search of four parameters. The rate, on a log scale, adds a hump of this height."""

    hump: float = 0
    runs: int = 40
    rows: int = 3000

    def __call__(self, generator: Generator) -> Answers:
        power = generator.uniform(-4, 0, self.runs)
        params = {
            "rate": 10**power,
            "depth": generator.integers(2, 12, self.runs),
            "subsample": generator.uniform(0.5, 1, self.runs),
            "booster": generator.choice(["tree", "dart", "linear"], self.runs),
        }
        accuracies = ACCURACY - self.hump * ((power + 2) / 2) ** 2
        right = right_or_wrong(generator, accuracies, np.zeros(self.rows))
        models = [
            {
                "name": str(n),
                "file": table(right[n], np.arange(self.rows)),
                "params": {name: str(values[n]) for name, values in params.items()},
            }
            for n in range(self.runs)
        ]
        found = assessed(models)[sweep]
        assert found
        value, low, high = (
            x or 0 for x in (found.expected.value, found.expected.low, found.expected.high)
        )
        truth, row = accuracies[int(found.leader)], f"{self.runs} runs"
        clear = {each.name for each in found.parameters if each.clear}
        yield Question(row, "`expected` covers", Target(low=0.92)), low <= truth <= high
        # The mean of these is in points, as every rate is printed times 100.
        yield Question(row, "its bias", Target(-0.003, 0.003, of_share=False)), value - truth
        yield (
            Question(row, "the leader's own bias", Target(-1, 1, of_share=False)),
            found.values[found.leader] - truth,
        )
        yield (
            Question(row, "an idle parameter is clear", SELDOM),
            bool(clear - {"rate" * bool(self.hump)}),
        )
        if self.hump:
            yield Question(row, "the rate is clear", FOR_THE_RECORD), "rate" in clear


TRACKING_CASES: dict[str, Trial] = {
    **{f"history-flat-{n}": Versions(n) for n in (5, 12, 30, 100)},
    **{f"history-changed-{n}": Versions(n, changes=True) for n in (5, 12, 30, 100)},
    **{f"history-drop-{n}": Versions(n, drop=True) for n in (12, 30)},
    "sweep-equal": Search(),
    "sweep-hump": Search(hump=0.03),
}
