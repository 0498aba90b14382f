"""Whether probabilities can be taken at their word (CORP: Dimitriadis, Gneiting and Jordan)."""

from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Array
from reportgen.evaluation.contenders import Contender
from reportgen.evaluation.curves import ranking_of
from reportgen.evaluation.measuring import value_of
from reportgen.evaluation.runs import Run
from reportgen.metrics.catalogue import CATALOGUE
from reportgen.metrics.probabilities import Reliability
from reportgen.metrics.ranking import Ranking, ScoreTally

BRIER = CATALOGUE["brier"]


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
class ReliabilityCurve:
    """Steps: from each stated probability to the next, how often the event happened."""

    stated: Array
    observed: Array


def diagram_ranking(run: Run) -> Ranking:
    return Ranking() if run.setting.task == "binary" else Ranking("top class")


def _isotonic(tally: ScoreTally) -> tuple[Array, Array, Array]:
    """The first bin, the rows and the event rate of each step of the isotonic fit."""
    from scipy.optimize import isotonic_regression

    rows = tally.positives + tally.negatives
    used = np.flatnonzero(rows)
    fit = isotonic_regression(tally.positives[used] / rows[used], weights=rows[used])
    starts = fit.blocks[:-1]
    return used[starts], fit.weights, fit.x[starts]


def reliability_curve(run: Run) -> ReliabilityCurve | None:
    if not run.can(Reliability()):
        return None
    ranking = diagram_ranking(run)
    tally: ScoreTally = run.tally(ranking).total.column(0)
    first, _, rates = _isotonic(tally)
    scores = next(ranking.columns(run.batch))[2]
    starts = np.append(scores.min(), tally.edges[first[1:] - 1])
    return ReliabilityCurve(np.append(starts, scores.max()), np.append(rates, rates[-1]))


def brier_split(model: Contender) -> BrierSplit | None:
    """In multiclass, the sum over classes of each one's split against the rest."""
    if not model.can(BRIER.recipe):
        return None
    return BrierSplit(*np.mean([_split(run) for run in model.runs.values()], axis=0).tolist())


def _split(run: Run) -> tuple[float, float, float]:
    tally: ScoreTally = run.tally(ranking_of(run)).total
    recalibrated = uncertainty = 0.0
    for column in range(len(tally.edges)):
        _, rows, rates = _isotonic(tally.column(column))
        share = float(np.average(rates, weights=rows))
        recalibrated += float(np.average(rates * (1 - rates), weights=rows))
        uncertainty += share * (1 - share)
    brier = value_of(run, BRIER).value
    return max(brier - recalibrated, 0), max(uncertainty - recalibrated, 0), uncertainty
