"""Findings about a classifier's labels and scores, and about the classes of the test rows."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.special import chdtrc

from reportgen.arrays import Array, count_codes
from reportgen.data import Accumulator, Additive, Chunk, FromSample, Sample
from reportgen.evaluation.assessment import Assessment
from reportgen.evaluation.model import EvaluatedModel
from reportgen.findings import check as shared
from reportgen.findings.check import Found, check
from reportgen.findings.data import LEAK, TOO_GOOD, TOO_NARROW, least_tested
from reportgen.inference.proportions import normal_p
from reportgen.tasks.classification import tallies
from reportgen.tasks.classification.analyses import changes
from reportgen.tasks.classification.classes import classes_of
from reportgen.tasks.classification.metrics import BALANCED_ACCURACY, ECE, METRIC, ROC_AUC
from reportgen.tasks.classification.metrics.scores import EPSILON, RELIABILITY
from reportgen.tasks.classification.scoring import ClassScorer, has_scores, skill_of_scores
from reportgen.tasks.classification.wording import ClassWording
from reportgen.text import phrases
from reportgen.words import agree, counted, join, number, percent, whole

IMBALANCE = 4
FEWEST_NEW_ERRORS = 10
NOTABLE_SHARE = 0.02
ROWS_TO_SUSPECT_PERFECTION = 100
LARGE_CALIBRATION_ERROR = 0.05
UNLIKELY = 0.01
# With edges at k of a class's scores, average precision is off by up to about this over k.
ERROR_BY_EDGES = 2
LEAST_ERROR = 1e-4


@shared.check_skill(ROC_AUC, BALANCED_ACCURACY)
def no_skill(assessment: Assessment, wording: ClassWording) -> Iterator[Found]:
    """A model is not clearly better than a trivial one, or its threshold wastes the skill of its
    scores, or one decision for all rows would cost less.
    """
    for model in assessment.ranked:
        if why := wording.why_too_dear(model):
            headline = f"{model.name} costs more than using no model."
            advice = f"Check the `costs`, and its {wording.source_of_decisions}."
            yield Found(model.name, headline, why, advice)
        elif wording.wastes_its_scores(model):
            auc = ROC_AUC.resolved(wording.classes)
            yield Found(
                model.name,
                f"The threshold of {model.name} wastes its skill.",
                f"Its labels are not clearly better than chance, yet its scores are (ROC AUC "
                f"{phrases.value(auc, model.estimate(auc))}).",
                f"{wording.how_to_use_skill(model)}.",
            )
        elif assessment.leaderboard.disqualified.get(model) == "no skill":
            headline = f"{model.name} does no better than a trivial model."
            advice = "Check its training and its file."
            yield Found(model.name, headline, _why_no_skill(assessment, model), advice)


def _why_no_skill(assessment: Assessment, model: EvaluatedModel) -> str:
    if assessment.leaderboard.skills[model] == "constant":
        return "It gives every row the same answer."
    assert isinstance(assessment.scorer, ClassScorer)
    # Labels tuned on the test rows can pass where the scores behind them fail.
    asks_scores = model.tuned_on_test_rows or assessment.choice.deciding.uses_scores
    by_scores = asks_scores and skill_of_scores(model) == "no"
    metric = (ROC_AUC if by_scores else assessment.scorer.skill_metric).resolved(assessment.setting)
    value = phrases.with_interval(metric, model.estimate(metric), model.test_set.confidence_level)
    return f"Its {phrases.spoken(metric)} is {value}, not clearly above chance."


@check("class-never-predicted", tallies.LABELS, priority=120)
def class_never_predicted(assessment: Assessment, wording: ClassWording) -> Iterator[Found]:
    """A model never predicts a class that occurs."""
    for model in filter(lambda model: model.can(tallies.LABELS), assessment.ranked):
        tally = tallies.labels_of(model)
        if never := np.flatnonzero((tally.actual > 0) & (tally.predicted == 0)).tolist():
            labels = join(map(wording.classes.label, never), "or", 4)
            missed = counted(tally.actual[never].sum(), *assessment.config.unit)
            headline, detail = (
                f"{model.name} never predicts {labels}.",
                f"That leaves {missed} missed{' or handed over' * assessment.config.may_abstain}.",
            )
            yield Found(model.name, headline, detail, wording.advice_if_never_predicted(model))


@check("unknown-label", tallies.LABELS, priority=70)
def unknown_label(assessment: Assessment, wording: ClassWording) -> Iterator[Found]:
    """A model predicts a label that is neither among the actual values nor in `labels`."""
    for model in filter(lambda model: model.can(tallies.LABELS), assessment.ranked):
        predicted, classes = tallies.labels_of(model).predicted, wording.classes
        if strays := [at for at in classes.unknown if predicted[at] and at != classes.abstain]:
            yield Found(
                model.name,
                f"{model.name} predicts {join(map(classes.label, strays), most=4)}, which never "
                f"{agree(strays, 'occurs', 'occur')} in the actual values.",
                f"It does so on {counted(predicted[strays].sum(), *assessment.config.unit)}, "
                "counted as wrong.",
                "Correct the spelling or, if it is a real class, list it in `labels`."
                + " To hand a row over, write “abstain”." * assessment.config.may_abstain,
            )


@check("class-imbalance", tallies.SUPPORT, priority=170)
def class_imbalance(assessment: Assessment, wording: ClassWording) -> Iterator[Found]:
    """The commonest class is at least 4 times the rarest. It is on page one only where accuracy
    decides.
    """
    support = tallies.support_in_production(assessment.ranked[0].first)
    label = wording.classes.label
    commonest, rarest = int(support.argmax()), int(np.where(support > 0, support, np.inf).argmin())
    if support[commonest] >= IMBALANCE * support[rarest]:
        shares = support / support.sum()
        share, (unit, units) = percent(shares[rarest]), assessment.config.unit
        rare = wording.classes.rows_of(rarest, unit)
        headline = "Accuracy hides the rare classes."
        why = f"A model that caught no {rare} would lose only {share} of all {units}."
        if shares[commonest] >= 0.75:
            headline = "Accuracy says little here."
            why = (
                f"A model that always gives one answer is right on {percent(shares[commonest])} "
                f"of the {units}, and catches no {rare} ({share} of all)."
            )
        aside = assessment.choice.deciding.name not in ("accuracy", "error_rate")
        yield Found(None, headline, why, wording.if_imbalanced(label(rarest)), aside)


def _count_unweighted(chunk: Chunk) -> Array:
    return count_codes(chunk.actual, None, chunk.setting.width)


UNWEIGHTED_SUPPORT = Additive(_count_unweighted)


@shared.check_test_size(tallies.SUPPORT, UNWEIGHTED_SUPPORT)
def few_rows_of_a_class(assessment: Assessment, wording: ClassWording) -> Iterator[Found]:
    run, classes = least_tested(assessment).first, wording.classes
    rows = run.tally(UNWEIGHTED_SUPPORT) if assessment.design.weighted else tallies.support_of(run)
    scarce = [
        f"{whole(rows[label])} of {classes.label(label)}"
        for label in np.argsort(rows, kind="stable").tolist()
        if label not in classes.unknown and rows[label] < classes.fewest_rows(label)
    ]
    if scarce:
        headline = f"Few test {assessment.config.unit[1]}: {join(scarce, most=4)}."
        yield Found(None, headline, TOO_NARROW, "Test on more.")


@check("new-errors", tallies.LABELS, priority=140)
def new_errors(assessment: Assessment, wording: ClassWording) -> Iterator[Found]:
    """One of the best models breaks at least 10 rows, and 2%, of a class that the baseline got
    right. The class is the one that `context` calls costly, or else one that clearly got worse.
    """
    board, config, classes = assessment.leaderboard, assessment.config, wording.classes
    if classes.abstain is not None:
        return  # A row that was handed over would count as broken.
    changed = {change.model: change for change in assessment[changes].against_baseline}
    for change in (changed[model.name] for model in board.best if model.name in changed):
        z = (change.broken - change.fixed) / np.sqrt(np.maximum(change.broken + change.fixed, 1))
        worse = int(z.argmax()) if z.max() > 0 and normal_p(z.max()) < 0.01 / len(z) else None
        label = classes.class_at_risk(config.context, board.choice.guard is not None, worse)
        if label is None or board.baseline is None:
            continue
        broken, had_right = change.broken[label], tallies.labels_of(board.baseline).correct[label]
        kind = classes.rows_of(label, config.unit[1])
        advice = "Set `examples` to list them."
        if config.examples:
            advice = "The report lists examples under “What changed”."
        if broken >= max(FEWEST_NEW_ERRORS, NOTABLE_SHARE * had_right):
            yield Found(
                change.model,
                f"{change.model} gets {whole(broken)} {kind} wrong "
                f"that {change.against} got right.",
                f"That is {percent(broken / had_right)} of the {whole(had_right)} that "
                f"{change.against} got right. It fixes {counted(change.fixed[label], 'other')}.",
                advice,
            )


def _is_inverted(model: EvaluatedModel) -> bool:
    auc = model.estimate(ROC_AUC.resolved(model.first.setting))
    if auc.high is None:
        return auc.value == 0 and model.test_set.blocks >= 10
    return auc.high < 0.5


def _not_inverted(assessment: Assessment, needed: Accumulator[Any]) -> list[EvaluatedModel]:
    """Those with that tally, less any whose inverted scores must be corrected first."""
    return [model for model in assessment.ranked if model.can(needed) and not _is_inverted(model)]


@check("scores-inverted", ROC_AUC, priority=10, grave=True)
def scores_inverted(assessment: Assessment, wording: ClassWording) -> Iterator[Found]:
    """ROC AUC is clearly below 0.5."""
    auc = ROC_AUC.resolved(wording.classes)
    for model in filter(_is_inverted, assessment.ranked):
        yield Found(
            model.name,
            f"The scores of {model.name} point the wrong way.",
            f"Its ROC AUC is {phrases.value(auc, model.estimate(auc))}, below the 0.5 of a coin "
            "toss.",
            f"{wording.if_inverted()}.",
        )


@shared.check_perfection(tallies.LABELS, ROC_AUC)
def suspiciously_perfect(assessment: Assessment, wording: ClassWording) -> Iterator[Found]:
    """Labels or scores are perfect on 100 rows or more, or a regression on 20 or more. The answer
    may have leaked.
    """
    auc = ROC_AUC.resolved(wording.classes)
    for model in assessment.ranked:
        if model.test_set.rows < ROWS_TO_SUSPECT_PERFECTION:
            continue
        rows = counted(model.test_set.rows, *assessment.config.unit)
        varied = model.can(tallies.LABELS) and np.count_nonzero(tallies.labels_of(model).actual) > 1
        if varied and tallies.errors_of(model) < 1e-9:
            yield Found(model.name, f"{model.name} gets all {rows} right.", TOO_GOOD, LEAK)
        elif model.estimate(auc).value == 1 and model.rows_behind(auc) >= 10:
            headline = f"The scores of {model.name} separate all {rows} perfectly."
            yield Found(model.name, headline, TOO_GOOD, LEAK)


@check("miscalibrated", ECE, ROC_AUC, priority=180)
def miscalibrated(assessment: Assessment, wording: ClassWording) -> Iterator[Found]:
    """`ece` is above 0.05, and beyond chance."""
    for model in _not_inverted(assessment, RELIABILITY):
        gap = model.estimate(ECE).value
        if gap is None or gap <= LARGE_CALIBRATION_ERROR:
            continue
        tallied = model.runs[model.median_run(ECE)].tally(RELIABILITY)
        total, blocks, used = tallied.total, tallied.blocks, tallied.total.rows > 0
        rows, promised, seen = total.rows[used], total.promised[used], total.seen[used]
        stated = promised / rows
        variance = np.maximum(rows * stated * (1 - stated), 0.25)
        if not assessment.design.independent or model.first.setting.production:
            by_blocks = (blocks.seen - blocks.promised)[:, used].var(0) * model.test_set.blocks
            variance = np.maximum(variance, by_blocks)
        if chdtrc(used.sum(), ((seen - promised) ** 2 / variance).sum()) < UNLIKELY:
            # The example goes the way that most bins do.
            gaps = seen - promised
            worst = int((gaps * (np.sign(gaps).sum() or gaps.sum() or 1)).argmax())
            yield Found(
                model.name,
                f"The probabilities of {model.name} are off by {number(gap * 100, 1)} points "
                "on average.",
                f"Of the {assessment.config.unit[1]} where it says about {percent(stated[worst])}, "
                f"{percent(seen[worst] / rows[worst])} {wording.forecast_event()}.",
                "Recalibrate it before reading its scores as chances.",
            )


def _rows_ruled_out(chunk: Chunk) -> float:
    ruled_out = classes_of(chunk).probability_of_actual(chunk) < EPSILON
    return float(count_codes(ruled_out.view(np.int8), chunk.weight, 2)[1])


RULED_OUT = Additive(_rows_ruled_out, tallies.needs_probabilities)


@check("probabilities-clipped", RULED_OUT, ROC_AUC, priority=190)
def probabilities_clipped(assessment: Assessment, wording: ClassWording) -> Iterator[Found]:
    """Log loss is shown, and a model gives some actual class no chance."""
    if METRIC["log_loss"] not in assessment.choice.shown:
        return
    for model in _not_inverted(assessment, RULED_OUT):
        if rows := max(run.tally(RULED_OUT) for run in model.runs.values()):
            yield Found(
                model.name,
                f"{model.name} gives the actual class no chance on {counted(max(rows, 1), 'row')}.",
                "Log loss would be infinite, so it takes that chance as 2e−16.",
                "Save probabilities with more digits, or judge by the Brier score.",
            )


def _error_of_bins(sample: Sample) -> float:
    """About how far bins that were planned from this sample may move a ranking metric."""
    used = sample.narrow or sample
    thinned = not sample.complete and np.bincount(used.rows.actual).max() >= used.most
    return max(ERROR_BY_EDGES / used.most, LEAST_ERROR) if thinned else 0


BINNING_ERROR = FromSample(_error_of_bins)


@shared.check_binning(BINNING_ERROR)
def scores_binned(assessment: Assessment, wording: ClassWording) -> Iterator[Found]:
    """Scores were binned on a cluster, so ranking metrics and tuned thresholds are approximate."""
    bounds = (model.first.tally(BINNING_ERROR) for model in filter(has_scores, assessment.models))
    if errors := [bound.value for bound in bounds if bound.value]:
        yield Found(
            None,
            "Scores were binned to be tallied on the cluster.",
            f"ROC AUC and average precision are within about {max(errors):.1g} of their exact "
            "values, and curves and the split of the Brier score come from the same bins. Counts "
            "at a threshold are exact.",
        )
