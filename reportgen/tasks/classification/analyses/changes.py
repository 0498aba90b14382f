"""The rows that a classifier fixed and broke, by actual class."""

from operator import attrgetter

import numpy as np

from reportgen.arrays import Array
from reportgen.data.chunk import Chunk
from reportgen.evaluation.assessment import Analysis
from reportgen.evaluation.changes import RowLoss
from reportgen.tasks.classification.classes import classes_of
from reportgen.tasks.classification.metrics.base import needs_labels


def _is_wrong(chunk: Chunk) -> Array:
    return np.asarray(chunk.output["predicted"] != chunk.actual).view(np.int8)


changes = Analysis(
    RowLoss(
        _is_wrong,
        severity=lambda mistakes: classes_of(mistakes).sureness(mistakes),
        stratum=attrgetter("actual"),
        shown=lambda classes, label: classes.names[label],
        requires=needs_labels,
    ),
    needs=(),
)
