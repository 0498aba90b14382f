"""From an Assessment to the Evaluation that outlives the rows."""

import math
from functools import partial

from reportgen.data import Model, Run
from reportgen.evaluation.assessment import Assessment
from reportgen.evaluation.decision.measures import frontiers
from reportgen.evaluation.leaderboard import merit
from reportgen.evaluation.measuring import mean_value, value_of
from reportgen.evaluation.model import EvaluatedModel
from reportgen.evaluation.results import Estimates, Evaluation, ModelResult
from reportgen.findings.check import find_all
from reportgen.inference.estimate import Estimate
from reportgen.inference.resampling import resamples_for
from reportgen.metrics.metric import Metric
from reportgen.tasks.task import Task
from reportgen.text.decision.writing import write_decision
from reportgen.text.requirements import worded
from reportgen.text.verdict import VerdictWriter

TOO_GOOD = "suspiciously-perfect"


def record(task: Task, assessment: Assessment) -> Evaluation:
    predictions, choice, models = assessment.predictions, assessment.choice, assessment.models
    measured = assessment.per_model(partial(_measured, assessment))
    results = [measured.get(m.name) or _reported(m, choice.shown) for m in predictions.models]
    reported = sorted(
        (result for result in results if result.name not in measured),
        key=lambda result: -merit(choice.deciding, result.metrics[choice.deciding.name].value),
    )
    first, wording = models[0].test_set if models else None, task.wording(assessment)
    findings = find_all(task.all_checks, assessment, wording)
    suspects = {finding.model for finding in findings if finding.code == TOO_GOOD}
    return Evaluation(
        config=assessment.config,
        task=task.name,
        setting=predictions.setting,
        design=predictions.design,
        rows=first.rows if first else None,
        groups=first.count_groups() if first and predictions.design.grouped else None,
        joined=first is None or first.joined,
        resamples=resamples_for(assessment.config.confidence_level),
        choice=choice,
        models=results,
        baseline=assessment.baseline,
        candidate=assessment.candidate,
        ranking=[*(model.name for model in assessment.ranked), *(r.name for r in reported)],
        featured=[model.name for model in assessment.featured],
        trivial=assessment.scorer.trivial(models, choice.shown) if models else {},
        comparisons=assessment.comparisons,
        slices=assessment.slices,
        analyses={analysis.name: assessment[analysis] for analysis in task.all_analyses},
        verdict=VerdictWriter(assessment, wording).verdict(),
        decision=write_decision(assessment, wording, suspects),
        frontiers=frontiers(assessment.leaderboard),
        requirements=[worded(judged, assessment) for judged in assessment.judgements],
        findings=findings,
        inputs=predictions.inputs,
        notes=predictions.notes,
    )


def _measured(assessment: Assessment, evaluated: EvaluatedModel) -> ModelResult:
    model, shown = assessment.predictions.model(evaluated.name), assessment.choice.shown

    def values(run: Run) -> Estimates:
        return {metric.name: mean_value([value_of(run, metric)]) for metric in shown}

    return ModelResult(
        model.name,
        model.entry.description,
        model.params,
        {metric.name: evaluated.estimate(metric) for metric in shown},
        evaluated.test_set.rows,
        folds={name: values(run) for name, run in evaluated.folds.items()},
        runs={name: values(run) for name, run in evaluated.runs.items() if evaluated.seeds > 1},
        measures=model.measures,
        threshold=assessment.scorer.threshold_in_use(evaluated),
    )


def _reported(model: Model, shown: tuple[Metric, ...]) -> ModelResult:
    def estimate(value: float) -> Estimate:
        if math.isfinite(value):
            return Estimate(value, reason="the model has only reported figures")
        return Estimate(None, reason="it was not reported")

    def given(metric: Metric) -> float:
        # With no positive class `f1` is the macro average, which a file calls f1_macro.
        in_full = model.reported.get(f"{metric.name}_{metric.average}")
        return model.reported.get(metric.name, math.nan) if in_full is None else in_full

    metrics = {metric.name: estimate(given(metric)) for metric in shown}
    description = model.entry.description
    return ModelResult(model.name, description, model.params, metrics, measures=model.measures)
