"""Files put in one row order, after checking that they describe the same rows."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.arrays import Array
from reportgen.data import Chunk
from reportgen.errors import NeedsSettings, ReportgenError
from reportgen.reading.align.consistency import EXAMPLES, agreed_attributes, agreed_values
from reportgen.reading.arrow import from_numpy, to_mask, to_numpy
from reportgen.reading.columns.ids import IdMatcher, comparable, counts_rows, integer_keys
from reportgen.reading.parser import Parser
from reportgen.reading.parsing import ParsedFile
from reportgen.reading.structure.features import read_features
from reportgen.reading.structure.other_columns import read_other_columns
from reportgen.reading.structure.recurring_ids import completed_id, recur, with_unique_ids
from reportgen.words import counted, quote, quote_all

_ABSENT = from_numpy(np.array([-1], np.int32))[0]
MOST_PADDING = 0.1
DIFFERENT_ROWS = "or, if the models were tested on different rows, set `paired: false`."


@dataclass(frozen=True, eq=False)
class Aligned:
    """Files in one row order. `rows` has the outputs of each model's file."""

    # One of the files, for messages.
    name: str
    rows: Chunk
    # The group, the fold and the slices, as they were written.
    attributes: dict[str, pa.Array]
    by_id: bool
    dropped: int
    # Beside each of the outputs, the dropped rows that it left unanswered.
    unanswered: list[Array]
    # The names of the folds, if it was stacked from a file for each.
    folds: tuple[str, ...] = ()
    # Some of the columns that play no role, by name.
    others: dict[str, pa.Array] = field(default_factory=dict)
    # Those that are searched for slices.
    features: dict[str, pa.Array] = field(default_factory=dict)

    def runs(self) -> list["AlignedRun"]:
        return [AlignedRun(self, place) for place in range(len(self.rows.outputs))]


class AlignedRun(NamedTuple):
    """One model's file, as its place among the outputs of some aligned files."""

    aligned: Aligned
    place: int


def align(
    files: list[ParsedFile],
    drop: bool,
    parser: Parser,
    searched: bool | list[str] = False,
    whole: bool = True,
) -> Aligned:
    """Files that are not `whole` have only some of the ids, so no row of theirs need count."""
    given = files = with_unique_ids(_without_mere_row_numbers(files))
    by_id = all(file.ids is not None for file in files)
    if by_id:
        files, all_rows = _join(files, drop, whole)
    else:
        _check_positions(files)
        all_rows = files[0].length
    kept = ~np.logical_or.reduce([file.blank for file in files])
    keys = integer_keys(files[0].ids) if by_id else np.arange(len(kept))
    if not kept.all():
        files, keys = [file.take(np.flatnonzero(kept)) for file in files], keys[kept]
    if whole and not len(keys):
        raise no_complete_row(file.name for file in files)
    target, amounts = agreed_values(files, by_id, parser)
    for role, values in amounts.items():
        if whole and not values.any():
            raise all_zero(role, files[-1].name)
    ids = next((file.ids for file in files if file.ids is not None), None)
    outputs = tuple(file.outputs for file in files if not file.source.is_truth)
    weight = amounts.pop("weight", None)
    rows = Chunk(keys, target, outputs, amounts, weight, ids)
    attributes = agreed_attributes(files, by_id)
    dropped = all_rows - len(keys)
    unanswered = _unanswered_rows(given, by_id) if dropped else [np.arange(0)] * len(outputs)
    unused = read_other_columns(files) if whole else {}, read_features(files, searched)
    return Aligned(files[-1].name, rows, attributes, by_id, dropped, unanswered, (), *unused)


def no_complete_row(files: Iterable[str]) -> ReportgenError:
    return ReportgenError(
        f"No row is complete in {quote_all(files)}. Check that the files hold the same ids, and "
        "that the right columns are named."
    )


def all_zero(role: str, file: str) -> ReportgenError:
    return ReportgenError(f"Every {role} for {file} is 0. Check the column.")


def _repeats(ids: pa.Array) -> bool:
    """Different texts may have one key, so keys that recur are no proof."""
    keys = integer_keys(ids.drop_null() if ids.null_count else ids)
    return recur(keys) and bool(pc.count_distinct(ids).as_py() < len(keys))


def _is_padded(file: ParsedFile) -> bool:
    """A few rows come again, as when a distributed run fills up its last batches."""
    _, first, inverse = np.unique(integer_keys(file.ids), return_index=True, return_inverse=True)
    if file.length - len(first) > MOST_PADDING * file.length:
        return False
    columns = (*file.target.values(), *file.outputs.columns.values())
    return all(np.allclose(c, c[first[inverse]], 1e-3, 1e-6, equal_nan=True) for c in columns)


def _without_mere_row_numbers(files: list[ParsedFile]) -> list[ParsedFile]:
    """An index column identifies rows only if it does more than count them in each file."""
    doubtful = [file for file in files if file.source.only_row_numbers]
    counters = [file for file in doubtful if counts_rows(file.ids)]
    useless = [file for file in doubtful if _repeats(file.ids) and not _is_padded(file)]
    shuffled = [f.ids for f in files if f.ids is not None and f not in counters + useless]
    for file in counters:
        same_set = shuffled and len(shuffled[0]) == file.length
        if not (same_set and shuffled[0].sort().equals(file.ids)):
            useless.append(file)
    return [replace(file, ids=None) if file in useless else file for file in files]


def _check_unique(file: ParsedFile) -> None:
    if not _repeats(file.ids):
        return
    assert file.ids is not None
    tally = pc.value_counts(file.ids.drop_null())
    repeated = tally.field("values").filter(pc.greater(tally.field("counts"), 1))
    first, second = pc.indices_nonzero(pc.equal(file.ids, repeated[0]))[:2].to_pylist()
    remedy = (
        "Keep one row an id (one tuning candidate, one resample), or name another column with "
        "`columns.id`, or several that together identify a row."
    )
    if _is_padded(file):
        remedy = (
            "These are the same rows again, as a distributed run adds to fill its last batches. "
            "Remove the repeats."
        )
    cause = (
        f"{file.name} has {counted(len(repeated), 'duplicate id')}, such as "
        f"{quote(repeated[0].as_py())} on {file.where(first)} and {file.where(second)}."
    )
    if names := completed_id(file):
        assumption = f"{quote_all(names)} together identify a row"
        raise NeedsSettings(cause, assumption, {"columns.id": names})
    raise ReportgenError(f"{cause} {remedy}")


def _join(files: list[ParsedFile], drop: bool, whole: bool) -> tuple[list[ParsedFile], int]:
    """The files in the first one's order, and how many rows there were between them."""
    ids = comparable([file.ids for file in files])
    first, reference = files[0], ids[0]
    _check_unique(first)
    matcher = IdMatcher(reference)
    orders: list[Array | None] = []
    everywhere = np.ones(first.length, bool)
    unmatched_ids = []
    for file, file_ids in zip(files, ids, strict=True):
        order = None
        if file_ids.equals(reference) or (order := matcher.order(file_ids)) is not None:
            orders.append(order)
            continue
        _check_unique(file)
        order = to_numpy(pc.index_in(reference, file_ids, skip_nulls=True).fill_null(_ABSENT))
        unmatched = np.ones(file.length, bool)
        unmatched[order[order >= 0]] = False
        if unmatched.all() and file.length and first.length and (whole or not drop):
            raise _no_shared_ids(first, file)
        if not drop:
            _refuse_absent(reference.filter(from_numpy(order < 0)), first, file)
            _refuse_absent(file_ids.filter(from_numpy(unmatched)), file, first)
        everywhere &= order >= 0
        unmatched_ids.append(file_ids.filter(from_numpy(unmatched)))
        orders.append(order)
    if not everywhere.all():
        orders = [np.flatnonzero(everywhere) if o is None else o[everywhere] for o in orders]
    joined = [f if o is None else f.take(o) for f, o in zip(files, orders, strict=True)]
    extra = pc.count_distinct(pa.concat_arrays(unmatched_ids)).as_py() if unmatched_ids else 0
    # Rows with a blank id match nothing, so another file may have more of them than the first.
    extra += max(file_ids.null_count for file_ids in ids) - reference.null_count
    return joined, first.length + extra


def _no_shared_ids(first: ParsedFile, other: ParsedFile) -> ReportgenError:
    ours, theirs = (
        f"{quote_all(file.ids[:EXAMPLES].to_pylist())} in {quote(file.source.roles['id'])}"
        for file in (first, other)
        if file.ids is not None
    )
    cause = f"{first.name} and {other.name} share no id: one has {ours}, the other {theirs}."
    if first.source.is_truth:
        return ReportgenError(
            f"{cause} Write the ids alike, or name another column with `columns.id` (or --id)."
        )
    return NeedsSettings(
        f"{cause} For the same rows, write the ids alike. List one model’s cross-validation files "
        "under its `folds`.",
        "the models were tested on different rows",
        {"paired": False},
    )


def _refuse_absent(ids: pa.Array, holder: ParsedFile, other: ParsedFile) -> None:
    if len(ids):
        raise NeedsSettings(
            f"{other.name} lacks {counted(len(ids), 'id')} that {holder.name} has, such as "
            f"{quote_all(ids[:EXAMPLES].to_pylist())}. Add the rows {DIFFERENT_ROWS} List one "
            "model’s cross-validation files under its `folds`.",
            "the rows that all files have are enough",
            {"missing": "drop"},
        )


def _check_positions(files: list[ParsedFile]) -> None:
    first = files[0]
    for file in files:
        shorter, longer = sorted((first, file), key=lambda file: file.length)
        if longer.source.table.starts_with_zero and longer.length == shorter.length + 1:
            raise ReportgenError(
                f"{longer.name} has one row more than {shorter.name}. Its first line, “0”, could "
                "be the header that pandas gives an unnamed Series: if so, change it to a name "
                "such as y_true or y_pred. If not, give each file an id column."
            )
        if file.length != first.length:
            raise ReportgenError(
                f"{first.name} has {counted(first.length, 'row')} and {file.name} has "
                f"{file.length:,}. Without ids in every file, rows are matched by position. "
                f"Give each file an id column {DIFFERENT_ROWS}"
            )
    named = [file for file in files if file.ids is not None]
    ids = comparable([file.ids for file in named])
    for file, file_ids in zip(named, ids, strict=True):
        _check_unique(file)
        if not file_ids.equals(ids[0]):
            unnamed = next(file for file in files if file.ids is None)
            raise ReportgenError(
                f"{unnamed.name} has no ids, so rows are matched by position, but {named[0].name} "
                f"and {file.name} list their ids in different orders. Give it an id column."
            )


def tested_rows(truth: ParsedFile, models: list[ParsedFile]) -> Array:
    """Which rows of the truth file any of these was tested on: all, unless their ids tell."""
    with_ids = [file for file in models if file.ids is not None]
    ids = [f.ids for f in with_ids if not (f.source.only_row_numbers and counts_rows(f.ids))]
    if truth.ids is None or not ids:
        return np.ones(truth.length, bool)
    truth_ids, *tested = comparable([truth.ids, *ids])
    return to_mask(pc.is_in(truth_ids, pa.concat_arrays(tested)))


def _unanswered_rows(files: list[ParsedFile], by_id: bool) -> list[Array]:
    """For each model's file, the rows with a known actual value for which it has no prediction.

    They are numbered alike for all the files.
    """
    models = [file for file in files if not file.source.is_truth]
    # Where a task has no truth, every row is one to answer.
    has_truth = any(file.target for file in files)
    due = {file: file.has_actual | (not has_truth) for file in files}
    if not by_id:
        known = np.logical_or.reduce(list(due.values()))
        complete = np.logical_or.reduce([~file.blank for file in files])
        return [np.flatnonzero(known & ~_answers(file, complete)) for file in models]
    ids = dict(zip(files, comparable([file.ids for file in files]), strict=True))
    labelled = [ids[file].filter(from_numpy(due[file])) for file in files]
    known_ids = pc.unique(pa.concat_arrays(labelled)).drop_null()
    # Rows with a blank id cannot be told apart, only counted.
    blank_ids = max(file_ids.null_count for file_ids in labelled)
    complete_ids = pa.concat_arrays([ids[file].filter(from_numpy(~file.blank)) for file in files])
    found = []
    for file in models:
        complete = to_mask(pc.is_in(ids[file], complete_ids))
        answered = ids[file].filter(from_numpy(_answers(file, complete)))
        named = np.flatnonzero(~to_mask(pc.is_in(known_ids, answered)))
        found.append(np.append(named, len(known_ids) + np.arange(answered.null_count, blank_ids)))
    return found


def _answers(file: ParsedFile, complete_somewhere: Array) -> Array:
    """A blank weight or actual value drops a row as surely as a blank prediction does."""
    return np.asarray(file.has_prediction & ~(file.blank & complete_somewhere))
