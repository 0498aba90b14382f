"""The keys that pick rows, and that say what a row is."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from reportgen.config import fields


def _one_or_more(value: Any) -> Any:
    return list(value) if isinstance(value, list | tuple | set) else [value]


def _singular_and_plural(value: Any) -> Any:
    words = _one_or_more(value)
    if len(words) == 1 and isinstance(words[0], str):
        return [words[0], _plural(words[0])]
    if len(words) != 2:
        raise ValueError("Give a word such as `patient`, or two: `[person, people]`.")
    return words


def _plural(word: str) -> str:
    if word.endswith(("s", "x", "z", "ch", "sh")):
        return f"{word}es"
    if word.endswith("y") and word[-2:-1] not in "aeiou":
        return f"{word[:-1]}ies"
    return f"{word}s"


Values = Annotated[
    list[fields.Text],
    Field(min_length=1),
    BeforeValidator(_one_or_more, json_schema_input_type=list[fields.Text] | fields.Text),
]
# For each column, the values to keep.
Where = dict[fields.Name, Values]
# The singular and the plural.
Unit = Annotated[
    tuple[fields.Name, fields.Name],
    BeforeValidator(_singular_and_plural, json_schema_input_type=list[str] | str),
]
