"""Bins along one value. Plots import this, so it needs nothing but NumPy."""

from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Array

# The least width of an Axis, and its farthest end. Past these its arithmetic would overflow.
NARROWEST, FARTHEST = 1e-280, 1e280


@dataclass(frozen=True)
class Axis:
    """Equal bins or, given `linear_within`, bins that widen away from zero (an asinh scale)."""

    low: float
    high: float
    bins: int
    linear_within: float | None = None

    def straightened(self, values: Array) -> Array:
        return values if self.linear_within is None else np.arcsinh(values / self.linear_within)

    def index(self, values: Array) -> Array:
        low, high = self.straightened(np.array([self.low, self.high]))
        position = self.straightened(values) - low
        position *= self.bins / (high - low)
        return np.asarray(np.clip(position, 0, self.bins - 1, out=position).astype(np.int32))

    def edges(self) -> Array:
        low, high = self.straightened(np.array([self.low, self.high]))
        even = np.linspace(low, high, self.bins + 1)
        return even if self.linear_within is None else np.sinh(even) * self.linear_within
