"""Sentences about the size of a regressor's errors, and whether its intervals hold."""

from collections.abc import Mapping
from typing import ClassVar

from reportgen.evaluation.model import EvaluatedModel
from reportgen.evaluation.results import Sentence
from reportgen.metrics.metric import Metric
from reportgen.tasks.regression.forecasts import (
    Held,
    falls_short,
    how_it_holds,
    intervals_of,
    most_telling,
)
from reportgen.tasks.regression.metrics import MAE
from reportgen.tasks.regression.quantile_metrics import coverage
from reportgen.text import phrases
from reportgen.text.sentences import say, with_pronoun
from reportgen.text.wording import Wording
from reportgen.words import level, percent

# The metrics that are the size of an error, in the target's units.
ERROR_KINDS = {
    "mae": "average",
    "rmse": "typical",
    "median_absolute_error": "median",
    "max_error": "largest",
}


def off_by(model: EvaluatedModel) -> str:
    return phrases.value(MAE, model.estimate(MAE))


def share_held(held: Held) -> str:
    """In whole per cent, unless that would hide a miss."""
    rounded = round(held.observed, 2)
    return percent(held.observed) if rounded in (0, held.stated, 1) else level(rounded)


def _intervals(model: EvaluatedModel, only_if_narrow: bool = False) -> Sentence | None:
    held = how_it_holds(model)
    if held is None or (only_if_narrow and held.fault != "narrow"):
        return None
    fault = f"are too {held.fault}: they " if held.fault else ""
    if not held.fault and (short := falls_short(model)):
        held, fault = short, "clearly fall short: they "
    (usual,) = most_telling(intervals_of(model), 1)
    if held.stated == usual or only_if_narrow:
        template = "{}’s {} intervals {}hold {} of the actual values."
        return say(template, model, level(held.stated), fault, share_held(held))
    # The other model is spoken of at the usual level.
    first = Held(usual, model.estimate(coverage(usual)).value or 0, None)
    both = level(usual), share_held(first), level(held.stated), fault, share_held(held)
    template = "{}’s {} intervals hold {} of the actual values, and its {} intervals {}hold {}."
    return say(template, model, *both)


def _in_turn(*sentences: Sentence | None) -> Sentence:
    said = list(filter(None, sentences))
    return say(" ".join(["{}"] * len(said)), *said)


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
        "wape": "the error as a fraction of the total",
        "pinball": "the error of the quantiles",
        "wis": "weighted interval score: the error of the whole forecast",
    }

    def _of_intervals(self, *models: EvaluatedModel) -> list[Sentence]:
        """All of them where quantiles decide, and else only those that are too narrow."""
        only_if_narrow = not self.assessment.choice.deciding.uses_quantiles
        return list(filter(None, (_intervals(model, only_if_narrow) for model in models)))

    def alone(self, model: EvaluatedModel) -> Sentence:
        errors = say("{} is off by {} on average.", model, off_by(model))
        return _in_turn(errors, *(with_pronoun(own, model) for own in self._of_intervals(model)))

    def against(self, model: EvaluatedModel, other: EvaluatedModel) -> Sentence:
        ours, theirs = off_by(model), off_by(other)
        errors = say("{} is off by {} on average, and {} by {}.", model, ours, other, theirs)
        return _in_turn(errors, *self._of_intervals(model, other))

    def in_counts(self, model: EvaluatedModel, other: EvaluatedModel) -> Sentence:
        deciding = self.assessment.choice.deciding
        intervals = self._of_intervals(model, other)
        if intervals and deciding.uses_quantiles:
            return _in_turn(*intervals)
        metric = deciding if deciding.name in ERROR_KINDS else MAE
        gain = self.assessment.leaderboard.comparator.gain(model, other, metric)
        ours, theirs = phrases.pair(metric, model, other, gain)
        kind = ERROR_KINDS[metric.name]
        errors = say("{}’s {} error is {}, against {} for {}.", model, kind, ours, theirs, other)
        return _in_turn(errors, *intervals)

    def counts_show(self, metric: Metric) -> bool:
        return metric.name in ERROR_KINDS or metric.better == "target"

    def counts_lead(self, metric: Metric) -> bool:
        return self.counts_show(metric) or not metric.uses_quantiles
