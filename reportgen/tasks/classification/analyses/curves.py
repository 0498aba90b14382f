"""What a model does at every threshold, thinned so that size does not grow with rows."""

import numpy as np

from reportgen.arrays import Array, ratio
from reportgen.data.test_set import Run
from reportgen.plots.curves import Curve, Rates
from reportgen.tasks.classification.metrics.catalogue import METRIC
from reportgen.tasks.classification.metrics.counts import LABELS
from reportgen.tasks.classification.metrics.histogram import ScoreHistogram


def curve_of(run: Run, label: int, tally: ScoreHistogram, most: int) -> Curve | None:
    """From the run's tally of that class, in about `most` points."""
    caught, alarms = tally.flagged()
    if not (caught[0] and alarms[0]):
        return None
    used = np.flatnonzero(tally.positives + tally.negatives)
    caught, alarms = caught[used], alarms[used]
    recall, rate, precision = caught / caught[0], alarms / alarms[0], ratio(caught, caught + alarms)
    kept = _evenly_along([recall, rate, precision], most)
    operating = np.full(len(Rates._fields), np.nan)
    if run.can(LABELS):
        counts = run.tally(LABELS).total.of_class(label)
        operating = np.array([METRIC[name].formula(counts) for name in Rates._fields])
    return Curve(
        np.append(-np.inf, tally.edges)[used[kept]],
        Rates(recall[kept], precision[kept], rate[kept]),
        (caught + alarms)[kept],
        Rates(*operating),
        prevalence=float(precision[0]),
        roc_auc=float(METRIC["roc_auc"].formula(tally)),
        average_precision=float(METRIC["average_precision"].formula(tally)),
    )


def _evenly_along(coordinates: list[Array], most: int) -> Array:
    """Points at equal steps of the path's length, with both ends of each long stride."""
    if len(coordinates[0]) <= most:
        return np.arange(len(coordinates[0]))
    travelled = np.cumsum(sum(np.abs(np.diff(axis, prepend=axis[0])) for axis in coordinates))
    after = travelled.searchsorted(np.linspace(0, travelled[-1], most // 2))
    return np.unique(np.clip([*after, *(after - 1), len(travelled) - 1], 0, len(travelled) - 1))
