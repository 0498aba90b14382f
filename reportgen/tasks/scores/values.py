"""Which columns are plainly an item's scores, its attempt, its text or its error."""

import re
from contextlib import suppress

import numpy as np

from reportgen.arrays import Array
from reportgen.config.columns import listed
from reportgen.errors import ReportgenError
from reportgen.reading.columns.labels import to_labels
from reportgen.reading.columns.numbers import MISSING
from reportgen.reading.columns.roles import find_column
from reportgen.reading.shapes.model_table import ModelTable
from reportgen.reading.structure.other_columns import spaced
from reportgen.reading.table import Table
from reportgen.tasks.items.values import to_values

# Names that say that a column is an item's score, and that higher is better.
TELLING = re.compile(
    r"(.* )?(correct(ness)?|pass(ed|es)?|success|solved|resolved|acc|accuracy|em|match|f1|grade|"
    r"rating|reward|bleu|chrf|rouge\w*|meteor|comet|bertscore|faithfulness|helpfulness|relevancy|"
    r"(judge|quality) score)( (\d+|norm|l|score))?"
)


# Names of values that are no shares, however small they are.
AMOUNTS = re.compile(r"\b(cost|price|usd|latency|ms|seconds|time|duration|tokens)\b")
# These are folded.
ERRORS = ("error", "errored", "errormessage", "errormsg", "exception")
TEXTS = {
    "text": ("text", "question", "prompt", "input", "problem", "instruction", "query", "source"),
    "answer": (
        *("response", "completion", "output", "generation"),
        *("modelanswer", "prediction", "answer"),
    ),
}


def value_columns(given: ModelTable) -> list[str]:
    return [own for name in listed(given.columns.value) if (own := find_column(given.table, name))]


def readable(table: Table, name: str) -> Array | None:
    with suppress(ReportgenError):
        values = to_values(table.column(name))
        return None if np.isnan(values).all() else values
    return None


def are_words_of_pass_and_fail(table: Table, name: str) -> bool:
    with suppress(ReportgenError):
        words = {label.lower() for label in to_labels(table.column(name)).labels} - MISSING
        return bool(words) and words <= {"pass", "passed", "fail", "failed", "correct", "incorrect"}
    return False


def plainly_values(table: Table, names: list[str]) -> list[str]:
    """A `score` of fractions may be a classifier's, whose truth was forgotten."""
    found = []
    for name in names:
        words = spaced(name)
        if words == "score" and (values := readable(table, name)) is not None:
            found += [name] * (not (np.nan_to_num(values) % 1).any())
        elif TELLING.fullmatch(words):
            found.append(name)
        elif words in ("result", "status", "verdict", "outcome", "judgement", "judgment"):
            found += [name] * are_words_of_pass_and_fail(table, name)
    return found
