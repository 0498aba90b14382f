"""Whether probabilities can be taken at their word (CORP: Dimitriadis, Gneiting and Jordan)."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from reportgen.arrays import Array
from reportgen.data.chunk import Chunk
from reportgen.data.test_set import Run
from reportgen.evaluation.assessment import Analysis, Assessment
from reportgen.evaluation.measuring import value_of
from reportgen.evaluation.model import EvaluatedModel
from reportgen.metrics.distributions import extent_of
from reportgen.plots.reliability import ReliabilityCurve
from reportgen.tasks.classification.classes import classes_of
from reportgen.tasks.classification.metrics.catalogue import METRIC
from reportgen.tasks.classification.metrics.histogram import RankedScores, ScoreHistogram
from reportgen.tasks.classification.metrics.probabilities import needs_forecast

BRIER = METRIC["brier"]


@dataclass(frozen=True)
class BrierSplit:
    """Brier score = miscalibration - discrimination + uncertainty."""

    miscalibration: float
    discrimination: float
    uncertainty: float

    @property
    def brier(self) -> float:
        return self.miscalibration - self.discrimination + self.uncertainty


@dataclass(frozen=True, eq=False)
class Calibration:
    """Of one model. Only a featured one has a curve."""

    split: BrierSplit | None
    curve: ReliabilityCurve | None


def _stated(chunk: Chunk) -> Array:
    return classes_of(chunk).forecast(chunk)[1]


STATED_RANGE = extent_of(_stated, needs_forecast)


def calibration_of(
    classes: RankedScores, forecast: RankedScores
) -> Analysis[dict[str, Calibration]]:
    """From the scores of the classes that the Brier score adds up, and those of the forecast."""

    def of_model(assessment: Assessment, model: EvaluatedModel) -> Calibration:
        run, split = assessment.median_run(model), None
        if model.can(BRIER.accumulator):
            splits = [_split(each, classes) for each in model.runs.values()]
            split = BrierSplit(*np.mean(splits, axis=0).tolist())
        drawn = model in assessment.featured and run.can(STATED_RANGE)
        return Calibration(split, _curve(run, forecast) if drawn else None)

    return Analysis(
        lambda assessment: assessment.per_model(partial(of_model, assessment)),
        needs=(BRIER, STATED_RANGE, classes, forecast),
    )


def _isotonic(tally: ScoreHistogram) -> tuple[Array, Array, Array]:
    """The first bin, the rows and the event rate of each step of the isotonic fit."""
    from scipy.optimize import isotonic_regression

    rows = tally.positives + tally.negatives
    used = np.flatnonzero(rows)
    fit = isotonic_regression(tally.positives[used] / rows[used], weights=rows[used])
    starts = fit.blocks[:-1]
    return used[starts], fit.weights, fit.x[starts]


def _curve(run: Run, forecast: RankedScores) -> ReliabilityCurve:
    tally, extent = run.tally(forecast).total.column(0), run.tally(STATED_RANGE)
    first, _, rates = _isotonic(tally)
    stated = np.hstack([extent.low, tally.edges[first[1:] - 1], extent.high])
    return ReliabilityCurve(stated, np.append(rates, rates[-1]))


def _split(run: Run, classes: RankedScores) -> tuple[float, float, float]:
    """The sum, over the classes, of each one's split against the rest."""
    tally = run.tally(classes).total
    recalibrated = uncertainty = 0.0
    for column in range(len(tally.edges)):
        _, rows, rates = _isotonic(tally.column(column))
        share = float(np.average(rates, weights=rows))
        recalibrated += float(np.average(rates * (1 - rates), weights=rows))
        uncertainty += share * (1 - share)
    brier = value_of(run, BRIER).value
    return max(brier - recalibrated, 0), max(uncertainty - recalibrated, 0), uncertainty
