"""The rule of three, for metrics in which every row has a loss of its own."""

import numpy as np

from reportgen.data import Run
from reportgen.tasks.classification.metrics.base import ROWS_CHANGED, unit_sizes
from reportgen.tasks.classification.tallies import support_of


def share_of_a_few_rows(run: Run) -> float:
    """What three rows weigh among all or, where groups are few, three groups."""
    design = run.test_set.design
    if not (design.weighted or design.grouped):
        return min(ROWS_CHANGED / run.test_set.rows, 1)
    support = support_of(run)
    unit = np.average(unit_sizes(run), weights=support)
    return min(float(ROWS_CHANGED * unit / support.sum()), 1)
