"""On a cluster every row counts, so parts that mix splits or models must not pass in silence."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import pyarrow as pa

from reportgen.config.schema import Config
from reportgen.errors import NeedsSettings, ReportgenError
from reportgen.reading.arrow import is_text
from reportgen.reading.columns.labels import spelling
from reportgen.reading.columns.result_file import ResultFile
from reportgen.reading.shapes.long import by_model, by_seed, could_name_models, names_seeds
from reportgen.reading.shapes.model_table import ModelTable
from reportgen.reading.shapes.rows.splits import (
    MOST_SPLITS,
    could_mark_splits,
    pooling_note,
    splits_of,
)
from reportgen.reading.shapes.rows.unlabelled import PADDING
from reportgen.reading.shapes.values import categories, with_counts
from reportgen.words import quote

MOST_LIKELY_MODELS = 100
REMEDY = "With `scheduler` every row is used, so save only"
ONE_RUN = f"{REMEDY} one model’s rows in each folder, with a folder for each seed under `runs`."


def columns_to_count(file: ResultFile, types: Mapping[str, pa.DataType]) -> list[str]:
    """The columns that may mark splits, models or seeds, by their names or first rows."""
    names = [name for name in file.spare if not pa.types.is_nested(types[name])]
    named = [n for n in names if could_mark_splits(n) or could_name_models(n) or names_seeds(n)]
    # The first rows may be blank, or all of another kind, so any words could be those of splits.
    worded = [name for name in names if is_text(pa.nulls(0, types[name]))]
    return list(dict.fromkeys([*named, *categories(file.table, worded, numbers=True)]))


def check_unmixed(config: Config, file: ResultFile, name: str, counts: dict[str, int]) -> None:
    """`counts` has how many rows of all the parts have each of the column's labels."""
    found = f"In {file.name}, {quote(name)} has {with_counts(counts)}."
    if name == file.roles.get("actual"):
        others = any(label.startswith("-") and label not in (PADDING, "-1") for label in counts)
        is_class = PADDING in map(spelling, config.labels or ())
        if PADDING in counts and not (others or is_class or len(counts) > MOST_SPLITS):
            raise ReportgenError(
                f"{found} {PADDING} usually marks a row with no label. {REMEDY} the labelled "
                "rows or, if it is a class, list it in `labels`."
            )
    free = name in file.spare
    may_split = (free or could_mark_splits(name)) and len(counts) <= MOST_SPLITS
    splits = splits_of(name, counts) if may_split else {}
    if free and len(set(splits.values())) > 1:
        raise ReportgenError(
            f"{found} {REMEDY} the test rows in this folder or, to pool them, name the column in "
            "`slices`."
        )
    note = pooling_note(name, counts, splits, free) if splits else None
    if free and len(counts) > 1 and (could_name_models(name) or names_seeds(name)):
        # Models that were tested on the same rows have as many each.
        alike = len(set(counts.values())) == 1
        if alike and len(counts) <= MOST_LIKELY_MODELS < sum(counts.values()):
            raise ReportgenError(
                f"{found} {ONE_RUN} Or, if no id recurs, name the column in `slices` to pool them."
            )
        note = f"The values of {quote(name)} are pooled: with `scheduler`, a folder is one model."
    file.table.notes += [note] if note else []


def check_one_run(given: ModelTable) -> None:
    """Refuses rows that would be divided into models or seeds in memory."""
    first, *others = (run for model in by_model(given) for run in by_seed(model))
    if others:
        column = next(iter(first.where), None) or str(first.run).rpartition(" ")[0]
        raise _not_attempts(given, column)


@contextmanager
def advising_folders(given: ModelTable) -> Iterator[None]:
    """A cluster has no `where` or `columns.model`, so advice to set one is replaced."""
    try:
        yield
    except NeedsSettings as error:
        settings = error.settings
        if column := settings.get("columns.model") or next(iter(settings.get("where", ())), None):
            raise _not_attempts(given, column) from None
        raise


def _not_attempts(given: ModelTable, column: str) -> ReportgenError:
    return ReportgenError(
        f"In {given.table.name}, rows with the same id differ in {quote(column)}. {ONE_RUN} Give "
        "different items different ids. If the column only counts the attempts at an item, name "
        "it in `columns.repeat`, and under no other key."
    )
