"""How the blocks of a test set depend on each other, and the variance that follows from it."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from reportgen.arrays import Array
from reportgen.inference import variance
from reportgen.inference.resampling import times_drawn
from reportgen.inference.variance import UNKNOWN, Variance

MOST_BLOCKS = 1000
# How many independent stretches of time an interval may count on.
FEWEST_STRETCHES, MOST_STRETCHES = 4, 8


@dataclass(frozen=True, eq=False)
class Layout:
    """Where blocks lie in time and among groups. By default they are independent, and even.

    Each array has an entry a block. With `period`, blocks lie in time and neighbours are alike.
    With `group` too, each block is the rows that some groups have in one period.
    """

    period: Array | None = None
    group: Array | None = None
    # What each block weighs in some metric, where groups make that uneven.
    sizes: Array | None = None
    # From each block's ids. Rows with one id have one place in every test set that holds them.
    places: Array | None = None

    @property
    def plain(self) -> bool:
        return self.period is None and self.sizes is None

    def of_blocks(self, kept: Array) -> "Layout":
        """That of a part of the rows, which has only these blocks."""
        period, group = (
            None if codes is None else np.unique(codes[kept], return_inverse=True)[1]
            for codes in (self.period, self.group)
        )
        return Layout(period, group)

    def by_group(self, by_block: Array) -> Array:
        """Sums over the blocks that hold the same groups."""
        if self.group is None:
            return by_block
        sums = np.zeros((self.group.max() + 1, *by_block.shape[1:]))
        np.add.at(sums, self.group, by_block)
        return sums

    @property
    def effective_groups(self) -> float:
        """Kish's count: how many groups of equal size these are worth."""
        if self.sizes is None or not self.sizes.any():
            return math.inf
        sizes = self.by_group(self.sizes / self.sizes.max())
        return float(sizes.sum() ** 2 / (sizes**2).sum())

    def sparser(self, other: "Layout") -> "Layout":
        """Of two models' layouts of the same blocks, the one that is worth fewer groups."""
        return min(self, other, key=lambda layout: layout.effective_groups)

    def of_jackknife(self, moves: Array) -> Variance:
        if self.period is None:
            return self._of_groups(moves)
        in_time = of_series(_merged(moves, self.period))
        if self.group is None or not self.group.any():
            return in_time
        return in_time + self._of_groups(_merged(moves, self.group))

    def stretches(self, moves: Array) -> float:
        """How many independent stretches of time the jackknife's moves are worth."""
        if self.period is None or not np.isfinite(moves).all():
            return math.inf
        return stretches_in(_merged(moves, self.period))

    def _of_groups(self, moves: Array) -> Variance:
        even = variance.of_jackknife(moves)
        return Variance(even.standard_error, min(even.freedom, max(self.effective_groups - 1, 1)))

    @property
    def units_resampled(self) -> float:
        """How many independent things a bootstrap resample draws from, if they may be few."""
        stretches = math.inf if self.period is None else min(self.period.max() + 1, MOST_STRETCHES)
        one_group = self.group is not None and not self.group.any()
        return float(stretches if one_group else min(stretches, max(self.effective_groups, 2)))

    def of_bootstrap(self, moves: Array) -> Variance:
        """Resamples of a few units vary too little, and call for Student's t."""
        units, plain = self.units_resampled, variance.of_bootstrap(moves)
        if units < 2:
            return UNKNOWN
        return Variance(plain.standard_error / math.sqrt(1 - 1 / units), units - 1)

    def times_drawn(self, blocks: int, resamples: int, seed: tuple[int, ...]) -> Array:
        """Time is drawn in whole stretches and, independently of it, groups are drawn whole."""
        if self.period is None:
            return times_drawn(blocks, resamples, seed)
        periods = int(self.period.max()) + 1
        stretches = min(periods, MOST_STRETCHES)
        drawn = times_drawn(stretches, resamples, seed)[:, self.period * stretches // periods]
        if self.group is not None:
            drawn *= times_drawn(self.group.max() + 1, resamples, (*seed, 2))[:, self.group]
        return drawn


def _merged(moves: Array, codes: Array) -> Array:
    """To first order, the moves as all blocks of each code are left out together."""
    sums = np.bincount(codes, moves)
    return sums * (1 - 1 / len(moves)) * len(sums) / max(len(sums) - 1, 1)


def stretches_in(series: Array) -> float:
    """How many stretches of it are long enough to be nearly independent of each other."""
    size = variance.deviation(series)
    if not size > 0:
        return math.inf
    scaled = (series - series.mean()) / size
    correlation = float(scaled[1:] @ scaled[:-1]) / len(series)
    return len(series) * (1 - correlation**2) / (30 * correlation) if correlation > 0 else math.inf


@lru_cache(maxsize=32)
def _slowest_waves(periods: int) -> Array:
    half_cycles = np.outer(np.arange(1, MOST_STRETCHES), np.arange(periods) + 0.5) / periods
    return np.asarray(np.cos(np.pi * half_cycles))


def of_series(moves: Array) -> Variance:
    """From the jackknife's moves by period, in which only the slowest waves are independent.

    This is the equal-weighted cosine estimator (Lazarus, Lewis, Stock and Watson 2018).
    """
    periods = len(moves)
    if periods < 2 or not np.isfinite(moves).all():
        return UNKNOWN
    stretches = int(min(max(stretches_in(moves), FEWEST_STRETCHES), MOST_STRETCHES, periods))
    spread = math.hypot(*(_slowest_waves(periods)[: stretches - 1] @ moves)) * math.sqrt(
        2 / (stretches - 1)
    )
    return Variance(spread * (periods - 1) / periods, stretches - 1)
