"""A predicted amount for each row."""

import numpy as np
from numpy.random import Generator

from reportgen.arrays import Array
from reportgen.findings.check import checks_in
from reportgen.tasks.regression import analyses, checks, metrics
from reportgen.tasks.regression.page import RegressionPresenter
from reportgen.tasks.regression.parsing import RegressionParser
from reportgen.tasks.regression.scoring import RegressionScorer
from reportgen.tasks.regression.wording import RegressionWording
from reportgen.tasks.task import Task


def _example(rows: int, skill: float, noise: Generator) -> dict[str, Array]:
    actual = np.linspace(20.25, 40.25, rows)
    return {"y_true": actual, "y_pred": noise.normal(actual, 3 / skill)}


TASK = Task(
    name="regression",
    metrics=metrics.CATALOGUE,
    parser=RegressionParser,
    scorer=RegressionScorer,
    analyses=(analyses.fits, analyses.changes, analyses.target_ranges),
    checks=checks_in(checks),
    wording=RegressionWording,
    presenter=RegressionPresenter,
    example=_example,
    keys=frozenset({"transform"}),
    user_metric=metrics.user_metric,
)
