"""A predicted amount for each row, or quantiles of it."""

import numpy as np
from numpy.random import Generator

from reportgen.arrays import Array
from reportgen.findings.check import checks_in
from reportgen.tasks.regression import analyses, checks, forecast_checks, metrics
from reportgen.tasks.regression.forecasts import forecasts
from reportgen.tasks.regression.page import RegressionPresenter
from reportgen.tasks.regression.parsing import RegressionParser
from reportgen.tasks.regression.scoring import RegressionScorer
from reportgen.tasks.regression.wording import RegressionWording
from reportgen.tasks.task import Task


def _example(rows: int, skill: float, noise: Generator) -> dict[str, Array]:
    actual = np.linspace(20.25, 40.25, rows)
    predicted, reach = noise.normal(actual, 3 / skill), 1.28 * 3 / skill
    quantiles = {"p10": predicted - reach, "p50": predicted, "p90": predicted + reach}
    return {"y_true": actual, "y_pred": predicted, **quantiles}


TASK = Task(
    name="regression",
    metrics=metrics.CATALOGUE,
    parser=RegressionParser,
    scorer=RegressionScorer,
    analyses=(analyses.fits, analyses.changes, analyses.target_ranges, forecasts),
    checks=checks_in(checks, forecast_checks),
    wording=RegressionWording,
    presenter=RegressionPresenter,
    example=_example,
    keys=frozenset({"transform"}),
    user_metric=metrics.user_metric,
)
