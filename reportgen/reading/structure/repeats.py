"""Repeated cross-validation: which rows are the same row, and which fold each test was in."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from reportgen.arrays import Array
from reportgen.data import Chunk
from reportgen.errors import ReportgenError
from reportgen.reading.align.join import Aligned
from reportgen.reading.columns.attributes import MOST_VALUES, to_attribute, too_many
from reportgen.reading.columns.ids import integer_keys
from reportgen.reading.columns.slices import Coded, by_value
from reportgen.reading.structure.other_columns import FOLD, REPEAT, as_column, spaced
from reportgen.reading.structure.recurring_ids import FEWEST_ROWS, ROW, occurrences, recur

_REPEAT_IN_NAME = re.compile(r"rep[a-z]*[\W_]*(\d+)", re.IGNORECASE)
_PLAINLY_REPEAT = re.compile(r"(cv )?(rep|repeat|repetition)( (id|no|number|index))?")
# More folds than this are usually those of a repeated cross-validation.
MOST_USUAL_FOLDS = 10
FEWEST_IN_A_FOLD = 5


@dataclass(frozen=True, eq=False)
class Repeats:
    """`row` numbers the distinct rows from 0. No fold holds one of them twice."""

    row: Array
    fold: Coded | None

    @property
    def times(self) -> float:
        """How often a row is tested, on average."""
        return len(self.row) / (int(self.row.max()) + 1)


def find_repeats(aligned: Aligned, fold: Coded | None, may_add_folds: bool) -> Repeats | None:
    """From the ids, else from a column of repeats, else from actual values that recur."""
    rows, declared = aligned.rows, "repeat" in aligned.attributes
    if "count" in rows.attributes or ("time" in aligned.attributes and not (declared or fold)):
        return None
    known_fold = fold or _named(aligned, FOLD)
    repeat = _repeat_column(aligned, known_fold)
    row = _by_id(aligned, known_fold, repeat)
    identified = aligned.by_id and ROW not in aligned.attributes and not aligned.folds
    if row is None and repeat and (declared or not identified):
        row = _by_repeat(rows, repeat, known_fold is not None)
    if row is None and (known_fold or not identified):
        row = _by_actual_value(rows, known_fold is not None)
    if row is None:
        if declared:
            raise _not_repeated(aligned, repeat)
        return None
    used = known_fold if fold or may_add_folds else None
    return Repeats(row, used and _within_repeats(used, row, repeat))


def may_hide_repeats(aligned: Aligned, fold: Coded | None) -> bool:
    """Whether rows that nothing tells apart have unusually many folds, or like repeats."""
    rows, fold = aligned.rows, fold or _named(aligned, FOLD)
    if aligned.attributes.keys() & {"group", "time"}:
        return False
    if fold is None:
        repeat = _named(aligned, _PLAINLY_REPEAT)
        if repeat is None or _by_repeat(rows, repeat, has_folds=True) is None:
            return False
    elif not MOST_USUAL_FOLDS < len(fold.names) <= rows.size / FEWEST_IN_A_FOLD:
        return False
    ids = aligned.attributes.get(ROW, rows.ids)
    if ids is not None and not recur(integer_keys(ids)):
        return False
    return all(len(np.unique(values)) < rows.size / 2 for values in rows.target.values())


def _not_repeated(aligned: Aligned, repeat: Coded | None) -> ReportgenError:
    if repeat is None:
        return ReportgenError(
            f"`columns.repeat` has a single value in {aligned.name}. Remove the key, or add the "
            "other repeats."
        )
    return ReportgenError(
        f"{aligned.name} does not show which rows its repeats share. Give it a column of ids that "
        "stay the same from one repeat to the next, and name it with `columns.id`."
    )


def _several(attribute: pa.Array, what: str) -> Coded | None:
    values = by_value(attribute, what)
    return values if len(values.names) > 1 else None


def _named(aligned: Aligned, names: re.Pattern[str]) -> Coded | None:
    """The column that nobody declared, but that has one of the usual names."""
    for name, values in aligned.others.items():
        if names.fullmatch(spaced(name)):
            try:
                return _several(to_attribute(as_column(name, values)), name)
            except ReportgenError:
                continue
    return None


def _repeat_column(aligned: Aligned, fold: Coded | None) -> Coded | None:
    if "repeat" in aligned.attributes:
        return _several(aligned.attributes["repeat"], "`columns.repeat`")
    if fold is None:
        return _named(aligned, REPEAT)
    return _in_names(fold) or _named(aligned, REPEAT) or _in_turn(fold)


def _in_names(fold: Coded) -> Coded | None:
    """caret writes Fold1.Rep2."""
    found = [match[1] for match in map(_REPEAT_IN_NAME.search, fold.names) if match]
    if len(found) < len(fold.names) or len(set(found)) < 2:
        return None
    names, codes = np.unique(found, return_inverse=True)
    return Coded(codes[fold.codes], tuple(names.tolist()))


def _in_turn(fold: Coded) -> Coded | None:
    """Where the file runs through all its folds, and then through them again."""
    run = np.append(0, np.cumsum(np.diff(fold.codes) != 0))
    turns, left_over = divmod(int(run[-1]) + 1, len(fold.names))
    if turns < 2 or left_over or np.bincount(run).min() < FEWEST_IN_A_FOLD:
        return None
    return Coded(run // len(fold.names), tuple(str(turn + 1) for turn in range(turns)))


def _numbered(keys: Array) -> Array:
    return np.unique(keys, return_inverse=True)[1].astype(np.int64)


def _by_id(aligned: Aligned, fold: Coded | None, repeat: Coded | None) -> Array | None:
    ids = aligned.attributes.get(ROW, aligned.rows.ids if aligned.folds else None)
    if ids is None or not recur(keys := integer_keys(ids)):
        return None
    _, first, row = np.unique(keys, return_index=True, return_inverse=True)
    target = aligned.rows.target.values()
    if not all(np.array_equal(values, values[first][row]) for values in target):
        return None
    # Stratified folds of sorted rows agree on the class of each position, too.
    amounts = any(values.dtype.kind == "f" for values in target)
    return None if fold and not amounts and _restart(keys, fold, repeat) else row


def _restart(keys: Array, fold: Coded, repeat: Coded | None) -> bool:
    """Whether the ids merely count each fold's rows."""
    codes = fold.codes if repeat is None else _numbered(_pairs(repeat.codes, fold.codes))
    return keys.min() in (0, 1) and bool((keys - keys.min() < np.bincount(codes)[codes]).all())


def _pairs(first: Array, second: Array) -> Array:
    return np.asarray(first.astype(np.int64) * (int(second.max()) + 1) + second)


def _by_repeat(rows: Chunk, repeat: Coded, has_folds: bool) -> Array | None:
    """Where every repeat has the same actual values, its nth row of a value is taken for one row.

    Folds need only the number of rows. Without them, the rows must really be the same.
    """
    if "actual" not in rows.target:
        return None
    value = _numbered(rows.actual)
    row = _numbered(_pairs(value, occurrences(_pairs(value, repeat.codes))))
    if (np.bincount(row) != len(repeat.names)).any():
        return None
    in_one_order = len(np.unique(_pairs(row, occurrences(repeat.codes)))) == row.max() + 1
    return row if has_folds or in_one_order or rows.actual.dtype.kind == "f" else None


def _by_actual_value(rows: Chunk, has_folds: bool) -> Array | None:
    """Where every amount occurs a multiple of k times. Classes do so in any balanced test set."""
    actual = rows.target.get("actual")
    if actual is None or actual.dtype.kind != "f":
        return None
    # Most files are ruled out by their first rows, which saves sorting them.
    counts = (np.count_nonzero(actual == value) for value in actual[:FEWEST_ROWS])
    if any(count == 1 for count in counts):
        return None
    distinct, value, times = np.unique(actual, return_inverse=True, return_counts=True)
    repeats, steps = int(np.gcd.reduce(times)), np.diff(distinct)
    if repeats < 2 or len(distinct) < FEWEST_ROWS:
        return None
    # Evenly spaced values, equally often, are the levels of a designed experiment.
    if np.allclose(steps, steps[0], rtol=0.01, atol=0) and times.min() == times.max():
        return None
    if not has_folds and _copied(rows, value):
        return None
    return _numbered(_pairs(value, occurrences(value) % (times // repeats)[value]))


def _copied(rows: Chunk, value: Array) -> bool:
    """A row that is written out again, outputs and all, stands for a count or a weight."""
    first = np.unique(value, return_index=True)[1][value]
    columns = (values for outputs in rows.outputs for values in outputs.columns.values())
    return all(np.array_equal(values, values[first]) for values in columns)


def _within_repeats(fold: Coded, row: Array, repeat: Coded | None) -> Coded:
    """Folds that are numbered afresh in each repeat get the repeat's name too."""
    if repeat is None:
        # Rows with equal actual values can be mistaken for each other, but only now and then.
        if len(np.unique(_pairs(row, fold.codes))) > (1 - 0.25 / len(fold.names)) * len(row):
            return fold
        nth = occurrences(row)
        repeat = Coded(nth, tuple(str(number + 1) for number in range(nth.max() + 1)))
    pairs, codes = np.unique(_pairs(repeat.codes, fold.codes), return_inverse=True)
    if len(pairs) == len(fold.names):
        return fold
    if len(pairs) > MOST_VALUES:
        raise too_many("The fold of each repeat", len(pairs))
    both = zip(*np.divmod(pairs, len(fold.names)), strict=True)
    names = (
        f"{_titled('repeat', repeat.names[r])}, {_titled('fold', fold.names[f])}" for r, f in both
    )
    return Coded(codes.astype(np.int32), tuple(names))


def _titled(word: str, name: str) -> str:
    return f"{word} {name}" if name.isdigit() else name
