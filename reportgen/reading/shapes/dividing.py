"""From a file's table to that of each model and run in it."""

from dataclasses import replace

from reportgen.reading.columns.result_file import ResultFile
from reportgen.reading.columns.roles import find_column
from reportgen.reading.shapes.composite_ids import with_one_id
from reportgen.reading.shapes.long import by_model, by_seed
from reportgen.reading.shapes.model_table import ModelTable, Where
from reportgen.reading.shapes.rows.splits import Split, with_one_split
from reportgen.reading.shapes.rows.where import in_columns_of, meant, no_row_where, with_rows_where
from reportgen.reading.shapes.values import coded
from reportgen.reading.shapes.wide import by_columns


def with_rows_that_count(given: ModelTable, where: Where, split: Split = "test") -> ModelTable:
    picked = with_rows_where(with_one_id(given), in_columns_of(given.table, where))
    return with_one_split(picked, split)


def divide(
    given: ModelTable,
    where: Where,
    truth: ResultFile | None,
    split: Split = "test",
    seeds: bool = True,
) -> list[ModelTable]:
    where = in_columns_of(given.table, where)
    naming = given.columns.model and find_column(given.table, given.columns.model)
    # All the models are matched with each other first, so that the rows of any two are in step.
    shortlist = where.pop(naming, None) if naming else None
    given = replace(
        with_rows_that_count(given, where, split), truth_rows=truth.table.rows if truth else None
    )
    tables = by_model(given)
    if naming and shortlist:
        wanted = meant(given.table, naming, coded(given.table, naming), shortlist)
        tables = [table for label in wanted for table in tables if table.where[naming] == [label]]
        if not tables:
            raise no_row_where(given.table, where | {naming: shortlist})
    runs = [run for table in tables for run in (by_seed(table) if seeds else [table])]
    return [model for run in runs for model in by_columns(run, truth)]
