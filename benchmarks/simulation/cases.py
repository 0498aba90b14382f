"""Every case by name."""

from dataclasses import replace

from benchmarks.simulation.coverage import Coverage
from benchmarks.simulation.decisions import DECISION_CASES
from benchmarks.simulation.designs import DESIGN_CASES
from benchmarks.simulation.forecasts import FORECAST_CASES
from benchmarks.simulation.items import ITEM_CASES
from benchmarks.simulation.multiclass import MULTICLASS_CASES
from benchmarks.simulation.multilabel import MULTILABEL_CASES
from benchmarks.simulation.operating_points import OPERATING_POINT_CASES
from benchmarks.simulation.populations import Binary, Multiclass, Regression
from benchmarks.simulation.scoring import Trial
from benchmarks.simulation.slices import SliceAlarms
from benchmarks.simulation.test_sets import TEST_SET_CASES
from benchmarks.simulation.thresholds import COSTS, SafeThresholds, TunedCoverage
from benchmarks.simulation.tracking import TRACKING_CASES
from benchmarks.simulation.verdicts import FoldWinners, Winners

BALANCED = Binary(rows=100, prevalence=0.5)
UNBALANCED = Binary(rows=250, prevalence=0.2)
GROUPED = Binary(rows=500, prevalence=0.3, group_size=10)
CLASSES = Multiclass(rows=200, shares=(0.25, 0.25, 0.5))
NUMBERS = Regression(rows=200)
HEAVY_TAILS = replace(NUMBERS, heavy_tails=True)

# The skill of the usual model, and of a better one. In a binary task these give AUCs of 0.86
# and 0.92; 0.96 and 0.98; and 0.60 and 0.76.
SKILLS, STRONG, WEAK = (1.5, 2.0), (2.5, 3.0), (0.35, 1.0)
SQUARED_ERRORS = ("mse", "rmse", "r2", "adjusted_r2")
GOALS = {
    "recall": ({"threshold_for": {"recall": 0.9}}, "precision"),
    "precision": ({"threshold_for": {"precision": 0.6}}, "recall"),
    "costs": ({"costs": COSTS}, "expected_cost"),
}
TUNED = [
    (f"{goal}-{rows}", keys, deciding, rows == "validation")
    for goal, (keys, deciding) in GOALS.items()
    for rows in ("test", "validation")
]

CASES: dict[str, Trial] = {
    "coverage-balanced": Coverage(BALANCED, SKILLS),
    "coverage-unbalanced": Coverage(UNBALANCED, SKILLS),
    "coverage-strong": Coverage(UNBALANCED, STRONG),
    "coverage-unpaired": Coverage(UNBALANCED, SKILLS, paired=False),
    "coverage-groups": Coverage(GROUPED, SKILLS),
    "coverage-weights": Coverage(replace(UNBALANCED, weighted=True), SKILLS),
    "coverage-multiclass": Coverage(CLASSES, SKILLS),
    "coverage-regression": Coverage(NUMBERS, SKILLS),
    "coverage-regression-heavy": Coverage(HEAVY_TAILS, SKILLS, exempt=SQUARED_ERRORS),
    "coverage-regression-groups": Coverage(Regression(rows=500, group_size=10), SKILLS),
    "coverage-regression-weights": Coverage(replace(NUMBERS, weighted=True), SKILLS),
    **{
        f"tuned-{name}": TunedCoverage(UNBALANCED, SKILLS, keys, on_validation)
        for name, keys, _, on_validation in TUNED
    },
    "winners-binary": Winners(UNBALANCED, SKILLS, ("f1", "recall", "precision", "roc_auc")),
    "winners-weak": Winners(UNBALANCED, WEAK, ("f1", "roc_auc")),
    "winners-groups": Winners(GROUPED, SKILLS, ("f1",)),
    "winners-multiclass": Winners(CLASSES, SKILLS, ("f1",)),
    "winners-rare-class": Winners(
        Multiclass(rows=300, shares=(0.01, 0.49, 0.5)), SKILLS, ("f1", "recall")
    ),
    "winners-regression": Winners(NUMBERS, (1.5, 1.75), ("rmse", "mae")),
    "winners-regression-heavy": Winners(HEAVY_TAILS, (1.5, 1.75), ("rmse", "mae")),
    "winners-seeds": Winners(UNBALANCED, SKILLS, ("f1",), seeds=5),
    "winners-one-seed": Winners(
        replace(UNBALANCED, rows=2000), SKILLS, ("f1",), seeds=5, first_has_one_seed=True
    ),
    "winners-folds": FoldWinners(rows=200, folds=5, skills=(0.7, 0.9)),
    **{
        f"winners-{name}": Winners(UNBALANCED, SKILLS, (deciding,), keys, on_validation)
        for name, keys, deciding, on_validation in TUNED
    },
    "safe-thresholds": SafeThresholds(
        (
            (UNBALANCED, 2, "recall", 0.9),
            (Binary(rows=500, prevalence=0.2), 2, "recall", 0.95),
            (Binary(rows=2500, prevalence=0.2), 2, "recall", 0.9),
            (UNBALANCED, 2, "precision", 0.6),
            (Binary(rows=2500, prevalence=0.2), 2, "precision", 0.8),
        )
    ),
    "slices-equal": SliceAlarms(Binary(rows=2000, prevalence=0.3), 1.5, 1.5, 1.5),
    "slices-equal-tuned": SliceAlarms(Binary(rows=4000, prevalence=0.3), 1.5, 1.5, 1.5, UNBALANCED),
    "slices-equal-regression": SliceAlarms(Regression(rows=1000), 1.5, 1.5, 1.5),
    "slices-one-gains": SliceAlarms(Binary(rows=2000, prevalence=0.3), 1.5, 4, 1.5),
    "slices-one-loses": SliceAlarms(Binary(rows=2000, prevalence=0.3), 1.5, 0.5, 2),
    **MULTICLASS_CASES,
    **DESIGN_CASES,
    **MULTILABEL_CASES,
    **OPERATING_POINT_CASES,
    **DECISION_CASES,
    **TRACKING_CASES,
    **TEST_SET_CASES,
    **ITEM_CASES,
    **FORECAST_CASES,
}
