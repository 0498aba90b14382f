"""Which columns hold the query, the item, the score and the relevance."""

from typing import NoReturn

import numpy as np

from reportgen.arrays import Array
from reportgen.config.columns import Columns
from reportgen.errors import NeedsSettings, ReportgenError
from reportgen.reading.columns.column_names import first_named
from reportgen.reading.columns.roles import find_column
from reportgen.reading.shapes.model_table import ModelTable
from reportgen.reading.structure.other_columns import spaced
from reportgen.reading.table import Table
from reportgen.tasks.items.values import to_values
from reportgen.tasks.ranking.lists import Pairs
from reportgen.words import quote_all

# Folded, and the plainest first. The vague ones count only once the task is known.
USUAL = {
    "query": ["queryid", "qid", "query", "topic", "topicid"],
    "item": [
        "item",
        "itemid",
        "docid",
        "docno",
        "doc",
        "document",
        "documentid",
        "corpusid",
        "pid",
        "productid",
    ],
    "score": [
        "score",
        "yscore",
        "prediction",
        "pred",
        "ypred",
        "similarity",
        "prob",
        "probability",
        *("distance", "dist", "rank", "position"),
    ],
    "actual": ["relevance", "rel", "relevant", "qrel", "grade"],
    "model": ["system", "model"],
}
VAGUE = {
    "query": ["userid", "user", "id"],
    "actual": ["label", "ytrue", "target", "rating", "clicked"],
}


def rises(score: str) -> bool:
    """Whether a column of this name grows down the list."""
    return bool({"rank", "position", "distance", "dist"} & set(spaced(score).split()))


def usual(table: Table, role: str, vague: bool = True) -> str | None:
    names = (*USUAL[role], *(VAGUE.get(role, ()) if vague else ()))
    return first_named(table.names, names)


def _column(table: Table, columns: Columns, role: str) -> str | None:
    """A TREC file has names of our own, whatever the config calls those of a table beside it."""
    written = getattr(columns, role)
    return (isinstance(written, str) and find_column(table, written)) or usual(table, role)


def no_column(table: Table, role: str) -> NoReturn:
    cause = (
        f"{table.name} has no column that is plainly the {role}; it has {quote_all(table.names)}."
    )
    if role == "actual":
        raise ReportgenError(
            f"Nothing says which items of {table.name} are relevant. Give the judgements (qrels) "
            "with `truth` (or --truth), or name a column with `columns.actual`."
        )
    if role == "score" and usual(table, "actual"):
        raise NeedsSettings(cause, "it holds the judgements", {"truth": table.name})
    raise ReportgenError(f"{cause} Name one with `columns.{role}`.")


def pairs_in(given: ModelTable) -> Pairs:
    table = given.table
    query, item = (
        _column(table, given.columns, r) or no_column(table, r) for r in ("query", "item")
    )
    return Pairs.of(table, query, item)


def grades_in(given: ModelTable) -> Array:
    """BEIR calls a grade `score`. Where only relevant pairs are listed, each has the grade 1."""
    table = given.table
    name = _column(table, given.columns, "actual") or usual(table, "score")
    if name is None and len(table.names) > 2:
        no_column(table, "actual")
    if name is None:
        return np.ones(table.rows or 0)
    return to_values(table.column(name))
