"""A metric's value with all that is known of how it varies."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from reportgen.arrays import Array
from reportgen.inference import variance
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
    # Successes and trials, where the value is a share of independent rows.
    share: tuple[float, float] | None = None
    # DeLong's components for each positive and each negative row, where the value is an AUC.
    placements: tuple[Array, Array] | None = None
    # The value in each fold, where it is their mean.
    folds: Array | None = None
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
            folds=_negated(self.folds),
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
            placements=placements,
            folds=_gap(self.folds, other.folds),
            seeds=self.seeds + other.seeds
            if self.seeds and other.seeds
            else self.seeds or other.seeds,
            optimism=self.optimism - other.optimism,
        )

    def variance(self) -> tuple[Variance, str]:
        """The variance, and the name of its method."""
        of_rows, method = variance.UNKNOWN, "jackknife"
        if self.bootstrap is not None:
            of_rows = variance.of_bootstrap(self.bootstrap)
        elif self.placements:
            of_rows, method = variance.of_placements(*self.placements), "delong"
        elif self.jackknife is not None:
            of_rows = variance.of_jackknife(self.jackknife)
        if self.folds is not None:
            # All folds share one tuned threshold, so their spread does not show its noise.
            tuning = of_rows.standard_error if of_rows.standard_error > 0 else 0
            return variance.of_folds(self.folds, at_least=tuning), "nadeau-bengio"
        return (of_rows + self.seeds, "satterthwaite") if self.seeds else (of_rows, method)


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
        seeds=variance.of_mean(values),
        optimism=float(np.mean([run.optimism for run in runs])),
        rule_of_three=_largest_moves(runs),
    )


def mean_of_folds(folds: Mapping[str, Evidence], pooled: Evidence, spread: bool) -> Evidence:
    """Each fold's value. `spread` says whether their variation makes an interval."""
    if not pooled.defined:
        return pooled
    for name, fold in folds.items():
        if not fold.defined:
            return Evidence(math.nan, f"in fold {quote(name)}, {fold.reason}")
    values = np.array([fold.value for fold in folds.values()])
    return Evidence(
        float(values.mean()),
        bootstrap=pooled.bootstrap,
        folds=values if spread else None,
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
