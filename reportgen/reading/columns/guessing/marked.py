"""The actual and predicted columns, where their names only contain a usual word."""

from itertools import product

from reportgen.reading.columns import samples
from reportgen.reading.columns.class_scores import named_for_classes
from reportgen.reading.columns.column_names import POSITIVE_OF_PAIR, folded, usual_role
from reportgen.reading.columns.guessing import evidence
from reportgen.reading.columns.labels import is_number
from reportgen.reading.columns.name_marks import marks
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
    predictions = marked_as(file, "predicted")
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
    found = marked_as(file, "predicted")
    if len(found) != 1 or found[0] in class_columns_by_name(file):
        return file
    if file.has("actual") and file.scored:
        # The scores are enough for a report, so a column of another kind must not stop it.
        actual, labels = file.roles["actual"], samples.classes_in(file.table, found[0])
        amounts = samples.has_fractions(file.table, actual)
        if not (amounts or set(labels) <= set(samples.classes_in(file.table, actual))):
            return file
    return file.guessing("predicted", found[0])


def class_columns_by_name(file: ResultFile) -> list[str]:
    """Those that name a class in the file's own labels. The task binds them, later."""
    columns = [file.roles[role] for role in ("actual", "predicted") if file.has(role)]
    labels = {label for name in columns for label in samples.classes_in(file.table, name)}
    return list(named_for_classes(file, dict(enumerate(labels))).values())
