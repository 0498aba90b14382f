"""The fields of report.json for a history, a sweep and training curves."""

from dataclasses import asdict
from typing import Any

from reportgen.evaluation.results import Evaluation
from reportgen.evaluation.tracking.history import History, Step, history
from reportgen.evaluation.tracking.sweep import Sweep, sweep
from reportgen.evaluation.tracking.training import Training, training
from reportgen.inference.estimate import Estimate
from reportgen.inference.tracking.training import Curve

Json = dict[str, Any]


def tracking(evaluation: Evaluation) -> Json:
    versions, runs = evaluation[history], evaluation[sweep]
    return {
        "history": versions and _history(versions),
        "sweep": runs and _sweep(runs),
        "training": [_training(name, own) for name, own in evaluation[training].items()],
    }


def _bounds(estimate: Estimate) -> Json:
    return {"low": estimate.low, "high": estimate.high}


def _history(found: History) -> Json:
    return {
        "regressions": [fall.version for fall in found.falls],
        "falls": [asdict(fall) for fall in found.falls],
        "retraining_noise": found.retraining if found.tested else None,
        "noise_assumed": found.assumed,
        "steps": list(map(_step, found.steps)),
    }


def _step(step: Step) -> Json:
    return {
        "model": step.model,
        "against": step.against,
        "rows": step.rows,
        "difference": step.difference.value,
        **_bounds(step.difference),
        "params_changed": list(step.params_changed),
        "test_set_changed": step.test_set != "same",
    }


def _sweep(found: Sweep) -> Json:
    return {
        "leader": found.leader,
        "expected": {"value": found.expected.value, **_bounds(found.expected)},
        "parameters": [asdict(parameter) for parameter in found.parameters],
    }


def _training(name: str, found: Training) -> Json:
    best = found.diagnosis.best
    return {
        "model": name,
        "unit": found.log.unit,
        "judged_by": found.quantity.label,
        "best_step": best and best.step,
        "best_value": best and best.value,
        "symptom": found.diagnosis.symptom,
        "curves": {
            key: _curve(own) for key, own in found.log.curves.items() if own.finite().steps.size
        },
    }


def _curve(logged: Curve) -> Json:
    curve = logged.finite()
    places = {"last": -1, "min": int(curve.values.argmin()), "max": int(curve.values.argmax())}
    figures: Json = {"points": len(curve.steps)}
    for name, place in places.items():
        figures |= {name: float(curve.values[place]), f"{name}_step": float(curve.steps[place])}
    return figures
