"""Metrics that may be defined for one class, and then averaged over all."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from reportgen.arrays import Array, ratio
from reportgen.data.chunk import Outputs
from reportgen.metrics.metric import Metric
from reportgen.tasks.classification.classes import Classes


@dataclass(frozen=True, eq=False)
class ClassMetric(Metric):
    """If it is `per_class`, its tally gives `of_positive`, `each_class` and `pooled` views."""

    undefined_counts_as_zero: bool = False

    def resolved(self, setting: Classes) -> Self:
        """Without a positive class, a bare name means the macro average."""
        bare = self.per_class and self.average is None
        return self.averaged("macro") if bare and setting.positive is None else self

    def view(self, tally: Any) -> Any:
        if self.average == "micro":
            return tally.pooled()
        return tally.of_positive() if self.per_class else tally

    def compute(self, tally: Any) -> Array:
        if self.average in (None, "micro"):
            return super().compute(tally)
        classes = tally.each_class()
        with np.errstate(invalid="ignore", over="ignore"):
            values = self.formula(classes)
        if self.undefined_counts_as_zero:
            values = np.nan_to_num(values)
        weights = classes.support if self.average == "weighted" else classes.support > 0
        return ratio(np.where(weights > 0, values * weights, 0).sum(-1), weights.sum(-1))


def needs_labels(outputs: Outputs) -> str | None:
    if "predicted" not in outputs:
        return "the model has no predicted labels; give it a `threshold`"
    return None


def needs_scores(outputs: Outputs) -> str | None:
    return None if "scores" in outputs else "the model has no scores"


def needs_probabilities(outputs: Outputs) -> str | None:
    if "scores" not in outputs:
        return "the model has no class probabilities"
    return None if outputs.probabilities else "the model's scores are not probabilities"
