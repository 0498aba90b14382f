"""Everything that the report says of one model by itself."""

import math
from dataclasses import dataclass

import numpy as np

from reportgen.config.schema import Config
from reportgen.evaluation import calibration, curves, residuals
from reportgen.evaluation.changes import worst_rows
from reportgen.evaluation.class_details import class_details
from reportgen.evaluation.contenders import Contender
from reportgen.evaluation.measuring import value_of
from reportgen.evaluation.metric_choice import Choice
from reportgen.evaluation.results import ModelResult, Part, Pictures
from reportgen.evaluation.runs import Run
from reportgen.evaluation.thresholds import OperatingPoint
from reportgen.inference.estimate import Estimate
from reportgen.metrics.distributions import Support
from reportgen.metrics.labels import Labels
from reportgen.metrics.ranking import Ranking
from reportgen.reading.predictions import Model

MOST_CLASSES_WITH_CURVES = 12
WEAKEST_WITH_CURVES = 4
CLASS_CURVE_POINTS = 100
REPORTED = "the model has only reported figures"


def classes_with_curves(ranked: list[Contender]) -> list[int]:
    """Every class if they are few; else the positive one and those that the leader ranks worst."""
    model = next((model for model in ranked if model.can(Ranking())), None)
    if model is None:
        return []
    run, positive = model.first, model.first.setting.positive
    if run.setting.task == "binary" and positive is not None:
        return [positive]
    present = np.flatnonzero(run.tally(Support()).total.rows).tolist()
    if len(present) <= MOST_CLASSES_WITH_CURVES:
        return list(present)
    quality = curves.average_precisions(run)
    weakest = sorted(present, key=lambda label: (label != positive, quality[label]))
    return weakest[:WEAKEST_WITH_CURVES]


@dataclass(frozen=True)
class Painter:
    config: Config
    choice: Choice
    featured: list[Contender]
    curve_classes: list[int]
    axes: residuals.Axes | None

    def figures_only(self, model: Model) -> ModelResult:
        metrics = {}
        for metric in self.choice.shown:
            value = model.reported.get(metric.name, math.nan)
            known = Estimate(value, reason=REPORTED)
            metrics[metric.name] = (
                known if math.isfinite(value) else Estimate(None, reason="it was not reported")
            )
        return ModelResult(model.name, model.entry.description, model.params, metrics)

    def portrait(self, model: Model, contender: Contender) -> ModelResult:
        classifies = contender.first.setting.task != "regression"
        typical = contender.typical_run(self.choice.deciding)
        points, several = contender.points, len(contender.runs) > 1
        return ModelResult(
            model.name,
            model.entry.description,
            model.params,
            metrics={metric.name: contender.estimate(metric) for metric in self.choice.shown},
            rows=contender.sample.size,
            # Seeds that were each tuned have no threshold in common.
            point=OperatingPoint() if several and contender.tunings else points[typical],
            details=class_details(contender) if classifies and contender.can(Labels()) else None,
            calibration=calibration.brier_split(contender),
            folds=[self._part(name, run, points[typical]) for name, run in contender.folds.items()],
            runs=[self._part(n, run, points[n]) for n, run in contender.runs.items() if several],
            pictures=self._pictures(contender.runs[typical], points[typical])
            if contender in self.featured
            else Pictures(),
            worst_rows=worst_rows(contender, self.config.examples),
        )

    def _part(self, name: str, run: Run, point: OperatingPoint) -> Part:
        each = {metric.name: value_of(run, metric) for metric in self.choice.shown}
        metrics = {
            metric: Estimate(own.value if own.defined else None, reason=own.reason)
            for metric, own in each.items()
        }
        return Part(name, metrics, point.threshold.value if point.threshold else None)

    def _pictures(self, run: Run, point: OperatingPoint) -> Pictures:
        if self.axes:
            return Pictures(fit=residuals.fit(run, self.axes))
        reliability = calibration.reliability_curve(run)
        if not run.can(Ranking()):
            return Pictures(reliability=reliability)
        binary = run.setting.task == "binary"
        most = curves.MOST_POINTS if binary else CLASS_CURVE_POINTS
        drawn = {label: curves.curve(run, label, most) for label in self.curve_classes}
        return Pictures(
            curves={label: curve for label, curve in drawn.items() if curve},
            operating={label: curves.operating(run, label) for label in drawn if run.can(Labels())},
            threshold=point.threshold.value if point.threshold else curves.cut_behind_labels(run),
            scores=curves.score_spread(run) if binary else None,
            reliability=reliability,
        )
