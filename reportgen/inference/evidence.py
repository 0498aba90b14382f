"""A metric's value with all that is known of how it varies."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce

import numpy as np

from reportgen.arrays import Array
from reportgen.inference import variance
from reportgen.inference.layout import MOST_BLOCKS, Layout
from reportgen.inference.variance import Variance
from reportgen.words import quote


@dataclass(frozen=True, eq=False)
class Evidence:
    """A value, and what each method of estimating its error needs.

    Only `value` is always there. Intervals use the best method that the rest allows.
    """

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
    # That of each test set, with its weight, where the value is their mean.
    test_sets: tuple[tuple[float, "Evidence"], ...] = ()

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
        return next((len(values) for values in known if values is not None), len(self.test_sets))

    @property
    def moves(self) -> Array | None:
        """By fold, resample or block: what shows how its error goes along with another's."""
        known = (self.folds, self.bootstrap, _times(self.jackknife, -1))
        return next((values for values in known if values is not None), None)

    @property
    def moves_by_id(self) -> Array | None:
        """Lined up with those of a test set that has only some of the same rows."""
        if self.folds is None and self.jackknife is not None and self.layout.places is not None:
            moves = np.nan_to_num(self.jackknife)
            return np.bincount(self.layout.places, moves.mean() - moves, MOST_BLOCKS)
        return self.moves

    @property
    def known_within_sets(self) -> bool:
        """Whether each of its test sets shows its own error. If not, their spread must do."""
        return all(math.isfinite(own.variance()[0].standard_error) for _, own in self.test_sets)

    @property
    def least_reach(self) -> float:
        """How far, by the rule of three, an interval must reach."""
        return 0.0 if self.rule_of_three is None else float(np.abs(self.rule_of_three).max())

    def against_one_seed(self) -> "Evidence":
        """With the luck of a rival's single run added, taken to be like that of its own."""
        return replace(self, seeds=self.seeds.with_one_more_run()) if self.seeds else self

    def without_optimism(self) -> "Evidence":
        return replace(self, value=self.value - self.optimism, optimism=0)

    def at_fixed_threshold(self) -> "Evidence":
        return replace(self, bootstrap=None)

    def __neg__(self) -> "Evidence":
        return self.scaled(-1, -self.value)

    def scaled(self, slope: float, value: float) -> "Evidence":
        """That of a function of it, which has this slope and this value there."""
        return Evidence(
            value,
            self.reason,
            jackknife=_times(self.jackknife, slope),
            bootstrap=_times(self.bootstrap, slope),
            layout=self.layout,
            folds=_times(self.folds, slope),
            repeats=self.repeats,
            seeds=self.seeds and self.seeds.scaled(slope),
            optimism=slope * self.optimism,
            rule_of_three=_times(self.rule_of_three, slope),
            test_sets=tuple((w, own.scaled(slope, slope * own.value)) for w, own in self.test_sets),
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
            test_sets=tuple(
                (weight, ours - theirs)
                for (weight, ours), (_, theirs) in zip(
                    self.test_sets, other.test_sets, strict=False
                )
            ),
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

    def _variance_of_test_sets(self) -> tuple[Variance, str]:
        if not self.known_within_sets:
            weights, values = np.array([(w, own.value) for w, own in self.test_sets]).T
            return variance.of_weighted_mean(values, weights), "between-test-sets"
        parts = []
        for weight, own in self.test_sets:
            # Tuning can cancel noise in the resamples that the one threshold put to use will have.
            readings = (each.variance()[0] for each in (own, own.at_fixed_threshold()))
            wider = max(readings, key=lambda each: each.standard_error)
            moves = own.moves_by_id
            assert moves is not None
            parts.append((wider.scaled(weight), moves))
        return variance.of_sum(parts), "mean-of-test-sets"

    def variance_of_rows(self) -> tuple[Variance, str]:
        if self.test_sets:
            return self._variance_of_test_sets()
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


def mean_of_test_sets(each: Mapping[str, Evidence], weights: Mapping[str, float]) -> Evidence:
    """The weights add up to 1. Its interval reaches as far as a few rows of any one set could."""
    for name, own in each.items():
        if not own.defined:
            return Evidence(math.nan, f"in the test set {quote(name)}, {own.reason}")
    parts = [(weights[name], own) for name, own in each.items()]
    seeds = [(weight, own.seeds) for weight, own in parts if own.seeds]
    floors = [w * own.rule_of_three.ravel() for w, own in parts if own.rule_of_three is not None]
    moves = np.concatenate([np.zeros(1), *floors])
    return Evidence(
        math.fsum(weight * own.value for weight, own in parts),
        # At worst, a lucky seed is lucky on every set.
        seeds=Variance(sum(w * own.standard_error for w, own in seeds), seeds[0][1].freedom)
        if seeds
        else None,
        optimism=sum(weight * own.optimism for weight, own in parts),
        rule_of_three=np.array([[moves.min(), moves.max()]]) if floors else None,
        test_sets=tuple((w, replace(own, seeds=None, placements=None)) for w, own in parts),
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


def _times(values: Array | None, factor: float) -> Array | None:
    return None if values is None else values * factor


def _gap(first: Array | None, second: Array | None) -> Array | None:
    return None if first is None or second is None else first - second
