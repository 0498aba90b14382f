"""The variance of an estimate, with the degrees of freedom behind it."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr, stdtrit

from reportgen.arrays import Array
from reportgen.inference.estimate import Estimate


@dataclass(frozen=True)
class Variance:
    """A standard error and its degrees of freedom.

    The variance is held as its root, since a tiny error's square is zero and would pass for exact.
    """

    standard_error: float
    freedom: float = math.inf

    def __add__(self, other: "Variance") -> "Variance":
        """The variance of a sum of independent parts, with Satterthwaite's freedom."""
        total = math.hypot(self.standard_error, other.standard_error)
        if not total > 0:
            return Variance(total, min(self.freedom, other.freedom))
        doubt = sum((part.standard_error / total) ** 4 / part.freedom for part in (self, other))
        return Variance(total, 1 / doubt if doubt else math.inf)

    def scaled(self, factor: float) -> "Variance":
        """That of the estimate times this factor."""
        return Variance(self.standard_error * abs(factor), self.freedom)

    def with_one_more_run(self) -> "Variance":
        """From that of a mean over seeds: that of its gap to a single run that varies alike."""
        runs = self.freedom + 1
        return self.scaled(math.sqrt(1 + runs))

    def around(self, value: float, level: float, method: str | None = None) -> Estimate:
        """Student's interval, with the test that the value is zero."""
        reach = self.reach(level)
        return Estimate(value, value - reach, value + reach, method, p_value=self.p_value(value))

    def reach(self, level: float) -> float:
        """Half the width of Student's interval."""
        return float(stdtrit(min(self.freedom, 1e15), (1 + level) / 2)) * self.standard_error

    def p_value(self, difference: float) -> float:
        return 2 * float(stdtr(min(self.freedom, 1e15), -abs(difference) / self.standard_error))


UNKNOWN = Variance(math.nan)


def deviation(values: Array) -> float:
    """The standard deviation, at any scale."""
    size = float(np.abs(values).max())
    if not size:
        return 0.0
    scaled = values / size
    scaled -= scaled.sum() / scaled.size
    return size * math.sqrt(np.vdot(scaled, scaled) / scaled.size)


def of_jackknife(moves: Array) -> Variance:
    blocks = len(moves)
    if blocks < 2 or not np.isfinite(moves).all():
        return UNKNOWN
    return Variance(deviation(moves) * math.sqrt(blocks - 1), blocks - 1)


def of_bootstrap(moves: Array) -> Variance:
    usable = moves[np.isfinite(moves)]
    return Variance(deviation(usable)) if len(usable) >= 0.95 * len(moves) else UNKNOWN


def of_mean(values: Array) -> Variance:
    if len(values) < 2:
        return UNKNOWN
    return Variance(deviation(values) / math.sqrt(len(values) - 1), len(values) - 1)


def of_weighted_mean(values: Array, weights: Array) -> Variance:
    """The weights add up to 1. The degrees of freedom are by Kish's count."""
    count = 1 / float(weights @ weights)
    if len(values) < 2 or not np.isfinite(values).all():
        return UNKNOWN
    errors = weights * (values - values @ weights) / np.sqrt((1 - weights).clip(1e-12))
    return Variance(math.hypot(*errors), max(count - 1, 1))


def of_sum(parts: Sequence[tuple[Variance, Array]]) -> Variance:
    """Of figures on several test sets. Each comes with its moves by block, fold or resample.

    Sets with the same rows, such as targets or translations, have the same blocks. Where their
    errors go together by more than chance, the variance is that of their sum, block by block.
    """
    alike = defaultdict(list)
    for own, moves in parts:
        alike[len(moves)].append((own, moves))
    total = Variance(0)
    for group in alike.values():
        blocks = max(int(np.count_nonzero(moves)) for _, moves in group) or 1
        apart = sum((own for own, _ in group), Variance(0))
        summed = sum((own.standard_error * _direction(moves) for own, moves in group), np.zeros(1))
        together, chance = math.hypot(*summed), min(1.645 * math.sqrt(2 / blocks), 0.15)
        if together > apart.standard_error * math.sqrt(1 + chance):
            apart = Variance(together, min(own.freedom for own, _ in group))
        total += apart
    return total


def _direction(moves: Array) -> Array:
    known = np.isfinite(moves)
    centred = np.where(known, moves - moves[known].mean(), 0)
    return np.asarray(centred / (math.hypot(*centred) or 1))


def of_folds(values: Array, at_least: float = 0, repeats: float = 1) -> Variance:
    """Nadeau and Bengio (2003): folds share training rows, so they vary less than they should."""
    folds, plain = len(values), of_mean(values)
    if folds < 2:
        return UNKNOWN
    test_to_train = 1 / max(folds / repeats - 1, 1 / 3)
    # A floor from all rows at once does not shrink as they are tested again.
    error = max(plain.standard_error, at_least / math.sqrt(repeats))
    return Variance(error * math.sqrt(1 + folds * test_to_train), plain.freedom)


def of_placements(of_positives: Array, of_negatives: Array) -> Variance:
    """DeLong, DeLong and Clarke-Pearson (1988)."""
    if min(len(of_positives), len(of_negatives)) < 2:
        return UNKNOWN
    return Variance((of_mean(of_positives) + of_mean(of_negatives)).standard_error)
