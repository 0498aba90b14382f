"""The Assessment of the mean over test sets, made from that of each."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from scipy.special import bdtrc

from reportgen.arrays import Array
from reportgen.config.requirements import Requirement
from reportgen.config.test_sets import EACH
from reportgen.evaluation.assessment import Analysis, Assessment
from reportgen.evaluation.comparisons import Comparator, Pair, same_rows
from reportgen.evaluation.dependence import Dependence, allowed_for, undeclared_dependence
from reportgen.evaluation.model import EvaluatedModel
from reportgen.evaluation.operating_point import EqualFlags, Matched, ThresholdInUse
from reportgen.evaluation.requirements import Scope
from reportgen.evaluation.scorer import Scorer, Skill
from reportgen.evaluation.search import Search, search
from reportgen.evaluation.slices import Slice
from reportgen.evaluation.test_sets.mean import Averaging, MeanComparator, MeanModel
from reportgen.inference.estimate import Estimate
from reportgen.inference.proportions import z_for
from reportgen.inference.variance import Variance, of_sum
from reportgen.metrics.metric import Metric

T = TypeVar("T")
# A model has skill where it shows it on more test sets than luck would give this often.
LUCK = 0.2


def own_parts(model: EvaluatedModel) -> Mapping[str, EvaluatedModel]:
    assert isinstance(model, MeanModel)
    return model.own


def _pairs(model: EvaluatedModel, other: EvaluatedModel) -> dict[str, Pair]:
    """The two on each test set that both have."""
    ours, theirs = own_parts(model), own_parts(other)
    return {name: (part, theirs[name]) for name, part in ours.items() if name in theirs}


@dataclass(frozen=True, eq=False)
class MeanScorer(Scorer):
    """The Scorer of MeanModels, which asks that of each test set. It offers no threshold."""

    # Those in the mean, and their weights.
    test_sets: Mapping[str, Assessment] = field(default_factory=dict)
    weights: Mapping[str, float] = field(default_factory=dict)

    def default_metrics(self) -> list[str]:
        return []

    def deciding_metric(self, models: Sequence[EvaluatedModel], listed: str | None) -> str:
        raise NotImplementedError

    def skill(self, model: EvaluatedModel, deciding: Metric, comparator: Comparator) -> Skill:
        skills = [
            self.test_sets[name].leaderboard.skills[part] for name, part in own_parts(model).items()
        ]
        shown = skills.count("yes")
        if shown and bdtrc(shown - 1, len(skills), comparator.alpha / 2) < LUCK:
            return "yes"
        if len(set(skills)) == 1:
            return skills[0]
        return "too few rows" if "too few rows" in skills or not skills else "no"

    def trivial(
        self, models: Sequence[EvaluatedModel], metrics: Sequence[Metric]
    ) -> dict[str, Estimate]:
        plain = [metric.in_units for metric in metrics]
        each = {name: own.scorer.trivial(own.models, plain) for name, own in self.test_sets.items()}
        if not all(each.values()):
            return {}
        assert isinstance(models[0], MeanModel)
        averaging, means = models[0].averaging, {}
        for metric in metrics:
            total, weight = 0.0, 0.0
            for name in averaging.counted(metric):
                value = each[name][metric.name].value
                if metric.relative:
                    theirs = averaging.parts[averaging.baseline][name].estimate(metric.in_units)
                    value = math.log(value / theirs.value) if value and theirs.value else None
                total += self.weights[name] * (math.nan if value is None else value)
                weight += self.weights[name]
            mean = math.exp(total / weight) if metric.relative else total / weight
            means[metric.name] = Estimate(mean if math.isfinite(mean) else None)
        return means

    def errs_more(self, model: EvaluatedModel, other: EvaluatedModel) -> bool:
        """On test sets that hold half of the weight or more."""
        votes = (
            self.weights[name] * (1 if self.test_sets[name].errs_more(*pair) else -1)
            for name, pair in _pairs(model, other).items()
        )
        return sum(votes) >= 0

    def threshold_in_use(self, model: EvaluatedModel) -> ThresholdInUse | None:
        parts = own_parts(model).items()
        used = {self.test_sets[name].scorer.threshold_in_use(part) for name, part in parts}
        known = sorted(filter(None, used), key=lambda each: each.origin)
        if known and len({own and own.threshold and own.threshold.value for own in used}) > 1:
            return ThresholdInUse(known[-1].origin)
        return known[-1] if known else None

    def matched(
        self, model: EvaluatedModel, baseline: EvaluatedModel, deciding: Metric
    ) -> Matched | None:
        """Flags are matched within each test set."""
        pairs = _pairs(model, baseline)
        each = {n: self.test_sets[n].scorer.matched(*pair, deciding) for n, pair in pairs.items()}
        found = {name: own for name, own in each.items() if own}
        moves = {name: _moves_of_gap(*pairs[name], deciding) for name in found}
        at_baseline = self._mean({name: own.at_baseline for name, own in found.items()}, moves)
        at_model = self._mean({name: own.at_model for name, own in found.items()}, moves)
        if not (at_baseline or at_model):
            return None
        return Matched(model.name, baseline.name, at_baseline, at_model)

    def _mean(
        self, each: Mapping[str, EqualFlags | None], moves: Mapping[str, Array]
    ) -> EqualFlags | None:
        """As if each test set had its weight's share of all their rows.

        Sets that have the same rows err together, as far as their `moves` do.
        """
        points = {name: point for name, point in each.items() if point and point.gap.width}
        if not points:
            return None
        level, rows = self.config.confidence_level, sum(p.rows for p in points.values())
        weight = sum(self.weights[name] for name in points)
        scaled = [(self.weights[name] / weight * rows / p.rows, p) for name, p in points.items()]
        counts = ("positives", "flagged", "caught", "caught_by_baseline")
        sums = {name: sum(times * getattr(p, name) for times, p in scaled) for name in counts}
        value = sum(times * (point.gap.value or 0) for times, point in scaled)
        errors = (Variance(times * (p.gap.width or 0) / 2 / z_for(level)) for times, p in scaled)
        spread = of_sum([(error, moves[name]) for name, error in zip(points, errors, strict=True)])
        gap = spread.around(value, level)
        # There are two points to find a gap at.
        return EqualFlags(rows, **sums, gap=gap, clear_gain=gap.sign((1 - level) / 2))


def _moves_of_gap(model: EvaluatedModel, baseline: EvaluatedModel, metric: Metric) -> Array:
    """By block of rows. Of models on different rows, those of the first one's own value."""
    gap = model.evidence(metric, resampled=False)
    if same_rows(model, baseline):
        gap -= baseline.evidence(metric, resampled=False)
    return np.zeros(1) if (moves := gap.moves_by_id) is None else moves


@dataclass(frozen=True, eq=False, kw_only=True)
class MeanAssessment(Assessment):
    """The Assessment of MeanModels. Slices, searches and dependence belong to single test sets."""

    # Every test set, including any that the baseline lacks.
    given: Mapping[str, Assessment]

    @cached_property
    def test_sets(self) -> dict[str, Assessment]:
        """Each is about the models that the mean is about."""
        reviewed = self.under_review.name if self.under_review else self.candidate
        focus = tuple(dict.fromkeys([reviewed, *(model.name for model in self.featured)]))
        return {
            name: replace(own, focus=focus, among_test_sets=len(self.given))
            for name, own in self.given.items()
        }

    @property
    def weights(self) -> Mapping[str, float]:
        assert isinstance(self.scorer, MeanScorer)
        return self.scorer.weights

    @property
    def averaging(self) -> Averaging:
        assert isinstance(self.models[0], MeanModel)
        return self.models[0].averaging

    def new_comparator(self, level: float) -> Comparator:
        return MeanComparator(level)

    @property
    def current(self) -> list[EvaluatedModel]:
        return self.models

    @property
    def slice_metrics(self) -> list[Metric]:
        each = (self.test_sets[name].slice_metrics for name in self.weights)
        first, *others = each
        return [metric for metric in first if all(metric in own for own in others)]

    @cached_property
    def slices(self) -> list[Slice]:
        return [
            replace(part, test_set=name)
            for name in self.weights
            for part in self.test_sets[name].slices
        ]

    def scopes(self, requirement: Requirement, metric: Metric | None) -> dict[str | None, Scope]:
        """Slices are cut within each test set, so they are checked in each.

        So are bounds around a target, since misses on either side would cancel in the mean.
        """
        cancels = metric is not None and metric.has_target and requirement.max_drop is None
        wanted = requirement.test_set or (EACH if requirement.slice or cancels else None)
        if wanted is None:
            return super().scopes(requirement, metric)
        names = [wanted] if wanted in self.given else list(self.given)
        return {name: self.test_sets[name].scopes(requirement, metric)[None] for name in names}

    def __getitem__(self, wanted: Analysis[T]) -> T:
        own: dict[Analysis[Any], Any] = {undeclared_dependence: _dependence, search: _searches}
        if wanted in own and wanted not in self._results:
            self._results[wanted] = own[wanted](self)
        return super().__getitem__(wanted)


def _searches(assessment: MeanAssessment) -> list[Search]:
    return [
        replace(found, test_set=name)
        for name, own in assessment.test_sets.items()
        for found in own[search]
    ]


def _dependence(assessment: MeanAssessment) -> list[Dependence]:
    """The mean, had each test set declared what was found in it."""
    found = [
        each
        for name in assessment.weights
        for each in assessment.test_sets[name][undeclared_dependence]
    ]
    result = []
    for role in dict.fromkeys(each.role for each in found):
        alike = [each for each in found if each.role == role]
        declared = {model: again for each in alike for model, again in each.declared.items()}
        parts = {
            model: {name: declared.get(part, part) for name, part in own.items()}
            for model, own in assessment.averaging.parts.items()
        }
        averaging = replace(assessment.averaging, parts=parts)
        again: dict[EvaluatedModel, EvaluatedModel] = {
            model: averaging.model(model.name) for model in assessment.models
        }
        result.append(allowed_for(assessment, alike[0].column, role, again))
    return result
