"""A model under evaluation: its runs, and each metric's Evidence across folds or seeds."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from reportgen.evaluation.measuring import (
    bootstrap_moves,
    measure,
    rows_behind,
    value_of,
    with_tuning,
)
from reportgen.evaluation.runs import Run
from reportgen.evaluation.samples import Sample
from reportgen.evaluation.thresholds import OperatingPoint
from reportgen.evaluation.tuning import Tuning
from reportgen.inference.estimate import Estimate
from reportgen.inference.evidence import Evidence, mean_of_runs
from reportgen.inference.intervals import interval
from reportgen.metrics.catalogue import find
from reportgen.metrics.labels import Labels, LabelTally
from reportgen.metrics.metric import Metric
from reportgen.metrics.tally import Recipe
from reportgen.reading.columns.labels import natural_order
from reportgen.words import quote


@dataclass(frozen=True, eq=False)
class Contender:
    name: str
    runs: dict[str, Run]
    points: dict[str, OperatingPoint] = field(default_factory=dict)
    tunings: dict[str, Tuning] = field(default_factory=dict)
    # A constant answer has no luck in training.
    trained: bool = True
    _evidence: dict[tuple[str, bool], Evidence] = field(default_factory=dict)

    @property
    def first(self) -> Run:
        return next(iter(self.runs.values()))

    @property
    def sample(self) -> Sample:
        return self.first.sample

    def can(self, recipe: Recipe) -> bool:
        return all(run.can(recipe) for run in self.runs.values())

    @cached_property
    def labels(self) -> LabelTally:
        """The mean over runs."""
        first, *others = (run.labels for run in self.runs.values())
        return first.map(lambda *sums: np.mean(sums, axis=0), *others)

    @cached_property
    def folds(self) -> dict[str, Run]:
        return {name: self.first.within(fold) for name, fold in self.sample.folds.items()}

    def within(self, part: Sample) -> "Contender":
        """On some of the rows, at the threshold that all of them gave."""
        runs = {name: run.within(part) for name, run in self.runs.items()}
        tunings = {name: replace(own, tested=runs[name]) for name, own in self.tunings.items()}
        return Contender(self.name, runs, tunings=tunings)

    def same_outputs(self, other: "Contender") -> bool:
        if self.sample is not other.sample or len(self.runs) != len(other.runs):
            return False
        unmatched = list(other.runs.values())
        for run in self.runs.values():
            twin = next(filter(run.same_outputs, unmatched), None)
            if twin is None:
                return False
            unmatched.remove(twin)
        return True

    def rows_behind(self, metric: Metric) -> float:
        return min(rows_behind(run, metric) for run in self.runs.values())

    def typical_run(self, metric: Metric) -> str:
        """The name of the run with the median value. Ties go by name, not by the runs' order."""
        names = sorted(self.runs, key=natural_order)
        values = [value_of(self.runs[name], metric).value for name in names]
        return names[int(np.argsort(values, kind="stable")[(len(values) - 1) // 2])]

    def needs_bootstrap(self, metric: Metric) -> bool:
        if metric.interval == "bootstrap":
            return not self.folds
        if metric.recipe != Labels() or not self.tunings:
            return False
        # Tuning on the same rows pins the targeted metric, so resampling shows none of its noise.
        tuning = next(iter(self.tunings.values()))
        return not (tuning.on_test_rows and _is_target(metric, tuning))

    def estimate(self, metric: Metric) -> Estimate:
        evidence = self.evidence(metric, self.needs_bootstrap(metric))
        if evidence.share and any(_is_target(metric, own) for own in self.tunings.values()):
            evidence = evidence.at_fixed_threshold()
        return interval(evidence, metric.range, self.sample.level)

    def evidence(self, metric: Metric, resampled: bool) -> Evidence:
        key = metric.name, resampled
        if key not in self._evidence:
            runs = [self._of_run(name, metric, resampled) for name in self.runs]
            self._evidence[key] = (
                self._of_folds(metric, runs[0]) if self.folds else mean_of_runs(runs)
            )
        return self._evidence[key]

    def _of_run(self, name: str, metric: Metric, resampled: bool) -> Evidence:
        run, tuning = self.runs[name], self.tunings.get(name)
        evidence = measure(run, metric)
        if not resampled or evidence.reason:
            return evidence
        if tuning is None or metric.recipe != Labels():
            return replace(evidence, bootstrap=bootstrap_moves(run, metric))
        # Where every row agrees, only Wilson's interval shows that the next one may not.
        unanimous = evidence.share and evidence.share[0] in (0, evidence.share[1])
        share = evidence.share if unanimous or _is_target(metric, tuning) else None
        return with_tuning(replace(evidence, share=share), metric, tuning)

    def _of_folds(self, metric: Metric, pooled: Evidence) -> Evidence:
        if not pooled.defined:
            return pooled
        each = {name: value_of(fold, metric) for name, fold in self.folds.items()}
        for name, own in each.items():
            if not own.defined:
                return Evidence(math.nan, f"in fold {quote(name)}, {own.reason}")
        values = np.array([own.value for own in each.values()])
        folds = None if metric.interval == "none" else values
        return Evidence(
            float(values.mean()),
            bootstrap=pooled.bootstrap,
            folds=folds,
            optimism=pooled.optimism,
            nudges=pooled.nudges,
        )


def _is_target(metric: Metric, tuning: Tuning) -> bool:
    target = find(tuning.goal.metric).share
    return bool(metric.share and target and metric.share.count is target.count)
