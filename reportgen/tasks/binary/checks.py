"""Findings about how thresholds were chosen."""

from collections.abc import Iterator

from reportgen.config.thresholds import ThresholdFor
from reportgen.evaluation.assessment import Assessment
from reportgen.findings.check import Found, check, check_test_size
from reportgen.inference.guarantees import rows_needed
from reportgen.tasks.binary.model import (
    BinaryModel,
    OperatingPoint,
    as_binary,
    can_guarantee,
    goal_of,
)
from reportgen.tasks.binary.wording import BinaryWording, falls_short
from reportgen.tasks.classification.metrics import METRIC
from reportgen.tasks.classification.tallies import LABELS, labels_of
from reportgen.text import phrases
from reportgen.words import agree, counted, join, level, percent, whole

NOTABLE_PART = 0.05


def _budget(assessment: Assessment) -> ThresholdFor | None:
    aim = assessment.config.threshold_for
    return aim if aim and aim.flagged else None


@check("threshold-from-test-rows", priority=100)
def from_test_rows(assessment: Assessment, wording: BinaryWording) -> Iterator[Found]:
    """A threshold was chosen without a `validation` file."""
    models, design = list(map(as_binary, assessment.ranked)), assessment.design
    # A budget never looks at which rows are positive.
    if _budget(assessment):
        return
    if tuned := [m.name for m in models if any(p.origin == "test" for p in m.points.values())]:
        # Folds and seeds take no validation file.
        retrained = design.folds or design.seeds > 1
        remedy = "Confirm it on other rows" if retrained else "Give each model a `validation` file"
        whose = "" if len(tuned) == len(models) else f" of {join(tuned, most=4)}"
        yield Found(
            None,
            f"The {agree(tuned, 'threshold', 'thresholds')}{whose} "
            f"{agree(tuned, 'was', 'were')} chosen on the test rows.",
            "Figures at such a threshold tend to be better than new rows will give.",
            f"{remedy}.",
        )


@check("target-unreachable", LABELS, priority=40, grave=True)
def target_unreachable(assessment: Assessment, wording: BinaryWording) -> Iterator[Found]:
    """A model cannot reach, or cannot guarantee, the target of `threshold_for`, or the test rows
    contradict its safe threshold.
    """
    aim = None if _budget(assessment) else assessment.config.threshold_for
    for model in map(as_binary, assessment.ranked):
        if aim and model.misses_target:
            yield Found(model.name, *_shortfall(assessment, model, aim))
        elif aim and (at_safe := model.at_safe_threshold) and falls_short(at_safe[aim.metric], aim):
            confidence = assessment.config.confidence_level
            reached = phrases.with_interval(METRIC[aim.metric], at_safe[aim.metric], confidence)
            yield Found(
                model.name,
                f"The test rows contradict the safe threshold of {model.name}.",
                f"Its {aim.metric} there is {reached}, for a target of {aim.target:g}.",
                "Check that the validation rows are like the test rows, and were not trained on.",
            )


def _shortfall(
    assessment: Assessment, model: BinaryModel, aim: ThresholdFor
) -> tuple[str, str, str]:
    point = next(point for point in model.points.values() if point.shortfall)
    metric, target = METRIC[aim.metric], f"{aim.metric} {aim.target:g}"
    surely = f"{target} with {level(assessment.config.confidence_level)} confidence"
    reached = phrases.beside_target(metric, model.estimate(metric), aim.target)
    headline = f"{model.name} cannot reach {target}."
    if point.shortfall == "out of reach":
        detail = f"Its most precise threshold gives {reached} on the test rows."
        return headline, detail, "Aim lower."
    if point.shortfall == "no guarantee":
        why = _why_no_guarantee(assessment, point, aim)
        return f"No threshold of {model.name} meets {surely}.", *why
    detail = f"Its {aim.metric} is {reached}, and it has no scores to tune on."
    advice = "Save its scores."
    if point.origin == "config":
        headline = f"{model.name} does not reach {target}."
        detail = f"Its own threshold gives {reached}."
        advice = "Remove its `threshold` to have one chosen."
    elif "scores" in model.first.schema:
        positive = assessment.setting.label(assessment.setting.positive)
        detail, advice = f"There is no {positive} row to choose a threshold on.", ""
    if aim.guarantee:
        headline = f"{model.name} is not shown to meet {surely}."
    return headline, detail, advice


@check("budget-not-met", LABELS, priority=41)
def budget_not_met(assessment: Assessment, wording: BinaryWording) -> Iterator[Found]:
    """A model flags more rows than the budget of `threshold_for` allows, or leaves a notable part
    of it unused.
    """
    if (aim := _budget(assessment)) is None:
        return
    for model in map(as_binary, assessment.ranked):
        goal = goal_of(assessment.config, model.first)
        if goal is None or not model.can(LABELS):
            continue
        labels = labels_of(model)
        share, name = float(METRIC["selection_rate"].compute(labels)), model.name
        flags = percent(share) if aim.target < 1 else whole(share * float(labels.rows))
        detail = f"It flags {flags} of the {assessment.config.unit[1]}, for {aim.described}."
        over, under = f"{name} is over the budget.", f"{name} leaves part of the budget unused."
        # Rows flagged at a threshold from other rows vary by about the root of their number.
        allowed, origin = goal.target * float(labels.rows), model.point.origin
        leeway = max(NOTABLE_PART * allowed, 3 * allowed**0.5 if origin == "validation" else 1)
        excess = share * float(labels.rows) - allowed
        if origin not in ("test", "validation"):
            advice = "Remove its `threshold`." if origin == "config" else "Save its scores."
            if model.misses_target or excess < -leeway:
                yield Found(name, over if excess > 0 else under, detail, advice)
        elif excess > leeway:
            yield Found(
                name, over, detail, "Check that the validation rows are like the test rows."
            )
        elif excess < -leeway or model.misses_target:
            why = "Its next scores are tied, and would go over together."
            if origin == "validation":
                why = "Its threshold comes from validation rows."
            yield Found(name, under, f"{detail} {why}", "Save its scores with more digits.")


@check_test_size(priority=93)
def no_safe_threshold(assessment: Assessment, wording: BinaryWording) -> Iterator[Found]:
    aim = assessment.config.threshold_for
    if aim is None:
        return
    unsafe: dict[tuple[str, str], list[str]] = {}
    for model in map(as_binary, assessment.ranked):
        could = model.seeds == 1 and not model.misses_target and can_guarantee(model.first, aim)
        if could and model.point.positives and model.point.safe is None:
            why = _why_no_guarantee(assessment, model.point, aim)
            unsafe.setdefault(why, []).append(model.name)
    for why, names in unsafe.items():
        whose = join(names, "or") if len(names) < 4 else counted(len(names), "model")
        target = f"{aim.metric} {aim.target:g}"
        headline = f"No threshold of {whose} is sure to meet {target} on new rows."
        yield Found(names[0] if len(names) == 1 else None, headline, *why)


def _why_no_guarantee(
    assessment: Assessment, point: OperatingPoint, aim: ThresholdFor
) -> tuple[str, str]:
    if aim.target == 1:
        return "No number of rows can guarantee a target of 1.", "Lower it."
    if aim.metric == "precision":
        return "Too few rows are flagged that precisely.", "Lower the target, or add rows."
    needed = whole(rows_needed(aim.target, 1 - assessment.config.confidence_level))
    positive = assessment.setting.label(assessment.setting.positive)
    return f"Choosing one takes {needed} {positive} rows, not {whole(point.positives)}.", ""
