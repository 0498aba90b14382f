"""A metric's value with all that is known of how it varies."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce

import numpy as np

from reportgen.arrays import Array
from reportgen.inference import variance
from reportgen.inference.layout import Layout
from reportgen.inference.variance import Variance
from reportgen.words import quote


@dataclass(frozen=True, eq=False)
class Evidence:
    """Only `value` is always there. Intervals use the best method that the rest allows."""

    value: float
    reason: str | None = None
    # How far the value moves as each block is left out, and in each bootstrap resample.
    jackknife: Array | None = None
    bootstrap: Array | None = None
    layout: Layout = field(default_factory=Layout)
    # Successes and trials, where the value is a share of independent rows.
    share: tuple[float, float] | None = None
    # DeLong's components for each positive and each negative row, where the value is an AUC.
    placements: tuple[Array, Array] | None = None
    # The value in each fold, where it is their mean, and how many folds a row is tested in.
    folds: Array | None = None
    repeats: float = 1
    # What training adds to the variance, where the value is a mean over seeds.
    seeds: Variance | None = None
    # How much the value gains from a threshold tuned on the rows that it is measured on.
    optimism: float = 0
    # How far a few rows of each scarce class (a column) could move the value, in each run (a row).
    rule_of_three: Array | None = None

    @property
    def defined(self) -> bool:
        return bool(np.isfinite(self.value))

    @property
    def retrained(self) -> bool:
        return self.folds is not None or self.seeds is not None

    @property
    def units(self) -> int:
        """How many folds, blocks or resamples show its variation."""
        known = (self.folds, self.jackknife, self.bootstrap)
        return next((len(values) for values in known if values is not None), 0)

    @property
    def least_reach(self) -> float:
        """How far, by the rule of three, an interval must reach."""
        return 0.0 if self.rule_of_three is None else float(np.abs(self.rule_of_three).max())

    def against_one_seed(self) -> "Evidence":
        """With the luck of a rival's single run added, taken to be like that of its own."""
        if self.seeds is None:
            return self
        runs = self.seeds.freedom + 1
        error = self.seeds.standard_error * math.sqrt(1 + runs)
        return replace(self, seeds=Variance(error, self.seeds.freedom))

    def without_optimism(self) -> "Evidence":
        return replace(self, value=self.value - self.optimism, optimism=0)

    def at_fixed_threshold(self) -> "Evidence":
        return replace(self, bootstrap=None)

    def __neg__(self) -> "Evidence":
        return Evidence(
            -self.value,
            self.reason,
            jackknife=_negated(self.jackknife),
            bootstrap=_negated(self.bootstrap),
            layout=self.layout,
            folds=_negated(self.folds),
            repeats=self.repeats,
            seeds=self.seeds,
            optimism=-self.optimism,
            rule_of_three=_negated(self.rule_of_three),
        )

    def __sub__(self, other: "Evidence") -> "Evidence":
        """The gap between two models on the same rows. Their seeds are independent."""
        placements = None
        if self.placements and other.placements:
            (ours, our_negatives), (theirs, their_negatives) = self.placements, other.placements
            placements = ours - theirs, our_negatives - their_negatives
        return Evidence(
            self.value - other.value,
            jackknife=_gap(self.jackknife, other.jackknife),
            bootstrap=_gap(self.bootstrap, other.bootstrap),
            layout=self.layout.sparser(other.layout),
            placements=placements,
            folds=_gap(self.folds, other.folds),
            repeats=self.repeats,
            seeds=self.seeds + other.seeds
            if self.seeds and other.seeds
            else self.seeds or other.seeds,
            optimism=self.optimism - other.optimism,
        )

    def variance(self) -> tuple[Variance, str]:
        """The variance, and the name of its method."""
        of_rows, method = self.variance_of_rows()
        if self.folds is None:
            return (of_rows + self.seeds, "satterthwaite") if self.seeds else (of_rows, method)
        # All folds share one tuned threshold, so their spread does not show its noise.
        tuned = self.bootstrap is not None and of_rows.standard_error > 0
        of_folds = variance.of_folds(
            self.folds, of_rows.standard_error if tuned else 0, self.repeats
        )
        if self.layout.period is not None and of_rows.standard_error > of_folds.standard_error:
            return of_rows, method  # Folds that were drawn at random hide the likeness of periods.
        return of_folds, "nadeau-bengio"

    def variance_of_rows(self) -> tuple[Variance, str]:
        method = "jackknife" if self.layout.period is None else "time-series"
        if self.bootstrap is not None:
            return self.layout.of_bootstrap(self.bootstrap), method
        if self.placements:
            return variance.of_placements(*self.placements), "delong"
        if self.jackknife is not None:
            return self.layout.of_jackknife(self.jackknife), method
        return variance.UNKNOWN, method


def mean_of_runs(runs: Sequence[Evidence]) -> Evidence:
    """Several seeds on the same rows."""
    if undefined := [run for run in runs if not run.defined]:
        return undefined[0]
    if len(runs) == 1:
        return runs[0]
    values = np.array([run.value for run in runs])
    return Evidence(
        float(values.mean()),
        runs[0].reason,
        jackknife=_mean([run.jackknife for run in runs]),
        bootstrap=_mean([run.bootstrap for run in runs]),
        layout=reduce(Layout.sparser, (run.layout for run in runs)),
        seeds=variance.of_mean(values),
        optimism=float(np.mean([run.optimism for run in runs])),
        rule_of_three=_largest_moves(runs),
    )


def mean_of_folds(
    folds: Mapping[str, Evidence], pooled: Evidence, spread: bool, repeats: float = 1
) -> Evidence:
    """Each fold's value. `spread` says whether their variation makes an interval."""
    if not pooled.defined:
        return pooled
    for name, fold in folds.items():
        if not fold.defined:
            return Evidence(math.nan, f"in fold {quote(name)}, {fold.reason}")
    values = np.array([fold.value for fold in folds.values()])
    if spread and 1 < repeats == len(folds):
        # Every fold's model was tested on the same rows, as seeds are.
        seeds = variance.of_mean(values)
        return replace(pooled, value=float(values.mean()), share=None, seeds=seeds)
    return Evidence(
        float(values.mean()),
        jackknife=None if pooled.layout.period is None else pooled.jackknife,
        bootstrap=pooled.bootstrap,
        layout=pooled.layout,
        folds=values if spread else None,
        repeats=repeats,
        optimism=pooled.optimism,
        rule_of_three=pooled.rule_of_three,
    )


def _largest_moves(runs: Sequence[Evidence]) -> Array | None:
    """The moves of every run that has the largest, so that the order of runs changes nothing."""
    least = max(run.least_reach for run in runs) * (1 - 1e-9)
    tied = (run.rule_of_three for run in runs if run.least_reach >= least)
    largest = [moves for moves in tied if moves is not None]
    return np.concatenate(largest) if largest else None


def _mean(moves: list[Array | None]) -> Array | None:
    known = [of_run for of_run in moves if of_run is not None]
    return np.mean(known, axis=0) if len(known) == len(moves) else None


def _negated(values: Array | None) -> Array | None:
    return None if values is None else -values


def _gap(first: Array | None, second: Array | None) -> Array | None:
    return None if first is None or second is None else first - second
