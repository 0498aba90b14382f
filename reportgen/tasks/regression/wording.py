"""Sentences about the size of a regressor's errors."""

from reportgen.evaluation.model import EvaluatedModel
from reportgen.tasks.regression.metrics import MAE
from reportgen.text import phrases
from reportgen.text.wording import Wording


def off_by(model: EvaluatedModel) -> str:
    return phrases.value(MAE, model.estimate(MAE))


class RegressionWording(Wording):
    needs = (MAE,)

    def alone(self, model: EvaluatedModel) -> str:
        return f"{model.name} is off by {off_by(model)} on average."

    def against(self, model: EvaluatedModel, other: EvaluatedModel) -> str:
        ours, theirs = off_by(model), off_by(other)
        return f"{model.name} is off by {ours} on average, and {other.name} by {theirs}."
