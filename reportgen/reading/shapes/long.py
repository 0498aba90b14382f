"""A long file: a column names each row's model, and another perhaps its seed."""

import re
from dataclasses import replace

import numpy as np

from reportgen.arrays import Array
from reportgen.config.limits import MOST_MODELS, check_seed_count
from reportgen.errors import NeedsSettings, ReportgenError
from reportgen.reading.columns.column_names import folded
from reportgen.reading.columns.labels import is_number, natural_order
from reportgen.reading.columns.roles import MissingColumn, find_column
from reportgen.reading.columns.samples import is_blank
from reportgen.reading.shapes.model_table import ModelTable
from reportgen.reading.shapes.output_names import MODEL_WORDS, read_name
from reportgen.reading.shapes.recurrence import (
    Recurrence,
    crossing_repeats,
    has_recurring_rows,
    recurrence,
)
from reportgen.reading.shapes.values import Coded, categories, coded, is_plain
from reportgen.reading.shapes.views import view, with_note, without_columns
from reportgen.reading.structure.other_columns import names_resampling
from reportgen.words import quote, quote_all

# wflow_id and .config are tidymodels'; learner_id is mlr3's.
MODEL_NAMES = re.compile(
    r"(ml|base|best)?(model|method|system|algorithm|algo|estimator|classifier|clf|regressor|learner|"
    r"forecaster|approach|architecture|arch|backbone|checkpoint|variant|version|experiment|pipeline|"
    r"technique|strategy|predictor|detector|network|wflow|epoch|config|llm|run|modelo|modell|modele|"
    r"modèle|metodo|método|methode|méthode|algoritmo)s?(name|id|type|version|label|desc|used)?"
)
_PLAIN_NAMES = re.compile("model|method|system|algo|estimator|classifier|regressor|learner")
SEED_NAMES = re.compile(r"(random|rng|model|train)?seed|randomstate|run(id|no|number)?")
_FOLD_NAMES = re.compile(r".*fold.*|resample|cv(split|iter(ation)?)?")
_TEST_NAMES = re.compile("^iter|trial|round|draw|boot|imput|cutoff|origin|horizon")
MOST_VALUES_TRIED = 10_000
POOLED = "pooled: if they are models, name the column with `columns.model` (or --model)."


def could_name_models(name: str) -> bool:
    return MODEL_NAMES.fullmatch(folded(name)) is not None


def names_seeds(name: str) -> bool:
    return SEED_NAMES.fullmatch(folded(name)) is not None


def by_model(given: ModelTable) -> list[ModelTable]:
    """The table of each model that a column names, or else the one table."""
    if (written := given.columns.model) is not None:
        if (name := find_column(given.table, written)) is None:
            raise MissingColumn(given.table, "model", written)
        given = replace(given, columns=given.columns.model_copy(update={"model": None}))
        tables = _divided(given, name, stated=True)
    else:
        tables = [given]
    # Such as a model and its version, each of which may divide the rows further.
    for name in sorted(filter(could_name_models, _undeclared(given)), key=_is_less_plain):
        tables = [part for table in tables for part in _divided(table, name, stated=False)]
        _check_count(given, name, len(tables))
    return [part for table in tables for part in _by_any_column(table, may_ask=not written)]


def _undeclared(given: ModelTable) -> list[str]:
    """A column that `where` picks two models from still tells them apart."""
    picking = [name for name, values in given.where.items() if len(values) > 1]
    return [*given.free, *(name for name in picking if name not in given.declared)]


def _by_any_column(given: ModelTable, may_ask: bool) -> list[ModelTable]:
    """Under a name that says nothing, values that each have the same rows may still be models."""
    names = [name for name in given.free if not (could_name_models(name) or _counts_tests(name))]
    names = [name for name in names if name != given.usual("id") and not read_name(name).role]
    if not names or given.columns.repeat or given.columns.time:
        return [given]
    recurring = has_recurring_rows(given)
    for name in categories(given.table, names, numbers=recurring and not _has_folds(given)):
        rows = _rows_by_label(given, coded(given.table, name))
        if len(rows) < 2 or len(set(map(len, rows.values()))) > 1 or "" in rows:
            continue
        found = recurrence(given, list(rows.values()), name)
        if found.by in ("nothing", "alike") or not found.certain:
            continue
        if all(map(MODEL_WORDS.search, rows)):
            return _divided(given, name, stated=True)
        cause = f"{quote(name)} holds {quote_all(rows)}, each with the same rows"
        # Classes in the same order are weak evidence: a test set's translations have them too.
        if may_ask and recurring:
            raise _ask(given, name, cause)
        return [replace(given, table=with_note(given.table, f"{cause}. They are {POOLED}"))]
    return [given]


def _counts_tests(name: str) -> bool:
    return names_resampling(name) or names_seeds(name) or bool(_TEST_NAMES.search(folded(name)))


def _has_folds(given: ModelTable) -> bool:
    return bool(given.columns.fold) or any(_FOLD_NAMES.fullmatch(folded(n)) for n in given.free)


def _ask(given: ModelTable, name: str, cause: str) -> NeedsSettings:
    return NeedsSettings(
        f"In {given.table.name}, {cause}. If it only describes the rows, name it in `slices` "
        "(or --slice).",
        f"{quote(name)} names the models",
        {"columns.model": name},
    )


def _is_less_plain(name: str) -> bool:
    return folded(name) not in ("model", "modelname")


def _check_count(given: ModelTable, name: str, count: int) -> None:
    if count > MOST_MODELS:
        raise ReportgenError(
            f"In {given.table.name}, {quote(name)} names {count:,} models, more than the limit "
            f"of {MOST_MODELS:,}. Pick a shortlist with `where` (or --where)."
        )


def _divided(given: ModelTable, name: str, stated: bool) -> list[ModelTable]:
    table = given.table
    if name not in table.names or not (stated or is_plain(table, name)):
        return [given]
    values = coded(table, name)
    if not stated and len(values.labels) > MOST_VALUES_TRIED:
        return [given]
    rows = _rows_by_label(given, values)
    if not stated and (len(rows) < 2 or _are_seeds(name, rows)):
        return [given]
    found = recurrence(given, list(rows.values()), name) if len(rows) > 1 else None
    if found and not (stated or _are_models(given, name, list(rows), found)):
        note = f"The values of {quote(name)} have different rows, so they are {POOLED}"
        return [replace(given, table=with_note(table, note)) if _is_plain_name(name) else given]
    if "" in rows:
        raise table.column(name).fault(rows[""][0], "the model has no name. Fill it in.")
    _check_count(given, name, len(rows))
    given = replace(given, table=with_note(table, f"One model for each {quote(name)}{_how(found)}"))
    implied = given.implied if "model" in given.implied else given.implied | {"model": name}
    return [
        replace(
            part,
            model=(*given.model, f"{name} {label}" if is_number(label) else label),
            where=given.where | {name: [label]},
            implied=implied,
            matched=given.matched and not (found and found.by == "alike"),
        )
        for label, part in _parts(given, name, values, rows, found).items()
    ]


def _how(found: Recurrence | None) -> str:
    """The end of the sentence, which says how the models' rows are matched."""
    if found is None or found.by == "nothing":
        return "."
    if found.by == "alike":
        return ". Nothing says which of their rows are the same, so they are not paired. Add ids."
    return f", with rows matched by {quote_all(found.columns) or found.by}."


def _rows_by_label(given: ModelTable, values: Coded) -> dict[str, Array]:
    """Each label's rows among those that count, in the order in which the labels first come."""
    counting = given.counting(len(values.codes))
    ordered = counting[np.argsort(values.codes[counting], kind="stable")]
    parts = np.split(ordered, np.flatnonzero(np.diff(values.codes[ordered])) + 1)
    return {values.labels[values.codes[p[0]]]: p for p in sorted(parts, key=lambda rows: rows[0])}


def _parts(
    given: ModelTable, name: str, values: Coded, rows: dict[str, Array], found: Recurrence | None
) -> dict[str, ModelTable]:
    # Beside .config, tidymodels' `id` is known to be the resample.
    hidden = {name, found.useless_id if found else None} - given.named - {".config"}
    parts = {}
    for label, counting in zip(rows, found.parts if found else rows.values(), strict=True):
        every = np.flatnonzero(values.rows_of([label]))
        every[slice(None) if given.kept is None else given.kept[every]] = counting
        part = _without_blank_scores(given.taking(every))
        table = without_columns(part.table, [column for column in hidden if column is not None])
        called = f"{table.name} ({name} {quote(label)})"
        parts[label] = replace(part, table=view(table, name=called))
    return parts


def _without_blank_scores(given: ModelTable) -> ModelTable:
    """A model that gives only labels leaves the other models' score columns empty."""
    table, score = given.table, given.usual("score")
    if given.usual("predicted") is None:
        return given
    names = [name for name in given.free if read_name(name).role == "score"] + [score] * bool(score)
    blank = [name for name in names if name and is_plain(table, name) and is_blank(table, name)]
    columns = given.columns.model_copy(update={"score": None} if score in blank else {})
    return replace(given, table=without_columns(table, blank), columns=columns)


def _are_models(given: ModelTable, name: str, labels: list[str], found: Recurrence) -> bool:
    """A column of car models is a feature. Weak evidence needs a plain name, or known models."""
    if found.by == "nothing":
        return False
    if all(map(MODEL_WORDS.search, labels)) or (found.certain and found.by != "alike"):
        return True
    if found.by == "alike" and not found.certain and _is_plain_name(name):
        cause = (
            f"{quote(name)} holds {quote_all(labels)}, each with much the same actual values, but "
            "no id shows whether the rows are the same"
        )
        raise _ask(given, name, cause)
    return _is_plain_name(name)


def _is_plain_name(name: str) -> bool:
    return _PLAIN_NAMES.match(folded(name)) is not None


def _are_seeds(name: str, rows: dict[str, Array]) -> bool:
    return names_seeds(name) and all(map(is_number, rows))


def by_seed(given: ModelTable) -> list[ModelTable]:
    """One table for each seed, where they are the same rows. With folds, seeds are repeats."""
    if _has_folds(given):
        return [given]
    names = [name for name in given.free if names_seeds(name) and is_plain(given.table, name)]
    for name in crossing_repeats(given, names) if names and given.columns.repeat else names:
        values = coded(given.table, name)
        rows = _rows_by_label(given, values)
        if len(rows) < 2 or not _are_seeds(name, rows):
            continue
        found = recurrence(given, list(rows.values()), name)
        if found.by in ("nothing", "alike") or not found.certain:
            continue
        check_seed_count(len(rows), given.table.name)
        noted = replace(given, table=with_note(given.table, f"One run for each {quote(name)}."))
        parts = _parts(noted, name, values, rows, found)
        return [replace(parts[s], run=f"{name} {s}") for s in sorted(parts, key=natural_order)]
    return [given]
