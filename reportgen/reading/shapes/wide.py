"""A wide file: a column for each model, or a label and a score."""

import re
from collections import defaultdict
from dataclasses import replace
from fnmatch import fnmatchcase
from glob import has_magic
from typing import Any

from reportgen.config.columns import listed
from reportgen.errors import NeedsSettings, ReportgenError
from reportgen.reading.columns.class_scores import add_up
from reportgen.reading.columns.column_names import ROW_NUMBERS, folded
from reportgen.reading.columns.guessing.evidence import flagged_by
from reportgen.reading.columns.guessing.suggestions import as_quantiles
from reportgen.reading.columns.labels import spelling
from reportgen.reading.columns.result_file import ResultFile
from reportgen.reading.columns.roles import MissingColumn, find_column
from reportgen.reading.columns.samples import could_be_probabilities
from reportgen.reading.quantiles.evidence import Target
from reportgen.reading.quantiles.roles import models_by_quantiles, target_in
from reportgen.reading.shapes.class_scores import apart_from_class_scores
from reportgen.reading.shapes.lookalikes import ColumnSample, add_up_to_one, role_by_values
from reportgen.reading.shapes.model_table import ModelTable
from reportgen.reading.shapes.output_names import (
    MODEL_WORDS,
    Output,
    read_name,
    without_words,
    words_of,
)
from reportgen.reading.shapes.rows.unlabelled import PADDING
from reportgen.reading.shapes.targets import of_one_target
from reportgen.reading.shapes.views import with_note, without_columns
from reportgen.words import quote_all

OUTPUT_ROLES = ("predicted", "score", "scores", "confidence")
MOST_COLUMNS_TRIED = 200
# For each model, the keys of `columns` that pick its outputs.
Models = dict[str, dict[str, Any]]


def by_columns(given: ModelTable, truth: ResultFile | None) -> list[ModelTable]:
    """The table of each model that has columns of its own, or else the one table."""
    columns = given.columns
    if any(_is_several(given, role) for role in ("predicted", "score")):
        return _tables(given, _as_stated(given))
    if isinstance(columns.scores, dict) and all(
        _is_pattern(given, written) for written in columns.scores.values()
    ):
        return _tables(given, _by_class_patterns(given, columns.scores))
    stated = any(getattr(columns, role) is not None for role in (*OUTPUT_ROLES, "value"))
    marked = _marked(given)
    if stated or columns.quantiles or _has_usual_outputs(given, marked):
        return [given]
    target = Target(given.table, actual) if (actual := given.actual) else target_in(truth)
    if (forecasters := models_by_quantiles(given.table, given.free, target)) is not None:
        return _tables(given, forecasters)
    if len({folded(output.stem) for output in marked}) < 2:
        return _tables(given, _by_bare_names(given, marked, truth))
    given, outputs = of_one_target(given, marked, truth.table if truth else None)
    if 0 < len(outputs) < len(marked) and len({folded(o.stem) for o in outputs}) == 1:
        (own,) = _grouped(outputs).values()
        return [_with_columns(given, own)]
    models = _by_marked_names(given, outputs, _actual(given, truth))
    return _tables(given, models or _by_bare_names(given, marked, truth))


def _has_usual_outputs(given: ModelTable, marked: list[Output]) -> bool:
    """Beside several models' labels, a `score` that gave none of them is a feature."""
    if given.usual("predicted") or given.usual("confidence"):
        return True
    score = given.usual("score")
    labels = [o.column for o in marked if o.role == "predicted" and not o.vague]
    if score is None or folded(score) != "score" or len(labels) < 2:
        return score is not None
    from_score = any(flagged_by(given.table, column, score) for column in labels)
    return from_score or could_be_probabilities(given.table, score)


def _is_several(given: ModelTable, role: str) -> bool:
    written = getattr(given.columns, role)
    return isinstance(written, list) or (written is not None and _is_pattern(given, written))


def _is_pattern(given: ModelTable, written: str) -> bool:
    """An exact name comes before a pattern."""
    return has_magic(written) and find_column(given.table, written) is None


def _matched_by_wildcard(name: str, pattern: str) -> str:
    before, *_, after = re.split(r"[*?]|\[.*\]", pattern)
    return name[len(before) : len(name) - len(after)]


def _by_class_patterns(given: ModelTable, patterns: dict[str, str]) -> Models:
    """Where some families of columns are probabilities, the others are features, such as odds."""
    found: dict[str, dict[str, str]] = defaultdict(dict)
    for label, pattern in patterns.items():
        for name in given.free:
            if fnmatchcase(name.casefold(), pattern.casefold()):
                found[_matched_by_wildcard(name, pattern) or name][label] = name
    whole = {stem: own for stem, own in found.items() if len(own) == len(patterns)}
    if not whole:
        raise ReportgenError(
            f"In {given.table.name}, no model has a column for each of "
            f"{quote_all(patterns.values())}. Correct `columns.scores`."
        )
    shares = {stem: own for stem, own in whole.items() if add_up(given.table, [*own.values()])}
    return {stem: {"scores": own} for stem, own in (shares or whole).items()}


def _marked(given: ModelTable) -> list[Output]:
    """The columns that are named as some model's outputs."""
    outputs = map(read_name, (name for name in given.free if name != given.usual("actual")))
    return [o for o in outputs if o.role in OUTPUT_ROLES and o.stem and not o.is_derived]


def _actual(given: ModelTable, truth: ResultFile | None) -> ColumnSample | None:
    table, name = given.table, given.actual
    if name is None and truth:
        table, name = truth.table, truth.roles.get("actual")
    unlabelled = (PADDING, *map(spelling, given.ignore))
    samples = ColumnSample.of(table, [name]) if name is not None else []
    return replace(samples[0], unlabelled=unlabelled) if samples else None


def _as_stated(given: ModelTable) -> Models:
    stated = {role: _matching(given, role) for role in ("predicted", "score")}
    labels, scores = stated.values()
    if (
        labels
        and scores
        and not {folded(o.stem) for o in labels} & {folded(o.stem) for o in scores}
    ):
        if len(labels) != len(scores):
            raise ReportgenError(
                f"In {given.table.name}, it is not plain which of the scores "
                f"{quote_all(o.column for o in scores)} goes with which of the predictions "
                f"{quote_all(o.column for o in labels)}. List as many of each, in one order."
            )
        scores = [score._replace(stem=of.stem) for score, of in zip(scores, labels, strict=True)]
    outputs = [*labels, *scores]
    stems, taken = {folded(o.stem) for o in outputs}, {o.column for o in outputs}
    if given.columns.scores is None and given.columns.confidence is None:
        partners = (o for o in _marked(given) if folded(o.stem) in stems and o.column not in taken)
        outputs += [o for o in partners if not stated.get(o.role or "", scores)]
    return _grouped(_without_subject(given, outputs))


def _matching(given: ModelTable, role: str) -> list[Output]:
    outputs: dict[str, Output] = {}
    candidates = [name for name in given.free if name not in map(given.usual, ("actual", "id"))]
    for written in listed(getattr(given.columns, role)):
        exact = find_column(given.table, written)
        found = [n for n in candidates if fnmatchcase(n.casefold(), written.casefold())]
        if exact is None and not found:
            raise MissingColumn(given.table, role, written)
        for name in found if exact is None else [exact]:
            output = read_name(name)
            if exact is None and output.role is None:
                output = output._replace(stem=_matched_by_wildcard(name, written))
            outputs[name] = output._replace(role=role, stem=output.stem or name, vague=False)
    stems = [folded(output.stem) for output in outputs.values()]
    return [
        output._replace(stem=name) if stems.count(folded(output.stem)) > 1 else output
        for name, output in outputs.items()
    ]


def _without_subject(given: ModelTable, outputs: list[Output]) -> list[Output]:
    """Beside `price`, the models of `price_pred_rf` and `price_pred_svm` are rf and svm."""
    others = set(given.table.names) - {output.column for output in outputs}
    subjects = [name for name in map(read_name, others) if name.role in (None, "actual")]
    shared = set.intersection(*(output.words for output in outputs))
    words = {w for name in subjects if name.words <= shared for w in name.words} | {"test"} & shared
    stems = [without_words(output.stem, words) for output in outputs]
    if not all(stems):
        return outputs
    return [output._replace(stem=stem) for output, stem in zip(outputs, stems, strict=True)]


def _grouped(outputs: list[Output]) -> Models:
    """Of two columns for one role, the more plainly named one counts."""
    names: dict[str, str] = {}
    for output in outputs:
        names.setdefault(_key(output), output.stem)
    models: Models = {name: {} for name in names.values()}
    for output in sorted(outputs, key=lambda output: output.vague):
        own = models[names[_key(output)]]
        if output.role == "predicted" or not own.keys() - {"predicted"}:
            own.setdefault(output.role or "predicted", output.column)
    return models


def _key(output: Output) -> str:
    """`RF_Pred` and `rf.proba` are one model's, but `lr_0.1` and `lr_01` are two."""
    return " ".join(words_of(output.stem)) or output.stem


def _by_marked_names(
    given: ModelTable, outputs: list[Output], actual: ColumnSample | None
) -> Models:
    if not outputs or len(outputs) > MOST_COLUMNS_TRIED:
        return {}
    samples = {
        s.name: s for s in ColumnSample.of(given.table, [output.column for output in outputs])
    }
    outputs, by_class = apart_from_class_scores(_without_subject(given, outputs), samples, actual)
    amounts = actual is not None and actual.fractional
    plain = {_key(output) for output in outputs if not output.vague} | set(by_class)
    vague = [o for o in outputs if _key(o) not in plain and _fits(o, samples, actual)]
    outputs = [o for o in outputs if _key(o) in plain and (o.role == "predicted" or not amounts)]
    # A vague name counts where it has a partner or names a known kind of model.
    keys = list(map(_key, vague))
    sure = [o for o in vague if keys.count(_key(o)) > 1 or MODEL_WORDS.search(o.stem)]
    prefixed = [o for o in vague if o.role == "score" and not o.column.startswith(o.stem)]
    outputs += sure if outputs or len(prefixed) < 2 else dict.fromkeys([*sure, *prefixed])
    models = _grouped(sorted(outputs, key=lambda output: given.table.names.index(output.column)))
    for key, (name, columns) in by_class.items():
        name = next((other for other in models if " ".join(words_of(other)) == key), name)
        labels = {r: column for r, column in models.get(name, {}).items() if r == "predicted"}
        models[name] = labels | {"scores": columns}
    roles = [role for own in models.values() for role in own]
    # One label and one probability under different names are rather one model's.
    return models if len(set(roles)) < len(roles) else {}


def _fits(output: Output, samples: dict[str, ColumnSample], actual: ColumnSample | None) -> bool:
    sample = samples.get(output.column)
    if sample is None or actual is None:
        return False
    if output.role == "score" and MODEL_WORDS.search(output.stem):
        return len(actual.classes) == 2 and sample.fractional
    return role_by_values(sample, actual, same_rows=False) == output.role


def _by_bare_names(given: ModelTable, marked: list[Output], truth: ResultFile | None) -> Models:
    """Columns such as `Lasso` and `XGBoost`, whose values look like predictions."""
    taken = {given.usual("actual"), given.usual("id")}
    others = [read_name(name) for name in given.free if name not in taken]
    others = [o for o in others if folded(o.column) not in ROW_NUMBERS and o.role != "actual"]
    if any(o.role and not (o.vague and o.stem) and not o.is_derived for o in others):
        return {}
    others = [o for o in others if o.role != "confidence" and not o.is_derived]
    if not 1 < len(others) <= MOST_COLUMNS_TRIED or (actual := _actual(given, truth)) is None:
        return {}
    samples = {s.name: s for s in ColumnSample.of(given.table, [other.column for other in others])}
    same_rows = actual.table.whole is given.table.whole
    roles = {name: role_by_values(sample, actual, same_rows) for name, sample in samples.items()}
    found = [o._replace(role=roles[o.column], vague=False) for o in others if roles.get(o.column)]
    known = [output for output in found if MODEL_WORDS.search(output.stem)]
    fractions = [sample for sample in samples.values() if sample.probabilities]
    of_classes = add_up_to_one(fractions) or any(actual.class_named(o.stem) for o in found)
    if len(found) < 2 or (of_classes and not actual.fractional):
        return {}
    if known != found:
        raise _which_models(given, found, known if len(known) > 1 else found)
    stems = set(map(_key, found))
    return _grouped([*found, *(o for o in marked if _key(o) in stems)])


def _which_models(given: ModelTable, found: list[Output], likely: list[Output]) -> NeedsSettings:
    role = likely[0].role
    columns = [output.column for output in likely if output.role == role]
    cause = f"{given.table.name} has no column that is plainly the predictions."
    return as_quantiles(cause, given.table, columns) or NeedsSettings(
        f"{cause} By their values, "
        f"{quote_all((output.column for output in found), most=20)} could each be a model’s.",
        f"{quote_all(columns)} are the models",
        {f"columns.{role}": columns},
    )


def _with_columns(given: ModelTable, own: dict[str, Any]) -> ModelTable:
    columns = given.columns.model_copy(update={"predicted": None, "score": None} | own)
    return replace(given, columns=columns, implied=given.implied | own)


def _tables(given: ModelTable, models: Models) -> list[ModelTable]:
    if len(models) < 2:
        return [_with_columns(given, own) for own in models.values()] or [given]
    # A number alone would be taken for a figure in the report's sentences.
    models = {f"model {name}" if name.isdigit() else name: own for name, own in models.items()}
    table = with_note(given.table, f"The models {quote_all(models)} have columns of their own.")
    parts = {name: _with_columns(given, own) for name, own in models.items()}
    # A column of a usual name is no more one model's than another's.
    usual = [given.usual(role) for role in ("predicted", "score", "confidence")]
    used = {column for part in parts.values() for column in part.declared}
    if left := [column for column in usual if column and column not in used]:
        table = with_note(table, f"Not used: {quote_all(left)}, whose model is not plain.")
    outputs = {*usual, *(column for part in parts.values() for column in part.columns.names())}
    table.load(column for column in table.names if column in outputs)
    return [
        replace(
            part,
            table=without_columns(table, [n for n in table.names if n in outputs - part.named]),
            model=(*given.model, name),
        )
        for name, part in parts.items()
    ]
