"""From an Assessment to the Evaluation that outlives the rows."""

import math
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from reportgen.data import Model, Run
from reportgen.evaluation.assessment import Analysis, Assessment
from reportgen.evaluation.comparisons import same_rows
from reportgen.evaluation.decision.measures import frontiers
from reportgen.evaluation.leaderboard import merit
from reportgen.evaluation.measuring import mean_value, value_of
from reportgen.evaluation.model import EvaluatedModel
from reportgen.evaluation.results import (
    Decision,
    Estimates,
    Evaluation,
    Finding,
    FoundSlice,
    InUnits,
    ModelResult,
)
from reportgen.evaluation.search import search
from reportgen.evaluation.test_sets.assessment import MeanAssessment
from reportgen.evaluation.test_sets.claims import claims
from reportgen.evaluation.timeline import timeline
from reportgen.evaluation.tracking.by_fold import NOT_REPORTED, ONLY_REPORTED, with_evidence
from reportgen.evaluation.tracking.history import history
from reportgen.evaluation.tracking.shared_rows import on_shared_rows
from reportgen.evaluation.tracking.sweep import sweep
from reportgen.evaluation.tracking.training import training
from reportgen.findings.check import find_all
from reportgen.findings.test_sets import of_all_sets
from reportgen.inference.estimate import Estimate
from reportgen.inference.resampling import resamples_for
from reportgen.metrics.metric import Metric
from reportgen.tasks.task import Task
from reportgen.text.decision.writing import write_decision
from reportgen.text.found_slices import found_slices
from reportgen.text.requirements import worded
from reportgen.text.test_sets import MeanWording
from reportgen.text.verdict import VerdictWriter
from reportgen.text.wording import FiguresWording, Wording

TOO_GOOD = "suspiciously-perfect"


def record(task: Task, assessment: Assessment) -> Evaluation:
    wording = task.wording(assessment)
    analyses = {analysis.name: assessment[analysis] for analysis in task.all_analyses}
    findings = find_all(task.all_checks, assessment, wording)
    return _evaluation(task, wording, findings, analyses, found_slices(wording))


def record_mean(task: Task, mean: MeanAssessment) -> Evaluation:
    test_sets = {name: record(task, own) for name, own in mean.test_sets.items()}
    wording = MeanWording(mean, task.wording(next(iter(mean.test_sets.values()))))
    of_the_mean: list[Analysis[Any]] = [history, sweep, training, claims]
    analyses = {each.name: mean[each] for each in of_the_mean}
    findings = find_all([check for check in task.all_checks if check.of_the_mean], mean, wording)
    findings += of_all_sets({name: own.findings for name, own in test_sets.items()})
    priorities = {check.code: check.priority for check in reversed(task.all_checks)}
    findings.sort(key=lambda finding: priorities[finding.code])
    found = [replace(f, test_set=name) for name, own in test_sets.items() for f in own.found_slices]
    overall = _evaluation(task, wording, findings, analyses | {timeline.name: None}, found)
    return replace(
        overall,
        rows=max(model.rows for model in mean.models) or None,
        joined=all(own.joined for own in test_sets.values()),
        test_sets=test_sets,
        weights=mean.weights,
        in_units=_in_units(mean),
    )


def _in_units(mean: MeanAssessment) -> InUnits:
    plain = {metric.name: metric.in_units for metric in mean.choice.shown if metric.relative}
    board, models = mean.leaderboard, {model.name: model for model in mean.models}
    figures: dict[str | None, Estimates] = {
        model.name: _figures(model.reported, tuple(plain.values()))
        for model in mean.predictions.models
    }
    figures |= {
        n: {name: own.estimate(m) for name, m in plain.items()} for n, own in models.items()
    }
    figures[None] = mean.scorer.trivial(mean.models, list(plain.values()))
    comparisons = [
        board.comparator.compare(models[own.model], models[own.against], plain[own.metric])
        for own in mean.comparisons
        if own.metric in plain
    ]
    return InUnits(figures, comparisons)


def _evaluation(
    task: Task,
    wording: Wording,
    findings: list[Finding],
    analyses: Mapping[str, Any],
    found: list[FoundSlice],
) -> Evaluation:
    assessment = wording.assessment
    predictions, choice, models = assessment.predictions, assessment.choice, assessment.current
    judged = assessment[with_evidence]
    measured = judged.per_model(partial(_measured, judged))
    results = [measured.get(m.name) or _reported(m, choice.shown) for m in predictions.models]
    reported = sorted(
        (result for result in results if result.name not in measured),
        key=lambda result: -merit(choice.deciding, result.metrics[choice.deciding.name].value),
    )
    first = models[0].test_set if models and models[0].runs else None
    baseline = assessment.leaderboard.baseline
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
        analyses=analyses,
        verdict=VerdictWriter(judged, wording).verdict(),
        decision=_decision(task, wording, suspects),
        frontiers=frontiers(judged.leaderboard),
        requirements=[worded(each, judged) for each in judged.judgements],
        findings=findings,
        inputs=predictions.inputs,
        notes=predictions.notes,
        gaps=assessment.gaps,
        searches=[replace(each, found=[]) for each in assessment[search]],
        found_slices=found,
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
        evaluated.rows or None,
        folds=folds or {name: _figures(own, shown) for name, own in model.reported_folds.items()},
        runs={name: values(run) for name, run in evaluated.runs.items() if evaluated.seeds > 1},
        measures=model.measures,
        threshold=assessment.scorer.threshold_in_use(evaluated),
        date=model.date,
        index=model.index,
    )


def _figures(reported: Mapping[str, float], shown: tuple[Metric, ...]) -> Estimates:
    def estimate(value: float) -> Estimate:
        if math.isfinite(value):
            return Estimate(value, reason=ONLY_REPORTED)
        return Estimate(None, reason=NOT_REPORTED)

    return {m.name: estimate(math.nan if m.relative else m.among(reported)) for m in shown}


def _reported(model: Model, shown: tuple[Metric, ...]) -> ModelResult:
    described = model.name, model.entry.description, model.params, _figures(model.reported, shown)
    return ModelResult(*described, measures=model.measures, date=model.date, index=model.index)
