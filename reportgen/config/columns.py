"""The keys that say which column is which."""

from typing import Annotated, Any, Self

from pydantic import BeforeValidator, WithJsonSchema, model_validator

from reportgen.config import fields
from reportgen.config.fields import Section


def _one_or_several(value: Any) -> str | list[str]:
    names = fields.as_names(value, "Give a column’s name, or a list of names.")
    return names if len(names) > 1 else names[0]


# A list of one is that one.
OneOrSeveral = Annotated[
    str | list[str],
    BeforeValidator(_one_or_several, json_schema_input_type=list[fields.Name] | fields.Name),
]


def _by_level(value: Any) -> dict[float, str]:
    problem = "Give a map from each level, between 0 and 1, to its column: {0.1: p10, 0.9: p90}."
    if not (isinstance(value, dict) and value):
        raise ValueError(problem)
    try:
        levels = [round(float(level), 6) for level in value]
    except (TypeError, ValueError):
        raise ValueError(problem) from None
    named = all(isinstance(name, str | int | float) and name != "" for name in value.values())
    if not (named and all(0 < level < 1 for level in levels)):
        raise ValueError(problem)
    columns = dict(zip(levels, map(str, value.values()), strict=True))
    if len(set(columns.values())) < len(value):
        raise ValueError("A level, or a column, is given twice. Keep one.")
    return columns


QuantileColumns = Annotated[
    dict[float, str], BeforeValidator(_by_level), WithJsonSchema({"type": "object"})
]


def listed(given: str | list[str] | None) -> list[str]:
    return [given] if isinstance(given, str) else given or []


class Columns(Section):
    id: OneOrSeveral | None = None
    """Identifies a row, so that files are joined on it and not by position. It may be a list."""
    actual: fields.Name | None = None
    """The true label or value."""
    predicted: OneOrSeveral | None = None
    """The predicted label or value. A list, or a pattern such as `*_pred`, gives a model each."""
    score: OneOrSeveral | None = None
    """Higher means the positive class: a probability or any real number. Or a list or pattern."""
    scores: fields.ClassColumns | None = None
    """A map from each class to its score column, or one column that holds a list."""
    confidence: fields.Name | None = None
    """The probability of whichever class was predicted."""
    quantiles: QuantileColumns | None = None
    """In a forecast, a map from each quantile's level, such as 0.1, to its column."""
    value: OneOrSeveral | None = None
    """An item's score: a number, or pass or fail. Each of a list is a metric."""
    query: fields.Name | None = None
    """In a ranking, the query or user that a list is for."""
    item: fields.Name | None = None
    """In a ranking, the document or product that is ranked."""
    count: fields.Name | None = None
    """The row stands for this many identical rows. Never guessed."""
    weight: fields.Name | None = None
    """The row's sampling weight. Never guessed."""
    group: fields.Name | None = None
    """Rows that share a value, such as a patient's, are not independent."""
    fold: fields.Name | None = None
    """The row's cross-validation fold. Never guessed."""
    repeat: fields.Name | None = None
    """The repeat of a repeated cross-validation. Default: told from rows that recur."""
    time: fields.Name | None = None
    """The row's date, time or period number. Rows close in time are not independent."""
    model: fields.Name | None = None
    """In a long file, the column that names the model: one model for each of its values."""
    test_set: fields.Name | None = None
    """The column that names each row's test set. Figures are then means over the sets."""

    @model_validator(mode="after")
    def _quantiles_of_one_model(self) -> Self:
        if self.quantiles and (isinstance(self.predicted, list) or "*" in (self.predicted or "")):
            raise ValueError(
                "`quantiles` are one model’s, and `predicted` names several. Give each model an "
                "entry with its own `columns`."
            )
        return self

    def names(self) -> list[str]:
        names: list[str] = []
        for given in self.model_dump(exclude_none=True).values():
            names += given.values() if isinstance(given, dict) else listed(given)
        return names

    @property
    def are_of_rows(self) -> bool:
        """Whether they say that a file has predictions, and not figures."""
        outputs = self.predicted, self.score, self.scores, self.quantiles, self.value
        return any((self.actual, self.query, *outputs))

    def over(self, shared: "Columns") -> "Columns":
        """These columns, with the shared ones for what they leave open."""
        given = self.model_dump(exclude_none=True)
        if given.keys() & {"score", "scores", "confidence"}:
            given = {"score": None, "scores": None, "confidence": None} | given
        return shared.model_copy(update=given)
