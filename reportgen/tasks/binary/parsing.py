"""Which of two classes is positive, and the one score that rises with it."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from reportgen.arrays import Array
from reportgen.config.schema import Config
from reportgen.data import Outputs
from reportgen.errors import ReportgenError
from reportgen.reading.columns.column_names import POSITIVE_OF_PAIR
from reportgen.reading.columns.labels import BLANK
from reportgen.reading.columns.numbers import to_numbers
from reportgen.reading.columns.result_file import ResultFile
from reportgen.tasks.binary.classes import TwoClasses
from reportgen.tasks.classification import parsing
from reportgen.tasks.classification.class_list import AS_BOOLEAN, AS_DIGIT, list_classes
from reportgen.words import quote_all


@dataclass(frozen=True, eq=False)
class BinaryParser(parsing.ClassParser):
    setting: TwoClasses

    @classmethod
    def settle(cls, config: Config, files: list[ResultFile]) -> tuple[Self, list[ResultFile]]:
        files = parsing.with_fractions_as_scores(files, allowed=True)
        written = list_classes(config, files)
        if len(known := written.known) > 2:
            raise config.mistake(
                ("task",),
                f"The task is binary, but there are {len(known):,} classes: {quote_all(known)}. "
                "Correct the labels, or set `task: multiclass`.",
            )
        positive = written.named_positive(config) or _usual_positive(known)
        if not written.display:
            written = replace(written, known=sorted(known, key=lambda label: label != positive))
        places, twins = written.places(), AS_DIGIT | AS_BOOLEAN
        places = {twins[label]: places[label] for label in known if label in twins} | places
        classes = TwoClasses(written.names, places[positive], written.unknown_places, config.costs)
        parser = cls(classes, written, places)
        return parser, list(map(parser.with_class_columns, files))

    @classmethod
    def setting_without_rows(cls, config: Config) -> TwoClasses:
        # A reported figure is taken under its own name, with no class to average over.
        return TwoClasses((), positive=0)

    def bind_by_position(self, file: ResultFile, matrix: Array) -> dict[int, Array]:
        if matrix.shape[1] == 1:
            return {self.setting.positive: matrix[:, 0]}
        return super().bind_by_position(file, matrix)

    def from_class_scores(
        self, file: ResultFile, by_class: dict[int, Array], labels: Outputs, probabilities: bool
    ) -> Outputs:
        positive, negative = self.setting.positive, self.setting.negative
        if positive not in by_class:
            raise ReportgenError(
                f"{file.name} has no scores for the positive class, "
                f"{self.setting.label(positive)}; only {quote_all(file.class_columns.values())}. "
                "Add them, or change `positive`."
            )
        scores = by_class[positive]
        if negative not in by_class:
            return _scored(labels, scores, probabilities and parsing.in_unit_range(scores))
        margin = scores - by_class[negative]
        if "predicted" not in labels:
            likelier = np.where(margin >= 0, positive, negative).astype(np.int8)
            labels = labels.having(predicted=likelier)
        if probabilities and parsing.sum_to_one(np.column_stack([scores, by_class[negative]])):
            return _scored(labels, np.where(np.isnan(margin), np.nan, scores), True)
        # A pair of logits ranks rows by its difference, not by either one.
        return _scored(labels, margin, False)

    def from_one_column(self, file: ResultFile, labels: Outputs, probabilities: bool) -> Outputs:
        if not file.has("confidence"):
            scores = to_numbers(file.column("score"))
            return _scored(labels, scores, probabilities and parsing.in_unit_range(scores))
        confidence, predicted = parsing.to_confidence(file, labels), labels["predicted"]
        cleared = (predicted != self.setting.positive) & (predicted != BLANK)
        if "confidence" in file.guessed and (confidence[cleared] < 0.5 - parsing.ROUNDING).any():
            problem = "falls below 0.5, as few two-class confidences do"
            raise parsing.which_reading(file, "confidence", problem)
        # Rounding undoes the noise of the subtraction, so that 1 - 0.7 ties with a written 0.3.
        return _scored(labels, np.where(cleared, (1 - confidence).round(15), confidence), True)

    def check_outputs(self, file: ResultFile, outputs: Outputs) -> None:
        """A column that was taken for a score may be a confidence in the predicted class."""
        guessed = file.has("score") and "score" in file.guessed and not file.has("scores")
        if not guessed or "predicted" not in outputs or (outputs["scores"] < 0.5).any():
            return
        predicted, scores = outputs["predicted"], outputs["scores"]
        flagged = scores[predicted == self.setting.positive]
        highest_no = np.nanmax(scores[predicted == self.setting.negative], initial=0)
        one_cut = len(flagged) and highest_no <= np.nanmin(flagged, initial=np.inf)
        if outputs.probabilities and not one_cut and highest_no > 0.5:
            problem = "is never below 0.5, even where the model says no"
            raise parsing.which_reading(file, "score", problem)


def _scored(labels: Outputs, scores: Array, probabilities: bool) -> Outputs:
    return replace(labels.having(scores=scores), probabilities=probabilities)


def _usual_positive(known: list[str]) -> str:
    usual = POSITIVE_OF_PAIR.get(frozenset(label.lower() for label in known))
    if usual is None:
        raise ReportgenError(
            f"Which class should the models detect, {quote_all(known, 'or')}? "
            "Name it with `positive` (or --positive)."
        )
    return next(label for label in known if label.lower() == usual)
