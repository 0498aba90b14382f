"""The kinds of value that config keys take, and what every map of keys has in common."""

import codecs
import os
import re
from os import PathLike
from pathlib import Path
from typing import Annotated, Any

import pydantic
from pydantic import AfterValidator, BeforeValidator, Field, WithJsonSchema

from reportgen.config.address import Address, is_url
from reportgen.config.limits import check_names
from reportgen.errors import ReportgenError
from reportgen.words import quote

LONGEST_PATH, LONGEST_FILE_NAME = 4096, 255
# Of the surrogates, only those stand in a path that are bytes which did not decode.
_NOT_IN_A_PATH = re.compile("[\0\ud800-\udc7f\udd00-\udfff]")
_SCALAR = {"type": ["string", "number", "boolean"]}


class Section(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @pydantic.model_validator(mode="before")
    @classmethod
    def _blank_means_default(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        return {k: v for k, v in data.items() if v is not None or k not in cls.model_fields}

    @pydantic.field_validator("*")
    @classmethod
    def _paths_are_possible(cls, value: Any) -> Any:
        for path in value if isinstance(value, list) else [value]:
            if isinstance(path, Path) and not _is_possible(path):
                raise ValueError(f"No file can have the path {quote(path)}. Correct it.")
        return value


def _is_possible(path: Path) -> bool:
    """The system raises errors of its own for any other."""
    short = len(str(path)) <= LONGEST_PATH and all(len(p) <= LONGEST_FILE_NAME for p in path.parts)
    return short and not _NOT_IN_A_PATH.search(str(path))


def _as_text(value: Any) -> Any:
    return value if value is None or isinstance(value, dict | list | tuple) else str(value)


def in_a_list(value: Any) -> Any:
    return [value] if isinstance(value, str | PathLike) else value


def expand_home(path: str | PathLike[str]) -> Path:
    """`Path.expanduser` would raise for a name that merely starts with ~, as ~$book.xlsx does."""
    return Path(os.path.expanduser(path))


def _once_each(names: list[str]) -> list[str]:
    return list(dict.fromkeys(names))


def as_names(value: Any, remedy: str) -> list[str]:
    """One name or several, as distinct texts. `remedy` is the message for anything else."""
    names = list(value) if isinstance(value, list | tuple) else [value]
    if not names or any(isinstance(name, dict | list) or name in ("", None) for name in names):
        raise ValueError(remedy)
    return list(dict.fromkeys(map(str, names)))


def _path_or_frame(value: Any) -> Any:
    if isinstance(value, str) and is_url(value):
        return Address(value)
    if isinstance(value, str) and "://" in value and re.search("[@?]", value):
        # It is not quoted, as it may hold a password.
        raise ValueError("A file’s name has text before a URL. Give the URL alone.")
    if isinstance(value, str | PathLike):
        return Path(value)
    if not (hasattr(type(value), "columns") or hasattr(value, "__array__")):
        raise ValueError("Give a file’s path or, from Python, a DataFrame, a Series or an array.")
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


def _short_enough(labels: dict[str, str]) -> dict[str, str]:
    try:
        check_names([*labels, *labels.values()], "class")
    except ReportgenError as error:
        raise ValueError(str(error)) from None
    return labels


def _usable(factor: float) -> float:
    """Counts of rows are multiplied by it, and then squared."""
    if not 1e-70 <= factor <= 1e70:
        raise ValueError(f"{factor:g} is too extreme to use. Keep it between 1e-70 and 1e70.")
    return factor


def _known_encoding(name: str) -> str:
    try:
        b"\0\0\0\0".decode(name, "ignore")
    except LookupError:
        message = f"{quote(name)} is not an encoding. Try utf-8, utf-16 or cp1252."
        raise ValueError(message) from None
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


ONE_OR_MORE = BeforeValidator(in_a_list, json_schema_input_type=list[str] | str)
_MAP_OR_TEXT = WithJsonSchema({"type": ["object", "string"]})
Text = Annotated[str, BeforeValidator(_as_text), WithJsonSchema(_SCALAR)]
Name = Annotated[Text, Field(min_length=1)]
RevisionName = Annotated[Name, AfterValidator(_revision)]
Source = Annotated[Any, AfterValidator(_path_or_frame), WithJsonSchema({"type": "string"})]
Scheduler = Annotated[Any, AfterValidator(_scheduler), WithJsonSchema({"type": "string"})]
Sources = Annotated[list[Source], Field(min_length=1), ONE_OR_MORE]
Names = Annotated[list[Name], ONE_OR_MORE, AfterValidator(_once_each)]
Encoding = Annotated[str, AfterValidator(_known_encoding)]
Target = Annotated[float, Field(gt=0, le=1)]
Price = Annotated[float, Field(gt=0), AfterValidator(_usable)]
Prevalence = Annotated[float, Field(gt=0, lt=1), AfterValidator(_usable)]
Labels = Annotated[
    dict[str, Name],
    BeforeValidator(_display_names),
    AfterValidator(_short_enough),
    WithJsonSchema({"type": ["array", "object"], "items": _SCALAR}),
]
Params = Annotated[Any, AfterValidator(_map_or_path), _MAP_OR_TEXT]
ClassColumns = Annotated[Any, AfterValidator(_class_columns), _MAP_OR_TEXT]
