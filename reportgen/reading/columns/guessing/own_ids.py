"""Ids under names of their own, such as PassengerId or smiles, which matching values give away."""

from dataclasses import replace
from itertools import combinations, product
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from reportgen.errors import NeedsSettings, ReportgenError
from reportgen.reading.arrow import is_text, text_scalar, whole
from reportgen.reading.columns import samples
from reportgen.reading.columns.column_names import LIKE_AN_ID, folded
from reportgen.reading.columns.ids import comparable, to_ids
from reportgen.reading.columns.result_file import ResultFile
from reportgen.words import agree, quote_all

# Each is read whole, from every file.
MOST_SHARED = 6


class _Key(NamedTuple):
    """A column with another value in every row."""

    name: str
    ids: pa.Array
    like_an_id: bool
    first: bool

    @property
    def is_text(self) -> bool:
        return is_text(self.ids)


def with_own_ids(truth: ResultFile, models: list[ResultFile]) -> list[ResultFile]:
    """The truth and then the models. Files whose rows are in one order stay matched by position."""
    files = [truth, *models]
    if all(file.identified for file in files):
        return files
    shared = [name for name in truth.spare if any(name in model.spare for model in models)]
    if not (truth_keys := _keys(truth, shared)):
        return files
    model_keys = [_keys(model, shared) for model in models]
    for match, key in product((_match_by_name, _match_by_values), truth_keys):
        found = [next((own for own in keys if match(key, own)), None) for keys in model_keys]
        if any(found):
            by_position = truth.has("actual") and all(
                model.answers and _in_one_order(key.ids, own.ids)
                for model, own in zip(models, found, strict=True)
                if own
            )
            return files if by_position else list(map(_with_id, files, [key, *found]))
    return files


def _with_id(file: ResultFile, key: _Key | None) -> ResultFile:
    if key is None or key.name == file.roles.get("id"):
        return file
    return replace(file.guessing("id", key.name), only_row_numbers=False)


def _keys(file: ResultFile, shared: list[str]) -> list[_Key]:
    own = [file.roles["id"]] if file.identified else []
    is_free = not own or "id" in file.guessed
    others = file.spare if is_free and len(file.spare) + _has_values(file) > 1 else []
    first = [] if own else others[:1]
    like = [*own, *filter(LIKE_AN_ID.search, others)]
    names = [*like, *first, *(name for name in shared[:MOST_SHARED] if name in others)]
    values = _values(file, names)
    return [
        _Key(name, ids, name in like, name in first)
        for name, ids in values.items()
        if _are_unique(ids)
    ]


def _has_values(file: ResultFile) -> bool:
    return file.has("actual") or file.answers


def _values(file: ResultFile, names: list[str]) -> dict[str, pa.Array]:
    """The values of those columns that could be an id, or part of one."""
    table, values = file.table, {}
    table.load(names := [name for name in names if table.names.count(name) == 1])
    for name in names:
        try:
            if not samples.has_fractions(table, name):
                values[name] = to_ids(table.column(name))
        except ReportgenError:
            continue
    return values


def _are_unique(ids: pa.Array) -> bool:
    return all(pc.count_distinct(some).as_py() == len(some) for some in (ids[:100], ids))


def _match_by_name(ours: _Key, theirs: _Key) -> bool:
    plausible = ours.is_text or ours.like_an_id or ours.first
    return plausible and folded(ours.name) == folded(theirs.name) and _shared(ours, theirs) > 0


def _match_by_values(ours: _Key, theirs: _Key) -> bool:
    """Whole numbers may be the same by chance, so for them the names must speak too."""
    plausible = ours.is_text or (ours.like_an_id and theirs.like_an_id)
    return plausible and len(ours.ids) == len(theirs.ids) == _shared(ours, theirs)


def _shared(ours: _Key, theirs: _Key) -> int:
    return int(pc.sum(pc.is_in(*comparable([ours.ids, theirs.ids]))).as_py())


def _in_one_order(ours: pa.Array, theirs: pa.Array) -> bool:
    ours, theirs = comparable([ours, theirs])
    return bool(ours.equals(theirs))


def _reordered(ours: pa.Array, theirs: pa.Array) -> bool:
    ours, theirs = comparable([ours, theirs])
    alike = len(ours) == len(theirs) and not ours.equals(theirs)
    return bool(alike and ours.sort().equals(theirs.sort()))


def check_row_order(files: list[ResultFile]) -> None:
    """Refuse to match by position where a column shows that the rows are in other orders.

    Actual values show that too; but a model's file may have none, or both may be sorted by them.
    """
    if all(file.identified for file in files):
        return
    distinct = {file.table: file for file in files}.values()
    for first, other in combinations(distinct, 2):
        if first.is_truth and not other.has("actual") and not (first.has("id") and other.has("id")):
            _check_shared_columns(first, other)
    holders: dict[str, tuple[ResultFile, pa.Array]] = {}
    for file in distinct:
        names = [*filter(LIKE_AN_ID.search, file.unused), *file.spare[:1]]
        names = [n for n in names if sum(n in other.unused for other in distinct) > 1]
        for name, ids in _values(file, names).items():
            holder, known = holders.setdefault(name, (file, ids))
            plausible = is_text(ids) or LIKE_AN_ID.search(name)
            if plausible and _reordered(known, ids) and _are_unique(ids):
                raise _in_other_orders(holder, file, [name], [name])


def _check_shared_columns(truth: ResultFile, model: ResultFile) -> None:
    shared = [name for name in truth.unused if name in model.unused][:MOST_SHARED]
    ours, theirs = _values(truth, shared), _values(model, shared)
    names = [name for name in ours if name in theirs and _reordered(ours[name], theirs[name])]
    if names:
        parts = [ours[name].cast(pa.string()) for name in names]
        joined = (
            whole(pa.chunked_array([pc.binary_join_element_wise(*parts[:n], text_scalar("\0"))]))
            for n in range(1, len(names) + 1)
        )
        enough = next((n for n, ids in enumerate(joined, 1) if _are_unique(ids)), 0)
        raise _in_other_orders(truth, model, names, names[:enough])


def _in_other_orders(
    first: ResultFile, other: ResultFile, names: list[str], key: list[str]
) -> ReportgenError:
    cause = (
        f"{first.name} and {other.name} list the same values of {quote_all(names)} in different "
        "orders."
    )
    if not key:
        return ReportgenError(f"{cause} Save the rows in one order, or give each file an id.")
    return NeedsSettings(
        cause,
        f"{quote_all(key)} {agree(key, 'identifies', 'identify')} a row",
        {"columns.id": key if len(key) > 1 else key[0]},
    )
