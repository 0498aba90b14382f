"""A run that has only a log, as a model with reported figures."""

import numpy as np

from reportgen.data.training_log import TrainingLog
from reportgen.inference.tracking.training import Curve, diagnose
from reportgen.metrics.catalogue import Catalogue
from reportgen.metrics.unnamed import LOSS, UNNAMED
from reportgen.reading.reported.figures import Reported
from reportgen.reading.reported.names import read_name

AT_BEST = (
    "From a log, the figures are those on validation where its first curve was best. That step was "
    "chosen on the same rows, which flatters them."
)
TESTED = "From a log with figures on test rows, those are used."
NO_VALIDATION = "A log with no validation curve gives no figure, since training figures flatter."


def figures_of(log: TrainingLog, known: Catalogue) -> Reported:
    if tested := _on_test_rows(log, known):
        return Reported(log.run, tested, notes=(*log.notes, TESTED), log=log)
    held_out = {
        name: own
        for name, own in log.quantities.items()
        if own.validation and (name == LOSS.name or known.lookup(name))
    }
    first = next(iter(held_out.values()), None)
    best = first and diagnose(None, first.validation, first.lower_is_better).best
    if not best:
        return Reported(log.run, notes=(*log.notes, NO_VALIDATION), log=log)
    figures = {n: _at(own.validation, best.step) for n, own in held_out.items() if own.validation}
    return Reported(log.run, figures, notes=(*log.notes, AT_BEST), log=log)


def _on_test_rows(log: TrainingLog, known: Catalogue) -> dict[str, float]:
    """Lightning logs them once, after training."""
    once = {key: float(own.values[0]) for key, own in log.curves.items() if len(own.values) == 1}
    names = {key: read_name([key], known) or read_name([key], UNNAMED) for key in once}
    return {n.metric.name: once[key] for key, n in names.items() if n and n.split == "test"}


def _at(curve: Curve, step: float) -> float:
    """NaN unless it was logged at that step."""
    found = curve.values[curve.steps == step]
    return float(found[-1]) if len(found) else np.nan
