"""Which tables are multilabel, and a column for each label gathered into one for each role."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import replace

import numpy as np
import pyarrow as pa

from reportgen.config.columns import Columns
from reportgen.config.schema import Config
from reportgen.errors import NeedsSettings, ReportgenError
from reportgen.reading.arrow import from_numpy, is_text, whole
from reportgen.reading.columns import samples
from reportgen.reading.columns.column_names import ROW_NUMBERS, folded
from reportgen.reading.columns.labels import spelling
from reportgen.reading.columns.name_marks import marks
from reportgen.reading.shapes.model_table import ModelTable
from reportgen.reading.shapes.views import with_note
from reportgen.reading.table import Column, Table
from reportgen.tasks.classification.label_lists import joined_labels
from reportgen.tasks.multilabel import lookalikes
from reportgen.tasks.multilabel.cells import NO, YES, Cells, is_joined, read_cells, with_spread
from reportgen.tasks.multilabel.named_scores import names_and_scores, with_scores_by_label
from reportgen.words import quote, quote_all

# For each label, its column.
Family = dict[str, str]
# The names that gathered columns take, which are usual ones for their roles.
GATHERED = {"actual": "(actual)", "predicted": "(predicted)", "score": "(probabilities)"}
_MARKS = {
    "score": r"(y_?)?(pred_?)?(probabilit(y|ies)|probas?|probs?|scores?|logits?)|p",
    "predicted": r"(y_?)?(predictions?|predicted|preds?|hat)",
    "actual": r"(y_?)?(true|truth|actual|gold|gt|targets?|labels?)|y",
}
_PATTERNS = [
    (role, re.compile(pattern, re.IGNORECASE))
    for role, mark in _MARKS.items()
    for pattern in (rf"({mark})[_ .:]+(?P<label>.+)", rf"(?P<label>.+?)[_ .:]+({mark})")
]


def _given(config: Config, table: Table, columns: Columns) -> ModelTable:
    return ModelTable(table, columns, (*config.slice_columns, *(config.where or ())))


def _spare(given: ModelTable) -> list[str]:
    usual = {given.usual(role) for role in ("id", *GATHERED)}
    return [name for name in given.free if name not in usual and folded(name) not in ROW_NUMBERS]


def _marked(names: Iterable[str]) -> dict[str, Family]:
    """By role, the columns that are named as true_cat and cat_prob are."""
    families: dict[str, Family] = defaultdict(dict)
    for name in names:
        for role, pattern in _PATTERNS:
            if found := pattern.fullmatch(name):
                families[role][spelling(found["label"])] = name
                break
    return {role: family for role, family in families.items() if len(family) > 1}


def _named_for(labels: Collection[str], names: Iterable[str]) -> Family:
    return {spelling(name): name for name in names if spelling(name) in labels}


def _flags_among(table: Table, family: Family) -> Family:
    """Those that hold mostly 0 and 1. Any other value in them is a fault, to be pointed at."""
    table.load(family.values())

    def holds_flags(name: str) -> bool:
        written = samples.labels_in(table, name)
        values = [] if written is None else [value.lower() for value in written if value]
        # Some data sets write an uncertain label as -1.
        return sum(value in {*YES, *NO, "-1"} for value in values) > 0.9 * len(values)

    return {label: name for label, name in family.items() if holds_flags(name)}


def _holds_one_value(table: Table, family: Family) -> bool:
    table.load(family.values())
    numeric = (samples.numbers_in(table, name) is not None for name in family.values())
    return any(numeric) or bool(_flags_among(table, family))


def _answered(model: ModelTable, bare: bool) -> set[str]:
    """The labels that it has a column for. Names may be `bare` unless another is an output's."""
    spare, scores = _spare(model), model.columns.scores
    marked = _marked(spare)
    labels = {*marked.get("predicted", ()), *marked.get("score", ())}
    labels |= set(map(spelling, scores)) if isinstance(scores, dict) else set()
    if labels or not bare or _outputs(model):
        return labels
    return set(map(spelling, spare))


def _outputs(model: ModelTable) -> list[str]:
    """The columns that are named as predictions or scores, or else the only one."""
    spare, scores = _spare(model), model.columns.scores
    named = [model.usual("predicted"), model.usual("score"), scores]
    named += [name for name in spare if marks(name).role == "predicted" or len(spare) == 1]
    return [name for name in named if isinstance(name, str) and name in model.table.names]


def _actual_family(config: Config, given: ModelTable, model: Table | None) -> Family:
    """Of a model's own table or, beside the `model`'s, of the truth. Empty where there is none."""
    if given.columns.actual or given.usual("actual"):
        return {}
    spare, outputs = _spare(given), _given(config, model, given.columns) if model else given
    answered, marked = _answered(outputs, bare=bool(model)), _marked(spare).get("actual", {})
    stated = _named_for(set(map(spelling, config.labels or ())), spare)
    stated = stated or {label: name for label, name in marked.items() if label in answered}
    if len(stated) > 1 and config.task:
        return stated
    shared = stated or _named_for(answered, spare)
    if not config.task and any(samples.has_fractions(given.table, n) for n in shared.values()):
        return {}  # Amounts are predicted, and the flags are features.
    family = _flags_among(given.table, shared)
    lists = (not is_joined(outputs.table.column(name)) for name in _outputs(outputs))
    every = marked or ({spelling(name): name for name in spare} if model else {})
    if len(family) < 2 and len(every) > 1 and (config.task or any(lists)):
        family = _flags_among(given.table, every)
    return family if len(family) > 1 else {}


def _gathered(table: Table, role: str, family: Family) -> Table:
    table.load(family.values())
    by_label = {label: (name, whole(table.column(name).values)) for label, name in family.items()}
    name = GATHERED[role]
    table = with_spread(table, name, by_label, set(family.values()))
    return with_note(table, f"{quote(name)} is a column a label: {quote_all(family.values())}.")


def gathered_truth(config: Config, truth: Table, model: Table) -> Table:
    return _with_actual(config, _given(config, truth, config.columns), model)


def _with_actual(config: Config, given: ModelTable, model: Table | None) -> Table:
    if not (family := _actual_family(config, given, model)):
        return given.table
    spare = _spare(given)
    like = _marked(spare).get("actual") or ({name: name for name in spare} if model else {})
    others = {label: name for label, name in like.items() if name not in family.values()}
    if not config.labels and (unanswered := _flags_among(given.table, others)):
        raise NeedsSettings(
            f"{given.table.name} has 0 and 1 in {quote_all(unanswered.values())} too, for which "
            f"{(model or given.table).name} has no predictions. Give some for every label.",
            "the labels are only the others",
            {"labels": list(family)},
        )
    return _gathered(given.table, "actual", family)


def gathered_outputs(config: Config, table: Table, columns: Columns, truth: Column | None) -> Table:
    if pair := names_and_scores(_given(config, table, columns)):
        table = with_scores_by_label(table, *pair)
    if truth is None:
        table = _with_actual(config, _given(config, table, columns), None)
    given = _given(config, table, columns)
    spare = _spare(given)
    # Columns of lists, such as rf_pred and svm_pred, are for a model each.
    families = {role: own for role, own in _marked(spare).items() if _holds_one_value(table, own)}
    taken = {
        "predicted": given.usual("predicted"),
        "score": columns.scores or given.usual("score"),
    }
    if len(spare) > 1 and not any(taken.values()) and not families.keys() & taken.keys():
        name = given.usual("actual")
        actual = truth or (table.column(name) if name else None)
        labels = {
            *map(spelling, config.labels or ()),
            *(read_cells(actual).items if actual else ()),
        }
        families["predicted"] = _named_for(labels, spare)
    for role, column in taken.items():
        if not column and len(families.get(role, ())) > 1:
            table = _gathered(table, role, families[role])
    return table


def is_multilabel(config: Config, table: Table, truth: Table | None) -> bool:
    """Whether some rows plainly have several actual labels, or none.

    It refuses what might have, and would be misread as another task's.
    """
    holder = truth or table
    if config.positive or set(config.test_sets or ()) & set(holder.names):
        return False
    given = _given(config, holder, config.columns)
    outputs = _given(config, table, config.columns)
    try:
        if family := _actual_family(config, given, table if truth else None):
            if truth and not config.labels and _are_features(truth, outputs, family):
                return False
            column = _gathered(holder, "actual", family).column(GATHERED["actual"])
            cells = read_cells(_sampled(column))
            sizes = set(cells.lists.sizes[~cells.blank].tolist())
            # Else they are one-hot, or copies of one column.
            return bool(sizes - {1} and sizes - {0, len(family)})
        spare = _spare(given) if truth else []
        name = given.actual or (spare[0] if len(spare) == 1 else None)
        if name is None:
            return False
        actual = _sampled(_with_the_usual(given, name))
        listed = _are_listed(config, actual)
        if not listed and _holds_sets(actual):
            return True
        doubt: ReportgenError | None = None if listed else lookalikes.ids_or_decimals(actual)
        pair = names_and_scores(outputs)
        if guesses := pair[0].name if pair else outputs.usual("predicted"):
            doubt = doubt or lookalikes.ranked_guesses(actual, _sampled(table.column(guesses)))
    except ReportgenError:
        # Whichever task reads it will say what is wrong.
        return False
    if doubt:
        raise doubt
    return False


def _are_features(truth: Table, model: ModelTable, family: Family) -> bool:
    """Whether the model's table only repeats these columns, but for one at most."""
    if _answered(model, bare=False) or _outputs(model):
        return False
    copies = lookalikes.copied_columns(truth, model.table, family.values())
    # A table with nothing else is rather a perfect model's.
    return len(family) - len(copies) < 2 and len(copies) < len(_spare(model))


def _with_the_usual(given: ModelTable, name: str) -> Column:
    """The column, read in one pass with those that any task is likely to want."""
    table, usual = given.table, [given.usual(role) for role in ("id", "predicted", "score")]
    table.keep_as_written([name for name in usual[:1] if name])
    slices = [own for own in given.slices if table.names.count(own) == 1]
    slices = [own for own in slices if own not in table.read_as_floats]
    table.load([name, *filter(None, usual), *table.first_column, *slices])
    return table.column(name)


def _sampled(column: Column) -> Column:
    rows = np.arange(0, len(column.values), -(-len(column.values) // samples.ROWS))
    return replace(column, values=column.values.take(from_numpy(rows)))


def _are_listed(config: Config, column: Column) -> bool:
    """Whether its cells are classes in `labels`, whatever they look like."""
    written = set(samples.classes_in(column.table, column.name) if config.labels else ())
    return bool(written) and written <= set(map(spelling, config.labels or ()))


def _holds_sets(column: Column) -> bool:
    if not (is_text(column.values) or pa.types.is_nested(column.values.type)):
        return False
    if is_joined(column):
        written = set(samples.classes_in(column.table, column.name))
        return bool(joined_labels(written, by_spaces=False)) or lookalikes.are_plainly_ids(column)
    return _are_sets(read_cells(column))


def _are_sets(cells: Cells) -> bool:
    """Lists may also be one-hot classes, ranges, several amounts, or the tags of a sequence."""
    survey = cells.survey
    if survey.positional:
        if not survey.only_flags or len(survey.lengths) > 1:
            return False
        flagged = cells.flagged(list(map(str, range(survey.longest))))
        return bool((flagged.lists.sizes[~cells.blank] != 1).any())
    if survey.repeats:
        return False
    if survey.numeric:
        return len(survey.lengths - {0}) > 1
    return bool(survey.lengths - {1})
