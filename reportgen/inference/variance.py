"""The variance of an estimate, with the degrees of freedom behind it."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr, stdtrit

from reportgen.arrays import Array


@dataclass(frozen=True)
class Variance:
    value: float
    freedom: float = math.inf

    def __add__(self, other: "Variance") -> "Variance":
        """The variance of a sum of independent parts, with Satterthwaite's freedom."""
        total = self.value + other.value
        if not total > 0:
            return Variance(total, min(self.freedom, other.freedom))
        doubt = sum((part.value / total) ** 2 / part.freedom for part in (self, other))
        return Variance(total, 1 / doubt if doubt else math.inf)

    def reach(self, level: float) -> float:
        """Half the width of Student's interval."""
        return float(stdtrit(min(self.freedom, 1e15), (1 + level) / 2)) * math.sqrt(self.value)

    def p_value(self, difference: float) -> float:
        return 2 * float(stdtr(min(self.freedom, 1e15), -abs(difference) / math.sqrt(self.value)))


UNKNOWN = Variance(math.nan)


def of_jackknife(moves: Array) -> Variance:
    blocks = len(moves)
    if blocks < 2 or not np.isfinite(moves).all():
        return UNKNOWN
    return Variance(float(moves.var()) * (blocks - 1), blocks - 1)


def of_bootstrap(moves: Array) -> Variance:
    usable = moves[np.isfinite(moves)]
    return Variance(float(usable.var())) if len(usable) >= 0.95 * len(moves) else UNKNOWN


def of_mean(values: Array) -> Variance:
    if len(values) < 2:
        return UNKNOWN
    return Variance(float(values.var(ddof=1)) / len(values), len(values) - 1)


def of_folds(values: Array, at_least: float = 0) -> Variance:
    """Nadeau and Bengio (2003): folds share training rows, so they vary less than they should."""
    folds, plain = len(values), of_mean(values)
    if folds < 2:
        return UNKNOWN
    return Variance(max(plain.value, at_least) * (1 + folds / (folds - 1)), plain.freedom)


def of_placements(of_positives: Array, of_negatives: Array) -> Variance:
    """DeLong, DeLong and Clarke-Pearson (1988)."""
    if min(len(of_positives), len(of_negatives)) < 2:
        return UNKNOWN
    return Variance(sum(side.var(ddof=1) / len(side) for side in (of_positives, of_negatives)))
