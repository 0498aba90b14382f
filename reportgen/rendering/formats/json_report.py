"""report.json. Programs depend on these fields: add to them, and never rename one."""

import json
from dataclasses import asdict
from typing import Any

from reportgen.evaluation.changes import Change, Example
from reportgen.evaluation.class_details import ClassDetails
from reportgen.evaluation.comparisons import Comparison
from reportgen.evaluation.results import Evaluation, ModelResult, Part
from reportgen.evaluation.slices import Slice
from reportgen.inference.estimate import Estimate

FORMAT_VERSION = 1
Json = dict[str, Any]


def to_json(evaluation: Evaluation) -> bytes:
    text = json.dumps(to_dict(evaluation), indent=1, ensure_ascii=False, allow_nan=False)
    return f"{text}\n".encode(errors="backslashreplace")


def to_dict(evaluation: Evaluation) -> Json:
    config, verdict, classes = evaluation.config, evaluation.verdict, evaluation.classes
    positive, design = evaluation.setting.positive, evaluation.design
    return {
        "format_version": FORMAT_VERSION,
        "title": config.title,
        "description": config.description,
        "task": evaluation.setting.task,
        "context": None if config.context == "none" else config.context,
        "classes": list(classes),
        "positive": classes[positive] if classes and positive is not None else None,
        "rows": design.rows,
        "groups": design.groups,
        "weighted": design.weighted,
        "paired": design.paired,
        "confidence_level": config.confidence_level,
        "baseline": evaluation.baseline,
        "deciding_metric": evaluation.choice.deciding.name,
        "verdict": {
            "outcome": verdict.outcome,
            "leader": verdict.leader,
            "best": list(verdict.best),
            "beats_baseline": list(verdict.beats_baseline),
            "text": verdict.text,
        },
        "models": [_model(model, classes) for model in evaluation.models],
        "trivial": _figures(evaluation.trivial),
        "comparisons": [_comparison(comparison) for comparison in evaluation.comparisons],
        "changes": [_change(change, classes) for change in evaluation.changes],
        "target_ranges": [_slice(part) for part in evaluation.ranges],
        "slices": [_slice(part) for part in evaluation.slices if not part.gathers],
        "candidate": evaluation.candidate,
        "requirements": [
            {"metric": own.metric, "status": own.status, "blocks": own.blocks, "text": own.text}
            for own in evaluation.requirements
        ],
        "findings": [
            {"code": finding.code, "model": finding.model, "text": finding.text}
            for finding in evaluation.findings
        ],
        "inputs": [asdict(file) for file in evaluation.inputs],
        "inferred": list(evaluation.inferred),
    }


def _count(rows: Any) -> int | float:
    """Weighted counts, and means over seeds, are fractions."""
    return int(rows) if float(rows).is_integer() else float(rows)


def _figure(estimate: Estimate) -> Json:
    figure: Json = {name: getattr(estimate, name) for name in ("value", "low", "high", "method")}
    return figure | {"reason": estimate.reason} if estimate.reason else figure


def _figures(estimates: dict[str, Estimate]) -> Json:
    return {name: _figure(estimate) for name, estimate in estimates.items()}


def _comparison(comparison: Comparison) -> Json:
    figure = _figure(comparison.difference)
    return {
        "model": comparison.model,
        "against": comparison.against,
        "metric": comparison.metric,
        "difference": figure.pop("value"),
        **figure,
        "p_value": comparison.difference.p_value,
    }


def _model(model: ModelResult, classes: tuple[str, ...]) -> Json:
    point, details = model.point, model.details
    matrix = details.matrix if details else None
    return {
        "name": model.name,
        "description": model.description,
        "params": dict(model.params),
        "rows": model.rows,
        "threshold": point.threshold.value if point.threshold else None,
        "safe_threshold": point.safe.value if point.safe else None,
        "metrics": _figures(model.metrics),
        "confusion": None if matrix is None else [list(map(_count, r)) for r in matrix.tolist()],
        "largest_confusions": _confusions(details, classes) if details and matrix is None else None,
        "per_class": _per_class(details, classes) if details else {},
        "calibration": asdict(model.calibration) if model.calibration else None,
        "folds": [_part(part) for part in model.folds],
        "runs": [_part(part) for part in model.runs],
        "worst_rows": [_example(example, classes) for example in model.worst_rows],
    }


def _confusions(details: ClassDetails, classes: tuple[str, ...]) -> list[Json]:
    return [
        {"actual": classes[c.actual], "predicted": classes[c.predicted], "rows": _count(c.rows)}
        for c in details.confusions
    ]


def _per_class(details: ClassDetails, classes: tuple[str, ...]) -> Json:
    counts = {name: getattr(details.counts, name) for name in ("support", "tp", "fp", "fn", "tn")}
    return {
        label: {name: _count(values[index]) for name, values in counts.items()}
        | {name: _figure(estimates[index]) for name, estimates in details.figures.items()}
        for index, label in enumerate(classes)
    }


def _part(part: Part) -> Json:
    return {"name": part.name, "threshold": part.threshold, "metrics": _figures(part.metrics)}


def _example(example: Example, classes: tuple[str, ...]) -> Json:
    values = {"actual": example.actual, "baseline": example.before, "predicted": example.after}
    return {"id": example.row} | {
        name: classes[int(value)] if classes else float(value)
        for name, value in values.items()
        if value is not None
    }


def _change(change: Change, classes: tuple[str, ...]) -> Json:
    return {
        "model": change.model,
        "against": change.against,
        "fixed": _count(change.fixed.sum()),
        "broken": _count(change.broken.sum()),
        "by_class": {
            label: {"fixed": _count(change.fixed[index]), "broken": _count(change.broken[index])}
            for index, label in enumerate(classes)
        },
        "fixed_examples": [_example(example, classes) for example in change.fixed_examples],
        "broken_examples": [_example(example, classes) for example in change.broken_examples],
    }


def _slice(part: Slice) -> Json:
    return {
        "column": part.column,
        "value": part.value,
        "rows": part.rows,
        "too_small": part.too_small,
        "models": [
            {"name": name, "rows": part.rows_by_model[name], "metrics": _figures(metrics)}
            for name, metrics in part.metrics.items()
        ],
        "comparisons": [_comparison(comparison) for comparison in part.comparisons],
    }
