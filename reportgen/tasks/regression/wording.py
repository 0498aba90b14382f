"""Sentences about the size of a regressor's errors."""

from collections.abc import Mapping
from typing import ClassVar

from reportgen.evaluation.model import EvaluatedModel
from reportgen.evaluation.results import Sentence
from reportgen.metrics.metric import Metric
from reportgen.tasks.regression.metrics import MAE
from reportgen.text import phrases
from reportgen.text.sentences import say
from reportgen.text.wording import Wording

# The metrics that are the size of an error, in the target's units.
ERROR_KINDS = {
    "mae": "average",
    "rmse": "typical",
    "median_absolute_error": "median",
    "max_error": "largest",
}


def off_by(model: EvaluatedModel) -> str:
    return phrases.value(MAE, model.estimate(MAE))


class RegressionWording(Wording):
    needs = (MAE,)
    glosses: ClassVar[Mapping[str, str]] = {
        "mae": "the average error",
        "mse": "the average squared error",
        "rmse": "where large errors count more",
        "rmsle": "the error in proportion",
        "r2": "the share of variation explained",
        "adjusted_r2": "the share of variation explained",
        "mape": "the error as a fraction",
        "bias": "the lean to high or low",
    }

    def alone(self, model: EvaluatedModel) -> Sentence:
        return say("{} is off by {} on average.", model, off_by(model))

    def against(self, model: EvaluatedModel, other: EvaluatedModel) -> Sentence:
        ours, theirs = off_by(model), off_by(other)
        return say("{} is off by {} on average, and {} by {}.", model, ours, other, theirs)

    def in_counts(self, model: EvaluatedModel, other: EvaluatedModel) -> Sentence:
        deciding = self.assessment.choice.deciding
        metric = deciding if self.counts_show(deciding) else MAE
        gain = self.assessment.leaderboard.comparator.gain(model, other, metric)
        ours, theirs = phrases.pair(metric, model, other, gain)
        kind = ERROR_KINDS[metric.name]
        return say("{}’s {} error is {}, against {} for {}.", model, kind, ours, theirs, other)

    def counts_show(self, metric: Metric) -> bool:
        return metric.name in ERROR_KINDS
