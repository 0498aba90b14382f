"""Findings about classifiers, and about the classes of the test rows."""

from collections.abc import Iterator

import numpy as np

from reportgen.arrays import Array
from reportgen.data.accumulator import Additive
from reportgen.data.chunk import Chunk
from reportgen.evaluation.assessment import Assessment
from reportgen.evaluation.model import EvaluatedModel
from reportgen.findings.check import Found, check, check_skill, check_test_size
from reportgen.findings.data import TOO_NARROW, least_tested
from reportgen.inference.proportions import normal_p
from reportgen.tasks.classification.analyses.changes import changes
from reportgen.tasks.classification.metrics.counts import LABELS, SUPPORT, labels_of, support_of
from reportgen.tasks.classification.skill import BALANCED_ACCURACY, ROC_AUC, skill_of_scores
from reportgen.tasks.classification.wording import ClassWording
from reportgen.text import phrases
from reportgen.words import agree, counted, join, percent, whole

IMBALANCE = 4
FEWEST_NEW_ERRORS = 10
NOTABLE_SHARE = 0.02


@check_skill(ROC_AUC, BALANCED_ACCURACY)
def no_skill(assessment: Assessment, wording: ClassWording) -> Iterator[Found]:
    for model in assessment.ranked:
        if wording.wastes_its_scores(model):
            auc = ROC_AUC.resolved(wording.classes)
            yield Found(
                model.name,
                f"The threshold of {model.name} wastes its skill.",
                f"Its labels are not clearly better than chance, yet its scores are (ROC AUC "
                f"{phrases.value(auc, model.estimate(auc))}). {wording.how_to_use_skill(model)}.",
            )
        elif assessment.leaderboard.disqualified.get(model) == "no skill":
            yield Found(
                model.name,
                f"{model.name} does no better than a trivial model.",
                f"{_why_no_skill(assessment, model)} Check its training and its file.",
            )


def _why_no_skill(assessment: Assessment, model: EvaluatedModel) -> str:
    if assessment.leaderboard.skills[model] == "constant":
        return "It gives every row the same answer."
    # Labels tuned on the test rows can pass where the scores behind them fail.
    asks_scores = model.tuned_on_test_rows or assessment.choice.deciding.uses_scores
    by_scores = asks_scores and skill_of_scores(model) == "no"
    metric = (ROC_AUC if by_scores else BALANCED_ACCURACY).resolved(assessment.setting)
    value = phrases.with_interval(metric, model.estimate(metric), model.test_set.confidence_level)
    return f"Its {phrases.spoken(metric)} is {value}, not clearly above chance."


@check("class-never-predicted", LABELS, priority=120)
def class_never_predicted(assessment: Assessment, wording: ClassWording) -> Iterator[Found]:
    for model in filter(lambda model: model.can(LABELS), assessment.ranked):
        tally = labels_of(model)
        if never := np.flatnonzero((tally.actual > 0) & (tally.predicted == 0)).tolist():
            missed = counted(tally.actual[never].sum(), "row")
            yield Found(
                model.name,
                f"{model.name} never predicts {join(map(wording.classes.label, never), 'or', 4)}.",
                f"That leaves {missed} missed. {wording.if_never_predicted}",
            )


@check("unknown-label", LABELS, priority=70)
def unknown_label(assessment: Assessment, wording: ClassWording) -> Iterator[Found]:
    for model in filter(lambda model: model.can(LABELS), assessment.ranked):
        predicted, classes = labels_of(model).predicted, wording.classes
        if strays := [label for label in classes.unknown if predicted[label]]:
            yield Found(
                model.name,
                f"{model.name} predicts {join(map(classes.label, strays), most=4)}, which never "
                f"{agree(strays, 'occurs', 'occur')} in the actual values.",
                f"It does so on {counted(predicted[strays].sum(), 'row')}, counted as wrong. "
                "Correct the spelling or, if it is a real class, list it in `labels`.",
            )


@check("class-imbalance", SUPPORT, priority=170)
def class_imbalance(assessment: Assessment, wording: ClassWording) -> Iterator[Found]:
    support, label = support_of(assessment.ranked[0].first), wording.classes.label
    commonest, rarest = int(support.argmax()), int(np.where(support > 0, support, np.inf).argmin())
    if support[commonest] >= IMBALANCE * support[rarest]:
        shares = support / support.sum()
        rare, share = label(rarest), percent(shares[rarest])
        headline = "Accuracy hides the rare classes."
        why = f"A model that caught no {rare} row would lose only {share} of the rows."
        if shares[commonest] >= 0.75:
            headline = "Accuracy says little here."
            why = (
                f"Always answering {label(commonest)} is right on {percent(shares[commonest])}"
                f" of the rows, and catches no {rare} row ({share} of all)."
            )
        yield Found(None, headline, f"{why} {wording.if_imbalanced(rare)}")


def _count_unweighted(chunk: Chunk) -> Array:
    return np.bincount(chunk.actual, minlength=chunk.setting.width)


UNWEIGHTED_SUPPORT = Additive(_count_unweighted)


@check_test_size(SUPPORT, UNWEIGHTED_SUPPORT)
def few_rows_of_a_class(assessment: Assessment, wording: ClassWording) -> Iterator[Found]:
    run, classes = least_tested(assessment).first, wording.classes
    rows = run.tally(UNWEIGHTED_SUPPORT) if assessment.design.weighted else support_of(run)
    scarce = [
        f"{whole(rows[label])} of {classes.label(label)}"
        for label in np.argsort(rows, kind="stable").tolist()
        if label not in classes.unknown and rows[label] < classes.fewest_rows(label)
    ]
    if scarce:
        yield Found(None, f"Few test rows: {join(scarce, most=4)}.", f"{TOO_NARROW} Test on more.")


@check("new-errors", LABELS, priority=140)
def new_errors(assessment: Assessment, wording: ClassWording) -> Iterator[Found]:
    board, config, classes = assessment.leaderboard, assessment.config, wording.classes
    changed = {change.model: change for change in assessment[changes].against_baseline}
    for change in (changed[model.name] for model in board.best if model.name in changed):
        z = (change.broken - change.fixed) / np.sqrt(np.maximum(change.broken + change.fixed, 1))
        worse = int(z.argmax()) if z.max() > 0 and normal_p(z.max()) < 0.01 / len(z) else None
        label = classes.class_at_risk(config.context, board.choice.guard is not None, worse)
        if label is None or board.baseline is None:
            continue
        broken, had_right = change.broken[label], labels_of(board.baseline).correct[label]
        advice = "Set `examples` to list them."
        if config.examples:
            advice = "The report lists examples under “What changed”."
        if broken >= max(FEWEST_NEW_ERRORS, NOTABLE_SHARE * had_right):
            yield Found(
                change.model,
                f"{change.model} gets {whole(broken)} {classes.label(label)} rows wrong "
                f"that {change.against} got right.",
                f"That is {percent(broken / had_right)} of them, and it fixes "
                f"{counted(change.fixed[label], 'other')}. {advice}",
            )
