"""A metric's value with all that is known of how it varies."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from reportgen.arrays import Array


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

    @property
    def defined(self) -> bool:
        return bool(np.isfinite(self.value))

    def magnitude(self) -> Self:
        """The distance from zero, for a metric that is best there."""
        if not self.value < 0:
            return self
        return replace(
            self,
            value=-self.value,
            jackknife=_negated(self.jackknife),
            bootstrap=_negated(self.bootstrap),
        )


def _negated(values: Array | None) -> Array | None:
    return None if values is None else -values
