"""Sentences about many classes."""

import numpy as np

from reportgen.evaluation.comparisons import same_rows
from reportgen.evaluation.model import EvaluatedModel
from reportgen.tasks.classification.tallies import errors_of, labels_of
from reportgen.tasks.classification.wording import ClassWording, more_or_fewer
from reportgen.words import join, percent

MOST_CLASSES = 4


class MulticlassWording(ClassWording):
    if_never_predicted = (
        "Precision there is undefined, and counts as 0 in averages over classes. Check its class "
        "weights and its training data."
    )

    def how_to_use_skill(self, model: EvaluatedModel) -> str:
        return "Try class weights"

    def if_inverted(self) -> str:
        return "Check which class each score column is for"

    def if_imbalanced(self, rarest: str) -> str:
        return "Check the figures class by class."

    def forecast_event(self) -> str:
        return "are right"

    def break_even(self, model: EvaluatedModel, other: EvaluatedModel) -> str | None:
        if not same_rows(model, other):
            rates = (percent(errors_of(m) / float(labels_of(m).rows)) for m in (model, other))
            return f"Its error rate is {' against '.join(rates)}."
        gaps = labels_of(model).correct.round() - labels_of(other).correct.round()
        changed = [i for i in np.argsort(-np.abs(gaps), kind="stable").tolist() if round(gaps[i])]
        parts = [
            f"{more_or_fewer(gaps[label])} of {self.classes.label(label)}"
            for label in sorted(changed[:MOST_CLASSES], key=lambda label: -gaps[label])
        ]
        opening = "In the classes that change most" if changed[MOST_CLASSES:] else "By class"
        return f"{opening}, it catches {join(parts)}." if parts else None
