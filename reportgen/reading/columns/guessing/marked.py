"""The actual and predicted columns, where their names only contain a usual word."""

from itertools import product

import numpy as np

from reportgen.reading.columns import samples
from reportgen.reading.columns.class_scores import add_up, named_for_classes
from reportgen.reading.columns.column_names import POSITIVE_OF_PAIR, folded, usual_role
from reportgen.reading.columns.guessing import evidence
from reportgen.reading.columns.labels import is_number
from reportgen.reading.columns.name_marks import families, marks, twins
from reportgen.reading.columns.result_file import ResultFile


def marked_as(file: ResultFile, *roles: str, vague: bool = False) -> list[str]:
    found = ((name, marks(name)) for name in file.spare)
    return [name for name, mark in found if mark.role in roles and (vague or not mark.vague)]


def actuals_for(file: ResultFile, output: str) -> list[str]:
    """The columns that are named for what this output predicts: actual_price, or else price."""
    subject = "".join(marks(output).subject)
    if not subject:
        return []
    marked = marked_as(file, "actual", vague=True)
    alike = [name for name in marked if "".join(marks(name).subject) == subject]
    return alike or [name for name in file.spare if folded(name) == subject]


def with_recoded_pair(file: ResultFile, actuals: list[str], predictions: list[str]) -> ResultFile:
    """Where classes are written twice, as numbers and as names, either pair gives the figures."""
    table = file.table
    several = [names for names in (actuals, predictions) if len(names) > 1]
    if not several or not all(evidence.are_recodings(table, names) for names in several):
        return file
    classes = {name: set(samples.classes_in(table, name)) for name in (*actuals, *predictions)}

    def merit(pair: tuple[str, str]) -> tuple[bool, bool]:
        """0 and 1 say which class is positive; more classes are easier to read by name."""
        labels = classes[pair[0]]
        return frozenset(labels) in POSITIVE_OF_PAIR, not all(map(is_number, labels))

    pairs = [(a, p) for a, p in product(actuals, predictions) if classes[a] & classes[p]]
    if not pairs:
        return file
    actual, predicted = max(pairs, key=merit)
    return file.guessing("actual", actual).guessing("predicted", predicted)


def with_marked_pair(file: ResultFile) -> ResultFile:
    """actual_price beside predicted_price, which say more than a column named `class` does."""
    predictions, pairs = marked_as(file, "predicted"), twins(file.spare)
    if len(pairs) == 1 and set(predictions) <= set(pairs[0]) and not marks(pairs[0][0]).role:
        # Words such as `error` and `rank` here name the target, and nothing made from it.
        return file.guessing("actual", pairs[0][0]).guessing("predicted", pairs[0][1])
    if len(predictions) != 1:
        return (
            with_recoded_pair(file, marked_as(file, "actual"), predictions) if predictions else file
        )
    (predicted,) = predictions
    actuals = actuals_for(file, predicted)
    if len(actuals) != 1:
        return file
    rivalled = any(usual_role(name) == "actual" for name in file.spare if name not in actuals)
    if rivalled and (usual_role(predicted) or marks(actuals[0]).role is None):
        return file
    return file.guessing("actual", actuals[0]).guessing("predicted", predicted)


def with_marked_actual(file: ResultFile) -> ResultFile:
    """The one column that is named for an output's subject, or plainly as an actual value."""
    outputs = [file.roles[role] for role in ("predicted", "score") if file.has(role)]
    outputs = outputs or marked_as(file, "predicted", "score", vague=True)
    found = list(dict.fromkeys(name for output in outputs for name in actuals_for(file, output)))
    if not found:
        # The name alone could be a feature's, such as true_airspeed, or another target's.
        found = [
            name
            for name in marked_as(file, "actual")
            if file.is_truth or any(evidence.likeness(file.table, name, o) > 0.2 for o in outputs)
        ]
        found = found if len(marked_as(file, "actual")) == 1 else []
    return file.guessing("actual", found[0] if len(found) == 1 else None)


def with_marked_prediction(file: ResultFile) -> ResultFile:
    found, by_class = marked_as(file, "predicted"), class_columns_by_name(file)
    if len(found) != 1 or found[0] in by_class:
        return file
    like_scores = families(marked_as(file, "score", vague=True))
    family = next((names for names in (by_class, *like_scores) if add_up(file.table, names)), [])
    # Scores are enough for a report, so a feature such as forecast_temp must not change it.
    if file.has("actual") and samples.has_fractions(file.table, file.roles["actual"]):
        fits = True
    elif family or len(by_class) > 1:
        fits = evidence.follows_highest(file.table, found[0], family or by_class)
    else:
        fits = not file.has("score") or _goes_with_score(file, found[0])
    return file.guessing("predicted", found[0] if fits else None)


def _goes_with_score(file: ResultFile, labels: str) -> bool:
    """The score gave these labels, is a confidence in them, or is itself a feature."""
    table, score = file.table, file.roles["score"]
    rising, numbers = evidence.rises_with(table, labels, score), samples.numbers_in(table, score)
    if numbers is None or (rising and rising[1] >= evidence.IN_STEP):
        return True
    classes = set(samples.classes_in(table, labels))
    if file.has("actual"):
        actual = set(samples.classes_in(table, file.roles["actual"]))
        if len(actual) > 2 or not classes <= actual:
            return len(actual) > 2
    if not samples.in_unit_range(numbers):
        return folded(score) == "score"
    return 0 < 2 * len(classes) <= len(numbers) and bool(np.nanmin(numbers) >= 1 / len(classes))


def class_columns_by_name(file: ResultFile) -> list[str]:
    """Those that name a class in the file's own labels. The task binds them, later."""
    columns = [file.roles[role] for role in ("actual", "predicted") if file.has(role)]
    labels = {label for name in columns for label in samples.classes_in(file.table, name)}
    return list(named_for_classes(file, dict(enumerate(labels))).values())
