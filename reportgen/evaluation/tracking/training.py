"""What each model's log shows."""

from dataclasses import dataclass

from reportgen.data.training_log import Quantity, TrainingLog
from reportgen.evaluation.assessment import Assessment, analysis
from reportgen.inference.tracking.training import Diagnosis, diagnose


@dataclass(frozen=True)
class Training:
    """A log and its diagnosis, by the first quantity with a validation curve: mostly, the loss."""

    log: TrainingLog
    quantity: Quantity
    diagnosis: Diagnosis


@analysis()
def training(assessment: Assessment) -> dict[str, Training]:
    found = {}
    for model in assessment.predictions.models:
        if model.log and model.log.quantities:
            quantity = min(model.log.quantities.values(), key=lambda own: own.validation is None)
            diagnosis = diagnose(quantity.training, quantity.validation, quantity.lower_is_better)
            found[model.name] = Training(model.log, quantity, diagnosis)
    return found
