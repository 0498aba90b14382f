"""Tables of figures: a row a model, a row a metric, or a row for each model and metric."""

import re
import unicodedata
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from typing import Any

from reportgen.config.schema import Config
from reportgen.errors import ReportgenError
from reportgen.metrics.catalogue import Catalogue
from reportgen.reading.columns.column_names import ROW_NUMBERS, first_named, folded
from reportgen.reading.columns.labels import is_number, looks_numeric, spelling
from reportgen.reading.reported.class_report import HEADINGS, METRICS
from reportgen.reading.reported.figures import Entry, Reported, models_from
from reportgen.reading.reported.names import (
    SPREAD,
    FigureName,
    Split,
    read_name,
    split_named,
    words_of,
)
from reportgen.reading.reported.nested import PART, from_keys
from reportgen.reading.table import Table
from reportgen.words import did_you_mean, printable, quote, quote_all

# Folded, and the plainest first.
MODEL_COLUMNS = (
    *("model", "modelname", "models", "method", "algorithm", "classifier", "regressor"),
    *("estimator", "learner", "system", "runname", "tagsmlflowrunname", "run", "name"),
    *("experiment", "version", "runid"),
)
VALUE_COLUMNS = ("value", "score", "result", "mean", "estimate")
TOTALS = ("total", "grandtotal", "sum")
_DASHES = re.compile(r":?-*:?")

Row = dict[str, str]


@dataclass(frozen=True)
class Sheet:
    """A small table, all as text."""

    name: str
    header: list[str]
    rows: list[Row]
    decimal_comma: bool
    has_all_rows: bool = True

    @staticmethod
    def of(table: Table) -> "Sheet":
        table.keep_as_written(table.names)
        table.load(table.names)
        columns = (table.column(name).values.to_pylist() for name in table.names)
        cells = (list(map(_cell_text, row)) for row in zip(*columns, strict=True))
        # Such as Markdown's rule under the header.
        kept = (row for row in cells if not all(map(_DASHES.fullmatch, row)))
        rows = [dict(zip(table.names, row, strict=True)) for row in kept]
        return Sheet(table.name, table.names, rows, table.decimal_comma)

    def column(self, name: str) -> list[str]:
        return [row[name] for row in self.rows]

    def find(self, *usual: str) -> str | None:
        return first_named(self.header, usual)

    def is_text(self, name: str) -> bool:
        return not any(map(looks_numeric, self.column(name)))

    def required(self, name: str) -> str:
        if found := name if name in self.header else self.find(folded(name)):
            return found
        hint = did_you_mean(name, self.header)
        raise ReportgenError(f"{self.name} has no column {quote(name)}. {hint}")


def _cell_text(value: Any) -> str:
    """Without Markdown's padding and bold."""
    text = "" if value is None else unicodedata.normalize("NFC", str(value).strip())
    return re.sub(r"^\*\*(.+)\*\*$", r"\1", text)


def as_class_report(sheet: Sheet) -> dict[str, Any] | None:
    """A DataFrame of scikit-learn's report, saved either way round."""
    first, *others = sheet.header
    headings = [folded(name).removesuffix("score") for name in others]
    if tuple(headings) == METRICS and folded(first) not in MODEL_COLUMNS:
        columns = list(zip(HEADINGS, others, strict=True))
        return {row[first]: {heading: row[name] for heading, name in columns} for row in sheet.rows}
    if tuple(sheet.column(first)) == HEADINGS and "macro avg" in others:
        return {name: {row[first]: row[name] for row in sheet.rows} for name in others}
    return None


def metric_column(sheet: Sheet, known: Catalogue) -> str | None:
    """The column whose values name metrics, in a table that has none named for one."""
    named = [name for name in sheet.header if folded(name) in ("metric", "metrics", "measure")]
    for name in named or sheet.header[:1]:
        if any(read_name([value], known) for value in set(sheet.column(name))):
            return name
    return None


def model_column(sheet: Sheet, config: Config) -> str | None:
    if config.columns.model:
        return sheet.required(config.columns.model)
    if usual := list(filter(None, map(sheet.find, MODEL_COLUMNS))):
        # Beside a `name` for each row, `model` may be only the kind of model.
        several = not any(_is_split(sheet, n) or PART.fullmatch(n) for n in sheet.header)
        own = (n for n in usual if several and len(set(sheet.column(n))) == len(sheet.rows))
        return next(own, sheet.find(*MODEL_COLUMNS))
    texts = (name for name in sheet.header if sheet.is_text(name) and not _is_split(sheet, name))
    distinct = (name for name in texts if len(set(sheet.column(name))) == len(sheet.rows))
    return next((name for name in distinct if not PART.fullmatch(name)), None)


def _is_split(sheet: Sheet, name: str) -> bool:
    splits = set(map(split_named, set(sheet.column(name))))
    return None not in splits or "training" in splits


def from_table(sheet: Sheet, config: Config, known: Catalogue) -> list[Reported]:
    """The table's models, or none if it has no metric."""
    if len(sheet.header) == 2 and is_number(sheet.header[1]) and read_name(sheet.header[:1], known):
        # It has no header, so that is its first row.
        sheet = replace(
            sheet, rows=[dict(zip(sheet.header, sheet.header, strict=True)), *sheet.rows]
        )
    # Keras's log has a row an epoch, and marks only the figures that are not from training.
    is_log = len(sheet.rows) > 1 and sheet.header[:1] == ["epoch"] and "loss" in sheet.header
    sheet = only_where(sheet, config)
    if (metrics := metric_column(sheet, known)) is not None:
        return _row_a_metric(sheet, metrics, config, known)
    return _row_a_model(sheet, config, known, "training" if is_log else None)


def only_where(sheet: Sheet, config: Config) -> Sheet:
    """A key that is for another file's column does not apply."""
    for name, values in (config.where or {}).items():
        if column := sheet.find(folded(name)):
            wanted = {spelling(str(value)) for value in values}
            rows = [row for row in sheet.rows if spelling(row[column]) in wanted]
            if not rows:
                hint = did_you_mean(str(values[0]), sheet.column(column))
                problem = (
                    f"No row of {sheet.name} has {quote_all(values, 'or')} in {quote(column)}."
                )
                raise config.mistake(("where",), f"{problem} {hint}")
            sheet = replace(
                sheet, rows=rows, has_all_rows=sheet.has_all_rows and rows == sheet.rows
            )
    return sheet


def _row_a_metric(sheet: Sheet, metrics: str, config: Config, known: Catalogue) -> list[Reported]:
    """Its other columns of numbers are models or splits; those of words say whose a row is."""
    sheet = replace(sheet, rows=[row for row in sheet.rows if read_name([row[metrics]], known)])
    others = [name for name in sheet.header if name != metrics]
    if len(others) == 1:
        keys, values = [], others
    else:
        others = [name for name in others if folded(name) not in ROW_NUMBERS]
        model = config.columns.model and sheet.required(config.columns.model)
        keys = [
            name
            for name in others
            if name in (model, sheet.find(*MODEL_COLUMNS))
            or PART.fullmatch(name)
            or sheet.is_text(name)
        ]
        values = [n for n in others if n not in keys and not SPREAD.intersection(words_of(n))]
        values = [value] if (value := sheet.find(*VALUE_COLUMNS)) else values
    # A column of words that changes with the metric only describes it.
    repeats = len(set(sheet.column(metrics))) < len(sheet.rows)
    keys = [k for k in keys if _is_split(sheet, k) or (repeats and len(set(sheet.column(k))) > 1)]

    def path(row: Row, value: str) -> tuple[str, ...]:
        whose = [f"{key} {row[key]}" if PART.fullmatch(key) else row[key] for key in keys]
        heading = [value] if len(values) > 1 or split_named(value) else []
        return (*whose, *heading, row[metrics])

    figures = [(path(row, value), row[value]) for row in sheet.rows for value in values]
    return from_keys(sheet.name, figures, known, sheet.decimal_comma)


def _row_a_model(
    sheet: Sheet, config: Config, known: Catalogue, unmarked: Split | None
) -> list[Reported]:
    """Its other columns are the models' parameters."""
    read = {name: read_name([name], known) for name in sheet.header}
    read = read if any(read.values()) else _after_shared_word(sheet.header, known)
    metrics = {name: found for name, found in read.items() if found and not found.owner}
    flags = [
        name for name in metrics if set(map(spelling, sheet.column(name))) <= {"True", "False"}
    ]
    metrics = {name: found for name, found in metrics.items() if name not in flags}
    if not metrics:
        return []
    others = replace(sheet, header=[name for name in sheet.header if name not in metrics])
    named_by = model_column(others, config)
    split = next((n for n in others.header if n != named_by and _is_split(sheet, n)), None)
    names = _model_names(others, named_by, split)
    date = others.find("date")
    settings = [n for n in others.header if n not in (named_by, split, date)]
    settings = [name for name in settings if folded(name) not in ROW_NUMBERS]
    entries: dict[str, list[Entry]] = defaultdict(list)
    params: dict[str, dict[str, str]] = {}
    for model, row in zip(names, sheet.rows, strict=True):
        if folded(model) in TOTALS:
            continue
        of_row = unmarked if split is None else split_named(row[split])
        entries[model] += [Entry(c, name.within(of_row), row[c]) for c, name in metrics.items()]
        own = {re.sub(r"^params?[._]", "", name): row[name] for name in settings if row[name]}
        # What differs between a model's splits, such as the loss, is no parameter.
        params[model] = {k: v for k, v in params.get(model, own).items() if own.get(k) == v}
    models = models_from(sheet.name, entries, params, sheet.decimal_comma)
    notes = _describe_unread(sheet, settings, known)
    dates = dict(zip(names, sheet.column(date), strict=True)) if date else {}
    models = [
        replace(model, notes=(*model.notes, *notes), date=dates.get(model.name or names[0]) or None)
        for model in models
    ]
    return with_indexes(sheet, models)


def with_indexes(sheet: Sheet, models: list[Reported]) -> list[Reported]:
    """`row 6` counts from 1, but the index that pandas saves counts from 0, or is out of order."""
    column, names = sheet.find(*ROW_NUMBERS), [f"row {n + 1}" for n in range(len(sheet.rows))]
    saved = {} if column is None else dict(zip(names, sheet.column(column), strict=True))
    indexes = {name: index for name, index in saved.items() if index and name != f"row {index}"}
    first = next((model.name for model in models if model.name in indexes), None)
    if first is None and (sheet.has_all_rows or not any(model.name in names for model in models)):
        return models
    note = f"The rows of {sheet.name} are named by their place"
    note += ", counting from 1" if sheet.has_all_rows else " among those that `where` keeps"
    note += f": {first} has the index {printable(indexes[first])}." if first else "."
    return [replace(m, index=indexes.get(m.name or ""), notes=(note, *m.notes)) for m in models]


def _after_shared_word(header: list[str], known: Catalogue) -> dict[str, FigureName | None]:
    """Such as utt_f1 and utt_auc. Under two such words, they would be two sets of figures."""
    parts = {name: re.split(r"[\W_]+", name, maxsplit=1) for name in header}
    read = {name: read_name(own[1:], known) for name, own in parts.items() if own[1:]}
    found = [name for name in read if read[name]]
    return read if len(found) > 1 and len({parts[name][0] for name in found}) == 1 else {}


def _describe_unread(sheet: Sheet, names: list[str], known: Catalogue) -> list[str]:
    """Columns of numbers such as `rmse_log`, which name a metric and something more."""
    unread = [
        name
        for name in names
        if not sheet.is_text(name)
        and not SPREAD.intersection(words := words_of(name))
        and any(read_name([word], known) for word in words)
    ]
    note = f"Not read as figures: {quote_all(unread, most=4)}. Give each a metric’s name alone."
    return [note] if unread else []


def _model_names(sheet: Sheet, named_by: str | None, split: str | None) -> list[str]:
    """The name of each row's model. Two rows for one model and split are refused."""
    varying = [n for n in sheet.header if n != named_by and len(set(sheet.column(n))) > 1]
    parts = [name for name in varying if PART.fullmatch(name)]
    if named_by is not None:
        names = [name or f"row {n}" for n, name in enumerate(sheet.column(named_by), 1)]
    elif split is not None or parts:
        names = [""] * len(sheet.rows)
    else:
        names = [f"row {number}" for number in range(1, len(sheet.rows) + 1)]
    splits = [None] * len(names) if split is None else list(map(split_named, sheet.column(split)))
    (name, _), rows = Counter(zip(names, splits, strict=True)).most_common(1)[0]
    if rows == 1:
        return names
    whose = f" for {quote(name)}" if name else ""
    remedy = "Keep one row a model."
    if telling := parts or sorted(varying, key=lambda n: (not sheet.is_text(n), n == split)):
        column = telling[0]
        remedy = (
            f"They differ in {quote(column)}: choose one with `where` (or --where), as in "
            f"{quote(f'{column}={sheet.rows[-1][column]}')}."
        )
    raise ReportgenError(f"{sheet.name} has {rows:,} rows of figures{whose}. {remedy}")
