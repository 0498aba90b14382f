"""Rows that one file rules out leave the other files too, by id or else by position."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.arrays import Array
from reportgen.errors import ReportgenError
from reportgen.reading.arrow import from_numpy, to_mask
from reportgen.reading.columns.ids import comparable, counts_rows, to_ids
from reportgen.reading.columns.result_file import ResultFile
from reportgen.reading.shapes.views import with_rows
from reportgen.words import quote_all

# The rows that count, for each file that says so itself.
Kept = Mapping[ResultFile, Array]


def with_rows_kept(files: list[ResultFile], kept: Kept, paired: bool) -> list[ResultFile]:
    """Unless they are `paired`, the models' files have no say in each other's rows."""
    kept = {file: rows for file, rows in kept.items() if not rows.all()}
    if not kept:
        return files
    ids = _ids(files)
    truth = {file: rows for file, rows in kept.items() if file.is_truth}
    models = {file: rows for file, rows in kept.items() if paired and not file.is_truth}
    result = []
    for file in files:
        rows = kept.get(file, np.ones(file.table.rows or 0, bool))
        for others in (truth, models):
            if others and file not in others:
                rows = rows & _not_ruled_out(file, others, ids)
        if not rows.any():
            raise ReportgenError(
                f"No row of {file.name} is left, once those are left out that do not count in "
                f"{quote_all(dict.fromkeys(other.name for other in kept))}. "
                f"{' '.join(dict.fromkeys(note for other in kept for note in other.table.notes))} "
                "Pick the rows to use with `where` (or --where)."
            )
        result.append(file if rows.all() else _taking(file, np.flatnonzero(rows)))
    return result


def _taking(file: ResultFile, rows: Array) -> ResultFile:
    if file.only_row_numbers and counts_rows(to_ids(file.column("id"))):
        # With gaps, the numbers of its lines would pass for ids.
        file = replace(file.without("id"), only_row_numbers=False)
    return file.on(with_rows(file.table, rows))


def _ids(files: list[ResultFile]) -> dict[ResultFile, pa.Array]:
    """An index that merely counts the rows is of use only beside ids that are in another order."""
    ids = {file: to_ids(file.column("id")) for file in files if file.has("id")}
    if not any(file.only_row_numbers and not counts_rows(own) for file, own in ids.items()):
        ids = {file: own for file, own in ids.items() if not file.only_row_numbers}
    return dict(zip(ids, comparable(list(ids.values())), strict=True))


def _not_ruled_out(file: ResultFile, others: Kept, ids: dict[ResultFile, pa.Array]) -> Array:
    """A row stays if any of the others keeps it, as another fold may."""
    if file in ids and all(other in ids for other in others):
        staying = pa.concat_arrays([ids[o].filter(from_numpy(rows)) for o, rows in others.items()])
        leaving = pa.concat_arrays([ids[o].filter(from_numpy(~rows)) for o, rows in others.items()])
        return to_mask(pc.is_in(ids[file], staying)) | ~to_mask(pc.is_in(ids[file], leaving))
    alike = [rows for rows in others.values() if len(rows) == file.table.rows]
    return np.logical_or.reduce(alike) if alike else np.ones(file.table.rows or 0, bool)
