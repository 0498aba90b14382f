"""The keys that say what a model must show, and what breaks a tie."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from reportgen.config import fields
from reportgen.config.columns import OneOrSeveral
from reportgen.config.fields import Section
from reportgen.config.vocabulary import MetricName


class Requirement(Section):
    metric: MetricName | None = None
    """The metric to check."""
    measure: fields.Name | None = None
    """In place of `metric`: one of the candidate's `measures`, to hold to `min` or `max`."""
    min: float | None = None
    """The candidate's whole interval must be at or above this."""
    max: float | None = None
    """The candidate's whole interval must be at or below this."""
    max_drop: Annotated[float, Field(ge=0)] | None = None
    """The candidate may be worse than the baseline by at most this."""
    max_gap: Annotated[float, Field(gt=0)] | None = None
    """Any two values of `slice` may differ in the metric by at most this."""
    min_ratio: Annotated[float, Field(gt=0, lt=1)] | None = None
    """Of any two values of `slice`, the lower figure must be at least this share of the higher."""
    slice: OneOrSeveral | None = None
    """Check it in every value of this column, or of these columns crossed."""
    test_set: fields.Name | None = None
    """Check it in this test set, or in `each`. Default: on the mean."""
    allow_inconclusive: bool = False
    """Let `--check` stop only a clear failure."""

    @model_validator(mode="after")
    def _one_kind_of_bound(self) -> Self:
        if (self.metric is None) == (self.measure is None):
            raise ValueError("Give the requirement exactly one of `metric` and `measure`.")
        if self.measure and (self.max_drop is not None or self.slice or self.test_set):
            raise ValueError("A `measure` is one number a model. Give it only `min` or `max`.")
        either_end = self.max if self.min is None else self.min
        bounds = either_end, self.max_drop, self.max_gap, self.min_ratio
        if sum(bound is not None for bound in bounds) != 1:
            raise ValueError(
                "Give `min`, `max` or both; or else one of `max_drop`, `max_gap` and `min_ratio`."
            )
        if self.between_slices and not self.slice:
            raise ValueError(
                "`max_gap` and `min_ratio` are between a column’s values. Add `slice`."
            )
        if self.min is not None and self.max is not None and self.min > self.max:
            raise ValueError("`min` is above `max`, so nothing could pass.")
        if self.metric == "all":
            raise ValueError("A requirement takes one metric.")
        return self

    @property
    def between_slices(self) -> bool:
        return self.max_gap is not None or self.min_ratio is not None

    @property
    def name(self) -> str:
        """Its metric or its measure, as written."""
        return str(self.metric or self.measure)


def _preference(value: Any) -> Any:
    preferred = {value: "lower"} if isinstance(value, str) else value
    if not isinstance(preferred, dict) or len(preferred) != 1:
        raise ValueError("Give one measure, such as `latency_ms` or `{throughput: higher}`.")
    return preferred


# One measure, and which way is better.
Preference = Annotated[
    dict[str, Literal["lower", "higher"]],
    BeforeValidator(_preference, json_schema_input_type=dict[str, str] | str),
]
