"""A table of reported figures with a row a test set."""

import re
from collections import defaultdict
from dataclasses import replace

from reportgen.config.schema import Config
from reportgen.errors import ReportgenError
from reportgen.metrics.catalogue import Catalogue
from reportgen.metrics.unnamed import SCORE, UNNAMED
from reportgen.reading.columns.column_names import (
    ITEM_IDS,
    ROW_NUMBERS,
    TEST_SETS,
    folded,
    usual_role,
)
from reportgen.reading.reported import runs, tables
from reportgen.reading.reported.figures import Reported, no_known_metric
from reportgen.reading.reported.names import read_name
from reportgen.reading.reported.run_columns import METRIC_NAMES
from reportgen.reading.reported.tables import Sheet
from reportgen.reading.shapes.rows.splits import splits_of
from reportgen.reading.test_sets.signs import SeveralTestSets
from reportgen.words import quote

# The rows that published tables add under their test sets.
SUMMARY = re.compile(
    r"(weighted|macro|micro|geo(metric)?|grand|overall)?"
    r"(average|avg|mean|median|overall|total|all|std|stdev|stddev)(score|tasks|(of|over|across).*)?"
)


def _with_unnamed(known: Catalogue) -> Catalogue:
    return Catalogue.merged([UNNAMED, known])


def has_predictions(header: list[str]) -> bool:
    roles = set(map(usual_role, header))
    identified = "id" in roles or any(folded(name) in ITEM_IDS for name in header)
    return identified or "predicted" in roles or {"actual", "score"} <= roles


def names_a_metric(header: list[str], known: Catalogue) -> bool:
    named = (read_name([name], _with_unnamed(known)) for name in header)
    return any(name and name.metric != SCORE for name in named) or "metric" in map(folded, header)


def _model_column(sheet: Sheet, config: Config) -> str | None:
    if config.columns.model:
        return sheet.required(config.columns.model)
    return sheet.find(*tables.MODEL_COLUMNS)


def check_one_test_set(sheet: Sheet, config: Config, known: Catalogue) -> None:
    """Where a model has a row for each value of a column such as `dataset`."""
    column = sheet.find(*TEST_SETS)
    picked = map(folded, [*(config.where or ()), config.columns.model or ""])
    if column is None or folded(column) in picked or not names_a_metric(sheet.header, known):
        return
    if _are_splits(column, sheet):
        return
    model = _model_column(sheet, config)
    # A benchmark names its metric too, and is no table of runs for that.
    plain = [name for name in sheet.header if folded(name) not in METRIC_NAMES]
    if runs.is_run_table(replace(sheet, header=plain)):
        return
    if model is None and sheet.header[0] != column:
        return
    sheet = tables.only_where(sheet, config)
    pairs = {(row[model] if model else "", row[column]) for row in sheet.rows}
    one_row_each = len(pairs) == len(sheet.rows) or sheet.find("metric", "split")
    if one_row_each and len(pairs) > len({name for name, _ in pairs}):
        raise SeveralTestSets(
            f"{sheet.name} has figures for each {quote(column)}.",
            f"you mean {quote(sheet.rows[0][column])} alone",
            {"where": {column: [sheet.rows[0][column]]}},
            column=column,
        )


def _are_splits(column: str, sheet: Sheet) -> bool:
    splits = set(splits_of(column, (row[column] for row in sheet.rows)).values())
    return len(splits - {None}) > 1 and ("training" in splits or None not in splits)


def _is_summary(name: str) -> bool:
    return bool(SUMMARY.fullmatch(folded(name.partition("(")[0])))


def by_test_set(
    sheet: Sheet, column: str, config: Config, known: Catalogue
) -> dict[str, list[Reported]]:
    """The whole table is read at once, so that a metric has one scale in all of its rows."""
    sheet = tables.only_where(sheet, config)
    rows = [row for row in sheet.rows if not _is_summary(row[column])]
    if not all(row[column] for row in rows):
        raise ReportgenError(f"{sheet.name} has a row with no {quote(column)}. Fill it in.")
    sheet, model = replace(sheet, rows=rows), _model_column(sheet, config)
    if not (names_a_metric(sheet.header, known) or sheet.find("score")):
        sheet, model = _with_a_column_a_model(sheet, column, config), "model"
    pairs = [(row[model] if model else "", row[column]) for row in sheet.rows]
    # Each model and test set is read as a model. The number keeps `test` from passing for a split.
    names = {pair: f"{' '.join(pair).strip()} [{n}]" for n, pair in enumerate(pairs, 1)}
    header = ["model", *(name for name in sheet.header if name not in (column, model, "model"))]
    rows = [row | {"model": names[pair]} for row, pair in zip(sheet.rows, pairs, strict=True)]
    columns = config.columns.model_copy(update={"model": "model"})
    plain = config.model_copy(update={"columns": columns, "where": None})
    read = tables.from_table(replace(sheet, header=header, rows=rows), plain, _with_unnamed(known))
    if not read:
        raise no_known_metric(sheet.name, sheet.header)
    by_name, found = {own.name or rows[0]["model"]: own for own in read}, defaultdict(list)
    for (label, test_set), name in names.items():
        if own := by_name.get(name):
            # The first note lists the rows.
            found[test_set].append(
                replace(own, name=label or None, notes=own.notes[len(read) > 1 :])
            )
    return dict(found)


def _with_a_column_a_model(sheet: Sheet, column: str, config: Config) -> Sheet:
    """Its cells are of the metric that the config names first."""
    others = [name for name in sheet.header if name != column and folded(name) not in ROW_NUMBERS]
    metric = config.decide_by or next(iter(config.metrics or ()), None)
    if metric in (None, "all"):
        raise ReportgenError(
            f"{sheet.name} does not say what its figures measure. Name the metric with "
            "`decide_by`; or set that to `score` if higher is better, and to `error` if lower is."
        )
    rows = [
        {"model": name, column: row[column], str(metric): row[name]}
        for name in others
        if not sheet.is_text(name)
        for row in sheet.rows
    ]
    return replace(sheet, header=["model", column, str(metric)], rows=rows)
