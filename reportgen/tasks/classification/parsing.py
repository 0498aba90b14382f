"""A classifier's labels and scores, read so that no score is taken for what it is not."""

import re
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa

from reportgen.arrays import Array
from reportgen.config.schema import Config
from reportgen.data import Chunk, Columns, Outputs
from reportgen.errors import NeedsSettings, ReportgenError
from reportgen.reading.arrow import looked_up
from reportgen.reading.columns import samples
from reportgen.reading.columns.class_scores import (
    adding_up_for_classes,
    named_by_position,
    named_for_classes,
    to_matrix,
)
from reportgen.reading.columns.column_names import MARGINS, folded
from reportgen.reading.columns.guessing.score_owners import with_own_scores
from reportgen.reading.columns.guessing.suggestions import naming, no_predictions
from reportgen.reading.columns.labels import BLANK, is_number, spelling
from reportgen.reading.columns.numbers import to_numbers
from reportgen.reading.columns.result_file import FEW, NumberSummary, ResultFile
from reportgen.reading.columns.roles import setting_for
from reportgen.reading.columns.samples import in_unit_range
from reportgen.reading.parser import Parser
from reportgen.tasks.classification.class_list import ClassList
from reportgen.tasks.classification.classes import Classes
from reportgen.words import quote, quote_all


@dataclass(frozen=True, eq=False)
class ClassParser(Parser):
    reads_labels = True
    takes_scores = True
    setting: Classes
    written: ClassList
    # Each spelling of a class, and its place.
    places: dict[str, int]

    @abstractmethod
    def from_class_scores(
        self, file: ResultFile, by_class: dict[int, Array], labels: Outputs, probabilities: bool
    ) -> Outputs:
        """The predicted labels, if there are any, with scores from a column or a place a class."""

    @abstractmethod
    def from_one_column(self, file: ResultFile, labels: Outputs, probabilities: bool) -> Outputs:
        """The same, from the file's `score` or `confidence`."""

    def target(self, file: ResultFile) -> Columns:
        return {"actual": self._encoded(file, "actual")}

    def _encoded(self, file: ResultFile, role: str) -> Array:
        column = file.labels(role)
        places = [self.places.get(label, BLANK) for label in column.labels]
        return looked_up(
            np.array(places, np.min_scalar_type(-self.setting.width - 1)), column.codes
        )

    def _place(self, written: str) -> int | None:
        """The class that a config means, by its value or its display name."""
        names = self.setting.names
        by_name = names.index(written) if written in names else None
        return self.places.get(spelling(written), by_name)

    def with_class_columns(self, files: list[ResultFile]) -> list[ResultFile]:
        """With each class's column of scores, if they have them, under the class's display name."""
        return with_own_scores(list(map(self._with_class_columns, files)))

    def _with_class_columns(self, file: ResultFile) -> ResultFile:
        if file.is_truth or file.has("scores"):
            return file
        named: dict[int, str] = {}
        for label, column in file.class_columns.items():
            if (place := self._place(label)) is None:
                raise ReportgenError(
                    f"`columns.scores` names the class {quote(label)}, but the classes are "
                    f"{quote_all(self.setting.names)}. Correct it, or add it to `labels`."
                )
            named[place] = column
        if not named and not {"score", "confidence"} & file.roles.keys() - file.guessed:
            values = self.written.values
            spellings = dict(enumerate(values)), dict(enumerate(self.setting.names))
            named = named_for_classes(file, *spellings) or named_by_position(file, values)
            if len(named) < len(self.written.known) and not file.has("score"):
                known = dict(enumerate(self.written.known))
                named = adding_up_for_classes(file, known, spellings[1]) or named
            if len(named) < 1 + file.scored:
                return file
            file = replace(file, guessed=file.guessed | {"scores"})
        if not named:
            return file
        columns = {self.setting.names[place]: column for place, column in named.items()}
        return replace(file.without("score", "confidence"), class_columns=columns)

    def outputs(self, file: ResultFile, probabilities: bool) -> Outputs:
        predicted = {"predicted": self._encoded(file, "predicted")} if file.has("predicted") else {}
        outputs = Outputs(predicted)
        if by_class := self._scores_by_class(file):
            outputs = self.from_class_scores(file, by_class, outputs, probabilities)
        elif file.scored:
            outputs = self.from_one_column(file, outputs, probabilities)
        elif not predicted:
            raise no_predictions(file)
        columns = [*file.class_columns.values(), *map(file.roles.get, ("score", "scores"))]
        types = [file.table.column(name).values.type for name in columns if name is not None]
        single = any(getattr(kind, "value_type", kind) == pa.float32() for kind in types)
        return replace(outputs, single_precision=single)

    def _scores_by_class(self, file: ResultFile) -> dict[int, Array]:
        if file.has("scores"):
            return self.bind_by_position(file, to_matrix(file.column("scores")))
        file.table.load(file.class_columns.values())
        return {
            place: to_numbers(file.table.column(file.class_columns[name]))
            for place, name in enumerate(self.setting.names)
            if name in file.class_columns
        }

    def bind_by_position(self, file: ResultFile, matrix: Array) -> dict[int, Array]:
        width, known = matrix.shape[1], list(range(len(self.written.known)))
        order = known if self.written.display else [self._place(str(i)) for i in range(width)]
        if len(order) != width or not set(known) <= set(order) or None in order:
            cause = (
                f"In {file.name}, {quote(file.roles['scores'])} holds {width} scores a row "
                "and does not say whose they are; the classes are "
                f"{quote_all(self.written.values)}. List every class in `labels`, in the order of "
                "the scores. For amounts, save one number a row."
            )
            if likeliest := self._likeliest_order(file, matrix):
                raise NeedsSettings(cause, "they are in this order", {"labels": likeliest})
            raise ReportgenError(cause)
        return {place: matrix[:, at] for at, place in enumerate(order) if place is not None}

    def _likeliest_order(self, file: ResultFile, matrix: Array) -> list[str]:
        """By the class that each score is highest for; else sorted, as scikit-learn has them."""
        known, width = self.written.known, matrix.shape[1]
        if len(known) != width:
            numbered = list(map(str, range(width)))
            return numbered if set(known) <= set(numbered) else []
        for role in filter(file.has, ("predicted", "actual")):
            labels = np.where(np.isnan(matrix).any(axis=1), BLANK, self._encoded(file, role))
            if np.isin(range(width), labels).all():
                means = np.array([np.nanmean(matrix[labels == at], axis=0) for at in range(width)])
                if len(set(highest := means.argmax(axis=0))) == width:
                    return [known[at] for at in highest]
        return as_sorted(known)

    def describe(self, config: Config) -> str:
        if (positive := self.setting.positive) is None:
            return ""
        value, name = self.written.values[positive], self.setting.names[positive]
        written = f", written {quote(value)}" if value != name else ""
        return f"Positive class: {quote(name)}{written}{'' if config.positive else ' (inferred)'}."

    def describe_unused(self, files: list[ResultFile]) -> list[str]:
        margins = dict.fromkeys(
            name
            for file in files
            if folded(name := file.roles.get("score", "")) in MARGINS
            and samples.could_be_probabilities(file.table, name)
        )
        assumed = [
            f"{quote(name)} lies between 0 and 1, so it was taken for a probability. If it is not "
            "one, log loss and calibration are wrong: save its sigmoid."
            for name in margins
        ]
        return [*assumed, *super().describe_unused(files)]

    def show(self, value: Any) -> str:
        return self.setting.label(value)

    def rows_lacking(self, counted: Sequence[Chunk]) -> list[int]:
        """Class by class, against the table that has the most."""
        width = self.setting.width
        totals = [np.bincount(c.actual, c.attributes.get("count"), width) for c in counted]
        most = np.max(totals, axis=0)
        return [round((most - total).sum()) for total in totals]


def as_sorted(classes: list[str]) -> list[str]:
    """In scikit-learn's order."""
    return sorted(classes, key=float if all(map(is_number, classes)) else None)


def with_fractions_as_scores(files: list[ResultFile], allowed: bool) -> list[ResultFile]:
    """A `prediction` column of fractions beside actual classes holds a binary model's scores."""
    labelled = next(file for file in files if file.has("actual"))
    actual = _numbers(labelled, "actual")

    def recast(file: ResultFile) -> ResultFile:
        predicted = _numbers(file, "predicted") if file.has("predicted") else None
        if not (predicted and predicted.fractional) or (actual and actual.fractional):
            return file
        values = samples.classes_in(labelled.table, labelled.roles["actual"])
        if len(values) > FEW and all(re.search(r"\d", value) for value in values):
            to_numbers(labelled.column("actual"))  # It points at an amount typed with its unit.
        if file.scored or not allowed:
            raise ReportgenError(
                f"In {file.name}, {quote(file.roles['predicted'])} holds fractions, not "
                "labels. Name the right column with `columns.predicted` (or --predicted), or set "
                "`task: regression`."
            )
        return file.recast("predicted", "score")

    return list(map(recast, files))


def _numbers(file: ResultFile, role: str) -> NumberSummary | None:
    """Classes may be codes such as 1.2.3, or numbers with an `other` among them."""
    try:
        return file.numbers(role)
    except ReportgenError:
        return None


def which_reading(file: ResultFile, role: str, evidence: str) -> NeedsSettings:
    """For a `score` that behaves as a confidence, or the other way round."""
    name, likelier = file.roles[role], "score" if role == "confidence" else "confidence"
    cause = (
        f"In {file.name}, {quote(name)} {evidence}. It is either a confidence in the predicted "
        f"class, `columns.confidence`, or a score for the positive one, {setting_for('score')}."
    )
    return naming(cause, likelier, name)


def to_confidence(file: ResultFile, labels: Outputs) -> Array:
    column = file.column("confidence")
    if "predicted" not in labels:
        raise which_reading(file, "confidence", "stands beside no predicted label")
    confidence = to_numbers(column)
    if not in_unit_range(confidence):
        row = int(np.nanargmax(np.abs(confidence - 0.5)))
        raise column.bad_value(row, "is not a probability. A confidence lies between 0 and 1.")
    return confidence
