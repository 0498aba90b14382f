"""Which of two classes is positive, and the one score that rises with it."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from reportgen.arrays import Array
from reportgen.config.schema import Config
from reportgen.config.thresholds import Costs
from reportgen.data import Outputs
from reportgen.errors import NeedsSettings
from reportgen.reading.columns import samples
from reportgen.reading.columns.class_scores import named_for_classes
from reportgen.reading.columns.guessing import evidence
from reportgen.reading.columns.guessing.suggestions import no_predictions, rising_with
from reportgen.reading.columns.labels import BLANK
from reportgen.reading.columns.numbers import to_numbers
from reportgen.reading.columns.result_file import ResultFile
from reportgen.reading.shapes.values import coded
from reportgen.tasks.binary.classes import TwoClasses
from reportgen.tasks.classification import parsing
from reportgen.tasks.classification.class_list import AS_BOOLEAN, AS_DIGIT, ClassList, list_classes
from reportgen.tasks.classification.prices import as_miss_and_alarm, price_matrix
from reportgen.words import quote, quote_all

# Where a test finds one of these, it is usually what the test is for.
DETECTED = {"spam", "fraud", "malignant", "churn", "fake", "anomaly", "abnormal", "attack", "pos"}
FIRST_ROWS = 10_000
FEWEST_TO_JUDGE = 10


@dataclass(frozen=True, eq=False)
class BinaryParser(parsing.ClassParser):
    most_classes = 2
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
        if (positive := written.named_positive(config) or written.usual_positive) is None:
            raise _which_is_positive(written, files)
        if not written.display:
            written = replace(written, known=sorted(known, key=lambda label: label != positive))
        places, twins = written.places(), AS_DIGIT | AS_BOOLEAN
        places = {twins[label]: places[label] for label in known if label in twins} | places
        costs = _costs(config, written, places[positive])
        classes = TwoClasses(written.names, places[positive], written.unknown_places, costs)
        parser = cls(classes, written, places)
        return parser, parser.with_class_columns(files)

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
            if negative not in by_class:
                raise no_predictions(file)
            other = by_class[negative]
            if probabilities and samples.in_unit_range(other):
                return _scored(labels, _complement(other), True)
            return _scored(labels, -other, False)
        scores = by_class[positive]
        if negative not in by_class:
            return _scored(labels, scores, probabilities and samples.in_unit_range(scores))
        margin = scores - by_class[negative]
        if "predicted" not in labels:
            likelier = np.where(margin >= 0, positive, negative).astype(np.int8)
            labels = labels.having(predicted=likelier)
        if probabilities and samples.sum_to_one(np.column_stack([scores, by_class[negative]])):
            return _scored(labels, np.where(np.isnan(margin), np.nan, scores), True)
        # A pair of logits ranks rows by its difference, not by either one.
        return _scored(labels, margin, False)

    def from_one_column(self, file: ResultFile, labels: Outputs, probabilities: bool) -> Outputs:
        if not file.has("confidence"):
            scores = to_numbers(file.column("score"))
            return _scored(labels, scores, probabilities and samples.in_unit_range(scores))
        confidence, predicted = parsing.to_confidence(file, labels), labels["predicted"]
        cleared = (predicted != self.setting.positive) & (predicted != BLANK)
        if "confidence" in file.guessed and (confidence[cleared] < 0.5 - samples.ROUNDING).any():
            problem = "falls below 0.5, as few two-class confidences do"
            raise parsing.which_reading(file, "confidence", problem)
        return _scored(labels, np.where(cleared, _complement(confidence), confidence), True)

    def check_outputs(self, file: ResultFile, outputs: Outputs) -> None:
        """A column that was taken for a score may rise with the other class, or be a confidence."""
        guessed = file.has("score") and "score" in file.guessed and not file.has("scores")
        if not guessed or "predicted" not in outputs:
            return
        predicted, scores = outputs["predicted"], outputs["scores"]
        if _plainly_rises(scores[:FIRST_ROWS], predicted[:FIRST_ROWS], self.setting):
            return
        flagged = scores[predicted == self.setting.positive]
        cleared = scores[predicted == self.setting.negative]
        if _all_below(flagged, cleared):
            name, other = file.roles["score"], self.written.values[self.setting.negative]
            cause = (
                f"In {file.name}, {quote(name)} is lower wherever the model predicts the positive "
                f"class, {self.setting.label(self.setting.positive)}."
            )
            raise rising_with(cause, name, other)
        if (scores < 0.5).any():
            return
        highest_no = np.nanmax(cleared, initial=0)
        one_cut = len(flagged) and highest_no <= np.nanmin(flagged, initial=np.inf)
        if outputs.probabilities and not one_cut and highest_no > 0.5:
            problem = "is never below 0.5, even where the model says no"
            raise parsing.which_reading(file, "score", problem)

    def describe_unused(self, files: list[ResultFile]) -> list[str]:
        negative = self.setting.names[self.setting.negative]
        turned = {
            name: "1 minus it" if samples.could_be_probabilities(file.table, name) else "minus it"
            for file in files
            if list(file.class_columns) == [negative]
            for name in file.class_columns.values()
        }
        said = (
            f"{quote(name)} rises with {quote(negative)}, so scores and thresholds are {how}."
            for name, how in turned.items()
        )
        return [*said, *super().describe_unused(files)]


def _complement(probabilities: Array) -> Array:
    """Rounding undoes the noise of the subtraction, so that 1 - 0.7 ties with a written 0.3."""
    return (1 - probabilities).round(15)


def _plainly_rises(scores: Array, predicted: Array, classes: TwoClasses) -> bool:
    """A few rows are enough to show it."""
    highest = np.nanmax(scores[predicted == classes.positive], initial=-np.inf)
    lowest = np.nanmin(scores[predicted == classes.negative], initial=np.inf)
    return bool(lowest < min(highest, 0.5))


def _all_below(lower: Array, higher: Array) -> bool:
    lower, higher = lower[~np.isnan(lower)], higher[~np.isnan(higher)]
    if not (len(lower) and len(higher)) or len(lower) + len(higher) < FEWEST_TO_JUDGE:
        return False
    return bool(lower.max() <= higher.min() and lower.min() < higher.max())


def _scored(labels: Outputs, scores: Array, probabilities: bool) -> Outputs:
    return replace(labels.having(scores=scores), probabilities=probabilities)


def _costs(config: Config, written: ClassList, positive: int) -> Costs | None:
    if not (config.costs and config.costs.by_class):
        return config.costs
    if (costs := as_miss_and_alarm(price_matrix(config, written), written, positive)) is None:
        raise config.mistake(
            ("costs",),
            "A binary task has a price above 0 for each of its two errors, and no other. Set "
            "`task: multiclass` to price right answers, or abstaining.",
        )
    return costs


def _which_is_positive(written: ClassList, files: list[ResultFile]) -> NeedsSettings:
    label, why = _likeliest_positive(written, files)
    return NeedsSettings(
        f"Which class should the models detect, {quote_all(written.known, 'or')}? "
        "Name it with `positive` (or --positive).",
        f"it is {quote(label)}{why}",
        {"positive": label},
    )


def _likeliest_positive(written: ClassList, files: list[ResultFile]) -> tuple[str, str]:
    """A class, and the reason for it."""
    for file in files:
        labels = file.roles.get("predicted", file.roles.get("actual"))
        rising = list(file.class_columns.items())
        if file.has("score") and labels:
            found = evidence.rises_with(file.table, labels, file.roles["score"])
            # A confidence in either class rises with neither.
            clear = found and found[1] >= (0.9 if file.has("predicted") else 0.6)
            rising = [(found[0], file.roles["score"])] if found and clear else []
        elif not rising:
            named = named_for_classes(file, dict(enumerate(written.known)))
            rising = [(written.known[place], name) for place, name in named.items()]
        if len(rising) == 1 and (label := written.meaning.get(rising[0][0])) in written.known:
            return str(label), f", which {quote(rising[0][1])} rises with"
    for label in written.known:
        if label.lower() in DETECTED:
            return label, ""
    holder = next(file for file in files if file.has("actual"))
    name = holder.roles["actual"]
    rows = holder.label_counts.get(name) or coded(holder.table, name).counts()
    return min(reversed(written.known), key=lambda label: rows.get(label, 0)), ", the rarer one"
