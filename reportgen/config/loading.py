"""Validation, with messages that give the line and the nearest valid spelling."""

import re
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from reportgen.config.cluster import check_cluster
from reportgen.config.design import check_design
from reportgen.config.limits import MOST_MODELS
from reportgen.config.schema import Config, Origin
from reportgen.config.test_sets import once_each
from reportgen.config.vocabulary import Vocabulary, as_written
from reportgen.config.yaml_text import Key, read_yaml
from reportgen.errors import ReportgenError
from reportgen.words import did_you_mean, quote

MOST_MISTAKES_SHOWN = 10
TABLES = (".csv", ".tsv", ".parquet", ".xlsx", ".npy")
EXPECTED = {
    "model_type": "a map of keys",
    "dict_type": "a map of keys",
    "list_type": "a list",
    "string_type": "text",
    "path_type": "a path",
    "float_parsing": "a number, written like 0.9",
    "float_type": "a number, written like 0.9",
    "int_parsing": "a whole number",
    "bool_parsing": "true or false",
}


def load_config(path: Path, vocabulary: Vocabulary) -> Config:
    document = read_yaml(path, str(path))
    if not isinstance(document.data, dict):
        raise ReportgenError(f"{path} is not a config. It needs at least `models: [results.csv]`.")
    return make_config(document.data, vocabulary, Origin(path.parent, str(path), document.lines))


def make_config(
    data: dict[str, Any], vocabulary: Vocabulary, origin: Origin | None = None
) -> Config:
    origin = origin or Origin()
    vocabulary = replace(vocabulary, columns_are_metrics=_may_have_values(data))
    try:
        config = Config.model_validate(data, context=vocabulary)
    except ValidationError as error:
        mistakes = error.errors()
        # A misspelt key also leaves the real one missing; the spelling is the cause.
        mistakes = [m for m in mistakes if m["type"] == "extra_forbidden"] or mistakes
        messages = [origin.locate(m["loc"]) + _explain(m) for m in mistakes[:MOST_MISTAKES_SHOWN]]
        raise ReportgenError("\n".join(messages)) from None
    required = [requirement.slice for requirement in config.require if requirement.slice]
    config = config.model_copy(update={"slices": once_each(config.slices + required)})
    config._origin = origin
    _check_combinations(config, vocabulary)
    return config


def _may_have_values(data: dict[str, Any]) -> bool:
    """Whether it names values of items, or any path that may be a log of them."""
    models = data.get("models")
    entries = [
        m if isinstance(m, dict) else {"file": m}
        for m in (models if isinstance(models, list) else [models])
    ]
    columns = [own.get("columns") for own in (data, *entries)]
    paths = [Path(file) for own in entries if isinstance(file := own.get("file"), str | PathLike)]
    named = any(isinstance(own, dict) and own.get("value") for own in columns)
    return (
        named
        or bool(data.get("lower_is_better"))
        or any(path.suffix not in TABLES for path in paths)
    )


def check_model_count(config: Config, count: int) -> None:
    if count > MOST_MODELS:
        raise config.mistake(
            ("models",),
            f"{count:,} models are more than the limit of {MOST_MODELS:,}. Compare a shortlist.",
        )


def _check_combinations(config: Config, vocabulary: Vocabulary) -> None:
    check_model_count(config, len(config.models))
    check_cluster(config)
    check_design(config)
    if config.threshold_for and config.costs:
        raise config.mistake(
            ("costs",), "`costs` and `threshold_for` both choose the threshold. Keep one."
        )
    if config.decide_by == "all":
        raise config.mistake(("decide_by",), "`decide_by` takes one metric.")
    required = [requirement.metric for requirement in config.require]
    named = {"metrics": config.metrics or (), "decide_by": (config.decide_by,), "require": required}
    for key, names in named.items():
        written = (as_written(n) if vocabulary.columns_are_metrics else n for n in names if n)
        if "expected_cost" in written and not config.costs:
            raise config.mistake(
                (key,), "`expected_cost` needs `costs: {false_negative: ..., false_positive: ...}`."
            )
    for index, model in enumerate(config.models):
        if model.validation is not None and not (config.threshold_for or config.costs):
            raise config.mistake(
                ("models", index, "validation"),
                "`validation` is where `threshold_for` or `costs` chooses the threshold. "
                "Add one of those, or remove it.",
            )
        if model.columns.test_set:
            problem = "All models share `columns.test_set`. Move it to the shared `columns`."
            raise config.mistake(("models", index, "columns"), problem)
        columns = model.columns.over(config.columns)
        if sum(c is not None for c in (columns.score, columns.scores, columns.confidence)) > 1:
            raise config.mistake(
                ("columns",), "Give only one of the columns `score`, `scores` and `confidence`."
            )


def _explain(mistake: ErrorDetails) -> str:
    key, kind, given = mistake["loc"], mistake["type"], mistake["input"]
    name = ".".join(part for part in key if isinstance(part, str))
    if kind == "extra_forbidden":
        valid = _section_at(key[:-1]).model_fields
        meant = "truth" if key[-1] in ("y_true", "y_test") and "truth" in valid else str(key[-1])
        return f"{quote(key[-1])} is not a key here. {did_you_mean(meant, valid)}"
    if kind == "missing":
        return f"`{name}` is required. Add it."
    if kind == "literal_error":
        choices = re.findall(r"'([^']*)'", mistake["ctx"]["expected"])
        return f"`{name}` cannot be {quote(given)}. {did_you_mean(str(given), choices)}"
    if kind == "value_error":
        return f"`{name}`: {mistake['ctx']['error']}"
    # An address may hold a password.
    shown = "" if "mlflow" in key or "://" in str(given) else f", not {quote(given)}"
    if kind in EXPECTED:
        return f"`{name}` should be {EXPECTED[kind]}{shown}."
    if kind.endswith("too_short"):
        return f"`{name}` is empty. Fill it in, or remove it."
    return f"`{name}` {mistake['msg'].removeprefix('Input ')}{shown}."


def _section_at(key: Key) -> type[BaseModel]:
    section: type[BaseModel] = Config
    for part in key:
        # Any other part is a place in a list, or the name of a test set.
        if isinstance(part, str) and part in section.model_fields:
            section = _sections_in(section.model_fields[part].annotation)[0]
    return section


def _sections_in(annotation: Any) -> list[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return [annotation]
    return [section for part in get_args(annotation) for section in _sections_in(part)]
