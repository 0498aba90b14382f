"""Findings about the labels of the test rows, and about each model's labels and scores."""

from collections.abc import Iterator

import numpy as np

from reportgen.evaluation.assessment import Assessment
from reportgen.findings import check as shared
from reportgen.findings.check import Found, check
from reportgen.findings.data import LEAK, TOO_GOOD, least_tested
from reportgen.tasks.classification.checks import (
    NOTABLE_SHARE,
    ROWS_TO_SUSPECT_PERFECTION,
)
from reportgen.tasks.multilabel.analyses import label_changes, label_details
from reportgen.tasks.multilabel.metrics import BALANCED_ACCURACY, HAMMING_LOSS, ROC_AUC, unit_sizes
from reportgen.tasks.multilabel.scoring import above_chance
from reportgen.tasks.multilabel.tallies import EACH_LABEL, SETS, sets_of, support_of
from reportgen.tasks.multilabel.wording import MultilabelWording
from reportgen.text import phrases
from reportgen.words import agree, counted, whole

FEW_ROWS = 10
# A label's figure is biased by about one over its rows, and a mean over labels keeps that bias
# while its interval shrinks. Past this sum of those inverses, the bias shows.
MOST_RARITY = 1


@check("scores-inverted", ROC_AUC, priority=10, grave=True)
def scores_inverted(assessment: Assessment, wording: MultilabelWording) -> Iterator[Found]:
    for model in assessment.ranked:
        each = assessment[label_details][model.name].estimates.get("roc_auc", [])
        enough = support_of(model.first) >= FEW_ROWS
        # Well below one half, since some of many useless labels fall just under it.
        low = [at for at, auc in enumerate(each) if enough[at] and (auc.high or 1) < 0.3]
        if low or (model.estimate(ROC_AUC).high or 1) < 0.5:
            which = f" for {wording.labels(low)}" if low else ""
            yield Found(
                model.name,
                f"The scores of {model.name} point the wrong way{which}.",
                "Their ROC AUC is below the 0.5 of a coin toss.",
                "Check which label each score is for.",
            )


@shared.check_perfection(SETS, ROC_AUC)
def suspiciously_perfect(assessment: Assessment, wording: MultilabelWording) -> Iterator[Found]:
    for model in assessment.ranked:
        if model.rows < ROWS_TO_SUSPECT_PERFECTION:
            continue
        rows = counted(model.rows, *wording.unit)
        if model.can(SETS) and HAMMING_LOSS.compute(sets_of(model)) == 0:
            yield Found(model.name, f"{model.name} gets all {rows} right.", TOO_GOOD, LEAK)
        elif model.estimate(ROC_AUC).value == 1:
            headline = f"The scores of {model.name} separate all {rows} perfectly."
            yield Found(model.name, headline, TOO_GOOD, LEAK)


@check("label-copied", SETS, priority=36)
def label_copied(assessment: Assessment, wording: MultilabelWording) -> Iterator[Found]:
    """No model errs on some label, which may be a feature that was copied."""
    tallies = [sets_of(model) for model in assessment.ranked if model.can(SETS)]
    if assessment.config.labels or not tallies:
        return
    if assessment.ranked[0].rows < ROWS_TO_SUSPECT_PERFECTION:
        return
    each = [tally.each_class() for tally in tallies]
    flawless = np.all([own.fp + own.fn == 0 for own in each], axis=0)
    rows = np.minimum(each[0].tp, each[0].tn) / unit_sizes(assessment.ranked[0].first)
    if not flawless.all() and (copied := np.flatnonzero(flawless & (rows >= FEW_ROWS)).tolist()):
        yield Found(
            None,
            f"No model makes any error on {wording.labels(copied, 'or')}.",
            "A feature that was copied beside the predictions would look so, and would flatter "
            "every figure.",
            "List the real labels in `labels`.",
        )


@shared.check_skill(ROC_AUC, BALANCED_ACCURACY)
def no_skill(assessment: Assessment, wording: MultilabelWording) -> Iterator[Found]:
    board = assessment.leaderboard
    for model in assessment.ranked:
        if board.disqualified.get(model) != "no skill":
            continue
        if model.can(EACH_LABEL) and above_chance(model, ROC_AUC) == "yes":
            auc = phrases.value(ROC_AUC, model.estimate(ROC_AUC))
            yield Found(
                model.name,
                f"The threshold of {model.name} wastes its skill.",
                "Its labels are not clearly better than chance, yet its scores are "
                f"(ROC AUC {auc}).",
                "Give it another `threshold`.",
            )
            continue
        why = "What it says of a row is not clearly related to the labels that the row has."
        if board.skills[model] == "constant":
            why = "It gives every row the same answer."
        headline = f"{model.name} does no better than a trivial model."
        yield Found(model.name, headline, why, "Check its training and its file.")


@check("unknown-label", SETS, priority=70)
def unknown_label(assessment: Assessment, wording: MultilabelWording) -> Iterator[Found]:
    known = assessment.setting.known
    for model in filter(lambda model: model.can(SETS), assessment.ranked):
        predicted = sets_of(model).predicted[known:]
        if strays := (known + np.flatnonzero(predicted)).tolist():
            yield Found(
                model.name,
                f"{model.name} predicts {wording.labels(strays)}, which never "
                f"{agree(strays, 'occurs', 'occur')} in the actual values.",
                f"It does so {counted(predicted.sum(), 'time')}. Micro averages count that as "
                "wrong, and macro averages leave it out.",
                "Correct the spelling or, if it is a real label, list it in `labels`.",
                aside=predicted.sum() < NOTABLE_SHARE * sets_of(model).predicted.sum(),
            )


@shared.check_test_size(HAMMING_LOSS)
def rare_labels(assessment: Assessment, wording: MultilabelWording) -> Iterator[Found]:
    run, units = least_tested(assessment).first, wording.unit[1]
    rows = support_of(run) / unit_sizes(run)
    rare = np.flatnonzero((rows > 0) & (rows < FEW_ROWS - 1e-9)).tolist()
    aside = assessment.choice.deciding.average not in ("macro", "weighted")
    if (1 / rows[rows > 0]).sum() > MOST_RARITY:
        typical, labels = np.median(rows[rows > 0]), counted((rows > 0).sum(), "label")
        yield Found(
            None,
            f"Many labels are rare: half of the {labels} have at most {whole(typical)} {units}.",
            "Macro and weighted averages may then be off by more than their intervals show. Micro "
            "averages are not.",
            f"Test on more {units}, or decide by a micro average.",
            aside,
        )
    elif rare:
        yield Found(
            None,
            f"Fewer than {FEW_ROWS} {units} have {wording.labels(rare, 'or')}.",
            "A macro average counts such a label as much as any other, so one error moves it.",
            f"Test on more {units} that have {agree(rare, 'it', 'them')}.",
            aside,
        )


@check("label-regression", priority=35)
def label_regression(assessment: Assessment, wording: MultilabelWording) -> Iterator[Found]:
    """The model under review is clearly worse on some labels, and not overall."""
    board, reviewed = assessment.leaderboard, assessment.under_review
    changed = assessment[label_changes].get(reviewed.name) if reviewed else None
    if not (reviewed and board.baseline and changed and changed.lost):
        return
    # A model that is worse overall is expected to be worse on its labels.
    if not board.comparator.beats(board.baseline, reviewed, board.choice.deciding):
        metric, worst = changed.metric, changed.lost[0]
        gap = phrases.compared(metric, changed.differences[worst], reviewed.level)
        yield Found(
            reviewed.name,
            f"{reviewed.name} is clearly worse than {board.baseline.name} on "
            f"{wording.labels(changed.lost)}.",
            f"On {wording.labels([worst])} its {phrases.spoken(metric)} is {gap}.",
        )


@check("class-never-predicted", SETS, priority=120)
def label_never_predicted(assessment: Assessment, wording: MultilabelWording) -> Iterator[Found]:
    for model in filter(lambda model: model.can(SETS), assessment.ranked):
        tally = sets_of(model)
        never = np.flatnonzero((tally.actual > 0) & (tally.predicted == 0))
        if commonest := never[np.argsort(-tally.actual[never], kind="stable")].tolist():
            yield Found(
                model.name,
                f"{model.name} never predicts {wording.labels(commonest, 'or')}.",
                f"That leaves {counted(tally.actual[never].sum(), 'actual label')} missed.",
                "Precision there is undefined, and counts as 0 in averages over labels. Check its "
                "threshold and its training data.",
            )
