"""A table with a row a run: cv_results_, a tracker's export, a leaderboard, or one typed out."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import replace
from itertools import product
from statistics import fmean

from reportgen.config.limits import check_run_count
from reportgen.config.schema import Config
from reportgen.errors import ReportgenError
from reportgen.metrics.catalogue import Catalogue
from reportgen.metrics.metric import Metric
from reportgen.metrics.unnamed import LOSS, SCORE
from reportgen.reading.reported import run_columns
from reportgen.reading.reported.figures import (
    Entry,
    ReadEntries,
    Reported,
    is_unknown,
    no_known_metric,
    read_entries,
)
from reportgen.reading.reported.names import read_name
from reportgen.reading.reported.run_columns import FigureColumn
from reportgen.reading.reported.tables import Row, Sheet, model_column, with_indexes
from reportgen.words import counted, join, quote, quote_all

# Any other state is taken for that of a finished run.
LEFT_OUT = dict.fromkeys(("failed", "fail", "crashed", "killed"), "failed") | {
    **dict.fromkeys(("running", "scheduled", "waiting", "pending"), "unfinished"),
    "pruned": "pruned",
}
NAMES = ("runname", "tagsmlflowrunname", "name", "modelid", "runid")
# Folded. scikit-learn and AutoGluon negate an error, so that a higher score is always better.
MAXIMISED = ("meantestscore", "split0testscore", "scoreval", "scoretest")


def is_run_table(sheet: Sheet) -> bool:
    """Whether a tool plainly wrote it, or it has a column for each fold."""
    searched = any(column.startswith(("param_", "params_", "params.")) for column in sheet.header)
    tracked = sheet.find(*run_columns.STATES) and sheet.find(*run_columns.DATES, "runtime")
    folds = sum(bool(run_columns.FOLD.search(column)) for column in sheet.header)
    named = sheet.find(*NAMES, "model", "method") and not sheet.find("id")
    return bool(
        searched or tracked or sheet.find(*run_columns.METRIC_NAMES) or (folds > 1 and named)
    )


def runs_from(sheet: Sheet, config: Config, known: Catalogue) -> list[Reported]:
    """A column such as `mean_test_score` measures `decide_by`, unless the table says otherwise."""
    with_loss = Catalogue.merged([known, Catalogue.of("", [LOSS])])
    stated = _stated_metric(sheet, known) or with_loss.lookup(config.decide_by or "")
    read = with_loss if stated == LOSS else known
    columns = run_columns.figure_columns(sheet, read, stated or SCORE)
    columns = columns or run_columns.figure_columns(sheet, Catalogue.of("", [LOSS]), LOSS)
    if not columns:
        raise no_known_metric(sheet.name, sheet.header)
    others = replace(sheet, header=[column for column in sheet.header if column not in columns])
    named_by = _name_column(others, config)
    others = replace(others, header=[column for column in others.header if column != named_by])
    wanted = [*(config.prefer or ()), *(each.measure for each in config.require)]
    measures = {
        name: c for name in wanted if name for c in others.header if c.rpartition(".")[2] == name
    }
    parameters = run_columns.parameter_columns(others, known)
    parameters = {c: name for c, name in parameters.items() if c not in measures.values()}
    rows, notes = _finished(sheet, _named_rows(sheet, named_by), columns)
    check_run_count(len(rows), sheet.name)
    doubtful = [c for c, each in columns.items() if each.unnamed and each.name.split != "training"]
    if not stated and doubtful:
        notes.append(
            f"{sheet.name} does not say what {quote(doubtful[-1])} measures. Higher is taken "
            "to be better. If it is not, name the metric with `decide_by`, or set that to `loss`."
        )

    of_training = {c: each for c, each in columns.items() if each.name.split == "training"}
    held_out = {c: each for c, each in columns.items() if c not in of_training}
    folds, on_folds = _folds(sheet, rows, {c: each for c, each in held_out.items() if each.fold})
    # With no column of means, the first fold's stands in for it, and is then replaced.
    totals = {c: each for c, each in columns.items() if not each.fold}
    if not totals.keys() & held_out.keys():
        first = next((each.fold for each in held_out.values()), None)
        totals |= {c: each for c, each in held_out.items() if each.fold == first}
    # A table may have both the mean of the folds and a figure on test rows, which then counts.
    tested = {each.name.metric.name for each in totals.values() if each.name.split == "test"}
    tested -= {e.name.metric.name for e in held_out.values() if e.fold and e.name.split == "test"}
    date, maximised = sheet.find(*run_columns.DATES), bool(sheet.find(*MAXIMISED))

    overall = _read(sheet, list(rows.values()), [totals])
    notes = [*overall.on_splits, *(overall.on_values or on_folds), *notes]
    runs = []
    for (name, row), total in zip(rows.items(), overall.figures.values(), strict=True):
        own = {fold: _without(tested, figures) for fold, figures in folds[name].items()}
        own = own if len(own) > 1 and all(own.values()) else {}
        means = {m: fmean(fold[m] for fold in own.values()) for m in next(iter(own.values()), {})}
        params = {parameter: row[c] for c, parameter in parameters.items() if row[c]}
        whole = Reported(name, total | means, params, tuple(notes), maximised=maximised)
        given = {measure: row[column] for measure, column in measures.items() if row[column]}
        runs.append(replace(whole, measures=given, folds=own, date=(date and row[date]) or None))
    return with_indexes(sheet, runs)


def _without(metrics: set[str], figures: dict[str, float]) -> dict[str, float]:
    return {metric: value for metric, value in figures.items() if metric not in metrics}


def _stated_metric(sheet: Sheet, known: Catalogue) -> Metric | None:
    if (column := sheet.find(*run_columns.METRIC_NAMES)) is None:
        return None
    first, *others = names = list(dict.fromkeys(filter(None, sheet.column(column)))) or [""]
    if others:
        raise ReportgenError(
            f"{sheet.name} scores its runs by different metrics: {quote_all(names)}. Keep the "
            "rows of one."
        )
    name = read_name([first], known)
    return name.metric if name else None


def _name_column(sheet: Sheet, config: Config) -> str | None:
    """Among many runs, a column of a few kinds of model is a parameter."""
    if config.columns.model:
        return model_column(sheet, config)
    usual = (sheet.find(name) for name in NAMES)
    if found := next((column for column in usual if column and any(sheet.column(column))), None):
        return found
    unmarked = [column for column in sheet.header if run_columns.could_name_runs(column)]
    found = model_column(replace(sheet, header=unmarked), config)
    return found if found and len(set(sheet.column(found))) > len(sheet.rows) / 2 else None


def _named_rows(sheet: Sheet, named_by: str | None) -> dict[str, Row]:
    """The rows by name. A name that repeats, as trackers allow, gains the row's number."""
    trial = sheet.find("number")
    numbered = [
        f"trial {row[trial]}" if trial else f"row {number}"
        for number, row in enumerate(sheet.rows, 1)
    ]
    names = sheet.column(named_by) if named_by else [""] * len(numbered)
    times = Counter(names)
    return {
        (name if times[name] == 1 else f"{name} ({place})") if name else place: row
        for name, place, row in zip(names, numbered, sheet.rows, strict=True)
    }


def _finished(
    sheet: Sheet, rows: dict[str, Row], columns: Mapping[str, FigureColumn]
) -> tuple[dict[str, Row], list[str]]:
    """The rows that can be compared, and a note on the others."""
    state = sheet.find(*run_columns.STATES)
    # Successive halving scores its earlier rounds on fewer rows.
    last_round = sheet.rows[-1].get("iter") if "n_resources" in sheet.header else None

    def cause(row: Row) -> str | None:
        if state and (stopped := LEFT_OUT.get(row[state].lower().removeprefix("trialstate."))):
            return stopped
        if last_round and row["iter"] != last_round:
            return "from earlier rounds"
        held_out = [(row[c], each) for c, each in columns.items() if each.name.split != "training"]
        lacking = [each for text, each in held_out if is_unknown(text)]
        if lacking and len(lacking) == len(held_out):
            return "with no figure"
        return "with a fold missing" if any(each.fold for each in lacking) else None

    causes = {name: cause(row) for name, row in rows.items()}
    counts = Counter(filter(None, causes.values()))
    reasons = join(f"{count:,} {why}" for why, count in counts.items())
    if counts.total() == len(rows):
        raise ReportgenError(f"{sheet.name} has no run to compare: {reasons}.")
    left_out = f"Left out of {sheet.name}: {counted(counts.total(), 'run')} ({reasons})."
    return {name: row for name, row in rows.items() if not causes[name]}, [left_out] * bool(counts)


def _read(sheet: Sheet, rows: list[Row], groups: list[dict[str, FigureColumn]]) -> ReadEntries:
    """Each row's figures in each group of columns, row by row."""
    entries = {
        f"row {number}": [Entry(column, each.name, row[column]) for column, each in group.items()]
        for number, (row, group) in enumerate(product(rows, groups), 1)
    }
    return read_entries(sheet.name, entries, sheet.decimal_comma)


def _folds(
    sheet: Sheet, rows: Mapping[str, Row], columns: Mapping[str, FigureColumn]
) -> tuple[dict[str, dict[str, dict[str, float]]], list[str]]:
    """By run, fold and metric; and notes. All folds are read at once, so they have one scale."""
    groups: dict[str, dict[str, FigureColumn]] = defaultdict(dict)
    for column, each in columns.items():
        groups[each.fold or ""][column] = each
    if not groups:
        return {name: {} for name in rows}, []
    read = _read(sheet, list(rows.values()), list(groups.values()))
    in_turn = iter(read.figures.values())
    folds = {name: {fold: next(in_turn) for fold in groups} for name in rows}
    for by_fold in folds.values():
        metrics = {metric for figures in by_fold.values() for metric in figures}
        for fold, figures in by_fold.items():
            if lacking := [m for m in sorted(metrics) if math.isnan(figures.get(m, math.nan))]:
                raise ReportgenError(
                    f"{sheet.name} has no {quote(lacking[0])} for the fold {fold}, though it has "
                    "for others. Add that column."
                )
    return folds, read.on_values
