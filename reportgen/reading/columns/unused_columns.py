"""Columns that were given no role, but look as if they should have one."""

import re
from collections import defaultdict

import pyarrow as pa
import pyarrow.compute as pc

from reportgen.errors import NeedsSettings
from reportgen.reading.arrow import whole
from reportgen.reading.columns import samples
from reportgen.reading.columns.column_names import LIKE_AN_ID, folded, usual_role
from reportgen.reading.columns.name_marks import marks
from reportgen.reading.columns.result_file import ResultFile
from reportgen.reading.columns.roles import setting_for
from reportgen.reading.table import Table
from reportgen.words import quote, quote_all

LIKE_A_SCORE = re.compile(r"prob|score|logit|^p[\W_]?-?\d+$", re.IGNORECASE)
FOLDS = ("fold", "kfold", "cvfold", "foldid", "foldidx", "resample")


def check_unused_ids(files: list[ResultFile]) -> None:
    """Files sorted by actual value agree row by row, though their rows are different ones."""
    if all(file.has("id") and not file.only_row_numbers for file in files):
        return
    holders: dict[str, dict[Table, None]] = defaultdict(dict)
    for file in files:
        for name in filter(LIKE_AN_ID.search, file.unused):
            holders[name][file.table] = None
    for name, (first, *others) in holders.items():
        for other in others:
            if _reordered(_texts(first, name), _texts(other, name)):
                raise NeedsSettings(
                    f"{first.name} and {other.name} list the same values of {quote(name)} in "
                    "different orders.",
                    "it identifies a row",
                    {"columns.id": name},
                )


def _texts(table: Table, name: str) -> pa.Array:
    values = table.column(name).values
    return pa.nulls(0) if pa.types.is_nested(values.type) else whole(values.cast(pa.string()))


def _reordered(ours: pa.Array, theirs: pa.Array) -> bool:
    if len(ours) != len(theirs) or ours.equals(theirs):
        return False
    return bool(pc.count_distinct(ours).as_py() == len(ours) and ours.sort().equals(theirs.sort()))


def _like_an_output(name: str) -> bool:
    role, _, vague = marks(name)
    outputs = ("predicted", "score", "confidence")
    return usual_role(name) in outputs or (role in outputs and not vague)


def describe_unused_outputs(files: list[ResultFile], takes_scores: bool) -> list[str]:
    """Columns that look like predictions or scores, and that no model uses."""
    found = {
        name: file
        for file in files
        for name in file.spare
        if _like_an_output(name) or (takes_scores and not file.scored and _like_a_score(name))
    }
    names = list(found)
    if not names:
        return []
    hint = ""
    if takes_scores and any(_like_a_score(n) and not found[n].scored for n in names):
        hint = (
            f" If one holds the positive class’s scores, name it with {setting_for('score')}; "
            "for a column a class, use `columns.scores`."
        )
    elif any(marks(name).role == "predicted" and usual_role(name) != "score" for name in names):
        hint = f" To judge other predictions, name them with {setting_for('predicted')}."
    return [f"Not used: {quote_all(names, most=4)}.{hint}"]


def _like_a_score(name: str) -> bool:
    return marks(name).role == "score" or LIKE_A_SCORE.search(name) is not None


def _recur(file: ResultFile) -> bool:
    ids = _texts(file.table, file.roles["id"])
    return bool(pc.count_distinct(ids).as_py() < len(ids))


def describe_unused_folds(files: list[ResultFile]) -> list[str]:
    """Where ids recur, the folds were found without being named."""
    names = [
        name
        for file in files
        for name in file.spare
        if folded(name) in FOLDS and len(samples.classes_in(file.table, name)) > 1
        if not (file.has("id") and not file.only_row_numbers and _recur(file))
    ]
    if not names or any(file.has("fold") for file in files):
        return []
    return [
        f"If {quote(names[0])} holds the folds of a cross-validation, name it with "
        f"{setting_for('fold')}: it was not used."
    ]
