"""A model on several test sets, and how two such are compared."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from reportgen.arrays import Array
from reportgen.data import Accumulator, Design, Run
from reportgen.evaluation.comparisons import NO_SHARED_ROWS, Comparator, Pair, oriented, same_rows
from reportgen.evaluation.measuring import value_of
from reportgen.evaluation.model import EvaluatedModel, Need
from reportgen.inference import variance
from reportgen.inference.estimate import Estimate
from reportgen.inference.evidence import Evidence, mean_of_test_sets
from reportgen.inference.intervals import difference, interval
from reportgen.inference.variance import Variance
from reportgen.metrics.metric import Metric

# One test set on which a model fails outright, or is perfect, must not decide the mean.
LARGEST_RATIO = 100


def bounded_ratio(ratio: float) -> float:
    return min(max(ratio, 1 / LARGEST_RATIO), LARGEST_RATIO)


def change_from_log(log_ratio: float) -> float:
    """The ratio less 1. The far end of an interval must not overflow."""
    return math.expm1(min(log_ratio, 700))


@dataclass(frozen=True, eq=False)
class Averaging:
    """What all models' means share."""

    # By test set. They need not add up to 1.
    weights: Mapping[str, float]
    # Every model on each test set that it has, by the model's name.
    parts: Mapping[str, Mapping[str, EvaluatedModel]]
    baseline: str
    design: Design
    level: float
    # All test sets, of which a pair of models may share only some.
    names: tuple[str, ...]
    _counted: dict[Metric, list[str]] = field(default_factory=dict)

    def counted(self, metric: Metric) -> list[str]:
        """The test sets in a metric's mean: one with a single class has no AUC for any model."""
        metric = metric.in_units
        if metric not in self._counted:
            models = self.parts.values()
            self._counted[metric] = [
                name
                for name in self.weights
                if any(name in own and own[name].evidence_alone(metric).defined for own in models)
            ] or list(self.weights)
        return self._counted[metric]

    def model(self, name: str) -> "MeanModel":
        own = {each: part for each, part in self.parts[name].items() if each in self.weights}
        missed = any(part.misses_target for part in own.values())
        return MeanModel(name, {}, misses_target=missed, averaging=self, own=own)


@dataclass(frozen=True, eq=False, kw_only=True)
class MeanModel(EvaluatedModel):
    """A model's weighted mean over test sets.

    It has no runs of its own. On a test set that it lacks, the baseline stands in for it.
    """

    averaging: Averaging
    own: Mapping[str, EvaluatedModel]

    @property
    def parts(self) -> dict[str, EvaluatedModel]:
        standing_in = self.averaging.parts[self.averaging.baseline]
        return {name: self.own.get(name) or standing_in[name] for name in self.averaging.weights}

    @property
    def design(self) -> Design:
        return self.averaging.design

    @property
    def rows(self) -> int:
        return sum(part.rows for part in self.own.values())

    @property
    def level(self) -> float:
        return self.averaging.level

    @property
    def seeds(self) -> int:
        return max((part.seeds for part in self.own.values()), default=1)

    @property
    def folds(self) -> dict[str, Run]:
        return {}

    def can(self, accumulator: Accumulator[Any]) -> bool:
        return all(part.can(accumulator) for part in self.own.values())

    def tally(self, needs: Iterable[Need]) -> None:
        listed = [need.in_units if isinstance(need, Metric) else need for need in needs]
        for part in self.own.values():
            part.tally(listed)

    def beside(self, other: EvaluatedModel) -> list[Pair] | None:
        assert isinstance(other, MeanModel)
        alike = self.own.keys() == other.own.keys()
        return [(part, other.own[name]) for name, part in self.own.items()] if alike else None

    def blocks_among_all(self, metric: Metric) -> Array:
        counted, names = self.averaging.counted(metric), self.averaging.names
        return np.concatenate(
            [
                self.parts[name].blocks_among_all(metric.in_units) * len(names) + names.index(name)
                for name in counted
            ]
        )

    def rows_behind(self, metric: Metric) -> float:
        return sum(part.rows_behind(metric.in_units) for part in self.own.values())

    def needs_bootstrap(self, metric: Metric) -> bool:
        return any(part.needs_bootstrap(metric.in_units) for part in self.parts.values())

    def estimate(self, metric: Metric) -> Estimate:
        if not metric.relative:
            return interval(self.evidence_alone(metric), metric.range, self.level)
        baseline = self.averaging.model(self.averaging.baseline)
        if self.name == baseline.name:
            alone = self.evidence_alone(metric)
            return Estimate(1.0) if alone.defined else Estimate(None, reason=alone.reason)
        change = MeanComparator(self.level).compare(self, baseline, metric).difference
        return replace(change.mapped(lambda end: end + 1), p_value=None)

    def evidence(self, metric: Metric, resampled: bool) -> Evidence:
        if (metric, resampled) not in self._evidence:
            if metric.relative:
                logs = self.in_logs(
                    self.averaging.parts[self.averaging.baseline], metric, resampled
                )
                mean = logs.scaled(math.exp(logs.value), math.exp(logs.value))
            else:
                mean = self._mean(self.of_each(metric, resampled), metric)
            self._evidence[metric, resampled] = mean
        return self._evidence[metric, resampled]

    def of_each(self, metric: Metric, resampled: bool) -> dict[str, Evidence]:
        parts, counted = self.parts, self.averaging.counted(metric)
        if not self.own:
            return dict.fromkeys(counted, Evidence(math.nan, "it was not tested"))
        return {name: parts[name].evidence(metric.in_units, resampled) for name in counted}

    def in_logs(
        self, reference: Mapping[str, EvaluatedModel], metric: Metric, resampled: bool
    ) -> Evidence:
        """The mean log of its ratios to the reference's values, which are taken as fixed."""
        each, factors = self.of_each(metric, resampled), {}
        for name, own in each.items():
            theirs = reference[name].evidence_alone(metric.in_units)
            if not (own.defined and theirs.defined):
                each[name] = theirs if own.defined else own
                continue
            ratio = own.value / theirs.value if theirs.value else math.inf if own.value else 1
            kept = bounded_ratio(ratio)
            factors[name] = 1 / own.value if abs(own.value) > 1e-300 and kept == ratio else 0
            each[name] = own.scaled(factors[name], math.log(kept))
        return self._mean(each, metric, factors)

    def in_size(self, metric: Metric, resampled: bool) -> Evidence:
        """Minus the mean distance from the target, so that misses on either side do not cancel."""
        each = self.of_each(metric, resampled)
        signs = {name: -1.0 if own.value > metric.target else 1.0 for name, own in each.items()}
        return self._mean({n: oriented(own, metric) for n, own in each.items()}, metric, signs)

    def _mean(
        self, each: Mapping[str, Evidence], metric: Metric, factors: Mapping[str, float] = {}
    ) -> Evidence:
        total = sum(self.averaging.weights[name] for name in each)
        weights = {name: self.averaging.weights[name] / total for name in each}
        mean = mean_of_test_sets(each, weights)
        if not (mean.defined and mean.seeds):
            return mean
        moves = {name: weight * factors.get(name, 1) for name, weight in weights.items()}
        return replace(mean, seeds=self._between_seeds(metric.in_units, moves) or mean.seeds)

    def _between_seeds(self, metric: Metric, moves: Mapping[str, float]) -> Variance | None:
        """One seed's model is tested on every set, so its luck is taken over all at once."""
        parts = {name: self.own[name] for name in moves if name in self.own}
        seeds, *others = {frozenset(part.runs) for part in parts.values()} or {frozenset()}
        if others or len(seeds) < 2:
            return None
        means = [
            sum(
                moves[name] * value_of(part.runs[seed], metric).value
                for name, part in parts.items()
            )
            for seed in sorted(seeds)
        ]
        return variance.of_mean(np.array(means))


@dataclass(frozen=True, eq=False)
class MeanComparator(Comparator):
    """The Comparator of MeanModels. A relative metric's difference is the ratio less 1."""

    def on_same_rows(
        self, model: EvaluatedModel, against: EvaluatedModel, metric: Metric
    ) -> Pair | None:
        if same_rows(model, against):
            return model, against
        if not model.design.shared:
            return None
        assert isinstance(model, MeanModel)
        assert isinstance(against, MeanModel)
        whole, alone = model.averaging, Comparator(self.level)
        pairs = {
            name: alone.on_same_rows(part, against.own[name], metric.in_units)
            for name, part in model.own.items()
            if name in against.own
        }
        shared = {name: pair for name, pair in pairs.items() if pair}
        if not shared:
            return None
        ours, theirs = ({name: pair[side] for name, pair in shared.items()} for side in (0, 1))
        averaging = Averaging(
            {name: whole.weights[name] for name in shared},
            {model.name: ours, against.name: theirs},
            against.name,
            replace(whole.design, paired=True, shared=False),
            self.level,
            whole.names,
        )
        return averaging.model(model.name), averaging.model(against.name)

    def _gap_and_gain(
        self, model: EvaluatedModel, against: EvaluatedModel, metric: Metric
    ) -> tuple[Estimate, Estimate]:
        if not (metric.relative or metric.has_target):
            return super()._gap_and_gain(model, against, metric)
        pair = (
            self.on_same_rows(model, against, metric) if model.design.shared else (model, against)
        )
        if pair is None:
            return NO_SHARED_ROWS, NO_SHARED_ROWS
        ours, theirs = pair
        assert isinstance(ours, MeanModel)
        assert isinstance(theirs, MeanModel)
        resampled = ours.needs_bootstrap(metric) or theirs.needs_bootstrap(metric)
        if metric.relative:
            both = [each.in_logs(theirs.parts, metric, resampled) for each in (ours, theirs)]
        else:
            both = [each.in_size(metric, resampled) for each in (ours, theirs)]
        first, second = self.with_luck_of_one_seed(ours, theirs, *both)
        gap = difference(first, second, "any", self.level, same_rows(ours, theirs))
        if metric.relative:
            change = gap.mapped(change_from_log)
            return change, -change
        return super()._gap_and_gain(model, against, metric)[0], gap
