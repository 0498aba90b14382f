"""From a list of items a query to one row for each judged query."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.config.columns import Columns
from reportgen.errors import ReportgenError
from reportgen.reading.arrow import from_numpy, to_numpy, whole
from reportgen.reading.columns.column_names import folded
from reportgen.reading.columns.numbers import to_numbers
from reportgen.reading.columns.roles import MissingColumn, find_column
from reportgen.reading.shapes.model_table import ModelTable
from reportgen.reading.table import Table, Values
from reportgen.tasks.ranking.columns import USUAL, rises
from reportgen.tasks.ranking.lists import Judgements, Pairs
from reportgen.tasks.ranking.metrics import Hits, per_query
from reportgen.words import counted, quote, quote_all

# Of each query: how many items the model lists, and how many were judged not to be relevant.
RESULTS, NOT_RELEVANT = "(results)", "(not relevant)"
DESIGN_ROLES = ("group", "weight", "time", "fold")


def by_query(
    given: ModelTable,
    run: Pairs,
    judged: Judgements,
    metrics: list[str],
    holders: list[Pairs],
    notes: list[str],
) -> ModelTable:
    """With each metric's value, and the columns of `holders` that describe a whole query."""
    table, columns = given.table, given.columns
    hits = _hits(given, run, judged)
    values = {name: from_numpy(per_query(name, hits, judged.ideal)) for name in metrics}
    values |= {"query": judged.queries, RESULTS: from_numpy(hits.lengths.astype(float))}
    values[NOT_RELEVANT] = from_numpy(judged.ideal.total(~judged.ideal.relevant, np.inf) + 0.0)
    values |= _attributes(given, judged.queries, holders, set(values))

    def read(wanted: Sequence[str]) -> Values:
        return {name: pa.chunked_array([values[name]]) for name in wanted}

    def place(row: int) -> str:
        return f"query {quote(judged.queries[row].as_py())}"

    used = (f"{role} {quote(getattr(columns, role))}" for role in ("query", "item", "score"))
    notes = [*table.notes, f"Columns: {', '.join(used)}.", *notes]
    notes += [f"The lowest {quote(columns.score)} comes first."] * rises(str(columns.score))
    if unjudged := len(run.queries) - int(np.count_nonzero(hits.lengths)):
        notes.append(f"Left out, as nobody judged them: {counted(unjudged, 'query', 'queries')}.")
    table.release()
    design = {role: getattr(columns, role) for role in DESIGN_ROLES}
    return replace(
        given,
        table=Table(
            table.name, list(values), read, place, notes=notes, categories=[], derived=True
        ),
        columns=Columns(id="query", value=[*metrics, RESULTS, NOT_RELEVANT], **design),
        kept=None,
    )


def _hits(given: ModelTable, run: Pairs, judged: Judgements) -> Hits:
    table, written = given.table, str(given.columns.score)
    if (name := find_column(table, written)) is None:
        raise MissingColumn(table, "score", written)
    scores = to_numbers(table.column(name))
    if (missing := np.isnan(scores)).any():
        raise table.column(name).fault(
            int(missing.argmax()), "the score is missing. Remove the row."
        )
    hits = judged.hits_of(run, -scores if rises(name) else scores)
    if not hits.lengths.any():
        ours, theirs = (quote_all(own.queries[:3].to_pylist()) for own in (run, judged))
        raise ReportgenError(
            f"{table.name} has no query that is judged: it has {ours}, and the judgements "
            f"{theirs}. Write the ids alike."
        )
    if not (len(hits.rank) or pc.any(pc.is_in(run.items, judged.items)).as_py()):
        ours, theirs = (quote_all(own.items[:3].to_pylist()) for own in (run, judged))
        raise ReportgenError(
            f"{table.name} has no item that is judged for any query: it has {ours}, and the "
            f"judgements {theirs}. Write the ids alike."
        )
    return hits


def _attributes(
    given: ModelTable, queries: pa.Array, holders: list[Pairs], taken: set[str]
) -> dict[str, pa.Array]:
    columns = given.columns
    declared = [*given.slices, *filter(None, (getattr(columns, role) for role in DESIGN_ROLES))]
    needed = {name.casefold() for name in declared}
    used = {
        folded(str(name)) for name in (columns.query, columns.item, columns.score, columns.actual)
    }
    used |= {*USUAL["actual"], "system", "item"}
    found = {
        name: _of_queries(name, queries, holders, name.casefold() in needed)
        for name in dict.fromkeys(name for own in holders for name in own.table.names)
        if name not in taken and (name.casefold() in needed or folded(name) not in used)
    }
    return {name: values for name, values in found.items() if values is not None}


def _of_queries(
    name: str, queries: pa.Array, holders: list[Pairs], needed: bool
) -> pa.Array | None:
    """From the first table that has the query. None where it varies within one."""
    found = None
    for own in (own for own in holders if name in own.table.names):
        column = own.table.column(name)
        if pa.types.is_nested(column.values.type):
            return None
        codes = to_numpy(pc.dictionary_encode(whole(column.values), "encode").indices.fill_null(-1))
        first = np.unique(own.query, return_index=True)[1]
        if (varies := codes != codes[first][own.query]).any():
            if needed:
                problem = "differs within its query. Give a query one value."
                raise column.bad_value(int(varies.argmax()), problem)
            return None
        values = whole(column.values).take(from_numpy(first)).cast(pa.string())
        values = values.take(pc.index_in(queries, own.queries))
        found = values if found is None else pc.coalesce(found, values)
    return found
