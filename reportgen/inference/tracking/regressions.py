"""The versions at which a history really got worse.

The steps between neighbours are chained into levels. At each version, the mean of the few levels
before it is contrasted with the mean of the few from it on: short windows find a break, and long
ones a slow drift. A contrast's variance is that of the rows plus that of retraining. The clearest
fall is flagged, no window may then span it, and the search is repeated. Last, a flag is taken
back if the flags beside it explain its fall.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np

from reportgen.arrays import Array, ratio
from reportgen.inference.estimate import Range
from reportgen.inference.evidence import Evidence
from reportgen.inference.tracking.errors_by_block import errors_by_block, has_error

WINDOWS = (1, 2, 4, 8, 16, 32)
# With fewer versions, the noise of retraining is assumed.
FEWEST_TO_ESTIMATE = 10
# The share of steps, those nearest their median, that is taken to be noise.
STEPS_KEPT = 0.75
FLAT_HISTORIES = 2000
# The share of alpha that is spent. The rest allows for the cut-off's approximations.
ALPHA_SPENT = 0.8


@dataclass(frozen=True)
class Regression:
    """The versions from `version` to `last` are worse by `fall` than those from `first` up to it.

    Each is a place in the history. A `gradual` fall fits a slope better than a step, so `version`
    is only its middle.
    """

    version: int
    first: int
    last: int
    fall: float
    gradual: bool


@dataclass(frozen=True)
class Regressions:
    found: list[Regression]
    # The standard deviation of one version's figure from retraining, estimated or else assumed.
    retraining: float
    assumed: bool


def usual_retraining(value: float, bounds: Range) -> float:
    """The least noise to assume: half a point at an accuracy of 0.8, or 0.5% of an error."""
    if bounds == "0 to 1":
        return 0.0125 * math.sqrt(max(value * (1 - value), 0))
    return 0.005 * abs(value)


def find_regressions(
    gains: Sequence[Evidence | None],
    alpha: float,
    least_assumed: float = 0,
    blocks: Sequence[Array | None] = (),
) -> Regressions:
    """`gains[i]` is version i + 1 less version i on the rows that they share; above zero is better.

    It is None where they share none, and no window spans that. `blocks` is for `errors_by_block`.
    `alpha` is the chance of any flag in a history that is flat.
    """
    usable = {place: gain for place, gain in enumerate(gains, 1) if gain and has_error(gain)}
    if not usable:
        return Regressions([], least_assumed, assumed=True)
    columns = [blocks[place - 1] for place in usable if blocks]
    of_usable = errors_by_block(list(usable.values()), True, columns)
    by_place = dict(zip(usable, of_usable, strict=True))
    # A version that repeats the one before says nothing new, and would hide the noise.
    repeats = {p for p, gain in usable.items() if not gain.value and not by_place[p].any()}
    places = [place for place in range(len(gains) + 1) if place not in repeats]
    linked = np.array([place in usable for place in places])
    if not linked.any():
        return Regressions([], least_assumed, assumed=True)
    measured = [usable[place] for place in places if place in usable]
    steps, errors = np.zeros(len(places)), np.zeros((len(places), of_usable.shape[1]))
    steps[linked] = [gain.value for gain in measured]
    errors[linked] = [by_place[place] for place in places if place in usable]

    versions = len(measured) + 1
    of_a_step = float(np.quantile((errors[linked] ** 2).sum(1), 0.5, method="lower"))
    of_seeds = max((g.seeds.standard_error**2 / 2 for g in measured if g.seeds), default=0)
    retraining, assumed = max(of_a_step, least_assumed**2, of_seeds), True
    if versions >= FEWEST_TO_ESTIMATE:
        levels = np.append(0, steps[linked].cumsum())
        estimated = max(float(_noise(levels[:, None])[0]) - of_a_step / 2, 0)
        # A history that rises at nearly every step shows its gains, and not its noise.
        if estimated < retraining or math.isfinite(_about_a_rise(levels)):
            retraining, assumed = estimated, False

    cut_off = float(np.quantile(_largest_in_flat_histories(versions), 1 - ALPHA_SPENT * alpha))
    levels = steps.cumsum()
    search = _Search(_running_sums(levels), _running_sums(errors.cumsum(0)), retraining, cut_off)
    stretches = pairwise([*np.flatnonzero(~linked).tolist(), len(places)])
    found = [
        Regression(
            places[at], places[first], places[end - 1], size, _slopes(levels, first, at, end)
        )
        for start, stop in stretches
        for _, first, at, end, size in search.falls(start, stop)
    ]
    return Regressions(found, math.sqrt(retraining), assumed)


class _Fall(NamedTuple):
    z: float
    # Where its windows start, meet and end.
    first: int
    at: int
    end: int
    size: float


@dataclass(frozen=True, eq=False)
class _Search:
    """Running sums of the levels and of their errors, so that any window costs the same."""

    sums: Array
    error_sums: Array
    retraining: float
    cut_off: float

    def falls(self, start: int, stop: int) -> list[_Fall]:
        """Between two breaks, the first flag may be off by one. Those that follow show that."""
        flags = self._flags(start, stop)
        while flags:
            edges = zip([start, *flags[:-1]], flags, [*flags[1:], stop], strict=True)
            falls = [self._clearest(first, np.array([at]), end) for first, at, end in edges]
            if min(falls).z > self.cut_off:
                return falls
            flags.remove(min(falls).at)
        return []

    def _flags(self, start: int, stop: int) -> list[int]:
        flags, stretches = [], [(start, stop)]
        while stretches:
            start, stop = stretches.pop()
            if stop - start > 1:
                fall = self._clearest(start, np.arange(start + 1, stop), stop)
                if fall.z > self.cut_off:
                    flags.append(fall.at)
                    stretches += [(start, fall.at), (fall.at, stop)]
        return sorted(flags)

    def _clearest(self, start: int, at: Array, stop: int) -> _Fall:
        falls = []
        for first, end in _windows(start, at, stop):
            size = _contrast(self.sums, first, at, end)
            of_rows = (_contrast(self.error_sums, first, at, end) ** 2).sum(1)
            spread = np.sqrt(of_rows + self.retraining * (1 / (at - first) + 1 / (end - at)))
            z = np.nan_to_num(ratio(size, spread))
            falls.append(_Fall(*(each[z.argmax()].item() for each in (z, first, at, end, size))))
        return max(falls)


def _slopes(levels: Array, first: int, at: int, end: int) -> bool:
    """Whether a line fits these levels better than a step does."""
    places = np.arange(first, end)
    line, step = np.corrcoef([levels[first:end], places, places >= at])[0, 1:]
    return len(places) > 2 and bool(line < step)


def _windows(start: int, at: Array, stop: int) -> Iterator[tuple[Array, Array]]:
    """For each pair of lengths: where the windows start and end, cut short at the edges."""
    lengths = [length for length in WINDOWS if length < 2 * (stop - start - 1)]
    for before, after in product(lengths, lengths):
        yield np.maximum(at - before, start), np.minimum(at + after, stop)


def _running_sums(levels: Array) -> Array:
    return np.concatenate([np.zeros_like(levels[:1]), levels.cumsum(0)])


def _contrast(sums: Array, first: Array, at: Array, end: Array) -> Array:
    before, after = (sums[at] - sums[first]).T, (sums[end] - sums[at]).T
    return np.asarray((before / (at - first) - after / (end - at)).T)


def _noise(levels: Array) -> Array:
    """The variance of a level, for each history (a column).

    Real gains must not pass for noise. Even ones do not reach the first estimate, nor uneven ones
    the second.
    """
    usual = _trimmed_variance(_flat_histories(len(levels))).mean()
    trimmed = _trimmed_variance(levels) / usual
    return np.asarray(np.minimum(trimmed, list(map(_about_a_rise, levels.T))))


def _trimmed_variance(levels: Array) -> Array:
    steps = np.diff(levels, axis=0)
    nearest = np.abs(steps - np.median(steps, axis=0)).argsort(0)
    kept = nearest[: math.ceil(STEPS_KEPT * len(steps))]
    return np.asarray(np.take_along_axis(steps, kept, 0).var(0))


def _about_a_rise(levels: Array) -> float:
    """Around a fit that never falls but at the largest fall. It is doubled, as the fit is close."""
    # Importing it is slow, and most reports have no history.
    from scipy.optimize import isotonic_regression

    fall = int(np.diff(levels).argmin()) + 1
    fits = [isotonic_regression(part) for part in (levels[:fall], levels[fall:])]
    freedom = len(levels) - sum(len(fit.weights) for fit in fits)
    residuals = levels - np.concatenate([fit.x for fit in fits])
    return 2 * float(residuals @ residuals) / freedom if 3 * freedom >= len(levels) else math.inf


def _flat_histories(versions: int) -> Array:
    return np.random.default_rng(versions).standard_normal((versions, FLAT_HISTORIES))


@lru_cache(maxsize=8)
def _largest_in_flat_histories(versions: int) -> Array:
    """The largest z of each, with its noise estimated as that of a real history is."""
    levels = _flat_histories(versions)
    sums, largest = _running_sums(levels), np.full(FLAT_HISTORIES, -np.inf)
    at = np.arange(1, versions)
    for first, end in _windows(0, at, versions):
        spread = np.sqrt(1 / (at - first) + 1 / (end - at))
        largest = np.maximum(largest, (_contrast(sums, first, at, end).T / spread).max(1))
    return largest if versions < FEWEST_TO_ESTIMATE else largest / np.sqrt(_noise(levels))
