"""Every table, as plain records. They come from report.json, which cuts and rounds nothing.

Any list of records in it is a table, under its field's name, and so is any record or list of
records on a model. The functions here are for the fields that nest more deeply.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

from reportgen.rendering.formats.json_report import Json

if TYPE_CHECKING:
    import pandas as pd

Records = Iterator[Json]
ESTIMATE = ("value", "low", "high", "method", "reason")
# Columns that hold numbers, even where every one of them is missing.
NUMBERS = ("value", "low", "high", "difference", "p_value", "threshold", "rows_needed")
NUMBER_ENDINGS = ("_low", "_high", "_threshold")


def tables_of(report: Json) -> dict[str, list[Json]]:
    """Those that have rows, by name."""
    tables = {name: list(records(report)) for name, records in RESHAPED.items()}
    for field, value in report.items():
        if field not in TAKEN and isinstance(value, list):
            tables.setdefault(field, _records(value))
    for model in report["models"]:
        for field, value in model.items():
            if field not in TAKEN:
                own = [{"model": model["name"]} | record for record in _records(value)]
                tables.setdefault(field, []).extend(own)
    return {name: records for name, records in tables.items() if records}


def as_frame(records: list[Json]) -> "pd.DataFrame":
    import pandas as pd

    frame = pd.DataFrame(records)
    numbers = [name for name in frame if name in NUMBERS or str(name).endswith(NUMBER_ENDINGS)]
    return frame.astype({name: float for name in numbers if frame[name].isna().all()})


def _records(value: Any) -> list[Json]:
    listed = value if isinstance(value, list) else [value]
    return [_flat(record) for record in listed if isinstance(record, dict) and record]


def _flat(record: Json, prefix: str = "") -> Json:
    """An estimate `f1` gives `f1`, `f1_low` and `f1_high`. Lists of records are left out."""
    flat: Json = {}
    for field, value in record.items():
        name = prefix + field
        if isinstance(value, dict) and {"value", "low", "high"} <= value.keys():
            flat |= {name: value["value"]} | {f"{name}_{e}": value[e] for e in ("low", "high")}
        elif isinstance(value, dict):
            flat |= _flat(value, f"{name}_")
        elif not (isinstance(value, list) and any(isinstance(item, dict) for item in value)):
            flat[name] = value
    return flat


def _without(record: Json, *fields: str) -> Json:
    return _flat({field: value for field, value in record.items() if field not in fields})


def _by_metric(keys: Json, metrics: Json) -> Records:
    for metric, estimate in metrics.items():
        yield (
            keys
            | {"metric": metric}
            | {field: estimate.get(field) for field in ESTIMATE}
            | estimate
        )


def _metrics(report: Json) -> Records:
    for model in report["models"]:
        yield from _by_metric({"model": model["name"]}, model["metrics"])


def _models(report: Json) -> Records:
    for model in report["models"]:
        yield {"model": model["name"], "description": model["description"], "rows": model["rows"]}


def _thresholds(report: Json) -> Records:
    for model in report["models"]:
        if model["threshold"] is not None:
            fields = {field: value for field, value in model.items() if "threshold" in field}
            yield {"model": model["name"]} | _flat(fields)


def _parts(field: str, column: str, report: Json) -> Records:
    for model in report["models"]:
        for part in model[field]:
            keys = {"model": model["name"], column: part["name"]}
            yield from _by_metric(keys | _without(part, "name", "metrics"), part["metrics"])


def _slices(field: str, report: Json) -> Records:
    for part in report[field]:
        for model in part["models"]:
            keys = {"column": part["column"], "slice": part["value"], "model": model["name"]}
            keys |= {"rows": model["rows"], "too_small": part["too_small"]} | _test_set_of(part)
            yield from _by_metric(keys, model["metrics"])


def _slice_comparisons(report: Json) -> Records:
    for part in report["slices"]:
        keys = {"column": part["column"], "slice": part["value"], "rows": part["rows"]}
        yield from (keys | _test_set_of(part) | comparison for comparison in part["comparisons"])


def _test_set_of(part: Json) -> Json:
    return {"test_set": part["test_set"]} if "test_set" in part else {}


def _in_each_set(records: Callable[[Json], Iterable[Json]], report: Json) -> Records:
    for own in report["test_sets"]:
        keys = {"test_set": own["name"], "rows": own["rows"], "weight": own["weight"]}
        yield from (keys | record for record in records(own))


def _classes(report: Json) -> Records:
    for model in report["models"]:
        for label, figures in model["per_class"].items():
            yield {"model": model["name"], "class": label} | _flat(figures)


def _confusion(report: Json) -> Records:
    """With many classes the JSON has only the largest cells."""
    for model in report["models"]:
        keys = {"model": model["name"]}
        yield from (keys | cell for cell in model["largest_confusions"] or [])
        for actual, counts in zip(report["classes"], model["confusion"] or [], strict=False):
            for predicted, rows in zip(report["classes"], counts, strict=True):
                yield keys | {"actual": actual, "predicted": predicted, "rows": rows}


def _changes(report: Json) -> Records:
    for change in report["changes"]:
        yield _without(change, "by_class", "fixed_examples", "broken_examples")


def _class_changes(report: Json) -> Records:
    for change in report["changes"]:
        keys = {"model": change["model"], "against": change["against"]}
        yield from (keys | {"class": label} | n for label, n in change["by_class"].items())


def _examples(report: Json) -> Records:
    for change in report["changes"]:
        for side in ("fixed", "broken"):
            keys = {"model": change["model"], "against": change["against"], "change": side}
            yield from (keys | example for example in change[f"{side}_examples"])


def _inside(field: str, records: str, report: Json) -> Records:
    yield from report[field][records] if report[field] else ()


RESHAPED: dict[str, Callable[[Json], Records]] = {
    "metrics": _metrics,
    "models": _models,
    "trivial": lambda report: _by_metric({}, report["trivial"]),
    "thresholds": _thresholds,
    "classes": _classes,
    "confusion": _confusion,
    "changes": _changes,
    "class_changes": _class_changes,
    "examples": _examples,
    "slices": partial(_slices, "slices"),
    "slice_comparisons": _slice_comparisons,
    "test_sets": partial(_in_each_set, _metrics),
    "test_set_comparisons": partial(_in_each_set, lambda own: own["comparisons"]),
    "target_ranges": partial(_slices, "target_ranges"),
    "folds": partial(_parts, "folds", "fold"),
    "runs": partial(_parts, "runs", "run"),
    "steps": partial(_inside, "history", "steps"),
    "parameters": partial(_inside, "sweep", "parameters"),
    "training": lambda report: (_without(own, "curves") for own in report["training"]),
}
# The fields that those tables hold.
TAKEN = {*RESHAPED, "per_class", "largest_confusions"}
