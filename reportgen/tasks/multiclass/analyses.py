"""Curves for each class against the rest, and calibration of the likeliest class."""

import numpy as np

from reportgen.data import Run
from reportgen.evaluation.assessment import Assessment, analysis
from reportgen.plots.curves import Curve
from reportgen.tasks.classification import tallies
from reportgen.tasks.classification.analyses import calibration_of, curve_of
from reportgen.tasks.classification.metrics import AVERAGE_PRECISION
from reportgen.tasks.classification.tallies import CLASS_SCORES, RankedScores

MOST_CLASSES_WITH_CURVES = 12
WEAKEST_WITH_CURVES = 4
MOST_POINTS = 100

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
