"""From an Assessment to the Evaluation that outlives the rows."""

import math
from collections.abc import Mapping
from functools import partial

from reportgen.data import Model, Run
from reportgen.evaluation.assessment import Assessment
from reportgen.evaluation.comparisons import same_rows
from reportgen.evaluation.decision.measures import frontiers
from reportgen.evaluation.leaderboard import merit
from reportgen.evaluation.measuring import mean_value, value_of
from reportgen.evaluation.model import EvaluatedModel
from reportgen.evaluation.results import Decision, Estimates, Evaluation, ModelResult
from reportgen.evaluation.tracking.by_fold import with_evidence
from reportgen.evaluation.tracking.shared_rows import on_shared_rows
from reportgen.findings.check import find_all
from reportgen.inference.estimate import Estimate
from reportgen.inference.resampling import resamples_for
from reportgen.metrics.metric import Metric
from reportgen.tasks.task import Task
from reportgen.text.decision.writing import write_decision
from reportgen.text.requirements import worded
from reportgen.text.verdict import VerdictWriter
from reportgen.text.wording import FiguresWording, Wording

TOO_GOOD = "suspiciously-perfect"


def record(task: Task, assessment: Assessment) -> Evaluation:
    predictions, choice, models = assessment.predictions, assessment.choice, assessment.current
    judged, wording = assessment[with_evidence], task.wording(assessment)
    measured = judged.per_model(partial(_measured, judged))
    results = [measured.get(m.name) or _reported(m, choice.shown) for m in predictions.models]
    reported = sorted(
        (result for result in results if result.name not in measured),
        key=lambda result: -merit(choice.deciding, result.metrics[choice.deciding.name].value),
    )
    first, baseline = models[0].test_set if models else None, assessment.leaderboard.baseline
    findings = find_all(task.all_checks, assessment, wording)
    suspects = {finding.model for finding in findings if finding.code == TOO_GOOD}
    if judged is not assessment:
        wording = FiguresWording(judged)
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
        ranking=[*(model.name for model in judged.ranked), *(r.name for r in reported)],
        featured=[model.name for model in judged.featured],
        trivial=assessment.scorer.trivial(models, choice.shown) if models else {},
        comparisons=judged.comparisons,
        slices=assessment.slices,
        analyses={analysis.name: assessment[analysis] for analysis in task.all_analyses},
        verdict=VerdictWriter(judged, wording).verdict(),
        decision=_decision(task, wording, suspects),
        frontiers=frontiers(judged.leaderboard),
        requirements=[worded(each, judged) for each in judged.judgements],
        findings=findings,
        inputs=predictions.inputs,
        notes=predictions.notes,
        on_baseline_rows=frozenset(
            model.name for model in assessment.models if baseline and same_rows(model, baseline)
        ),
    )


def _decision(task: Task, wording: Wording, suspects: set[str | None]) -> Decision:
    if shared := on_shared_rows(wording.assessment):
        shared.tally(task.needs)
        wording = task.wording(shared)
    return write_decision(wording.assessment, wording, suspects)


def _measured(assessment: Assessment, evaluated: EvaluatedModel) -> ModelResult:
    model, shown = assessment.predictions.model(evaluated.name), assessment.choice.shown

    def values(run: Run) -> Estimates:
        return {metric.name: mean_value([value_of(run, metric)]) for metric in shown}

    folds = {name: values(run) for name, run in evaluated.folds.items()}
    return ModelResult(
        model.name,
        model.entry.description,
        model.params,
        {metric.name: evaluated.estimate(metric) for metric in shown},
        evaluated.test_set.rows if evaluated.runs else None,
        folds=folds or {name: _figures(own, shown) for name, own in model.reported_folds.items()},
        runs={name: values(run) for name, run in evaluated.runs.items() if evaluated.seeds > 1},
        measures=model.measures,
        threshold=assessment.scorer.threshold_in_use(evaluated),
        date=model.date,
    )


def _figures(reported: Mapping[str, float], shown: tuple[Metric, ...]) -> Estimates:
    def estimate(value: float) -> Estimate:
        if math.isfinite(value):
            return Estimate(value, reason="the model has only reported figures")
        return Estimate(None, reason="it was not reported")

    return {metric.name: estimate(metric.among(reported)) for metric in shown}


def _reported(model: Model, shown: tuple[Metric, ...]) -> ModelResult:
    described = model.name, model.entry.description, model.params, _figures(model.reported, shown)
    return ModelResult(*described, measures=model.measures, date=model.date)
