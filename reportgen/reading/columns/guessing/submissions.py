"""Roles that a file of actual values and the models' files show only side by side.

A competition's submission has the same columns as its solution, and so has AutoGluon's output.
"""

from dataclasses import replace

import numpy as np

from reportgen.reading.columns import samples
from reportgen.reading.columns.class_scores import holds_lists
from reportgen.reading.columns.column_names import folded
from reportgen.reading.columns.guessing import encoded_classes
from reportgen.reading.columns.guessing.marked import actuals_for, with_marked_actual
from reportgen.reading.columns.guessing.own_ids import with_own_ids
from reportgen.reading.columns.guessing.suggestions import no_actual
from reportgen.reading.columns.numbers import to_numbers
from reportgen.reading.columns.result_file import ResultFile
from reportgen.reading.test_sets.signs import SeveralTestSets
from reportgen.words import quote, quote_all


def as_submissions(truth: ResultFile, models: list[ResultFile]) -> list[ResultFile]:
    """The truth and then the models."""
    truth, *models = with_own_ids(truth, models)
    if not truth.has("actual") and len(classes := _class_columns(truth, models)) > 1:
        models = [_with_class_columns(model, classes) for model in models]
        truth = encoded_classes.with_one_hot_columns(truth, classes)
    if not truth.has("actual"):
        truth = _with_actual(truth, models)
    return [truth, *(_with_prediction(model, truth) for model in models)]


def _class_columns(truth: ResultFile, models: list[ResultFile]) -> list[str]:
    """A column a class: those that a submission has too or, failing that, all."""
    submissions = [model for model in models if not model.answers]
    shared = [name for name in truth.spare if any(name in model.spare for model in submissions)]
    names = shared or truth.spare
    return names if encoded_classes.are_indicators(truth.table, names) else []


def _with_class_columns(model: ResultFile, names: list[str]) -> ResultFile:
    if model.answers or not set(names) <= set(model.spare):
        return model
    bound = dict(zip(encoded_classes.classes_of_columns(names), names, strict=True))
    return replace(model, class_columns=bound)


def _with_actual(truth: ResultFile, models: list[ResultFile]) -> ResultFile:
    outputs = [name for model in models for name in _outputs(model)]
    found = {name for name in truth.spare if folded(name) in map(folded, outputs)}
    targets = [name for name in truth.spare if name in found and _is_target(truth, models, name)]
    if len(targets) > 1 and not encoded_classes.are_indicators(truth.table, targets):
        cause, first = f"{truth.name} has the targets {quote_all(targets)}.", targets[0]
        settings = {"columns.actual": first, "columns.predicted": first}
        raise SeveralTestSets(cause, f"you mean {quote(first)}", settings, targets=targets)
    found = found or {name for output in outputs for name in actuals_for(truth, output)}
    found = found if len(truth.spare) > 1 else set(truth.spare)
    truth = truth.guessing("actual", found.pop()) if len(found) == 1 else with_marked_actual(truth)
    if not truth.has("actual"):
        raise no_actual(truth)
    return truth


def _is_target(truth: ResultFile, models: list[ResultFile], name: str) -> bool:
    """Amounts that every model gives too, unlike a feature that was copied."""
    if any(model.answers or name not in model.spare for model in models):
        return False
    if any(samples.numbers_in(file.table, name) is None for file in (truth, *models)):
        return False
    actual, *predicted = (np.sort(to_numbers(file.table.column(name))) for file in (truth, *models))
    fractional = any((own % 1 > 0).any() for own in predicted)
    return fractional and not all(np.isin(own[~np.isnan(own)], actual).all() for own in predicted)


def _outputs(model: ResultFile) -> list[str]:
    named = [model.roles[role] for role in ("predicted", "score") if model.has(role)]
    return named or model.spare


def _is_a_remark(model: ResultFile, name: str, target: str) -> bool:
    """Text that is not the target's classes, under their own names or others."""
    table = model.table
    if samples.numbers_in(table, name) is not None or holds_lists(table.column(name)):
        return False
    if samples.has_fractions(table, target):
        return True
    words, classes = (set(samples.classes_in(table, own)) for own in (name, target))
    return not words & classes and not 1 < len(words) <= len(classes)


def _with_prediction(model: ResultFile, truth: ResultFile) -> ResultFile:
    """Beside a column that the truth lacks, the target's namesake may be a copy of it."""
    target = truth.roles["actual"]
    namesake = next((name for name in model.table.names if folded(name) == folded(target)), None)
    if model.answers:
        # A mark out of ten may well be called `score`.
        is_mark = "score" in model.guessed and model.roles.get("score", "") == namesake
        if is_mark and not model.has("predicted") and samples.class_count(truth.table, target) > 2:
            return model.recast("score", "predicted")
        return model
    known = set(map(folded, truth.table.names))
    others = (name for name in model.spare if folded(name) not in known)
    if namesake and all(_is_a_remark(model, name, namesake) for name in others):
        return model.without("actual").guessing("predicted", namesake)
    return model.guessing("predicted", model.spare[0] if len(model.spare) == 1 else None)
