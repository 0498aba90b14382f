"""The keys that choose a threshold, and those that price decisions."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from reportgen.config import fields
from reportgen.config.fields import Section

PriceByClass = dict[fields.Name, Annotated[float, Field(ge=0)]]


class ThresholdFor(Section):
    recall: fields.Target | None = None
    """Take the highest threshold that reaches this recall."""
    precision: fields.Target | None = None
    """Take the threshold of highest recall that reaches this precision."""
    flagged: Annotated[float, Field(gt=0)] | None = None
    """A budget: flag at most this share of the rows or, from 1 up, this many of the test rows."""
    guarantee: bool = False
    """Operate at the safe threshold, which meets the target at the confidence level."""

    @model_validator(mode="after")
    def _one_target(self) -> Self:
        if sum(target is not None for target in (self.recall, self.precision, self.flagged)) != 1:
            raise ValueError("Give exactly one of `recall`, `precision` and `flagged`.")
        if self.flagged and self.guarantee:
            raise ValueError("`guarantee` is for a `recall` or a `precision`, not for `flagged`.")
        if self.flagged and self.flagged > 1 and self.flagged % 1:
            raise ValueError("`flagged` is a share under 1, such as 0.1, or a whole count of rows.")
        return self

    @property
    def metric(self) -> Literal["recall", "precision", "flagged"]:
        """The key that was given."""
        return "flagged" if self.flagged else "precision" if self.recall is None else "recall"

    @property
    def target(self) -> float:
        return float(getattr(self, self.metric))

    def share_of(self, rows: int) -> float:
        """A budget as a share, given the number of test rows."""
        return self.target / rows if self.target >= 1 else self.target

    @property
    def described(self) -> str:
        """To follow “aim for”."""
        if self.flagged is None:
            return f"{self.metric} {self.target:g}"
        amount = f"{self.flagged * 100:g}%" if self.flagged < 1 else f"{self.flagged:,.0f}"
        return f"a budget of {amount}"


class Costs(Section):
    false_negative: fields.Price | None = None
    """The price of a miss."""
    false_positive: fields.Price | None = None
    """The price of a false alarm."""
    matrix: Annotated[dict[fields.Name, PriceByClass], Field(min_length=1)] | None = None
    """In place of those: prices by actual, then predicted class. Other errors cost 1."""
    abstain: fields.Price | None = None
    """The price of handing a row to a person."""

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if self.by_class and (self.false_negative or self.false_positive):
            raise ValueError(
                "`matrix` and `abstain` do not go with `false_negative` and `false_positive`. "
                "Write those prices in `matrix`, by actual and then predicted class."
            )
        if not (self.by_class or (self.false_negative and self.false_positive)):
            raise ValueError(
                "Give both `false_negative` and `false_positive`, or else `matrix` or `abstain`."
            )
        return self

    @property
    def by_class(self) -> bool:
        """Whether every confusion has a price, and not just the errors on one class."""
        return bool(self.matrix or self.abstain)

    @property
    def miss(self) -> float:
        assert self.false_negative is not None
        return self.false_negative

    @property
    def alarm(self) -> float:
        assert self.false_positive is not None
        return self.false_positive
