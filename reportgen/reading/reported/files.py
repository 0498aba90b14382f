"""Which kind of reported figures a file holds, if any."""

import re
from collections.abc import Mapping
from contextlib import suppress
from itertools import takewhile
from pathlib import Path
from typing import Any

from reportgen.config.limits import MOST_BYTES
from reportgen.config.schema import Config
from reportgen.errors import ReportgenError
from reportgen.inference.tracking.importance import FEWEST_IN_A_SWEEP
from reportgen.metrics.catalogue import Catalogue
from reportgen.reading.columns.column_names import ITEM_IDS, TEST_SETS, folded, known_names
from reportgen.reading.formats.metrics_file import as_map, read_document
from reportgen.reading.formats.readers import open_table
from reportgen.reading.formats.streams import TextFile
from reportgen.reading.reported import class_report, grid, runs, tables
from reportgen.reading.reported.figures import NoKnownMetric, Reported, no_known_metric
from reportgen.reading.reported.names import read_name
from reportgen.reading.reported.nested import from_keys, leaves
from reportgen.reading.reported.run_columns import STATES
from reportgen.reading.reported.tables import Sheet
from reportgen.reading.table import Table
from reportgen.reading.test_sets.figures import check_one_test_set, has_predictions
from reportgen.words import quote_all

YAML = (".yaml", ".yml")
MAPS = (".json", *YAML)
TEXTS = (".txt", ".log", ".out", ".md", ".csv", ".tsv", ".json", "")
HEADINGS = {"metric": "name", "value": "value"}
# A longer table is taken for figures only if a column plainly names its models.
MOST_UNNAMED_ROWS = 20
# In bytes. A larger table of runs has to be given as `table`.
LARGEST_EXPORT = 10_000_000
_NAME_AND_VALUE = re.compile(r"([^\s:=,][^:=,\t;]*+)\s*+[:=]\s*+(\S.*)")


def read_reported(path: Path, name: str, config: Config, known: Catalogue) -> list[Reported]:
    """The models of a file that is said to hold figures."""
    names: list[str] = []
    if path.suffix.lower() in MAPS and (data := as_map(read_document(path, name))) is not None:
        if found := _from_map(name, data, config, known):
            return found
        names = [".".join(keys) for keys, _ in leaves(data)]
        if path.suffix.lower() in YAML or not any(isinstance(v, list) for v in data.values()):
            raise no_known_metric(name, names)
    elif found := _from_text(name, _text_of(path, name, config), config, known):
        return found
    sheet = Sheet.of(open_table(path, name, config.encoding, HEADINGS))
    check_one_test_set(sheet, config, known)
    if found := _from_sheet(sheet, config, known) or _from_table(sheet, config, known):
        return found
    in_rows = len(sheet.header) == 2 and sheet.is_text(sheet.header[0])
    raise no_known_metric(
        name, names or (sheet.column(sheet.header[0]) if in_rows else sheet.header)
    )


def reported_if_any(
    path: Path, name: str, config: Config, known: Catalogue
) -> list[Reported] | None:
    """The same, of a file that may rather hold predictions: None unless it plainly does not."""
    if not path.is_file() or path.suffix.lower() == ".npy":
        return None
    if path.stat().st_size > MOST_BYTES:
        return _from_large_export(path, name, config, known)
    table, data, text = None, None, ""
    usual = known_names(config.columns.names())
    # If it cannot be read at all, the reader of predictions will say why.
    with suppress(ReportgenError):
        table = open_table(path, name, config.encoding, usual | HEADINGS)
    with suppress(ReportgenError):
        text = _text_of(path, name, config)
        data = as_map(read_document(path, name)) if path.suffix.lower() in MAPS else None
    roles = {usual.get(folded(column)) for column in table.names} if table else set()
    of_rows = bool(roles & {"actual", "predicted", "score"})
    # Beside the actual values, any list or table of numbers may be predictions.
    alone = config.truth is None
    if data is not None and not of_rows:
        is_config = path.suffix.lower() in YAML and not isinstance(data.get("models", {}), dict)
        has_lists = any(isinstance(value, list) for value in data.values())
        could_be = not is_config and (alone or not has_lists)
        if could_be and (found := _from_map(name, data, config, known)):
            return found
    if found := _from_text(name, text, config, known, grids=alone):
        return found
    return _from_small_table(table, of_rows, config, known) if table and alone else None


def _from_large_export(
    path: Path, name: str, config: Config, known: Catalogue
) -> list[Reported] | None:
    if path.suffix.lower() not in (".csv", ".tsv") or path.stat().st_size > LARGEST_EXPORT:
        return None
    usual = known_names(config.columns.names())
    with suppress(ReportgenError):
        header = open_table(path, name, config.encoding, usual | HEADINGS).names
        of_rows = {usual.get(folded(column)) for column in header} & {"actual", "predicted"}
        if not of_rows and runs.is_run_table(Sheet(name, header, [], False)):
            return read_runs(path, name, config, known)
    return None


def _from_small_table(
    table: Table, of_rows: bool, config: Config, known: Catalogue
) -> list[Reported] | None:
    header = set(map(folded, table.names))
    if header.intersection(TEST_SETS) and not has_predictions(table.names):
        check_one_test_set(Sheet.of(table), config, known)
    # A column such as `score` or `actual` may also head a table of metrics, or a grid's corner.
    if of_rows and "metric" not in header and len(header & known_names(()).keys()) > 1:
        return None
    try:
        sheet = Sheet.of(table)
    except ReportgenError:
        return None
    if found := _from_sheet(sheet, config, known):
        return found
    if of_rows and "metric" not in header:
        return None
    if runs.is_run_table(sheet) or _is_sweep(sheet, known):
        try:
            return _from_table(sheet, config, known)
        except NoKnownMetric:
            if sheet.find(*STATES) and runs.is_run_table(sheet) and not sheet.find("id"):
                raise
    item, model = sheet.find(*ITEM_IDS[:-2]), sheet.find(*tables.MODEL_COLUMNS)
    if (
        item
        and not sheet.find("metric")
        and len(set(sheet.column(model or item))) < len(sheet.rows)
    ):
        return None  # Each row is an item's.
    few = len(sheet.rows) <= MOST_UNNAMED_ROWS and not item
    if few or sheet.find(*tables.MODEL_COLUMNS, "metric", "epoch") or config.columns.model:
        return tables.from_table(sheet, config, known) or None
    return None


def read_runs(path: Path, name: str, config: Config, known: Catalogue) -> list[Reported]:
    """The models of a file that is said to have a row a run."""
    sheet = Sheet.of(open_table(path, name, config.encoding, HEADINGS))
    return runs.runs_from(tables.only_where(sheet, config), config, known)


def _from_table(sheet: Sheet, config: Config, known: Catalogue) -> list[Reported]:
    if runs.is_run_table(sheet) or _is_sweep(sheet, known):
        return runs.runs_from(tables.only_where(sheet, config), config, known)
    return tables.from_table(sheet, config, known)


def _is_sweep(sheet: Sheet, known: Catalogue) -> bool:
    """Typed by hand: many rows, with a column of figures that is marked as held out."""
    if len(sheet.rows) < FEWEST_IN_A_SWEEP or sheet.find("id", "epoch", "fold", "split", "step"):
        return False
    names = (read_name([column], known) for column in sheet.header)
    return any(name and name.split not in ("unmarked", "training") for name in names)


def logged_figures(metrics: Mapping[str, float], name: str, known: Catalogue) -> Reported:
    """Of one run, whose metrics are a flat map."""
    found = from_keys(name, leaves(dict(metrics)), known)
    if not found:
        raise no_known_metric(name, metrics)
    if len(found) > 1:
        raise ReportgenError(
            f"{name} has figures for {quote_all(model.name for model in found)}, and it is not "
            "plain which are its test figures. Log one model a run, and its test figures under "
            "names such as test_accuracy."
        )
    return found[0]


def _text_of(path: Path, name: str, config: Config) -> str:
    if path.suffix.lower() not in TEXTS or not path.is_file() or path.stat().st_size > MOST_BYTES:
        return ""
    return "\n".join(line.rstrip("\r\n") for line in TextFile(path, name, config.encoding).lines())


def _from_map(name: str, data: dict[Any, Any], config: Config, known: Catalogue) -> list[Reported]:
    if class_report.is_class_report(data):
        return [class_report.from_class_report(name, data, config, known)]
    return from_keys(name, leaves(class_report.summarised(name, data, config)), known)


def _from_text(
    name: str, text: str, config: Config, known: Catalogue, grids: bool = True
) -> list[Reported]:
    if report := class_report.printed_report(name, text):
        return [class_report.from_class_report(name, report, config, known)]
    if grids and (counts := grid.bare_grid(name, text)):
        return [counts]
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    if lines and not lines[0].startswith(("{", "[")):
        pairs = list(takewhile(bool, map(_NAME_AND_VALUE.fullmatch, lines)))
        if len(pairs) == len(lines):
            return from_keys(name, [((own[1].rstrip(),), own[2]) for own in pairs if own], known)
    return []


def _from_sheet(sheet: Sheet, config: Config, known: Catalogue) -> list[Reported]:
    """A table that is a classification report or a confusion grid."""
    if not sheet.rows:
        return []
    if report := tables.as_class_report(sheet):
        return [class_report.from_class_report(sheet.name, report, config, known)]
    counts = grid.labelled_grid(sheet.name, sheet.header, [[*row.values()] for row in sheet.rows])
    return [counts] if counts else []
