"""The keys for several test sets, and for the parts of one."""

from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, WithJsonSchema

from reportgen.config import fields
from reportgen.config.columns import OneOrSeveral
from reportgen.config.fields import Section

MOST_TEST_SETS = 1000
# In a path, it stands for each test set's name.
PLACEHOLDER = "{test_set}"
# In a requirement, it stands for every test set.
EACH = "each"


class TestSetEntry(Section):
    truth: fields.Source | None = None
    """Overrides the shared `truth`."""
    weight: Annotated[float, Field(gt=0, le=1e12)] = 1
    """How much it counts in the mean."""
    description: fields.Text | None = None
    """Shown beside its name."""
    positive: fields.Name | None = None
    """Overrides the shared `positive`."""
    labels: fields.Labels | None = None
    """Overrides the shared `labels`."""


def _by_name(given: Any) -> Any:
    if isinstance(given, dict):
        return {str(name): {} if own is None else own for name, own in given.items()}
    remedy = "Give a list of names, or a map from each name to its own keys."
    return {name: {} for name in fields.as_names(given, remedy)}


def _true_or_columns(given: Any) -> bool | list[str]:
    if str(given).lower() in ("true", "false", "yes", "no"):
        return str(given).lower() in ("true", "yes")
    return fields.as_names(given, "Give `true`, or a list of the columns to search.")


def once_each(slices: list[Any]) -> list[Any]:
    return [each for place, each in enumerate(slices) if each not in slices[:place]]


TestSets = Annotated[
    dict[str, TestSetEntry],
    Field(min_length=1),
    BeforeValidator(_by_name, json_schema_input_type=dict[str, TestSetEntry | None] | list[Any]),
]
# Each is a column, or a list of columns to cross.
Slices = Annotated[
    list[OneOrSeveral],
    BeforeValidator(fields.in_a_list, json_schema_input_type=list[OneOrSeveral] | str),
    AfterValidator(once_each),
]
Search = Annotated[
    Any, AfterValidator(_true_or_columns), WithJsonSchema({"type": ["boolean", "array", "string"]})
]
