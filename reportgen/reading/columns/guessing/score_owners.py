"""Whose the scores are, in a file that holds the labels of more than one model."""

from dataclasses import replace

from reportgen.reading.columns import samples
from reportgen.reading.columns.guessing import evidence
from reportgen.reading.columns.guessing.suggestions import MOST_TRIED
from reportgen.reading.columns.result_file import ResultFile
from reportgen.reading.shapes.views import view
from reportgen.words import quote, quote_all


def with_own_scores(files: list[ResultFile]) -> list[ResultFile]:
    """Scores that the config did not name are never taken from another model."""
    return [_with_own_scores(file, files) for file in files]


def _with_own_scores(file: ResultFile, files: list[ResultFile]) -> ResultFile:
    scores = _guessed_scores(file)
    if not scores or not file.has("predicted") or "predicted" in file.guessed:
        return file
    table, labels = file.table, file.roles["predicted"]
    if evidence.gave_labels(table, labels, scores):
        return file
    shared = any(
        other.table.whole.name == table.whole.name
        and other.roles.get("predicted") != labels
        and _guessed_scores(other) == scores
        for other in files
    )
    owner = None if shared else _owner(file, scores)
    if not (shared or owner):
        return file
    named = f"The scores in {quote_all(scores, most=3)}"
    if owner and evidence.follows_highest(table, labels, scores):
        # A model's final labels may differ a little from those of its threshold.
        note = (
            f"{named} give the labels in {quote(owner)}, and most of those in {quote(labels)}. "
            "If they are another model’s, the figures from scores are too."
        )
    else:
        note = f"{named} do not give the labels in {quote(labels)}, so they are not used for them."
        file = replace(file.without("score"), class_columns={})
        table = view(table, reserved=table.reserved | set(scores))
    return replace(file, table=view(table, notes=[*table.notes, note]))


def _guessed_scores(file: ResultFile) -> list[str]:
    if file.class_columns:
        return list(file.class_columns.values()) if "scores" in file.guessed else []
    return [file.roles["score"]] if file.has("score") and "score" in file.guessed else []


def _owner(file: ResultFile, scores: list[str]) -> str | None:
    """Another column of labels, which the scores do give."""
    table = file.table
    names = [name for name in file.spare[-MOST_TRIED:] if table.names.count(name) == 1]
    table.load(names)
    classes = set(samples.classes_in(table, file.roles["predicted"]))
    alike = (name for name in names if set(samples.classes_in(table, name)) == classes)
    return next((name for name in alike if evidence.gave_labels(table, name, scores)), None)
