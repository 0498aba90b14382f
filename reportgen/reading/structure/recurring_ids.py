"""Ids that recur in a file, made unique by the fold, the repeat or the time beside them."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.arrays import Array
from reportgen.reading.arrow import from_numpy, text_scalar, to_numpy
from reportgen.reading.columns.attributes import as_labels
from reportgen.reading.columns.ids import comparable, integer_keys
from reportgen.reading.parsing import ParsedFile
from reportgen.reading.structure.other_columns import MOST_COLUMNS, names_resampling, read_column

# The attribute that keeps each row's id as it was written.
ROW = "row"
# Fewer ids than this could all recur by a slip.
FEWEST_ROWS = 20
# A smaller share of rows recurs by a slip, not by design.
FEWEST_RECURRING = 0.2


def recur(keys: Array) -> bool:
    if (keys[1:] > keys[:-1]).all():
        return False
    ordered = np.sort(keys)
    return bool((ordered[1:] == ordered[:-1]).any())


def occurrences(keys: Array) -> Array:
    """For each row, how many earlier rows have its key."""
    order = np.argsort(keys, kind="stable")
    earlier = np.empty(len(keys), np.int64)
    earlier[order] = np.arange(len(keys)) - np.searchsorted(keys[order], keys[order])
    return earlier


def with_unique_ids(files: list[ParsedFile]) -> list[ParsedFile]:
    """The files as they were, unless this gives every one of them ids that can be matched."""
    models = [file for file in files if file.length and not file.source.is_truth]
    if all(file.ids is None for file in files):
        return _identified_by_time(files)
    identified = all(f.ids is not None and not f.ids.null_count for f in models)
    if not (models and identified and _has_recurring_ids(models[0])):
        return files
    made = {f: _told_apart(f) for f in files if f in models or _has_recurring_ids(f)}
    unique = {file: changed for file, changed in made.items() if changed}
    if len(unique) < len(made):
        return files
    return [unique.get(file) or _once_for_each(file, unique[models[0]]) for file in files]


def completed_id(file: ParsedFile) -> list[str]:
    """The id and a column that makes it unique, where an id's rows have other actual values."""
    table, name = file.source.table, file.source.roles.get("id")
    if file.ids is None or name not in table.whole.names or file.ids.null_count:
        return []
    for other in file.source.spare[:MOST_COLUMNS] if not _same_target(file) else ():
        values = read_column(file, other)
        if pa.types.is_nested(values.type) or len(pc.unique(values)) > file.length / 4:
            continue
        if not values.null_count and not recur(integer_keys(_joined([file.ids, values]))):
            return [name, other]
    return []


def _has_recurring_ids(file: ParsedFile) -> bool:
    return file.ids is not None and recur(integer_keys(file.ids))


def _joined(columns: list[pa.Array]) -> pa.Array:
    texts = [as_labels(column).cast(pa.large_string()) for column in columns]
    return pc.binary_join_element_wise(*texts, text_scalar(", ").cast(pa.large_string()))


def _identified_by_time(files: list[ParsedFile]) -> list[ParsedFile]:
    """Files that list their periods in different orders are matched by time, and by group."""
    if not all("time" in file.attributes for file in files):
        return files
    roles = [role for role in ("group", "time") if all(role in f.attributes for f in files)]
    if all(f.attributes[role].equals(files[0].attributes[role]) for f in files for role in roles):
        return files
    named = [replace(f, ids=_joined([f.attributes[role] for role in roles])) for f in files]
    return files if any(map(_has_recurring_ids, named)) else named


def _told_apart(file: ParsedFile) -> ParsedFile | None:
    assert file.ids is not None
    declared = [file.attributes[r] for r in ("repeat", "fold", "time") if r in file.attributes]
    parts, first = [file.ids, *declared], _first_with_same_id(file)
    if "time" not in file.attributes and np.mean(np.bincount(first)[first] > 1) < FEWEST_RECURRING:
        return None
    if recur(integer_keys(_joined(parts))):
        if not _same_target(file):
            return None
        names = sorted(filter(names_resampling, file.source.unused))
        parts += [read_column(file, name) for name in names]
    if recur(keys := integer_keys(_joined(parts))):
        if file.attributes.keys() & {"repeat", "time"} or not _plainly_repeated(file):
            return None
        parts.append(from_numpy(occurrences(keys) + 1))
    return replace(file, ids=_joined(parts), attributes={**file.attributes, ROW: file.ids})


def _first_with_same_id(file: ParsedFile) -> Array:
    return to_numpy(pc.index_in(file.ids, file.ids))


def _same_target(file: ParsedFile) -> bool:
    first = _first_with_same_id(file)
    return all(np.array_equal(v, v[first], equal_nan=True) for v in file.target.values())


def _plainly_repeated(file: ParsedFile) -> bool:
    """Every id recurs equally often, with new outputs, and no column says what else differs.

    Such a column would name a model or a tuning candidate, whose rows must not be pooled.
    """
    first = _first_with_same_id(file)
    times = np.bincount(first)[first]
    copied = all(np.array_equal(v, v[first], equal_nan=True) for v in file.outputs.columns.values())
    if times.min() < times.max() or file.length // times[0] < FEWEST_ROWS:
        return False
    if copied and not _reshuffled(first.reshape(times[0], -1)):
        return False
    names = (name for name in file.source.unused if name.strip() and not names_resampling(name))
    others = (read_column(file, name) for name in names)
    return not any(_names_copies(values, first, times[0]) for values in others)


def _reshuffled(turns: Array) -> bool:
    """A stable model gives the same labels in every repeat, but to rows in a new order."""
    return bool((np.sort(turns) == turns[0]).all() and (turns != turns[0]).any())


def _names_copies(values: pa.Array, first: Array, copies: int) -> bool:
    """It differs between an id's rows, and has too few values to be an index or an output."""
    if pa.types.is_nested(values.type) or len(pc.unique(values)) > copies:
        return False
    return not values.equals(values.take(from_numpy(first)))


def _once_for_each(truth: ParsedFile, model: ParsedFile) -> ParsedFile:
    """Each row of the truth, as often as the model was tested on it. Untested rows stay."""
    if truth.ids is None or not truth.length:
        return truth
    known, tested = comparable([truth.ids, model.attributes[ROW]])
    places = pc.index_in(tested, known)
    found, untested = places.is_valid(), pc.invert(pc.is_in(known, tested))
    assert model.ids is not None
    ids = pa.concat_arrays([model.ids.filter(found), _joined([known.filter(untested)])])
    rows = [to_numpy(places.filter(found)), to_numpy(pc.indices_nonzero(untested)).astype(int)]
    return replace(truth.take(np.concatenate(rows)), ids=ids)
