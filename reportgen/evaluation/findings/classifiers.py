"""Findings about one classifier."""

from collections.abc import Iterator

import numpy as np
from scipy.special import chdtrc

from reportgen.arrays import Array
from reportgen.evaluation import phrases
from reportgen.evaluation.caveats import wastes_its_scores
from reportgen.evaluation.contenders import Contender
from reportgen.evaluation.findings.finding import Case, Finding
from reportgen.evaluation.skill import skill_of_scores
from reportgen.evaluation.standings import errors
from reportgen.metrics.batch import Batch
from reportgen.metrics.catalogue import CATALOGUE, resolve
from reportgen.metrics.labels import Labels
from reportgen.metrics.probabilities import EPSILON, Reliability, probability_of_actual
from reportgen.metrics.ranking import Ranking
from reportgen.metrics.sums import Loss, needs_probabilities
from reportgen.words import agree, counted, join, number, percent

ROWS_TO_SUSPECT_PERFECTION = 100
LARGE_CALIBRATION_ERROR = 0.05
UNLIKELY = 0.01
LEAK = "Check that the answer did not leak into the features, and that no test row was trained on."


def no_skill(case: Case) -> Iterator[Finding]:
    for model in case.models:
        if wastes_its_scores(case.standings, model):
            auc = resolve("roc_auc", case.setting)
            yield Finding(
                "no-skill",
                model.name,
                f"The threshold of {model.name} wastes its skill.",
                f"Its labels are not clearly better than chance, yet its scores are (ROC AUC "
                f"{phrases.figure(auc, model.estimate(auc))}). {_other_threshold(case, model)}.",
            )
        elif case.standings.barriers.get(model) == "no skill":
            yield Finding(
                "no-skill",
                model.name,
                f"{model.name} does no better than a trivial model.",
                f"{_why_no_skill(case, model)} Check its training and its file.",
            )


def _other_threshold(case: Case, model: Contender) -> str:
    if case.setting.task != "binary":
        return "Try class weights"
    if any(point.origin == "config" for point in model.points.values()):
        return "Change its `threshold`, or have one chosen with `threshold_for` instead"
    if case.config.costs:
        return "At these `costs`, the cheapest threshold is close to a constant answer"
    return "Try another target" if case.config.threshold_for else "Try `threshold_for`"


def _why_no_skill(case: Case, model: Contender) -> str:
    if case.standings.skills[model] == "constant":
        return "It gives every row the same answer."
    # Labels tuned on the test rows can pass where the scores behind them fail.
    tuned = any(tuning.on_test_rows for tuning in model.tunings.values())
    asks_scores = tuned or case.standings.choice.deciding.uses_scores
    by_scores = asks_scores and skill_of_scores(model) == "no"
    metric = resolve("roc_auc" if by_scores else "balanced_accuracy", case.setting)
    value = phrases.with_interval(metric, model.estimate(metric), model.sample.level)
    return f"Its {phrases.spoken(metric)} is {value}, not clearly above chance."


def odd_labels(case: Case) -> Iterator[Finding]:
    for model in filter(lambda model: model.can(Labels()), case.models):
        tally = model.labels
        never = np.flatnonzero((tally.actual > 0) & (tally.predicted == 0)).tolist()
        if len(never):
            effect = "Precision there is undefined"
            if case.setting.task == "multiclass":
                effect += ", and counts as 0 in averages over classes"
            yield Finding(
                "class-never-predicted",
                model.name,
                f"{model.name} never predicts {join(map(case.label, never), 'or', most=4)}.",
                f"That leaves {counted(tally.actual[never].sum(), 'row')} missed. {effect}. Check "
                f"its {'threshold' if case.setting.task == 'binary' else 'class weights'} and its "
                "training data.",
            )
        strays = [label for label in case.predictions.unknown_classes if tally.predicted[label]]
        if strays:
            yield Finding(
                "unknown-label",
                model.name,
                f"{model.name} predicts {join(map(case.label, strays), most=4)}, which never "
                f"{agree(strays, 'occurs', 'occur')} in the actual values.",
                f"It does so on {counted(tally.predicted[strays].sum(), 'row')}, counted as wrong. "
                "Correct the spelling or, if it is a real class, list it in `labels`.",
            )


def odd_scores(case: Case) -> Iterator[Finding]:
    auc = resolve("roc_auc", case.setting)
    for model in case.models:
        rows = model.sample.size
        estimate = model.estimate(auc) if model.can(Ranking()) else None
        if (
            estimate
            and estimate.value is not None
            and _clearly_below_half(model, estimate.value, estimate.high)
        ):
            meaning = "Check which class each score column is for"
            if case.setting.task == "binary":
                positive = case.label(case.setting.positive)
                meaning = f"A higher score must mean {positive}: check `positive` and the column"
            yield Finding(
                "scores-inverted",
                model.name,
                f"The scores of {model.name} point the wrong way.",
                f"Its ROC AUC is {phrases.figure(auc, estimate)}, below the 0.5 of a coin toss. "
                f"{meaning}.",
            )
        varied = model.can(Labels()) and np.count_nonzero(model.labels.actual) > 1
        if rows < ROWS_TO_SUSPECT_PERFECTION:
            continue
        if varied and errors(model) < 1e-9:
            headline = f"{model.name} gets all {counted(rows, 'row')} right."
            yield Finding("suspiciously-perfect", model.name, headline, LEAK)
        elif estimate and estimate.value == 1 and model.rows_behind(auc) >= 10:
            headline = f"The scores of {model.name} separate all {counted(rows, 'row')} perfectly."
            yield Finding("suspiciously-perfect", model.name, headline, LEAK)


def _clearly_below_half(model: Contender, value: float, high: float | None) -> bool:
    return high < 0.5 if high is not None else value == 0 and model.sample.blocks >= 10


def miscalibrated(case: Case) -> Iterator[Finding]:
    ece = CATALOGUE["ece"]
    for model in filter(lambda model: model.can(Reliability()), case.models):
        gap = model.estimate(ece).value
        if gap is None or gap <= LARGE_CALIBRATION_ERROR:
            continue
        run = model.runs[model.typical_run(ece)]
        tallied = run.tally(Reliability())
        tally, blocks = tallied.total, tallied.blocks
        used = tally.rows > 0
        stated = tally.promised[used] / tally.rows[used]
        variance = np.maximum(tally.rows[used] * stated * (1 - stated), 0.25)
        if not run.sample.independent:
            variance = np.maximum(
                variance, (blocks.seen - blocks.promised)[:, used].var(0) * run.sample.blocks
            )
        surprise = (tally.seen - tally.promised)[used] ** 2 / variance
        if chdtrc(used.sum(), surprise.sum()) < UNLIKELY:
            worst = int(np.abs(tally.seen - tally.promised)[used].argmax())
            observed = (tally.seen[used] / tally.rows[used])[worst]
            outcome = (
                f"are {case.label(case.setting.positive)}"
                if case.setting.task == "binary"
                else "are right"
            )
            yield Finding(
                "miscalibrated",
                model.name,
                f"The probabilities of {model.name} are off by {number(gap * 100, 1)} points "
                "on average.",
                f"Of the rows where it says about {percent(stated[worst])}, {percent(observed)} "
                f"{outcome}. Recalibrate it before reading its scores as chances.",
            )


def _is_ruled_out(batch: Batch) -> Array:
    return probability_of_actual(batch) < EPSILON


RULED_OUT = Loss(_is_ruled_out, needs_probabilities)


def probabilities_clipped(case: Case) -> Iterator[Finding]:
    log_loss = CATALOGUE["log_loss"]
    if log_loss not in case.standings.choice.shown:
        return
    for model in filter(lambda model: model.can(log_loss.recipe), case.models):
        rows = max(float(run.tally(RULED_OUT).total.sums[0]) for run in model.runs.values())
        if rows:
            yield Finding(
                "probabilities-clipped",
                model.name,
                f"{model.name} gives the actual class no chance on {counted(max(rows, 1), 'row')}.",
                "Log loss would be infinite, so it takes that chance as 2e−16. Save probabilities "
                "with more digits, or judge by the Brier score.",
            )


def scores_binned(case: Case) -> Iterator[Finding]:
    binned = [m.first for m in case.models if m.can(Ranking()) and not m.first.in_memory]
    if binned:
        error = max(run.ranking_error for run in binned)
        yield Finding(
            "scores-binned",
            None,
            "Scores were binned to be tallied on the cluster.",
            f"ROC AUC and average precision are within about {error:.1g} of their exact values, "
            "and curves and the split of the Brier score come from the same bins. Counts at a "
            "threshold are exact.",
        )


CHECKS = [no_skill, odd_labels, odd_scores, miscalibrated, probabilities_clipped, scores_binned]
