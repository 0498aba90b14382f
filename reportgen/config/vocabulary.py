"""Names in a config that depend on which tasks there are."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, ValidationInfo, WithJsonSchema
from pydantic_core import PydanticKnownError

from reportgen.errors import ReportgenError


@dataclass(frozen=True)
class Vocabulary:
    """The context in which a config is validated."""

    tasks: list[str]
    sections: list[str]
    # A metric's name from any of its spellings. It raises for one that no task knows.
    metric_name: Callable[[str], str]
    # Whether the files' own columns may be metrics, so that any name could be one.
    columns_are_metrics: bool = False


class Spelt(str):
    """A metric's name, which keeps the spelling that the config gave it."""

    written: str


def as_written(name: str) -> str:
    return name.written if isinstance(name, Spelt) else name


def _one_of(kind: str, value: Any, info: ValidationInfo) -> Any:
    choices = getattr(info.context, kind)
    if not isinstance(value, str) or value not in choices:
        raise PydanticKnownError("literal_error", {"expected": ", ".join(map(repr, choices))})
    return value


def _metric_name(written: str, info: ValidationInfo) -> str:
    assert isinstance(info.context, Vocabulary)
    try:
        name = Spelt(written if written == "all" else info.context.metric_name(written))
    except ReportgenError as error:
        # Any other name is looked for among the files' columns first.
        if "Did you mean" in str(error) and not info.context.columns_are_metrics:
            raise ValueError(str(error)) from None
        return written
    name.written = written
    return name


# `json_schema` fills in the choices.
_CHOICE = WithJsonSchema({"enum": [], "type": "string"})
TaskName = Annotated[str, BeforeValidator(partial(_one_of, "tasks")), _CHOICE]
SectionName = Annotated[str, BeforeValidator(partial(_one_of, "sections")), _CHOICE]
MetricName = Annotated[str, AfterValidator(_metric_name)]
