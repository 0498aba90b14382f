"""Curves for each class against the rest, accuracy against k, and calibration."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from reportgen.arrays import Array
from reportgen.data import Run
from reportgen.evaluation.assessment import Assessment, analysis
from reportgen.evaluation.model import EvaluatedModel, PerMetric
from reportgen.plots.curves import Curve
from reportgen.tasks.classification import tallies
from reportgen.tasks.classification.analyses import calibration_of, curve_of
from reportgen.tasks.classification.histograms import CLASS_SCORES, RankedScores
from reportgen.tasks.classification.metrics import AVERAGE_PRECISION
from reportgen.tasks.multiclass.metrics.top_k import WITHIN_EACH_K, TopK

MOST_CLASSES_WITH_CURVES = 12
WEAKEST_WITH_CURVES = 4
MOST_POINTS = 100
USUAL_DEPTH = 10
ROUND_DEPTHS = (1, 2, 3, 5, 10, 30, 100, 300, 1000)

calibration = calibration_of(classes=CLASS_SCORES, forecast=RankedScores("forecast"))


@analysis(CLASS_SCORES, tallies.LABELS, tallies.SUPPORT)
def curves(assessment: Assessment) -> dict[int, dict[str, Curve]]:
    """By class, then by the name of each featured model that has one."""
    leader = next((model for model in assessment.ranked if model.can(CLASS_SCORES)), None)
    labels = _classes_to_draw(leader.first) if leader else []
    drawn: dict[int, dict[str, Curve]] = {}
    for model in assessment.featured:
        run = assessment.median_run(model)
        for label in labels if run.can(CLASS_SCORES) else ():
            tally = run.tally(CLASS_SCORES).total.column(label)
            if curve := curve_of(run, label, tally, MOST_POINTS):
                drawn.setdefault(label, {})[model.name] = curve
    return drawn


def _classes_to_draw(run: Run) -> list[int]:
    """Every class if they are few; else the positive one and those that the run ranks worst."""
    present: list[int] = np.flatnonzero(tallies.support_of(run)).tolist()
    if len(present) <= MOST_CLASSES_WITH_CURVES:
        return present
    quality = AVERAGE_PRECISION.formula(run.tally(CLASS_SCORES).total)
    weakest = sorted(present, key=lambda label: (label != run.setting.positive, quality[label]))
    return weakest[:WEAKEST_WITH_CURVES]


@dataclass(frozen=True, eq=False)
class TopKCurves:
    depths: list[int]
    # Accuracy at each of those, by the name of each featured model that has scores.
    values: dict[str, Array]


@analysis(PerMetric(lambda metric: WITHIN_EACH_K if isinstance(metric, TopK) else None))
def top_k_curves(assessment: Assessment) -> TopKCurves | None:
    """Only where a top-k metric is in use."""
    asked = [metric.k for metric in assessment.metrics if isinstance(metric, TopK)]
    scored = [model for model in assessment.featured if asked and model.can(WITHIN_EACH_K)]
    if not scored:
        return None
    deepest = min(max([USUAL_DEPTH, *asked]), assessment.setting.count)
    depths = list(range(1, deepest + 1))
    if deepest > USUAL_DEPTH:
        depths = sorted({k for k in (*ROUND_DEPTHS, *asked, deepest) if k <= deepest})
    return TopKCurves(depths, assessment.per_model(partial(_top_k_curve, depths), scored))


def _top_k_curve(depths: list[int], model: EvaluatedModel) -> Array:
    within = np.mean([run.tally(WITHIN_EACH_K) for run in model.runs.values()], axis=0)
    return np.asarray(within[np.array(depths) - 1] / within[-1])
