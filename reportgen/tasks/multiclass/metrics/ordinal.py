"""Metrics of how far a prediction lies from the actual class. Abstentions are left out."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np

from reportgen.arrays import Array, ratio
from reportgen.data import Accumulator, Additive, Chunk, Design, Run
from reportgen.inference.evidence import Evidence
from reportgen.metrics.metric import Metric
from reportgen.metrics.tally import Tallied, Tally
from reportgen.tasks.classification.metrics.base import rule_of_three_needs
from reportgen.tasks.classification.tallies import needs_labels
from reportgen.tasks.multiclass.metrics.few_rows import share_of_a_few_rows


@dataclass(frozen=True, eq=False)
class DistanceTally(Tally):
    """Rows by actual and by predicted class, and sums of their distances to the powers 1 and 2."""

    additive = ("actual", "predicted", "distances")
    actual: Array
    predicted: Array
    distances: Array
    scale: Array

    @property
    def rows(self) -> Array:
        return np.asarray(self.actual.sum(-1))

    def observed(self, power: int) -> Array:
        return ratio(self.distances[..., power - 1], self.rows)

    def by_chance(self, power: int) -> Array:
        """The same mean, were the predictions shuffled among the rows."""
        shares = [ratio(rows, self.rows[..., None]) for rows in (self.actual, self.predicted)]
        if power == 2:
            means = [share @ self.scale for share in shares]
            spreads = (
                np.vecdot(share, (self.scale - mean[..., None]) ** 2)
                for share, mean in zip(shares, means, strict=True)
            )
            return np.asarray(sum(spreads) + (means[0] - means[1]) ** 2)
        # A gap between neighbours is crossed where just one of the two classes lies below it.
        order = np.argsort(self.scale)
        actual, predicted = (share[..., order].cumsum(-1)[..., :-1] for share in shares)
        crossed = actual * (1 - predicted) + predicted * (1 - actual)
        return np.asarray(crossed @ np.diff(self.scale[order]))


def distance(chunk: Chunk) -> Array:
    """From each row's actual class to its predicted one. NaN where the model abstains."""
    scale = np.append(chunk.setting.scale, np.nan)
    return np.asarray(np.abs(scale[chunk.output["predicted"]] - scale[chunk.actual]))


def _tally_distances(chunk: Chunk) -> Tallied[DistanceTally]:
    classes, far = chunk.setting, np.nan_to_num(distance(chunk))
    answered = chunk.output["predicted"] < classes.count
    actual, predicted = (
        chunk.count(labels, classes.width, answered)[:, : classes.count]
        for labels in (chunk.actual, chunk.output["predicted"])
    )
    sums = np.column_stack([chunk.total(far), chunk.total(far**2)])
    return Tallied.from_blocks(DistanceTally(actual, predicted, sums, classes.scale))


DISTANCES = Additive(_tally_distances, needs_labels)


def _kappa(power: int, tally: DistanceTally) -> Array:
    return 1 - ratio(tally.observed(power), tally.by_chance(power))


@dataclass(frozen=True, eq=False)
class OrdinalMetric(Metric):
    # What a distance is raised to.
    power: int = 1

    def resolved(self, setting: Any) -> Self:
        """It leaves out the rows that are handed over, so handing over the hard ones buys it."""
        return self if setting.abstain is None else replace(self, guard="answered")

    def needs(self, design: Design) -> list[Accumulator[Any]]:
        return [self.accumulator, *rule_of_three_needs(design)]

    def refined(self, run: Run, evidence: Evidence) -> Evidence:
        """A few more rows might have been blunders, each with half of the largest loss.

        With the loss of a mere guess, quadratic kappa covers 82% where 2% of rows are blunders.
        """
        tally = run.tally(DISTANCES).total
        added = share_of_a_few_rows(run) * tally.rows * np.ptp(tally.scale) ** np.array([1, 2]) / 2
        move = self.compute(replace(tally, distances=tally.distances + added)) - evidence.value
        return replace(evidence, rule_of_three=np.array([[move]]))


_ordinal = partial(OrdinalMetric, accumulator=DISTANCES, needs_key="ordered")
_weighted_kappa = partial(
    _ordinal,
    chance=0,
    range="-1 to 1",
    undefined="the predictions and the actual values are all one class",
)

KAPPAS = (
    _weighted_kappa(
        name="linear_kappa",
        label="Linear kappa",
        meaning="Agreement beyond chance on ordered classes, where an error counts by its "
        "distance: 0 is chance, 1 is perfect.",
        formula=partial(_kappa, 1),
        synonyms=("linear_weighted_kappa", "linearly_weighted_kappa", "kappa_linear", "lwk"),
        also_called="linearly weighted kappa",
    ),
    _weighted_kappa(
        name="quadratic_kappa",
        label="Quadratic kappa",
        meaning="Agreement beyond chance on ordered classes, where an error counts by the square "
        "of its distance: 0 is chance, 1 is perfect.",
        formula=partial(_kappa, 2),
        power=2,
        synonyms=(
            *("quadratic_weighted_kappa", "quadratically_weighted_kappa", "kappa_quadratic"),
            *("qwk", "qw_kappa"),
        ),
        also_called="quadratic weighted kappa, QWK",
    ),
)
METRICS = (
    *KAPPAS,
    _ordinal(
        name="mae",
        label="MAE",
        meaning="The average distance from the predicted class to the actual one, where classes "
        "are ordered.",
        formula=partial(DistanceTally.observed, power=1),
        better="lower",
        range="0 and up",
        undefined="no row is answered",
        synonyms=("mean_absolute_error",),
        also_called="mean absolute error",
    ),
)
NAMES = {metric.name for metric in METRICS}
