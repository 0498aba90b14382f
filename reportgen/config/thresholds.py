"""The keys that choose a threshold."""

from typing import Literal, Self

from pydantic import model_validator

from reportgen.config import fields
from reportgen.config.fields import Section


class ThresholdFor(Section):
    recall: fields.Target | None = None
    """Take the highest threshold that reaches this recall."""
    precision: fields.Target | None = None
    """Take the threshold of highest recall that reaches this precision."""
    guarantee: bool = False
    """Operate at the safe threshold, which meets the target at the confidence level."""

    @model_validator(mode="after")
    def _one_target(self) -> Self:
        if (self.recall is None) == (self.precision is None):
            raise ValueError("Give exactly one of `recall` and `precision`.")
        return self

    @property
    def metric(self) -> Literal["recall", "precision"]:
        return "precision" if self.recall is None else "recall"

    @property
    def target(self) -> float:
        return float(getattr(self, self.metric))


class Costs(Section):
    false_negative: fields.Price
    """The price of a miss."""
    false_positive: fields.Price
    """The price of a false alarm."""
