"""How much more the rows of a slice must count for a loss there to undo a gain on all rows."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from reportgen.data import Accumulator, Chunk, Fill, Grouping, Sample, gather
from reportgen.evaluation.leaderboard import merit
from reportgen.evaluation.model import EvaluatedModel
from reportgen.evaluation.slices import Slice
from reportgen.metrics.metric import Metric

WEIGHTS = (1, 1.2, 1.5, 2, 3, 4.5, 7, 10, 20, 50, 100, 300, 1000)


@dataclass(frozen=True)
class Upweighted(Accumulator[Any]):
    """Another accumulator's tally, with the rows of some slices counting so many times."""

    inner: Accumulator[Any]
    by: Grouping
    codes: tuple[int, ...]
    weight: float

    def plan(self, sample: Sample) -> Fill[Any]:
        return partial(self._fill, self.inner.plan(sample))

    def _fill(self, fill: Fill[Any], chunk: Chunk) -> Any:
        times = np.where(np.isin(self.by.codes(chunk), self.codes), self.weight, 1.0)
        return fill(replace(chunk, weight=times if chunk.weight is None else times * chunk.weight))


def break_even_weight(
    model: EvaluatedModel, baseline: EvaluatedModel, metric: Metric, parts: list[Slice]
) -> float | None:
    """The parts are of one column. None where the model has no lead to undo, or none undoes it."""
    by = model.design.slicing(parts[0].columns)
    codes = tuple(by.names.index(part.value) for part in parts)
    tallies = [Upweighted(metric.accumulator, by, codes, weight) for weight in WEIGHTS]

    def merits(each: EvaluatedModel) -> list[float]:
        runs = list(each.runs.values())
        gather(runs, tallies)
        values = ([metric.compute(run.tally(tally).total) for run in runs] for tally in tallies)
        return [merit(metric, float(np.mean(of_runs))) for of_runs in values]

    gains = np.subtract(merits(model), merits(baseline))
    first = int(np.argmax(gains <= 0))
    if first == 0:
        return None
    around = [first, first - 1]
    return float(np.exp(np.interp(0, gains[around], np.log(WEIGHTS)[around])))
