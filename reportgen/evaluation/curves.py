"""What a model does at every threshold, thinned so that size does not grow with rows."""

from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Array, ratio
from reportgen.evaluation.runs import Run
from reportgen.metrics.batch import Batch
from reportgen.metrics.catalogue import CATALOGUE
from reportgen.metrics.distributions import Axis, Grid
from reportgen.metrics.ranking import Ranking, ScoreTally

MOST_POINTS = 400
SCORE_BINS = 40
PREVIEW_ROWS = 100_000


@dataclass(frozen=True, eq=False)
class Curve:
    """Points in order of rising threshold. The first threshold is minus infinity."""

    thresholds: Array
    recall: Array
    false_positive_rate: Array
    precision: Array
    flagged: Array
    prevalence: float
    roc_auc: float
    average_precision: float


@dataclass(frozen=True, eq=False)
class ScoreSpread:
    edges: Array
    negatives: Array
    positives: Array


def ranking_of(run: Run) -> Ranking:
    return Ranking() if run.setting.task == "binary" else Ranking("each class")


def average_precisions(run: Run) -> Array:
    return CATALOGUE["average_precision"].formula(run.tally(ranking_of(run)).total)


def curve(run: Run, label: int, most: int = MOST_POINTS) -> Curve | None:
    column = 0 if run.setting.task == "binary" else label
    tally: ScoreTally = run.tally(ranking_of(run)).total.column(column)
    caught, alarms = tally.flagged()
    if not (caught[0] and alarms[0]):
        return None
    used = np.flatnonzero(tally.positives + tally.negatives)
    caught, alarms = caught[used], alarms[used]
    recall, rate, precision = caught / caught[0], alarms / alarms[0], ratio(caught, caught + alarms)
    kept = _evenly_along([recall, rate, precision], most)
    return Curve(
        np.append(-np.inf, tally.edges)[used[kept]],
        recall[kept],
        rate[kept],
        precision[kept],
        (caught + alarms)[kept],
        prevalence=float(precision[0]),
        roc_auc=float(CATALOGUE["roc_auc"].formula(tally)),
        average_precision=float(CATALOGUE["average_precision"].formula(tally)),
    )


def operating(run: Run, label: int) -> tuple[float | None, ...]:
    counts, names = run.labels.of_class(label), ("recall", "precision", "false_positive_rate")
    values = (float(CATALOGUE[name].formula(counts)) for name in names)
    return tuple(None if np.isnan(value) else value for value in values)


def cut_behind_labels(run: Run) -> float | None:
    """The threshold that a binary model's own labels amount to, if they follow its scores."""
    batch = run.batch
    if batch.scores is None or batch.predicted is None or batch.scores.ndim > 1:
        return None
    flagged = batch.predicted == batch.setting.positive
    lowest = float(batch.scores.min(where=flagged, initial=np.inf))
    return lowest if batch.scores.max(where=~flagged, initial=-np.inf) < lowest < np.inf else None


def _evenly_along(coordinates: list[Array], most: int) -> Array:
    """Points at equal steps of the path's length, with both ends of each long stride."""
    if len(coordinates[0]) <= most:
        return np.arange(len(coordinates[0]))
    travelled = np.cumsum(sum(np.abs(np.diff(own, prepend=own[0])) for own in coordinates))
    after = travelled.searchsorted(np.linspace(0, travelled[-1], most // 2))
    return np.unique(np.clip([*after, *(after - 1), len(travelled) - 1], 0, len(travelled) - 1))


def preview(values: Array) -> Array:
    """Enough of the values to set an axis by."""
    return values if len(values) <= PREVIEW_ROWS else values[:: len(values) // PREVIEW_ROWS]


def _score(batch: Batch) -> Array:
    assert batch.scores is not None
    return batch.scores


def _is_positive(batch: Batch) -> Array:
    return np.asarray(batch.actual == batch.setting.positive, float)


def score_grid(run: Run) -> Grid:
    low, high = 0.0, 1.0
    if not run.batch.probabilities:
        scores = _score(run.batch)
        low, high = float(scores.min()), float(scores.max())
    margin = (abs(low) or 1) / 2 if low == high else 0
    axis = Axis(low - margin, high + margin, SCORE_BINS)
    return Grid(_score, axis, _is_positive, Axis(0, 1, 2))


def score_spread(run: Run) -> ScoreSpread:
    grid = score_grid(run)
    return ScoreSpread(grid.x_axis.edges(), *run.tally(grid).total.rows)
