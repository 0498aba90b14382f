"""Two classes, one of which is to be detected, with a threshold on each model's scores."""

import numpy as np
from numpy.random import Generator

from reportgen.arrays import Array
from reportgen.findings.check import checks_in
from reportgen.tasks.binary import analyses, checks
from reportgen.tasks.binary.page import BinaryPresenter
from reportgen.tasks.binary.parsing import BinaryParser
from reportgen.tasks.binary.scoring import BinaryScorer, user_metric
from reportgen.tasks.binary.wording import BinaryWording
from reportgen.tasks.classification import checks as class_checks
from reportgen.tasks.classification.analyses import CLASS_ANALYSES
from reportgen.tasks.classification.classes import CLASS_KEYS
from reportgen.tasks.classification.metrics import classification_metrics
from reportgen.tasks.task import Task


def _example(rows: int, skill: float, noise: Generator) -> dict[str, Array]:
    actual = (np.arange(rows) % 3 == 0).astype(int)
    log_odds = skill * noise.normal(skill * (actual - 0.5)) - np.log(2)
    return {"y_true": actual, "y_score": 1 / (1 + np.exp(-log_odds))}


TASK = Task(
    name="binary",
    metrics=classification_metrics(),
    parser=BinaryParser,
    scorer=BinaryScorer,
    analyses=(
        *CLASS_ANALYSES,
        analyses.calibration,
        analyses.curves,
        analyses.operation,
        analyses.matched,
    ),
    checks=checks_in(class_checks, checks),
    wording=BinaryWording,
    presenter=BinaryPresenter,
    example=_example,
    keys=CLASS_KEYS | {"prevalence", "threshold_for", "threshold", "validation"},
    refusals={
        "ordered": "`ordered` is for a multiclass task, and this one is binary. Remove it, or "
        "remove `task`."
    },
    user_metric=user_metric,
)
