"""The keys that say what a model must show, and what breaks a tie."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from reportgen.config import fields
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
    slice: fields.Name | None = None
    """Check it in every value of this column."""
    allow_inconclusive: bool = False
    """Let `--check` stop only a clear failure."""

    @model_validator(mode="after")
    def _one_kind_of_bound(self) -> Self:
        if (self.metric is None) == (self.measure is None):
            raise ValueError("Give the requirement exactly one of `metric` and `measure`.")
        if self.measure and (self.max_drop is not None or self.slice):
            raise ValueError("A `measure` is one number a model. Give it only `min` or `max`.")
        if (self.min is None and self.max is None) == (self.max_drop is None):
            raise ValueError("Give `min`, `max` or both; or else `max_drop`.")
        if self.min is not None and self.max is not None and self.min > self.max:
            raise ValueError("`min` is above `max`, so nothing could pass.")
        if self.metric == "all":
            raise ValueError("A requirement takes one metric.")
        return self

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
