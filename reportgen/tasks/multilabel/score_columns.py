"""Which of a file's columns are scores, and which label each score is for."""

from dataclasses import replace

from reportgen.errors import ReportgenError
from reportgen.reading.columns.class_scores import to_matrix
from reportgen.reading.columns.column_names import usual_role
from reportgen.reading.columns.labels import spelling
from reportgen.reading.columns.numbers import to_numbers
from reportgen.reading.columns.result_file import ResultFile
from reportgen.reading.table import Column
from reportgen.tasks.multilabel import cells
from reportgen.tasks.multilabel.cells import fields_of, is_spread
from reportgen.tasks.multilabel.label_list import LabelList, unbound
from reportgen.words import quote, quote_all


def _has_fractions(column: Column) -> bool:
    try:
        return bool((to_numbers(column) % 1 > 0).any())
    except ReportgenError:
        return False


def _holds_scores(column: Column) -> bool:
    """Whether every row has as many numbers, and some are fractions."""
    if is_spread(column):
        return any(map(_has_fractions, fields_of(column).values()))
    if cells.is_joined(column):
        return False
    try:
        matrix = to_matrix(cells.first_rows(column))
    except ReportgenError:
        return False
    return matrix.shape[1] > 1 and bool((matrix % 1 > 0).any())


def with_outputs(file: ResultFile) -> ResultFile:
    """Lists may be labels or scores, whatever role their column was given before they were read."""
    for role in filter(file.has, ("confidence", "score")):
        if role == "confidence" or cells.is_joined(file.column(role)):
            if role not in file.guessed:
                raise ReportgenError(
                    f"In {file.name}, {quote(file.roles[role])} has one number a row, and each "
                    "label needs its own. Give a list or a column a label with `columns.scores`."
                )
            file = file.without(role)
    if "scores" in file.guessed and file.class_columns:
        file = replace(file, class_columns={})
    if "scores" in file.guessed and file.has("scores") and not file.has("predicted"):
        named_so = usual_role(file.roles["scores"]) == "score"
        if file.has("score") or not (named_so or _holds_scores(file.column("scores"))):
            file = file.recast("scores", "predicted")
    if file.has("score"):
        named = {"scores"} if "score" not in file.guessed else set()
        file = file.recast("score", "scores")
        file = replace(file, guessed=file.guessed - named)
    if file.has("predicted") and _holds_scores(file.column("predicted")):
        file = file.recast("predicted", "scores")
    if not file.answers:
        raise ReportgenError(
            f"{file.name} has no column that is plainly the predicted labels or their scores; it "
            f"has {quote_all(file.table.names)}. Name one with `columns.predicted` (or "
            "--predicted), or name a column for each label as in the actual values."
        )
    return file


def score_columns(file: ResultFile) -> dict[str, Column]:
    """By label, unless its scores are lists."""
    if file.has("scores"):
        return fields_of(file.column("scores")) if is_spread(file.column("scores")) else {}
    return {spelling(label): file.table.column(n) for label, n in file.class_columns.items()}


def scores_a_row(file: ResultFile) -> int:
    """Where its scores are lists, all of one length; else 0."""
    if not file.has("scores") or score_columns(file):
        return 0
    try:
        return int(to_matrix(cells.first_rows(file.column("scores"))).shape[1])
    except ReportgenError:
        if _can_spare_scores(file):
            return 0
        raise


def _can_spare_scores(file: ResultFile) -> bool:
    return file.has("predicted") and "scores" in file.guessed


def with_bound_scores(file: ResultFile, labels: LabelList) -> ResultFile:
    """Without any scores whose labels are not plain."""
    if by_label := score_columns(file):
        if lacking := [label for label in labels.known if label not in by_label]:
            raise ReportgenError(
                f"{file.name} has scores for some labels, but not for {quote_all(lacking)}. Give "
                "a column for every label with `columns.scores`."
            )
    elif file.scored and not scores_a_row(file) == len(labels.by_place) == len(labels.known):
        if not _can_spare_scores(file):
            title = f"{quote(file.roles['scores'])} in {file.name}"
            raise unbound(title, scores_a_row(file), labels.known)
        return file.without("scores")
    return file


def not_used(scores: str) -> str:
    return (
        f"Not used: {quote(scores)}. If it has a score for every label, list the labels in that "
        "order in `labels`."
    )
