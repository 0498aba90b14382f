"""A classifier's labels and scores, read so that no score is taken for what it is not."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from reportgen.arrays import Array
from reportgen.errors import ReportgenError
from reportgen.reading.classes import BLANK, Classes
from reportgen.reading.columns.class_scores import named_by_position, named_for_classes, to_matrix
from reportgen.reading.columns.numbers import to_numbers
from reportgen.reading.columns.result_file import ResultFile
from reportgen.reading.columns.roles import setting_for
from reportgen.reading.predictions import Outputs
from reportgen.words import quote, quote_all

ROUNDING = 1e-3


@dataclass(frozen=True)
class Excerpt:
    """Says that a file is only some of a model's rows, and what is known of the others."""

    # False where the scores of some other rows are not probabilities.
    probabilities: bool = True


def classifier_outputs(
    file: ResultFile, classes: Classes, excerpt: Excerpt | None = None
) -> Outputs:
    plausible = excerpt is None or excerpt.probabilities
    predicted = classes.encode(file.labels("predicted")) if file.has("predicted") else None
    binary = classes.setting.task == "binary"
    by_class = _scores_by_class(file, classes)
    if by_class and binary:
        outputs = _from_two_classes(file, classes, by_class, predicted, plausible)
    elif by_class:
        outputs = _from_many_classes(file, classes, by_class, predicted, plausible)
    elif file.has("confidence"):
        outputs = _from_confidence(file, classes, predicted)
    elif file.has("score") and binary:
        scores = to_numbers(file.column("score"))
        outputs = Outputs(predicted, scores, plausible and _in_unit_range(scores))
        if excerpt is None:
            check_not_a_confidence(file, classes, outputs)
    elif file.has("score") and (predicted is None or "score" not in file.layout.guessed):
        raise ReportgenError(
            f"{file.name} has one score column, {quote(file.layout.roles['score'])}, for "
            f"{len(classes.values):,} classes. Give a column a class with `columns.scores` or, if "
            "it is the predicted class's probability, name it with `columns.confidence`."
        )
    elif predicted is not None:
        file.layout.roles.pop("score", None)
        outputs = Outputs(predicted)
    else:
        raise no_predictions(file)
    sources = [*file.layout.class_columns.values(), file.layout.roles.get("score")]
    sources.append(file.layout.roles.get("scores"))
    types = [file.layout.table.column(name).values.type for name in sources if name is not None]
    single = any(getattr(kind, "value_type", kind) == pa.float32() for kind in types)
    return replace(outputs, single_precision=single)


def no_predictions(file: ResultFile) -> ReportgenError:
    if file.has("scores"):
        return file.column("scores").bad_value(0, "is a list. Save one number a row.")
    return ReportgenError(
        f"{file.name} has no column that is plainly the predictions; it has "
        f"{quote_all(file.layout.table.names)}. Name one with {setting_for('predicted')} or "
        f"{setting_for('score')}."
    )


def _in_unit_range(scores: Array) -> bool:
    return not ((scores < -ROUNDING).any() or (scores > 1 + ROUNDING).any())


def _sum_to_one(matrix: Array) -> bool:
    # Each of k probabilities rounded to two decimals may be off by 0.005.
    slack = min(0.005 * matrix.shape[1], 0.1) + 1e-9
    return _in_unit_range(matrix) and not (np.abs(matrix.sum(axis=1) - 1) > slack).any()


def _scores_by_class(file: ResultFile, classes: Classes) -> dict[int, Array]:
    layout = file.layout
    if file.has("scores"):
        return _bind_by_position(file, classes, to_matrix(file.column("scores")))
    named: dict[int, str] = {}
    for label, name in layout.class_columns.items():
        index = classes.find(label)
        if index is None:
            raise ReportgenError(
                f"`columns.scores` names the class {quote(label)}, but the classes are "
                f"{quote_all(classes.names)}. Correct it, or add it to `labels`."
            )
        named[index] = name
    explicit = {"score", "confidence"} & layout.roles.keys() - layout.guessed
    if not named and not explicit:
        spellings = dict(enumerate(classes.values)), dict(enumerate(classes.names))
        named = named_for_classes(layout, *spellings) or named_by_position(layout, classes.values)
        if file.scored and len(named) < 2:
            return {}
        if named:
            layout.guessed.add("scores")
    if named:
        layout.class_columns = {classes.names[index]: name for index, name in named.items()}
        layout.roles.pop("score", None)
        layout.roles.pop("confidence", None)
        layout.table.load(named.values())
    return {index: to_numbers(layout.table.column(name)) for index, name in named.items()}


def _bind_by_position(file: ResultFile, classes: Classes, matrix: Array) -> dict[int, Array]:
    width, known = matrix.shape[1], len(classes.values) - len(classes.unknown)
    if width == 1 and classes.setting.positive is not None and classes.setting.task == "binary":
        return {classes.setting.positive: matrix[:, 0]}
    order = list(range(known)) if classes.listed else [classes.find(str(i)) for i in range(width)]
    if len(order) != width or not set(range(known)) <= set(order) or None in order:
        raise ReportgenError(
            f"In {file.name}, {quote(file.layout.roles['scores'])} holds {width} scores a row "
            f"and does not say whose they are; the classes are {quote_all(classes.values)}. "
            "List every class in `labels`, in the order of the scores. For amounts, "
            "save one number a row."
        )
    return {index: matrix[:, place] for place, index in enumerate(order) if index is not None}


def _from_two_classes(
    file: ResultFile,
    classes: Classes,
    by_class: dict[int, Array],
    predicted: Array | None,
    plausible: bool,
) -> Outputs:
    positive, negative = classes.setting.positive, classes.setting.negative
    assert positive is not None
    if positive not in by_class:
        raise ReportgenError(
            f"{file.name} has no scores for the positive class, {quote(classes.names[positive])}; "
            f"only {quote_all(file.layout.class_columns.values())}. Add them, or change `positive`."
        )
    scores = by_class[positive]
    if negative not in by_class:
        return Outputs(predicted, scores, plausible and _in_unit_range(scores))
    margin = scores - by_class[negative]
    if predicted is None:
        predicted = np.where(margin >= 0, positive, negative).astype(np.int8)
    if plausible and _sum_to_one(np.column_stack([scores, by_class[negative]])):
        return Outputs(predicted, np.where(np.isnan(margin), np.nan, scores), True)
    # A pair of logits ranks rows by its difference, not by either one.
    return Outputs(predicted, margin, False)


def _from_many_classes(
    file: ResultFile,
    classes: Classes,
    by_class: dict[int, Array],
    predicted: Array | None,
    plausible: bool,
) -> Outputs:
    everyone = range(len(classes.values))
    lacking = [i for i in everyone if i not in by_class and i not in classes.unknown]
    if lacking:
        raise ReportgenError(
            f"{file.name} has scores for some classes, but not for "
            f"{quote_all(classes.names[i] for i in lacking)}. Give a column for every class "
            "with `columns.scores`."
        )
    matrix = np.zeros((len(next(iter(by_class.values()))), len(everyone)), order="F")
    for index, scores in by_class.items():
        matrix[:, index] = scores
    probabilities = _sum_to_one(matrix)
    if not probabilities:
        _check_no_class_left_out(file, matrix)
    if not (probabilities := probabilities and plausible):
        matrix[:, [index for index in everyone if index not in by_class]] = np.finfo(float).min
    return Outputs(matrix.argmax(axis=1) if predicted is None else predicted, matrix, probabilities)


def _check_no_class_left_out(file: ResultFile, matrix: Array) -> None:
    """A class absent from the test rows has a column that no label led to."""
    columns = file.layout.class_columns
    if "scores" not in file.layout.guessed or not columns or not _in_unit_range(matrix):
        return
    label, name = next(iter(columns.items()))
    prefix = name[: -len(label)]
    siblings = [other for other in file.layout.unused if other.startswith(prefix)]
    if siblings and not (matrix.sum(axis=1) > 1 + ROUNDING).any():
        raise ReportgenError(
            f"In {file.name}, the class probabilities add up to less than 1. If "
            f"{quote_all(siblings, 'or')} is for a class that the test rows lack, list every "
            "class in `labels`; if not, name the columns with `columns.scores`."
        )


def _which_reading(file: ResultFile, role: str, evidence: str) -> ReportgenError:
    return ReportgenError(
        f"In {file.name}, {quote(file.layout.roles[role])} {evidence}. If it is the probability "
        f"of whichever class was predicted, name it with `columns.confidence`; if higher always "
        f"means the positive class, with {setting_for('score')}."
    )


def check_not_a_confidence(file: ResultFile, classes: Classes, outputs: Outputs) -> None:
    """It needs only the lowest and highest score of each predicted class."""
    predicted, scores = outputs.predicted, outputs.scores
    assert scores is not None
    if "score" in file.layout.guessed and predicted is not None and not (scores < 0.5).any():
        cleared = scores[predicted == classes.setting.negative]
        flagged = scores[predicted == classes.setting.positive]
        highest_no = np.nanmax(cleared, initial=0)
        one_cut = len(flagged) and highest_no <= np.nanmin(flagged, initial=np.inf)
        if outputs.probabilities and not one_cut and highest_no > 0.5:
            raise _which_reading(file, "score", "is never below 0.5, even where the model says no")


def _from_confidence(file: ResultFile, classes: Classes, predicted: Array | None) -> Outputs:
    column = file.column("confidence")
    if predicted is None:
        raise _which_reading(file, "confidence", "stands beside no predicted label")
    confidence = to_numbers(column)
    if not _in_unit_range(confidence):
        row = int(np.nanargmax(np.abs(confidence - 0.5)))
        raise column.bad_value(row, "is not a probability. A confidence lies between 0 and 1.")
    if classes.setting.task != "binary":
        return Outputs(predicted, confidence=confidence)
    cleared = (predicted != classes.setting.positive) & (predicted != BLANK)
    if "confidence" in file.layout.guessed and (confidence[cleared] < 0.5 - ROUNDING).any():
        raise _which_reading(file, "confidence", "falls below 0.5, as few two-class confidences do")
    # Rounding undoes the noise of the subtraction, so that 1 - 0.7 ties with a written 0.3.
    return Outputs(predicted, np.where(cleared, (1 - confidence).round(15), confidence), True)
