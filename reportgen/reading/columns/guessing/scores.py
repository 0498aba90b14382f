"""Scores that a model's own labels vouch for, and columns that are only named like scores."""

from dataclasses import replace

import numpy as np

from reportgen.reading.columns import samples
from reportgen.reading.columns.class_scores import add_up
from reportgen.reading.columns.column_names import COULD_BE_OUTPUT, POSITIVE_OF_PAIR, folded
from reportgen.reading.columns.guessing import evidence
from reportgen.reading.columns.guessing.evidence import FEWEST_ROWS, IN_STEP
from reportgen.reading.columns.guessing.marked import class_columns_by_name, marked_as
from reportgen.reading.columns.name_marks import families, is_derived, marks
from reportgen.reading.columns.result_file import SCORE_ROLES, ResultFile


def with_evident_scores(file: ResultFile) -> ResultFile:
    """Whatever the config names stays as it is."""
    if (
        file.class_columns
        or file.has("scores")
        or set(SCORE_ROLES) & file.roles.keys() - file.guessed
    ):
        return file
    if file.has("score") and folded(file.roles["score"]) in ("score", "scores"):
        file = _with_bare_score_judged(file)
    if file.has("confidence") and _mostly_above_one(file, file.roles["confidence"]):
        file = file.without("confidence")
    if file.has("score") or not _candidates(file) or class_columns_by_name(file):
        return file
    if not file.has("predicted"):
        return _with_lone_probability(file)
    if bound := _bound_by_threshold(file) or _bound_by_highest(file):
        file = file.without("confidence")
        return replace(file, class_columns=bound, guessed=file.guessed | {"scores"})
    return file if file.scored else _with_marked_confidence(file)


def _candidates(file: ResultFile) -> list[str]:
    return marked_as(file, "predicted", "score", "confidence", vague=True)


def _mostly_above_one(file: ResultFile, name: str) -> bool:
    numbers = samples.numbers_in(file.table, name)
    return numbers is not None and bool(np.nanmedian(numbers) > 1 + samples.ROUNDING)


def _with_bare_score_judged(file: ResultFile) -> ResultFile:
    """A column named `score` may be a feature, or a confidence in a Hugging Face `label`."""
    table, name = file.table, file.roles["score"]
    numbers, without = samples.numbers_in(table, name), file.without("score")
    if numbers is None:
        return file
    in_range = samples.in_unit_range(numbers)
    if not file.has("predicted"):
        rivals = [] if in_range else marked_as(file, "score")
        return without if any(_outranks(file, rival) for rival in rivals) else file
    predicted = file.roles["predicted"]
    if samples.has_fractions(table, predicted):
        return file if in_range else without
    rising = evidence.rises_with(table, predicted, name)
    if rising is None or rising[1] >= IN_STEP:
        return file
    if in_range and folded(predicted) in COULD_BE_OUTPUT and np.nanmin(numbers) >= 0.5:
        return file.recast("score", "confidence")
    if len(numbers) < FEWEST_ROWS or (in_range and not _candidates(file)):
        return file
    rival = with_evident_scores(without)
    return rival if rival.scored or not in_range else file


def _outranks(file: ResultFile, probability: str) -> bool:
    """Whether it holds probabilities, and the `score` is not just the same on another scale."""
    both = samples.matrix_of(file.table, [file.roles["score"], probability])
    if both is None or not samples.in_unit_range(both[:, 1]):
        return False
    steps = np.diff(both[np.lexsort(both.T[::-1]), 1])
    return bool((steps < 0).any() and (steps > 0).any())


def _with_lone_probability(file: ResultFile) -> ResultFile:
    """With no labels to vouch for it, it must not be at odds with the usual positive class."""
    table, found = file.table, _candidates(file)
    if not file.has("actual") or file.scored:
        return file
    found = marked_as(file, "score") or found
    if len(found) != 1 or (marks(found[0]).vague and not _stands_out(file, found[0])):
        return file
    labels = samples.classes_in(table, file.roles["actual"])
    positive = POSITIVE_OF_PAIR.get(frozenset(label.lower() for label in labels))
    rising = evidence.rises_with(table, file.roles["actual"], found[0])
    return file.guessing("score", found[0] if rising and rising[0].lower() == positive else None)


def _stands_out(file: ResultFile, name: str) -> bool:
    """It is named for the target, or no other column holds fractions."""
    if marks(name).subject and marks(name).subject == marks(file.roles["actual"]).subject:
        return True
    others = [other for other in file.spare if not is_derived(other)]
    return [other for other in others if samples.has_fractions(file.table, other)] == [name]


def _bound_by_threshold(file: ResultFile) -> dict[str, str]:
    """The column that gives the model's two labels at some threshold, or one for each label."""
    table, predicted = file.table, file.roles["predicted"]
    if file.has("actual") and samples.class_count(table, file.roles["actual"]) > 2:
        return {}
    found = {
        n: label for n in _candidates(file) if (label := evidence.flagged_by(table, predicted, n))
    }
    if len(found) > 1:
        found = {n: label for n, label in found.items() if samples.could_be_probabilities(table, n)}
    bound = {label: name for name, label in found.items()}
    plain = len(found) == 1 or (len(bound) == len(found) and add_up(table, list(found)))
    return bound if plain else {}


def _bound_by_highest(file: ResultFile) -> dict[str, str]:
    """Probabilities under other names than the labels', of which the highest is the prediction."""
    labels = samples.labels_in(file.table, file.roles["predicted"])
    if labels is None or len(labels) < FEWEST_ROWS:
        return {}
    for names in families(_candidates(file)):
        if len(names) == len(set(labels)) and add_up(file.table, names):
            matrix = samples.matrix_of(file.table, names)
            assert matrix is not None
            highest = matrix == matrix.max(axis=1, keepdims=True)
            places = {
                c: np.flatnonzero(highest[labels == c].all(axis=0)) for c in sorted(set(labels))
            }
            bound = {label: names[at[0]] for label, at in places.items() if len(at) == 1}
            if len(set(bound.values())) == len(names):
                return bound
    return {}


def _with_marked_confidence(file: ResultFile) -> ResultFile:
    found = marked_as(file, "confidence")
    found += [name for name in file.spare if folded(name) == "predictionscore"]
    numbers = samples.numbers_in(file.table, found[0]) if len(found) == 1 else None
    if numbers is None or not samples.in_unit_range(numbers):
        return file
    # The likeliest of k classes has a probability of at least 1/k.
    classes = max(samples.class_count(file.table, file.roles["predicted"]), 2)
    return file.guessing("confidence", found[0] if np.nanmin(numbers) >= 1 / classes else None)
