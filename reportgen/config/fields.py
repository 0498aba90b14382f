"""The kinds of value that config keys take."""

import codecs
import re
from os import PathLike
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, WithJsonSchema

from reportgen.config.address import Address, is_url
from reportgen.words import quote

_SCALAR = {"type": ["string", "number", "boolean"]}


def _as_text(value: Any) -> Any:
    return value if value is None or isinstance(value, dict | list | tuple) else str(value)


def listed(value: Any) -> Any:
    return [value] if isinstance(value, str | PathLike) else value


def _once_each(names: list[str]) -> list[str]:
    return list(dict.fromkeys(names))


def _path_or_frame(value: Any) -> Any:
    if isinstance(value, str) and is_url(value):
        return Address(value)
    if isinstance(value, str | PathLike):
        return Path(value)
    if not hasattr(value, "columns"):
        raise ValueError(
            "Give a file’s path or, from Python, a DataFrame of actual and predicted values."
        )
    return value


def _display_names(labels: Any) -> Any:
    if isinstance(labels, dict):
        return {str(value): value if name is None else name for value, name in labels.items()}
    if isinstance(labels, str) or not hasattr(labels, "__iter__"):
        raise ValueError("Give a list of labels, or a map from each label to its display name.")
    values = [str(value) for value in labels]
    if len(set(values)) < len(values):
        raise ValueError("A label is listed twice. Keep one.")
    return dict(zip(values, values, strict=True))


def _known_encoding(name: str) -> str:
    try:
        b"\0\0\0\0".decode(name, "ignore")
    except LookupError:
        raise ValueError(
            f"{quote(name)} is not an encoding. Try utf-8, utf-16 or cp1252."
        ) from None
    return codecs.lookup(name).name


def _map_or_path(value: Any) -> Any:
    if isinstance(value, dict):
        return value
    if isinstance(value, str | PathLike):
        return Path(value)
    raise ValueError("Give a map of names to values, or the path of a YAML or JSON file.")


def _class_columns(value: Any) -> Any:
    if isinstance(value, dict) and all(isinstance(name, str | int) for name in value.values()):
        return {str(label): str(name) for label, name in value.items()}
    if isinstance(value, str):
        return value
    raise ValueError("Give a map from each class to its column, or one column that holds a list.")


def _revision(name: str) -> str:
    if name.startswith("-") or not name.isprintable():
        raise ValueError(f"{quote(name)} is not a git revision. Give a branch, tag or commit.")
    return name


def _scheduler(value: Any) -> Address:
    if isinstance(value, str) and (value == "local" or re.fullmatch(r"\S+(://\S+|:\d+)", value)):
        return Address(value)
    raise ValueError("Give `local`, or a Dask scheduler's address such as tcp://host:8786.")


Text = Annotated[str, BeforeValidator(_as_text), WithJsonSchema(_SCALAR)]
Name = Annotated[Text, Field(min_length=1)]
RevisionName = Annotated[Name, AfterValidator(_revision)]
Source = Annotated[Any, AfterValidator(_path_or_frame), WithJsonSchema({"type": "string"})]
Scheduler = Annotated[Any, AfterValidator(_scheduler), WithJsonSchema({"type": "string"})]
Sources = Annotated[
    list[Source],
    Field(min_length=1),
    BeforeValidator(listed, json_schema_input_type=list[str] | str),
]
Names = Annotated[
    list[Name],
    BeforeValidator(listed, json_schema_input_type=list[str] | str),
    AfterValidator(_once_each),
]
Encoding = Annotated[str, AfterValidator(_known_encoding)]
Target = Annotated[float, Field(gt=0, le=1)]
Price = Annotated[float, Field(gt=0)]
Labels = Annotated[
    dict[str, Name],
    BeforeValidator(_display_names),
    WithJsonSchema({"type": ["array", "object"], "items": _SCALAR}),
]
Params = Annotated[
    Any, AfterValidator(_map_or_path), WithJsonSchema({"type": ["object", "string"]})
]
ClassColumns = Annotated[
    Any, AfterValidator(_class_columns), WithJsonSchema({"type": ["object", "string"]})
]
