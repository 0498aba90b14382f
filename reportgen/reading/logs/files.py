"""The logs of Keras, Lightning, the Hugging Face Trainer and DVCLive, and trackers' exports."""

import json
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any, NamedTuple

from reportgen.config.limits import LARGEST_FIGURE, check_depth, check_names, check_run_count
from reportgen.data.training_log import TrainingLog, Unit
from reportgen.errors import ReportgenError
from reportgen.metrics.catalogue import Catalogue
from reportgen.reading.columns.column_names import first_named, folded, usual_role
from reportgen.reading.columns.labels import is_number, natural_order
from reportgen.reading.formats.readers import open_table
from reportgen.reading.formats.streams import TextFile, uncompressed_name
from reportgen.reading.logs.curves import LOSSES, training_log
from reportgen.reading.logs.rows import (
    SPLITS,
    Row,
    header_of,
    labels_in,
    rows_where,
    without_totals,
)
from reportgen.reading.reported.names import split_named, words_of
from reportgen.reading.reported.tables import Sheet
from reportgen.reading.shapes.model_table import Where
from reportgen.reading.table import unreadable
from reportgen.words import quote, quote_all

# Folded, and the finest first.
_STEPS = ("globalstep", "trainglobalstep", "trainerglobalstep", "step", "iteration", "iter")
AXES: dict[str, Unit] = {name: "step" for name in _STEPS}  # noqa: C420 (fromkeys loses the type)
AXES |= {"epoch": "epoch", "epochs": "epoch"}
# These tell a header from a title above it.
HEADINGS = {"epoch": "epoch", "step": "step"}
RUNS = ("runname", "run", "runid", "model", "fold", "seed")
NAMES = ("key", "metric", "tag")
CLOCKS = ("timestamp", "walltime", "runtime", "time", "")
# Where each tool keeps its log within the folder that it writes.
IN_A_FOLDER = ("trainer_state.json", "checkpoint-*/trainer_state.json", "metrics.csv")
DVCLIVE = "plots/metrics"
# In bytes. A larger log has to be given as `log`.
LARGEST_GUESSED = 10_000_000
# Of the columns of words, so many are tried as the names of runs.
MOST_WORDED = 10

# A run, if the file names it; then a curve's name, a step and a value.
Logged = tuple[str | None, str, float, float]


class _Read(NamedTuple):
    unit: Unit
    logged: Iterable[Logged]
    notes: list[str]


def read_logs(
    path: Path, name: str, encoding: str, known: Catalogue, where: Where | None = None
) -> list[TrainingLog]:
    """One for each run in the file or folder."""
    unit, logged, notes = (_in_folder if path.is_dir() else _in)(path, name, encoding, where or {})
    runs: dict[str | None, dict[str, list[tuple[float, float]]]] = defaultdict(dict)
    for run, curve, step, value in logged:
        runs[run].setdefault(curve, []).append((step, value))
    check_run_count(len(runs), name)
    check_names((curve for points in runs.values() for curve in points), "column", name)
    logs = [
        training_log(name, run if len(runs) > 1 else None, unit, points, known)
        for run, points in runs.items()
    ]
    if not any(log.quantities for log in logs):
        curves = quote_all(dict.fromkeys(curve for log in logs for curve in log.curves))
        raise ReportgenError(
            f"{name} logs no loss, and no metric that is known here; it has {curves or 'nothing'}. "
            "Name its curves as in loss and val_loss. `reportgen metrics` lists the metrics."
        )
    return [replace(log, notes=(*notes, *log.notes)) for log in logs]


def is_log(path: Path, name: str, encoding: str) -> bool:
    """Whether a file or folder that was given as predictions is plainly a log instead."""
    if path.is_dir():
        return any(next(path.glob(pattern), None) for pattern in (*IN_A_FOLDER, DVCLIVE))
    if path.name == IN_A_FOLDER[0]:
        return True
    if path.suffix.lower() not in (".csv", ".tsv", ".log") or path.stat().st_size > LARGEST_GUESSED:
        return False
    try:
        header = open_table(path, name, encoding, HEADINGS).names
    except ReportgenError:
        return False
    names = set(map(folded, header))
    of_rows = set(map(usual_role, header)) & {"actual", "predicted", "id"}
    of_runs = names & {"state", "status", "name"} or any(n.startswith("params") for n in names)
    curves = any(LOSSES.intersection(words_of(n)) or n.endswith("__MIN") for n in header)
    return bool(names & AXES.keys() and curves and not (of_rows or of_runs))


def _in_folder(folder: Path, name: str, encoding: str, where: Where) -> _Read:
    for pattern in IN_A_FOLDER:
        # Each checkpoint repeats the history so far.
        if files := sorted(folder.glob(pattern), key=lambda file: natural_order(str(file))):
            last = f"{name}/{files[-1].relative_to(folder).as_posix()}"
            return _in(files[-1], last, encoding, where)
    root = folder / DVCLIVE if (folder / DVCLIVE).is_dir() else folder
    if not (files := sorted(root.rglob("*.tsv"))):
        raise ReportgenError(
            f"{name} is a folder with no trainer_state.json, metrics.csv or {DVCLIVE}. Name the "
            "log's file, or the folder of one run."
        )
    logged: list[Logged] = []
    notes = []
    for file in files:
        curve = file.relative_to(root).with_suffix("").as_posix()
        read = _in(file, f"{name}/{file.relative_to(folder).as_posix()}", encoding, where)
        logged += [(None, curve, step, value) for _, _, step, value in read.logged]
        notes += read.notes
    return _Read("step", logged, notes)


def _in(path: Path, name: str, encoding: str, where: Where) -> _Read:
    decimal_comma = False
    if uncompressed_name(path).suffix.lower() in (".json", ".jsonl", ".ndjson"):
        rows = _json_rows(path, name, encoding)
    else:
        sheet = Sheet.of(open_table(path, name, encoding, HEADINGS))
        rows, decimal_comma = list(sheet.rows), sheet.decimal_comma
    rows, on_totals = without_totals(name, rows, {*RUNS, *AXES})
    rows, on_where = rows_where(name, rows, where)
    header, notes = header_of(rows), [*on_totals, *on_where]
    if axis := first_named(header, list(AXES)):
        return _Read(AXES[folded(axis)], _points(name, rows, header, axis, decimal_comma), notes)
    # Keras's `history` has a value an epoch, and does not number them.
    numbered = [{**row, "epoch": epoch} for epoch, row in enumerate(rows)]
    return _Read("epoch", _points(name, numbered, header, "epoch", decimal_comma), notes)


def _json_rows(path: Path, name: str, encoding: str) -> list[Row]:
    """As a table, JSON would lose the difference between NaN and a value that was not logged."""
    lines = list(TextFile(path, name, encoding).lines())
    try:
        if uncompressed_name(path).suffix.lower() == ".json":
            data = json.loads("".join(lines))
        else:
            data = [json.loads(line) for line in lines if line.strip()]
    except (ValueError, RecursionError) as error:
        raise unreadable(name, error) from None
    check_depth(data, name)
    if isinstance(data, dict) and "log_history" in data:
        data = data["log_history"]
    elif isinstance(data, dict):
        lists = {key: values for key, values in data.items() if isinstance(values, list)}
        data = [dict(zip(lists, row, strict=True)) for row in zip_longest(*lists.values())]
    return [row for row in data if isinstance(row, dict)] if isinstance(data, list) else []


def _points(
    file: str, rows: Sequence[Row], header: list[str], axis: str, decimal_comma: bool
) -> Iterator[Logged]:
    runs, split, key = _labelling_columns(rows, header, axis)
    skipped = {*runs, split, key, axis, *(c for c in header if folded(c) in (*AXES, *CLOCKS))}
    for row in rows:
        step = _number(row.get(axis), decimal_comma)
        whose = _run_of(row, runs)
        prefix = f"{row[split]}/" if split and split_named(str(row.get(split))) else ""
        for column, cell in row.items():
            if column in skipped or (value := _number(cell, decimal_comma)) is None:
                continue
            if step is None or not math.isfinite(step):
                raise ReportgenError(
                    f"{file} has a value of {quote(column)} whose {quote(axis)} is "
                    f"{quote(row.get(axis, ''))}. Give each row a number there."
                )
            # A chart of W&B's has "RUN - METRIC", and beside it the band around that line.
            charted, _, curve = column.rpartition(" - ")
            if key and key in row and folded(column) == "value":
                yield whose, prefix + str(row[key]), step, value
            elif not key and not curve.endswith(("__MIN", "__MAX")) and curve != "_step":
                yield charted or whose, prefix + curve, step, value


def _labelling_columns(
    rows: Sequence[Row], header: list[str], axis: str
) -> tuple[list[str], str, str]:
    """The columns that name a row's run; and the ones, or else "", for its split and its curve."""
    usual = [column for name in RUNS if (column := first_named(header, [name]))]
    split = first_named(header, SPLITS) or ""
    key = (first_named(header, ["value"]) and first_named(header, NAMES)) or ""
    worded = (column for column in header if _are_words(labels_in(rows, column)))
    runs = usual[:1]
    for column in dict.fromkeys([*usual[1:], *islice(worded, MOST_WORDED)]):
        if not _tells_curves_apart(rows, axis, [*runs, split, key], column):
            continue
        if not split and all(map(split_named, labels_in(rows, column))):
            split = column
        else:
            runs.append(column)
    return runs, split, key


def _are_words(labels: set[str]) -> bool:
    return len(labels) > 1 and all(_number(label, decimal_comma=True) is None for label in labels)


def _tells_curves_apart(rows: Sequence[Row], axis: str, others: list[str], column: str) -> bool:
    """Whether rows that are otherwise alike start with the same steps under two of its values."""
    steps: dict[tuple[Any, str], dict[str, None]] = defaultdict(dict)
    for row in rows:
        filled = frozenset(name for name, cell in row.items() if cell not in (None, ""))
        curve = filled, *(str(row.get(name)) for name in others)
        steps[curve, str(row.get(column))][str(row.get(axis))] = None
    starts = [(curve, *islice(own, 2)) for (curve, _), own in steps.items() if len(own) > 1]
    return len(set(starts)) < len(starts)


def _run_of(row: Row, runs: list[str]) -> str | None:
    """Such as `forest / seed 2`."""
    labels = {column: str(row[column]) for column in runs if column in row}
    named = (f"{c} {own}" if runs[1:] and is_number(own) else own for c, own in labels.items())
    return " / ".join(named) if labels else None


def _number(cell: Any, decimal_comma: bool) -> float | None:
    """NaN is a value here, since it shows a run that diverged. A blank or a word is none."""
    try:
        value = float(str(cell).replace(",", ".") if decimal_comma else str(cell))
    except ValueError:
        return None
    return value * math.inf if abs(value) > LARGEST_FIGURE else value
