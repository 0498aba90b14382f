"""Refusals of numbers that could be for either of two tasks, with the likelier one."""

import numpy as np

from reportgen.errors import NeedsSettings
from reportgen.reading.columns import samples
from reportgen.reading.columns.result_file import NumberSummary, ResultFile
from reportgen.words import quote


def scores_or_amounts(file: ResultFile) -> NeedsSettings:
    why = "the actual values look like two classes, the predictions do not"
    return _ask(file, why, "binary", "scores")


def classes_or_amounts(
    file: ResultFile, actual: NumberSummary, predicted: NumberSummary
) -> NeedsSettings:
    why = "so many different whole numbers could be classes or amounts"
    if _like_classes(file, actual, predicted):
        return _ask(file, why, "multiclass", "classes")
    return _ask(file, why, "regression", "amounts")


def _like_classes(file: ResultFile, actual: NumberSummary, predicted: NumberSummary) -> bool:
    """Classes are numbered without gaps, and a classifier's errors are not near misses."""
    names = [file.roles[role] for role in ("actual", "predicted") if file.has(role)]
    both = samples.matrix_of(file.table, names)
    if both is None or len(names) < 2:
        numbered = actual.low in (0, 1) and actual.high < 1.2 * len(actual.distinct)
        return numbered and predicted.high <= actual.high
    misses = np.abs(both[:, 0] - both[:, 1])
    exact, misses = np.mean(misses == 0), misses[misses > 0]
    with np.errstate(over="ignore", invalid="ignore"):
        near = len(misses) and np.median(misses) < 0.4 * np.nanstd(both[:, 0])
    return not (near or exact < 0.15)


def _ask(file: ResultFile, why: str, likeliest: str, held: str) -> NeedsSettings:
    return NeedsSettings(
        f"The task of {file.name} is not plain: {why}. Set `task` (or --task) to binary, "
        "multiclass or regression.",
        f"{quote(file.roles['predicted'])} holds {held}",
        {"task": likeliest},
    )
