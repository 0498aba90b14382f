"""How badly a classifier did on each row."""

import numpy as np

from reportgen.arrays import Array, rows_by_code
from reportgen.data import Chunk, bottom_k
from reportgen.metrics.metric import Metric
from reportgen.tasks.classification.classes import classes_of
from reportgen.tasks.classification.metrics.base import RankingMetric

ROWS_TO_RANK_AMONG = 5000


def row_loss(metric: Metric, chunk: Chunk) -> Array:
    """From the outputs that the metric uses: the order of scores, probabilities, or labels."""
    if metric.uses_scores and "scores" in chunk.output:
        ranks = isinstance(metric, RankingMetric) or not chunk.output.probabilities
        return _outranked(chunk) if ranks else classes_of(chunk).brier(chunk)
    return np.asarray(chunk.output["predicted"] != chunk.actual, float)


def _outranked(chunk: Chunk) -> Array:
    """The share of other classes' rows that score higher for the row's own class."""
    classes, loss = classes_of(chunk), np.zeros(chunk.size)
    some = bottom_k(chunk, ROWS_TO_RANK_AMONG, [np.arange(chunk.size)], [])
    for label, rows in enumerate(rows_by_code(chunk.actual, classes.width)):
        if len(rows) and (some.actual != label).any():
            others = np.sort(classes.class_scores(some, label)[some.actual != label])
            scores = classes.class_scores(chunk, label)[rows]
            below = others.searchsorted(scores, "left") + others.searchsorted(scores, "right")
            loss[rows] = 1 - below / (2 * len(others))
    return loss
