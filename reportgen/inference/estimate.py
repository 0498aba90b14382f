"""A value with its interval."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal, Self

Range = Literal["0 to 1", "-1 to 1", "0 and up", "up to 1", "any"]
LIMITS: dict[Range, tuple[float, float]] = {
    "0 to 1": (0.0, 1.0),
    "-1 to 1": (-1.0, 1.0),
    "0 and up": (0.0, math.inf),
    "up to 1": (-math.inf, 1.0),
    "any": (-math.inf, math.inf),
}


@dataclass(frozen=True)
class Estimate:
    """A metric's value, or a difference. `reason` says why it, or its interval, is missing."""

    value: float | None
    low: float | None = None
    high: float | None = None
    method: str | None = None
    reason: str | None = None
    p_value: float | None = None

    def __neg__(self) -> Self:
        value, low, high = (
            None if bound is None else 0.0 - bound for bound in (self.value, self.high, self.low)
        )
        return replace(self, value=value, low=low, high=high)

    def mapped(self, rising: Callable[[float], float]) -> Self:
        ends = (self.value, self.low, self.high)
        value, low, high = (None if end is None else rising(end) for end in ends)
        return replace(self, value=value, low=low, high=high)

    @property
    def alone(self) -> Self:
        """The value, with no interval."""
        return replace(self, low=None, high=None)

    @property
    def width(self) -> float | None:
        return None if self.low is None or self.high is None else self.high - self.low

    def sign(self, alpha: float) -> int:
        """+1 or -1 for a difference that is clear at this error rate, else 0."""
        if not self.value or self.p_value is None or self.p_value >= alpha:
            return 0
        return 1 if self.value > 0 else -1
