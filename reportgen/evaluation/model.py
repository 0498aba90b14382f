"""A model under evaluation: its runs, and each metric's Evidence across folds or seeds."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from reportgen.arrays import Array
from reportgen.data import Accumulator, Design, Grouping, Run, TestSet, gather
from reportgen.evaluation.measuring import (
    BLOCK_WEIGHTS,
    bootstrap_moves,
    measure,
    rows_behind,
    value_of,
)
from reportgen.inference.estimate import Estimate
from reportgen.inference.evidence import Evidence, mean_of_folds, mean_of_runs
from reportgen.inference.intervals import interval
from reportgen.metrics.metric import Metric


@dataclass(frozen=True)
class PerMetric:
    """A tally for each metric in use that calls for one."""

    of: Callable[[Metric], Accumulator[Any] | None]


# What some code will read of every run: a tally, or all that a metric's estimate takes.
Need = Accumulator[Any] | Metric | PerMetric


@dataclass(frozen=True, eq=False)
class EvaluatedModel:
    """A model with its runs, one a seed, all on one test set.

    A task that tunes something after training, such as a threshold, says so in a subclass.
    """

    name: str
    runs: Mapping[str, Run]
    # A constant answer has no luck in training, and is always made on its rival's rows.
    trained: bool = True
    misses_target: bool = False
    tuned_on_test_rows: bool = False
    folds_left_out: frozenset[str] = frozenset()
    _evidence: dict[tuple[Metric, bool], Evidence] = field(default_factory=dict, init=False)

    @property
    def first(self) -> Run:
        return next(iter(self.runs.values()))

    @property
    def test_set(self) -> TestSet:
        return self.first.test_set

    @property
    def design(self) -> Design:
        return self.test_set.design

    @property
    def rows(self) -> int:
        """0 where it has only figures."""
        return self.test_set.rows

    @property
    def level(self) -> float:
        return self.test_set.confidence_level

    @property
    def seeds(self) -> int:
        return len(self.runs)

    @cached_property
    def folds(self) -> dict[str, Run]:
        if not self.design.folds:
            return {}
        parts = self.test_set.split(Grouping.by("fold", self.design.folds, in_blocks=False))
        kept = (name for name in parts if name not in self.folds_left_out)
        return {name: self.first.within(parts[name]) for name in kept}

    def can(self, accumulator: Accumulator[Any]) -> bool:
        return all(run.can(accumulator) for run in self.runs.values())

    def tally(self, needs: Iterable[Need]) -> None:
        tally_needs([self], needs)

    def beside(
        self, other: "EvaluatedModel"
    ) -> "list[tuple[EvaluatedModel, EvaluatedModel]] | None":
        """The two on each of their test sets. None where one has a set that the other lacks."""
        return [(self, other)]

    def blocks_among_all(self, metric: Metric) -> Array:
        """A number for each block, which a block of the same ids has for any other model."""
        return self.test_set.block_hashes()

    def within(self, part: TestSet) -> Self:
        return replace(self, runs={name: run.within(part) for name, run in self.runs.items()})

    def on_shared_rows(self, part: TestSet) -> "EvaluatedModel":
        """As if those were all of its test rows, which a slice is not."""
        return self.within(part)

    def rows_behind(self, metric: Metric) -> float:
        return min(rows_behind(run, metric) for run in self.runs.values())

    def median_run(self, metric: Metric) -> str:
        """The name of the run with the median value. Ties go by name, not by the runs' order."""
        names = sorted(self.runs, key=lambda name: (len(name), name))
        values = [value_of(self.runs[name], metric).value for name in names]
        return names[int(np.argsort(values, kind="stable")[(len(values) - 1) // 2])]

    def needs_bootstrap(self, metric: Metric) -> bool:
        return metric.interval == "bootstrap" and not self.design.folds

    def estimate(self, metric: Metric) -> Estimate:
        return interval(self.evidence_alone(metric), metric.range, self.level)

    def evidence_alone(self, metric: Metric) -> Evidence:
        """For its own interval, where no rival's method has to be matched."""
        return self.evidence(metric, self.needs_bootstrap(metric))

    def evidence(self, metric: Metric, resampled: bool) -> Evidence:
        if (metric, resampled) not in self._evidence:
            evidence = mean_of_runs([self._of_run(name, metric, resampled) for name in self.runs])
            if self.folds:
                folds = {name: value_of(fold, metric) for name, fold in self.folds.items()}
                spread, repeats = metric.interval != "none", self.design.repeats
                # A slice may lack some folds.
                repeats = max(repeats * len(folds) / len(self.design.folds), 1)
                evidence = mean_of_folds(folds, evidence, spread, repeats)
            self._evidence[metric, resampled] = evidence
        return self._evidence[metric, resampled]

    def _of_run(self, name: str, metric: Metric, resampled: bool) -> Evidence:
        evidence = measure(self.runs[name], metric)
        if not resampled or evidence.reason:
            return evidence
        return self.bootstrapped(name, metric, evidence)

    def bootstrapped(self, name: str, metric: Metric, evidence: Evidence) -> Evidence:
        return replace(evidence, bootstrap=bootstrap_moves(self.runs[name], metric))


def split_models(
    models: Sequence[EvaluatedModel], by: Grouping, names: Iterable[str]
) -> dict[str, list[EvaluatedModel]]:
    """The models on each of these parts of their rows. They are yet to be tallied."""
    parts = {whole: whole.split(by) for whole in dict.fromkeys(model.test_set for model in models)}
    return {name: [m.within(parts[m.test_set][name]) for m in models] for name in names}


def tally_needs(models: Sequence[EvaluatedModel], needs: Iterable[Need]) -> None:
    """One round that makes these tallies for one model, or for its slices."""
    design, setting = models[0].design, models[0].first.setting
    listed = list(needs)
    metrics = [need.resolved(setting) for need in listed if isinstance(need, Metric)]
    accumulators = [each for metric in metrics for each in metric.needs(design)]
    accumulators += [need for need in listed if isinstance(need, Accumulator)]
    per_metric = (need for need in listed if isinstance(need, PerMetric))
    accumulators += filter(None, (need.of(metric) for need in per_metric for metric in metrics))
    accumulators += [BLOCK_WEIGHTS] if design.grouped else []
    gather([run for model in models for run in model.runs.values()], accumulators)
    folds = [fold for model in models for fold in model.folds.values()]
    gather(folds, (metric.accumulator for metric in metrics))
