"""The rows of a table that were scored although the model, or its judge, gave no answer."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pyarrow as pa

from reportgen.arrays import Array
from reportgen.errors import ReportgenError
from reportgen.reading.arrow import from_numpy, is_text, matches, to_mask
from reportgen.reading.columns.column_names import NO_ANSWER, first_named
from reportgen.reading.columns.numbers import MISSING
from reportgen.reading.shapes.model_table import ModelTable
from reportgen.reading.shapes.values import coded, is_plain
from reportgen.reading.shapes.views import view, with_column
from reportgen.reading.structure.other_columns import spaced
from reportgen.tasks.items.values import to_values
from reportgen.tasks.scores.values import ERRORS, TEXTS, value_columns

STAND_INS = (-1, -99, -999)
# Names of values that cannot be negative, and of those for which −1 is a usual rating.
NEVER_NEGATIVE = re.compile(
    r"\b(correct(ness)?|pass(ed|es)?|success|solved|resolved|acc|accuracy|em|match|f1)\b"
)
RATINGS = re.compile(r"\b(rating|reward|votes?|thumbs|preference|sentiment|feedback|wins?)\b")

_FAILURE = (
    r"rate.?limit\w*|time[d ]*out|quota|too many (requests|tokens)|overloaded|connection|"
    r"context (length|window)|content.filter\w*|server error|unavailable|bad (gateway|request)|"
    r"max\w* retries|no response|api|(request|generation) failed|failed to (generate|respond)"
)
# Each starts the text, so that an answer about an error, or about a bug in code, is none.
ERROR_MESSAGE = r"(?i)^\W*(" + "|".join((
    rf"(api |http )?(error|exception)\s*[:\]>-].{{0,80}}\b({_FAILURE})\b",
    r"(api |http )?error(:| code:?)? [45]\d\d\s*([:-]|$)",
    r"([\w.]*\.)?(ratelimit|api\w*|\w*timeout|connection|internalserver|http\w*)error(:|\()",
    r"(\d{3} )?(rate limit (exceeded|reached)|request timed out|too many requests)\W*$",
)) + ")"  # fmt: skip
# These may also be real answers: to a question that has none, or on the level of a log's line.
EMPTY = r"(?i)^\s*$|^\W*error\W*$|^\[invalid\]$"
# If more than this share of them pass, they are.
MOST_EMPTY_PASSING = 0.1


def with_unanswered(given: ModelTable, others: Sequence[ModelTable], wide: bool) -> ModelTable:
    """With those rows marked. `others` are the other models', and a `wide` file holds them all."""
    table = given.table
    if NO_ANSWER in table.names:
        return given
    scores = {name: to_values(table.column(name)) for name in value_columns(given)}
    if not scores:
        return given
    first = next(iter(scores.values()))
    marks = [_stand_ins(name, own, others) for name, own in scores.items()]
    marks += _errors(given) + ([] if wide else _failed_answers(given, first))
    marked = np.any(marks, axis=0) & ~np.isnan(first)
    if not marked.any():
        return given
    with_marks = with_column(table, NO_ANSWER, from_numpy(marked.astype(float)))
    return replace(given, table=view(with_marks, reserved=table.reserved | {NO_ANSWER}))


def _errors(given: ModelTable) -> list[Array]:
    """The rows that have something in a column of errors, if there is one."""
    if (name := first_named(given.free, ERRORS)) is None:
        return []
    values = given.table.column(name).values
    if not (is_text(values) or values.type == pa.bool_()):
        return []
    words = coded(given.table, name)
    said = [label.lower() not in {*MISSING, "false", "no", "0", "ok"} for label in words.labels]
    return [np.array(said)[words.codes]]


def _failed_answers(given: ModelTable, scores: Array) -> list[Array]:
    """The rows that did not pass, and whose answer is empty or an error message."""
    table, name = given.table, first_named(given.free, TEXTS["answer"])
    # A column that no figure needs must not stop a report.
    with suppress(ReportgenError, pa.ArrowException):
        if name is None:
            return []
        table.keep_as_written([name])
        if not is_plain(table, name):
            return []
        values = table.column(name).values
        answers = values.cast(pa.large_string())
        empty = to_mask(values.is_null(nan_is_null=True)) | matches(answers, EMPTY)
        passed = (scores == 1) & (np.nanmax(scores, initial=0) <= 1)
        unrecorded = empty.all() and (scores > 0).any()
        if unrecorded or passed[empty].sum() > MOST_EMPTY_PASSING * empty.sum():
            empty[:] = False
        return [(empty | matches(answers, ERROR_MESSAGE)) & ~passed]
    return []


def _stand_ins(name: str, grades: Array, others: Sequence[ModelTable]) -> Array:
    """The rows with a grade such as −1, where that lies off the scale of the rest."""
    negative, rest = grades < 0, grades[grades >= 0]
    if not negative.any() or not np.isin(grades[negative], STAND_INS).all():
        return np.zeros(len(grades), bool)
    if rest.max(initial=0) > 2 or grades[negative].min() < -1:
        return negative
    # What is left may be −1 and +1, or −1, 0 and +1.
    if RATINGS.search(spaced(name)) or (rest == 1).all():
        return np.zeros(len(grades), bool)
    is_share = NEVER_NEGATIVE.search(spaced(name)) or (rest % 1).any()
    return negative & bool(is_share or any(_is_pass_or_fail(own, name) for own in others))


def _is_pass_or_fail(given: ModelTable, name: str) -> bool:
    if name not in value_columns(given):
        return False
    values = to_values(given.table.column(name))
    return set(np.unique(values[~np.isnan(values)])) == {0, 1}
