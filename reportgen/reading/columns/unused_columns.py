"""Columns that were given no role, but look as if they should have one."""

import re

from reportgen.reading.columns import samples
from reportgen.reading.columns.class_scores import add_up
from reportgen.reading.columns.column_names import folded, usual_role
from reportgen.reading.columns.guessing import evidence
from reportgen.reading.columns.name_marks import families, is_derived, marks
from reportgen.reading.columns.result_file import ResultFile
from reportgen.reading.columns.roles import setting_for
from reportgen.reading.shapes.output_names import MODEL_WORDS
from reportgen.words import quote, quote_all

# Results are usually added after the features.
LAST_COLUMNS = 4
LIKE_A_SCORE = re.compile(r"prob|score|logit|^p[\W_]?-?\d+$", re.IGNORECASE)
FOLDS = ("fold", "kfold", "cvfold", "foldid", "foldidx", "resample")


def _like_an_output(name: str) -> bool:
    role, _, vague = marks(name)
    outputs = ("predicted", "score", "confidence")
    return usual_role(name) in outputs or (role in outputs and not vague)


def describe_unused_outputs(files: list[ResultFile], takes_scores: bool) -> list[str]:
    """Columns that look like predictions or scores, and that no model uses."""
    found = {
        name: file
        for file in files
        for shares in [_adding_up(file) if takes_scores else set()]
        for name in file.spare
        if _like_an_output(name)
        or name in shares
        or _like_another_model(file, name)
        or (takes_scores and not file.scored and _like_a_score(file, name))
    }
    names = list(found)
    if not names:
        return []
    unscored = [own for name, own in found.items() if not own.scored and _like_a_score(own, name)]
    hint = ""
    if takes_scores and unscored:
        own = unscored[0]
        many = own.has("predicted") and samples.class_count(own.table, own.roles["predicted"]) > 2
        holds = "predicted class’s probability" if many else "positive class’s scores"
        hint = (
            f" If one holds the {holds}, name it with "
            f"{setting_for('confidence' if many else 'score')}; for a column a class, use "
            "`columns.scores`."
        )
    elif any(marks(n).role in ("predicted", None) and usual_role(n) != "score" for n in names):
        hint = f" To judge other predictions, name them with {setting_for('predicted')}."
    elif takes_scores and any(MODEL_WORDS.search(name) for name in names):
        hint = f" To judge other models’ scores, name them all with {setting_for('score')}."
    return [f"Not used: {quote_all(names, most=4)}.{hint}"]


def _like_a_score(file: ResultFile, name: str) -> bool:
    """By its name, or as a probability at whose threshold the predicted label changes."""
    if marks(name).role == "score" or LIKE_A_SCORE.search(name):
        return True
    return (
        file.has("predicted")
        and name in file.spare[-LAST_COLUMNS:]
        and samples.class_count(file.table, file.roles["predicted"]) == 2
        and samples.could_be_probabilities(file.table, name)
        and evidence.flagged_by(file.table, file.roles["predicted"], name) is not None
    )


def _adding_up(file: ResultFile) -> set[str]:
    """Columns such as elo_home, elo_draw and elo_away: as many as the classes, and summing to 1."""
    table, labels = file.table, file.roles.get("actual") or file.roles.get("predicted")
    if not file.spare:
        return set()
    classes = len(file.class_columns) or (samples.class_count(table, labels) if labels else 0)
    return {
        name
        for family in families(file.spare)
        if len(family) == classes and add_up(table, family)
        for name in family
        if samples.has_fractions(table, name)
    }


def _like_another_model(file: ResultFile, name: str) -> bool:
    """Such as `baseline` or `XGBoost`, with probabilities or values like the actual ones."""
    if not (file.has("actual") and MODEL_WORDS.search(name)) or is_derived(name):
        return False
    table, actual = file.table, file.roles["actual"]
    if marks(name).role == "score" and samples.could_be_probabilities(table, name):
        return True
    return evidence.likeness(table, actual, name) >= evidence.least_likeness(table, actual)


def describe_unused_folds(files: list[ResultFile]) -> list[str]:
    names = [
        name
        for file in files
        for name in file.spare
        if folded(name) in FOLDS and samples.class_count(file.table, name) > 1
    ]
    if not names:
        return []
    return [
        f"If {quote(names[0])} holds the folds of a cross-validation, name it with "
        f"{setting_for('fold')}: it was not used."
    ]
