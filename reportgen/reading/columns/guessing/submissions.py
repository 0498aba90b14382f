"""Roles that a file of actual values and the models' files show only side by side.

A competition's submission has the same columns as its solution, and so has AutoGluon's output.
"""

from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from reportgen.reading.columns import samples
from reportgen.reading.columns.column_names import LIKE_AN_ID
from reportgen.reading.columns.guessing import encoded_classes
from reportgen.reading.columns.guessing.marked import actuals_for, with_marked_actual
from reportgen.reading.columns.guessing.suggestions import no_actual
from reportgen.reading.columns.ids import comparable, to_ids
from reportgen.reading.columns.result_file import ResultFile


def beside_truth(truth: ResultFile, models: list[ResultFile]) -> list[ResultFile]:
    """The truth and then the models."""
    if name := _own_id(truth, models):
        truth, *models = (_with_id(file, name) for file in (truth, *models))
    if not truth.has("actual") and len(classes := _class_columns(truth, models)) > 1:
        models = [_with_class_columns(model, classes) for model in models]
        truth = encoded_classes.with_one_hot_columns(truth, classes)
    if not truth.has("actual"):
        truth = _with_actual(truth, models)
    return [truth, *(_with_prediction(model, truth) for model in models)]


def _identified(file: ResultFile) -> bool:
    return file.has("id") and not file.only_row_numbers


def _answers(model: ResultFile) -> bool:
    return model.has("predicted") or model.scored


def _with_id(file: ResultFile, name: str) -> ResultFile:
    if _identified(file) or name not in file.spare:
        return file
    return replace(file.guessing("id", name), only_row_numbers=False)


def _own_id(truth: ResultFile, models: list[ResultFile]) -> str | None:
    """A column such as PassengerId, where the files cannot be read as they stand without it."""
    if _identified(truth):
        return None
    first = truth.spare[:1] if len(truth.spare) + truth.has("actual") > 1 else []
    for name in (*filter(LIKE_AN_ID.search, truth.spare), *first):
        holders = [model for model in models if name in model.spare and not _identified(model)]
        if not holders or (known := _unique_values(truth, name)) is None:
            continue
        for model in holders:
            if (tested := _unique_values(model, name)) is None:
                break
            ours, theirs = comparable([known, tested])
            overlap = pc.any(pc.is_in(theirs, ours)).as_py()
            unsettled = not (truth.has("actual") and _answers(model))
            if overlap and (unsettled or (LIKE_AN_ID.search(name) and not ours.equals(theirs))):
                return name
    return None


def _unique_values(file: ResultFile, name: str) -> pa.Array | None:
    column = file.table.column(name)
    if pa.types.is_nested(column.values.type) or samples.has_fractions(file.table, name):
        return None
    ids = to_ids(column)
    return ids if pc.count_distinct(ids).as_py() == len(ids) else None


def _class_columns(truth: ResultFile, models: list[ResultFile]) -> list[str]:
    """A column a class: those that a submission has too or, failing that, all."""
    submissions = [model for model in models if not _answers(model)]
    shared = [name for name in truth.spare if any(name in model.spare for model in submissions)]
    names = shared or truth.spare
    return names if encoded_classes.are_indicators(truth.table, names) else []


def _with_class_columns(model: ResultFile, names: list[str]) -> ResultFile:
    if _answers(model) or not set(names) <= set(model.spare):
        return model
    bound = dict(zip(encoded_classes.classes_of_columns(names), names, strict=True))
    return replace(model, class_columns=bound)


def _with_actual(truth: ResultFile, models: list[ResultFile]) -> ResultFile:
    outputs = [name for model in models for name in _outputs(model)]
    found = {name for name in outputs if name in truth.spare}
    found = found or {name for output in outputs for name in actuals_for(truth, output)}
    found = found if len(truth.spare) > 1 else set(truth.spare)
    truth = truth.guessing("actual", found.pop()) if len(found) == 1 else with_marked_actual(truth)
    if not truth.has("actual"):
        raise no_actual(truth)
    return truth


def _outputs(model: ResultFile) -> list[str]:
    named = [model.roles[role] for role in ("predicted", "score") if model.has(role)]
    return named or model.spare


def _with_prediction(model: ResultFile, truth: ResultFile) -> ResultFile:
    """Beside a column that the truth lacks, the target's namesake may be a copy of it."""
    target = truth.roles["actual"]
    if _answers(model):
        return model
    if set(model.spare) <= {*truth.table.names} and target in model.table.names:
        return model.without("actual").guessing("predicted", target)
    only = len(model.spare) == 1 and not model.has("actual")
    return model.guessing("predicted", model.spare[0] if only else None)
