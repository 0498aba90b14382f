"""report.json. Programs depend on these fields: add to them, and never rename one."""

from dataclasses import asdict
from typing import Any

from reportgen.evaluation.changes import Changes, Example
from reportgen.evaluation.comparisons import Comparison
from reportgen.evaluation.gaps import Gap
from reportgen.evaluation.results import (
    Decision,
    Estimates,
    FoundSlice,
    ModelResult,
    RequirementResult,
)
from reportgen.evaluation.search import Search
from reportgen.evaluation.slices import Slice
from reportgen.inference.estimate import Estimate
from reportgen.rendering.cells import row_name
from reportgen.rendering.formats.json_tracking import tracking
from reportgen.rendering.presenter import Presenter

FORMAT_VERSION = 1
Json = dict[str, Any]


def to_dict(presenter: Presenter) -> Json:
    """Every task has every field. Those that are empty here are for its Presenter to fill."""
    evaluation = presenter.evaluation
    config, verdict, design = evaluation.config, evaluation.verdict, evaluation.design
    report: Json = {
        "format_version": FORMAT_VERSION,
        "title": config.title,
        "description": config.description,
        "dataset": config.dataset,
        "author": config.author,
        "date": config.date,
        "task": evaluation.task,
        "context": None if config.context == "none" else config.context,
        "classes": [],
        "positive": None,
        "rows": evaluation.rows,
        "groups": evaluation.groups,
        "weighted": design.weighted,
        "paired": design.paired,
        "confidence_level": config.confidence_level,
        "baseline": evaluation.baseline,
        "deciding_metric": evaluation.choice.deciding.name,
        "decision": decision(evaluation.decision),
        "verdict": {
            "outcome": verdict.outcome,
            "leader": verdict.leader,
            "best": list(verdict.best),
            "beats_baseline": list(verdict.beats_baseline),
            "text": verdict.text,
        },
        "models": [_model(model) for model in evaluation.models],
        "frontiers": {measure: list(names) for measure, names in evaluation.frontiers.items()},
        "trivial": _estimates(evaluation.trivial),
        "comparisons": [one_comparison(comparison) for comparison in evaluation.comparisons],
        "changes": [],
        "matched": [],
        "prevalence": None,
        "target_ranges": [],
        "slices": [one_slice(part) for part in evaluation.slices if not part.gathers],
        "gaps": [_gap(gap) for gap in evaluation.gaps],
        "found_slices": [_found_slice(found) for found in evaluation.found_slices],
        "searches": [_search(each) for each in evaluation.searches],
        "test_sets": [],
        "claims": None,
        **tracking(evaluation),
        "candidate": evaluation.candidate,
        "requirements": [_requirement(result) for result in evaluation.requirements],
        "findings": [
            {"code": finding.code, "model": finding.model, "text": finding.text}
            for finding in evaluation.findings
        ],
        "inputs": [asdict(file) for file in evaluation.inputs],
        "inferred": list(evaluation.notes),
    }
    presenter.add_to_json(report)
    return report


def decision(made: Decision) -> Json:
    return {
        "action": made.action,
        "model": made.model,
        "under_review": made.under_review,
        "threshold": made.threshold,
        "rows_needed": made.rows_needed,
        "may_be_best": list(made.may_be_best),
        "text": made.text,
    }


def _requirement(result: RequirementResult) -> Json:
    fields = "metric", "measure", "status", "blocks", "rows_needed", "test_set", "text"
    return {
        **{name: getattr(result, name) for name in fields},
        **{name: getattr(result.estimate, name) for name in ("value", "low", "high")},
        "slice": result.slice and {"column": result.slice[0], "value": result.slice[1]},
    }


def count(rows: Any) -> int | float:
    """Weighted counts, and means over seeds, are fractions."""
    return int(rows) if float(rows).is_integer() else float(rows)


def estimate(given: Estimate) -> Json:
    fields: Json = {name: getattr(given, name) for name in ("value", "low", "high", "method")}
    return fields | {"reason": given.reason} if given.reason else fields


def _estimates(by_metric: Estimates) -> Json:
    return {name: estimate(given) for name, given in by_metric.items()}


def one_comparison(comparison: Comparison) -> Json:
    fields = estimate(comparison.difference)
    return {
        "model": comparison.model,
        "against": comparison.against,
        "metric": comparison.metric,
        "difference": fields.pop("value"),
        **fields,
        "p_value": comparison.difference.p_value,
    }


def _model(model: ModelResult) -> Json:
    return {
        "name": model.name,
        "description": model.description,
        "date": model.date,
        "params": dict(model.params),
        "measures": dict(model.measures),
        "rows": model.rows,
        "threshold": None,
        "safe_threshold": None,
        "metrics": _estimates(model.metrics),
        "confusion": None,
        "largest_confusions": None,
        "per_class": {},
        "calibration": None,
        "folds": _parts(model.folds),
        "runs": _parts(model.runs),
        "worst_rows": [],
    }


def _parts(parts: dict[str, Estimates]) -> list[Json]:
    return [{"name": name, "threshold": None, "metrics": _estimates(parts[name])} for name in parts]


def _example(example: Example) -> Json:
    values = {"actual": example.actual, "baseline": example.before, "predicted": example.after}
    return {"id": row_name(example)} | {key: v for key, v in values.items() if v is not None}


def add_changes(report: Json, changes: Changes, strata: tuple[str, ...]) -> None:
    """`strata` are the names under which the counts are also given apart."""
    report["changes"] = [
        {
            "model": change.model,
            "against": change.against,
            "differ": count(change.differ),
            "fixed": count(change.fixed.sum()),
            "broken": count(change.broken.sum()),
            "by_class": {
                name: {"fixed": count(change.fixed[place]), "broken": count(change.broken[place])}
                for place, name in enumerate(strata)
            },
            "fixed_examples": list(map(_example, change.fixed_examples)),
            "broken_examples": list(map(_example, change.broken_examples)),
        }
        for change in changes.against_baseline
    ]
    for model in report["models"]:
        model["worst_rows"] = list(map(_example, changes.worst_rows.get(model["name"], [])))


def one_slice(part: Slice) -> Json:
    return {
        "column": part.column,
        "value": part.value,
        "rows": part.rows,
        "too_small": part.too_small,
        **({"test_set": part.test_set} if part.test_set else {}),
        "models": [
            {"name": name, "rows": part.rows_by_model[name], "metrics": _estimates(metrics)}
            for name, metrics in part.metrics.items()
        ],
        "comparisons": [one_comparison(comparison) for comparison in part.comparisons],
    }


def _gap(gap: Gap) -> Json:
    return {
        "column": gap.column,
        "metric": gap.metric.name,
        "model": gap.model,
        "test_set": gap.test_set,
        "between": list(gap.between),
        **estimate(gap.gap),
        "ratio": gap.ratio.value,
        "ratio_low": gap.ratio.low,
        "ratio_high": gap.ratio.high,
        "too_small": gap.too_small,
    }


def _found_slice(found: FoundSlice) -> Json:
    return {
        **{name: getattr(found, name) for name in ("kind", "model", "test_set", "rows", "metric")},
        "text": f"{found.headline} {found.detail}",
        "conditions": [
            {"column": c.column, "op": c.op, "value": c.value} for c in found.conditions
        ],
        "value": found.estimate.value,
        "reference": found.reference.value,
    }


def _search(made: Search) -> Json:
    fields = {
        name: getattr(made, name) for name in ("kind", "model", "test_set", "tried", "sampled")
    }
    return fields | {"columns": list(made.columns)}
