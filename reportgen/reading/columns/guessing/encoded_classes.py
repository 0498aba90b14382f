"""Actual classes that are written as a place: one-hot, or as Weka and mljar number them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import takewhile

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.arrays import Array
from reportgen.config.schema import Config
from reportgen.errors import NeedsSettings, ReportgenError
from reportgen.reading.arrow import from_numpy, from_texts, null_where
from reportgen.reading.columns import samples
from reportgen.reading.columns.class_scores import add_up, holds_lists, to_matrix
from reportgen.reading.columns.column_names import POSITIONAL_PREFIX, folded
from reportgen.reading.columns.labels import SEVERAL_LABELS, spelling
from reportgen.reading.columns.numbers import to_numbers
from reportgen.reading.columns.result_file import ResultFile
from reportgen.reading.shapes.views import view, with_columns, without_columns
from reportgen.reading.table import Column, Table, Values
from reportgen.reading.test_sets.signs import SeveralTestSets
from reportgen.words import quote, quote_all

_MLJAR_BINARY = re.compile(r"prediction_0_for_(.+)_1_for_(.+)")
_WEKA_LABEL = re.compile(r"\s*(\d+):(.+)")


def _having(file: ResultFile, columns: Values, instead_of: Sequence[str] = ()) -> ResultFile:
    """The file with these columns, new or rewritten."""
    table = with_columns(without_columns(file.table, instead_of), columns)
    return file.on(view(table, first_column=[]))


def _named(places: Array, classes: Sequence[str]) -> pa.ChunkedArray:
    """A place that is NaN gives a blank."""
    codes = from_numpy(np.nan_to_num(places).astype(np.int64))
    return pa.chunked_array(
        [from_texts(classes).take(null_where(from_numpy(np.isnan(places)), codes))]
    )


def _hot_places(matrix: Array) -> tuple[Array, Array]:
    """Where each row has its 1, and the rows that are not one 1 among zeros."""
    blank = np.isnan(matrix).any(axis=1)
    one_hot = ((matrix == 1).sum(axis=1) == 1) & ((matrix != 0).sum(axis=1) == 1)
    return np.where(blank, np.nan, matrix.argmax(axis=1)), ~(one_hot | blank)


def without_lists(file: ResultFile, role: str, config: Config) -> ResultFile:
    """`[4.5]` and `tensor(2)` are one value. One-hot lists are places in `labels`, or 0, 1, 2."""
    if not file.has(role) or not holds_lists(column := file.column(role), whole=True):
        return file
    listed = list(config.labels or ())
    if set(map(spelling, listed)) & set(samples.classes_in(file.table, column.name)):
        return file
    # Text that only looks like a list may name a class, as "[0, 5]" does.
    stored = pa.types.is_nested(column.values.type)
    try:
        matrix = to_matrix(column)
    except ReportgenError:
        if stored:
            raise column.bad_value(0, SEVERAL_LABELS) from None
        return file
    if matrix.shape[1] == 1:
        return _having(file, {column.name: pa.chunked_array([from_numpy(matrix[:, 0])])})
    places, others = _hot_places(matrix)
    if not others.any():
        numbered = list(map(str, range(matrix.shape[1])))
        classes = listed if len(listed) == len(numbered) else numbered
        return _having(file, {column.name: _named(places, classes)})
    amounts = (matrix % 1 > 0).any() or (config.task and not np.isin(matrix, (0, 1)).all())
    if role == "actual" and amounts and not samples.sum_to_one(matrix):
        cause = f"{file.name} has {matrix.shape[1]} actual values a row."
        names = [f"target {place + 1}" for place in range(matrix.shape[1])]
        raise SeveralTestSets(cause, "they are targets", {"test_sets": names}, places=len(names))
    if np.isin(matrix[others], (0, 1)).all():
        raise column.bad_value(int(others.argmax()), SEVERAL_LABELS)
    if stored:
        if role == "actual" and not (config.task or (matrix % 1 > 0).any()):
            raise targets_or_labels(column, int(others.argmax()))
        problem = "is neither one value nor one-hot. Save one value a row."
        raise column.bad_value(int(others.argmax()), problem)
    return file


def targets_or_labels(column: Column, row: int) -> NeedsSettings:
    """For a column in which every row has as many whole numbers."""
    problem = (
        "could be several amounts, or a list of labels. For labels, set `task: multilabel` (or "
        "--task multilabel)."
    )
    cause = str(column.bad_value(row, problem))
    return NeedsSettings(cause, "each place is a target to predict", {"task": "regression"})


def with_lone_value_as_prediction(file: ResultFile) -> ResultFile:
    """Where there are more than two actual values, a list of one number is no class's score."""
    if "scores" not in file.guessed or not file.has("scores") or file.has("predicted"):
        return file
    column = file.column("scores")
    lone = to_matrix(replace(column, values=column.values[:1])).shape[1] == 1
    return file.recast("scores", "predicted") if lone else file


def are_indicators(table: Table, names: Sequence[str]) -> bool:
    matrix = samples.matrix_of(table, names) if len(names) > 1 else None
    return matrix is not None and bool((np.isin(matrix, (0, 1)) | np.isnan(matrix)).all())


def _shared_words(names: Iterable[str]) -> str:
    """The words that all the names start with, up to a separator."""
    alike = takewhile(lambda letters: len(set(letters)) == 1, zip(*names, strict=False))
    return re.sub(r"[^\W_]*$", "", "".join(letters[0] for letters in alike))


def classes_of_columns(names: Sequence[str]) -> list[str]:
    """Without the words that all the names share, as in true_cat and true_dog."""
    start, end = _shared_words(names), _shared_words(name[::-1] for name in names)
    classes = [name[len(start) : len(name) - len(end)] for name in names]
    return classes if all(classes) else list(names)


def with_one_hot_columns(file: ResultFile, names: Sequence[str]) -> ResultFile:
    """`names` hold only 0 and 1."""
    matrix = np.column_stack([to_numbers(file.table.column(name)) for name in names])
    places, others = _hot_places(matrix)
    if others.any():
        row = int(others.argmax())
        raise NeedsSettings(
            f"{file.name}, {file.table.place(row)}: {matrix[row].sum():g} of the columns "
            f"{quote_all(names)} are 1. Set `task: multilabel` (or --task multilabel), or judge "
            "one label at a time.",
            f"that is {quote(names[0])}",
            {"columns.actual": names[0]},
        )
    name = f"{names[0]} … {names[-1]}"
    columns = {name: _named(places, classes_of_columns(names))}
    return _having(file, columns, instead_of=names).guessing("actual", name)


def with_mljar_classes(file: ResultFile, config: Config) -> ResultFile:
    """mljar writes `target` as a place among the classes, which only its header names."""
    table = file.table
    columns = [name for name in table.names if name.startswith(POSITIONAL_PREFIX)]
    named = file.roles.keys() - file.guessed - {"actual", "weight"}
    if file.roles.get("actual") != "target" or not columns or named or file.class_columns:
        return file
    if file.identified:
        return file
    if binary := _MLJAR_BINARY.fullmatch(columns[0]):
        classes, columns = list(map(spelling, binary.groups())), columns[:1]
    elif add_up(table, columns):
        classes = [spelling(name.removeprefix(POSITIONAL_PREFIX)) for name in columns]
    else:
        return file
    places = set(map(str, range(len(classes))))
    written = set(file.labels("actual").labels) - {""}
    configured = {spelling(label) for label in (*(config.labels or ()), config.positive) if label}
    if not written <= places or (written <= set(classes) and not binary):
        return file
    if not configured & places - set(classes):
        file = _having(file, {"target": _named(to_numbers(file.column("actual")), classes)})
    else:
        classes = sorted(places, key=int)
    if file.roles.get("predicted") in columns:
        file = file.without("predicted")
    bound = dict(zip(classes[-len(columns) :], columns, strict=True))
    return replace(file.without("score"), class_columns=bound, guessed=file.guessed | {"scores"})


def with_weka_distribution(file: ResultFile) -> ResultFile:
    """A column a class, of which only the first has a name. A star marks the predicted one."""
    table = file.table
    if folded(table.names[4]) != "distribution":
        return file.guessing("confidence", table.names[4])
    columns = [table.names[4]]
    columns += [name for at, name in enumerate(table.names[5:], 6) if name == f"column {at}"]
    table.load([*table.names[1:3], *columns])
    written = (pc.unique(table.column(name).values.cast(pa.string())) for name in table.names[1:3])
    labels = (_WEKA_LABEL.fullmatch(label or "") for some in written for label in some.to_pylist())
    classes = {int(found[1]): found[2].strip() for found in labels if found and found[2] != "?"}
    unstarred = {
        name: pc.replace_substring(table.column(name).values.cast(pa.string()), "*", "")
        for name in columns
    }
    bound = {classes.get(at, f"class {at}"): name for at, name in enumerate(columns, 1)}
    return replace(_having(file, unstarred), class_columns=bound)
