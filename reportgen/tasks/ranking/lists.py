"""Ranked lists and judgements, put in trec_eval's order."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.arrays import Array
from reportgen.data.blocks import mixed, scramble
from reportgen.errors import ReportgenError
from reportgen.reading.arrow import from_numpy, to_mask, to_numpy
from reportgen.reading.columns.ids import integer_keys, to_ids
from reportgen.reading.table import Table
from reportgen.tasks.ranking.metrics import Hits
from reportgen.words import quote


@dataclass(frozen=True, eq=False)
class Pairs:
    """A table's rows as a query and an item, both text, with one key for the two."""

    table: Table
    # Each row's place among the distinct `queries`.
    query: Array
    queries: pa.Array
    items: pa.Array
    keys: Array

    @staticmethod
    def of(table: Table, query: str, item: str) -> "Pairs":
        table.keep_as_written([query, item])
        encoded, items = pc.dictionary_encode(_filled(table, query)), _filled(table, item)
        queries, items = (own.cast(pa.large_string()) for own in (encoded.dictionary, items))
        codes = to_numpy(encoded.indices)
        keys = mixed(scramble(integer_keys(queries))[codes], integer_keys(items))
        return Pairs(table, codes, queries, items, keys)

    def named(self, row: int) -> str:
        query, item = self.queries[int(self.query[row])].as_py(), self.items[int(row)].as_py()
        place = f"{self.table.name}, {self.table.place(int(row))}"
        return f"{place}: the item {quote(item)} of the query {quote(query)}"

    def places_among(self, queries: pa.Array) -> Array:
        """For each row, or -1."""
        places = to_numpy(pc.index_in(self.queries, queries))
        return np.asarray(np.nan_to_num(places, nan=-1).astype(np.int64)[self.query])


def _filled(table: Table, name: str) -> pa.Array:
    ids = to_ids(column := table.column(name))
    if ids.null_count:
        raise column.fault(
            int(to_mask(ids.is_null()).argmax()), "the value is missing. Fill it in."
        )
    return ids


@dataclass(frozen=True, eq=False)
class Judgements:
    """Each judged pair once, in the order of its key."""

    queries: pa.Array
    keys: Array
    grades: Array
    ideal: Hits
    items: pa.ChunkedArray

    @staticmethod
    def of(
        graded: list[tuple[Pairs, Array]], only: pa.Array | None, first_wins: bool = False
    ) -> "Judgements":
        """A grade of NaN is no judgement. `only` limits the queries."""
        rows = [np.flatnonzero(~np.isnan(grades)) for _, grades in graded]
        judged = (
            p.queries.take(from_numpy(np.unique(p.query[r])))
            for (p, _), r in zip(graded, rows, strict=True)
        )
        queries = pc.unique(pa.concat_arrays(list(judged)))
        queries = queries if only is None else queries.filter(pc.is_in(queries, only))
        if not len(queries):
            raise ReportgenError(f"{graded[0][0].table.name} judges no query. Check its relevance.")
        columns = [
            (p.keys[r], g[r], p.places_among(queries)[r])
            for (p, g), r in zip(graded, rows, strict=True)
        ]
        keys, grades, query = map(np.concatenate, zip(*columns, strict=True))
        distinct, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
        if (differs := grades != grades[first][inverse]).any() and not first_wins:
            at, ends = int(differs.argmax()), np.cumsum([0, *map(len, rows)])
            which = int(ends.searchsorted(at, "right")) - 1
            raise ReportgenError(
                f"{graded[which][0].named(rows[which][at - ends[which]])} has the relevance "
                f"{grades[at]:g} here, and {grades[first[inverse[at]]]:g} elsewhere. Keep one."
            )
        grades, query = grades[first], query[first]
        order = np.lexsort((-grades, query))[np.count_nonzero(query < 0) :]
        ideal = _hits(query[order], grades[order], len(queries))
        items = pa.chunked_array([pairs.items for pairs, _ in graded])
        return Judgements(queries, distinct, grades, ideal, items)

    def hits_of(self, run: Pairs, scores: Array) -> Hits:
        ordered = np.sort(run.keys)
        if (twice := ordered[1:][ordered[1:] == ordered[:-1]]).size:
            row = np.flatnonzero(run.keys == twice[0])[1]
            raise ReportgenError(
                f"{run.named(row)} is there twice. Keep one or, if a column names the models, give "
                "it as `columns.model` (or --model)."
            )
        query = run.places_among(self.queries)
        order = _in_order_of_rank(query, scores, run.items)
        keys = run.keys[order]
        place = self.keys.searchsorted(keys).clip(max=len(self.keys) - 1)
        grades = np.where(self.keys[place] == keys, self.grades[place], np.nan)
        return _hits(query[order], grades, len(self.queries))


def _hits(query: Array, grades: Array, queries: int) -> Hits:
    lengths = np.bincount(query, minlength=queries)
    rows = np.flatnonzero(~np.isnan(grades))
    rank = rows - (np.cumsum(lengths) - lengths)[query[rows]] + 1
    return Hits(query[rows], rank, grades[rows], lengths)


def _in_order_of_rank(query: Array, scores: Array, items: pa.Array) -> Array:
    """The rows of judged queries: by score as float32, then by item as text, both descending."""
    with np.errstate(over="ignore"):
        bits = (scores.astype(np.float32) + np.float32(0)).view(np.int32).astype(np.int64)
    falling = np.where(bits < 0, bits + 2**32, 2**31 - 1 - bits)
    key = (query << 32) + falling
    order = np.argsort(key, kind="stable")[np.count_nonzero(query < 0) :]
    key = key[order]
    same = key[1:] == key[:-1]
    tied = np.flatnonzero(np.append(same, False)[: len(key)] | np.append(False, same)[: len(key)])
    if len(tied):
        ties = pa.table({"key": from_numpy(key[tied]), "item": items.take(from_numpy(order[tied]))})
        order[tied] = order[tied][
            to_numpy(pc.sort_indices(ties, [("key", "ascending"), ("item", "descending")]))
        ]
    return order
