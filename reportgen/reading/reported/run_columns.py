"""What each column is in a table of runs: a parameter, a figure, or the tool's bookkeeping."""

import re
from dataclasses import dataclass, replace

from reportgen.metrics.catalogue import Catalogue
from reportgen.metrics.metric import Metric
from reportgen.reading.columns.column_names import ROW_NUMBERS, folded
from reportgen.reading.columns.labels import looks_numeric
from reportgen.reading.reported.names import SPLIT_OF, FigureName, read_name, words_of
from reportgen.reading.reported.tables import Sheet

# These are folded.
STATES = ("status", "state")
DATES = ("date", "starttime", "datetimestart", "created", "createdat", "timestamp")
# In the leaderboards of AutoGluon and MLJAR, its cells say what the scores are.
METRIC_NAMES = ("evalmetric", "metrictype")
BOOKKEEPING = frozenset(
    {*STATES, *DATES, *METRIC_NAMES, *ROW_NUMBERS, "id", "runid", "number", "user", "notes", "tags"}
    | {"sourcetype", "sourcename", "sweep", "params", "updated", "hostname", "description"}
    | {"caninfer", "fitorder", "ttsec", "commit", "step", "epoch", "globalstep", "comment"}
)
# A column of numbers whose name has one of these words is an outcome of the run, and no setting.
OUTCOMES = frozenset({"time", "runtime", "duration", "rank", "std", "latency", "seconds"})
LAST_WORDS_OF_OUTCOMES = frozenset({"loss", "score", "error", "perplexity", "norm", "second"})
_PARAMETER = re.compile(r"(?:params?[._]|config[./])(.+)")
_FIGURE = re.compile(r"(?:metrics\.|summary\.|user_attrs_|values_(?=\D))(.+)")
FOLD = re.compile(r"(?i)(?<![a-z])(?:split|fold|cv)[ _-]?(\d+)(?![a-z\d])")
_UNNAMED = frozenset({"mean", "score", "value", "metric", "objective"})


@dataclass(frozen=True)
class FigureColumn:
    name: FigureName
    fold: str | None
    # Whether its heading is only `score` or `value`, which does not say what it measures.
    unnamed: bool


def figure_columns(sheet: Sheet, known: Catalogue, unnamed: Metric) -> dict[str, FigureColumn]:
    """`unnamed` is the metric that a mere `score` or `value` stands for."""
    found = {}
    for column in sheet.header:
        if _PARAMETER.fullmatch(column) or not _has_numbers(sheet, column):
            continue
        marked, fold = _FIGURE.fullmatch(column), FOLD.search(column)
        heading = FOLD.sub(" ", marked[1] if marked else column)
        words = [word for word in words_of(heading) if word not in SPLIT_OF]
        is_unnamed = _UNNAMED.issuperset(words) and bool(fold or set(words) - {"mean"})
        if is_unnamed:
            splits = (word for word in words_of(heading) if word in SPLIT_OF)
            name = read_name([*splits, unnamed.name], Catalogue.of("", [unnamed]))
        else:
            name = read_name([heading], known)
        if name and not name.owner:
            found[column] = FigureColumn(name, fold and fold[1], is_unnamed)
    named = {column: each for column, each in found.items() if not each.unnamed}
    # Beside a named metric, a `score` may be anything. Folds are then of the one metric there is.
    metrics = {each.name.metric for each in named.values()}
    if len(metrics) == 1 and not any(each.unnamed and not each.fold for each in found.values()):
        (only,) = metrics
        return {
            column: replace(each, name=replace(each.name, metric=only), unnamed=False)
            for column, each in found.items()
        }
    return named if metrics and sheet.find("value") is None else found


def parameter_columns(sheet: Sheet, known: Catalogue) -> dict[str, str]:
    """Each one's parameter. Where the tool marks its parameters, no other column is one."""
    marked = {c: found[1] for c in sheet.header if (found := _PARAMETER.fullmatch(c))}
    return marked or {c: c for c in sheet.header if _could_be_setting(sheet, c, known)}


def could_name_runs(column: str) -> bool:
    is_date = column.startswith("datetime_") or OUTCOMES.intersection(words_of(column))
    return not (is_date or _PARAMETER.fullmatch(column) or folded(column) in BOOKKEEPING)


def _could_be_setting(sheet: Sheet, column: str, known: Catalogue) -> bool:
    if column.startswith("_") or folded(column) in BOOKKEEPING or not (words := words_of(column)):
        return False
    if not _has_numbers(sheet, column):
        return not OUTCOMES.intersection(words[-1:])
    if words[0] in ("max", "min") and not read_name(words[1:] or words, known):
        return True
    outcome = OUTCOMES.intersection(words) or words[-1] in LAST_WORDS_OF_OUTCOMES | _UNNAMED
    return not (outcome or FOLD.search(column) or read_name(words[-1:], known))


def _has_numbers(sheet: Sheet, column: str) -> bool:
    """Whether any cell starts with a number, as 0.91 ± 0.02 does."""
    return any(looks_numeric(re.split(r"[±(\[]|\+/?-", cell)[0]) for cell in sheet.column(column))
