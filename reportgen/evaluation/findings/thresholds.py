"""Findings about how thresholds were chosen."""

from collections.abc import Iterator

from reportgen.evaluation import phrases
from reportgen.evaluation.caveats import at_safe_threshold, falls_short
from reportgen.evaluation.findings.finding import Case, Finding
from reportgen.evaluation.thresholds import OperatingPoint, can_guarantee
from reportgen.inference.guarantees import rows_needed
from reportgen.metrics.catalogue import find
from reportgen.words import agree, counted, join, level, whole


def from_test_rows(case: Case) -> Iterator[Finding]:
    tuned = [m.name for m in case.models if any(p.origin == "test" for p in m.points.values())]
    if tuned:
        # Folds and seeds take no validation file.
        retrained = any(model.folds or len(model.runs) > 1 for model in case.models)
        remedy = "Confirm it on other rows" if retrained else "Give each model a `validation` file"
        whose = "" if len(tuned) == len(case.models) else f" of {join(tuned, most=4)}"
        yield Finding(
            "threshold-from-test-rows",
            None,
            f"The {agree(tuned, 'threshold', 'thresholds')}{whose} "
            f"{agree(tuned, 'was', 'were')} chosen on the test rows.",
            f"Figures at such a threshold tend to be better than new rows will give. {remedy}.",
        )


def _why_no_guarantee(case: Case, point: OperatingPoint) -> str:
    aim, confidence = case.config.threshold_for, case.config.confidence_level
    assert aim is not None
    if aim.target == 1:
        return "No number of rows can guarantee a target of 1. Lower it."
    if aim.metric == "precision":
        return "Too few rows are flagged that precisely. Lower the target, or add rows."
    needed = whole(rows_needed(aim.target, 1 - confidence))
    rows = f"{case.label(case.setting.positive)} rows"
    return f"Choosing one takes {needed} {rows}, not {whole(point.positives)}."


def targets(case: Case) -> Iterator[Finding]:
    aim = case.config.threshold_for
    if aim is None:
        return
    metric, target = find(aim.metric), f"{aim.metric} {aim.target:g}"
    confidence = level(case.config.confidence_level)
    unsafe: dict[str, list[str]] = {}
    for model in case.models:
        points = list(model.points.values())
        point = next((own for own in points if own.shortfall), points[0])
        reached = phrases.beside_target(metric, model.estimate(metric), aim.target)
        headline = f"{model.name} cannot reach {target}."
        if point.shortfall == "out of reach":
            detail = f"Its most precise threshold gives {reached} on the test rows. Aim lower."
        elif point.shortfall == "no guarantee":
            headline = f"No threshold of {model.name} meets {target} with {confidence} confidence."
            detail = _why_no_guarantee(case, point)
        elif point.shortfall:
            detail = (
                f"Its {aim.metric} is {reached}, and it has no scores to tune on. Save its scores."
            )
            if point.origin == "config":
                headline = f"{model.name} does not reach {target}."
                detail = f"Its own `threshold` gives {reached}. Remove that key to have one chosen."
            elif model.first.batch.scores is not None:
                detail = (
                    f"There is no {case.label(case.setting.positive)} row to choose a threshold on."
                )
            if aim.guarantee:
                headline = (
                    f"{model.name} is not shown to meet {target} with {confidence} confidence."
                )
        elif (at_safe := at_safe_threshold(model)) and falls_short(at_safe[aim.metric], aim):
            headline = f"The test rows contradict the safe threshold of {model.name}."
            reached = phrases.with_interval(metric, at_safe[aim.metric], model.sample.level)
            detail = (
                f"Its {aim.metric} there is {reached}, for a target of {aim.target:g}. Check that "
                "the validation rows are like the test rows, and were not trained on."
            )
        else:
            if (
                point.positives
                and point.safe is None
                and can_guarantee(model.first)
                and len(points) == 1
            ):
                unsafe.setdefault(_why_no_guarantee(case, point), []).append(model.name)
            continue
        yield Finding("target-unreachable", model.name, headline, detail)
    for why, names in unsafe.items():
        whose = join(names, "or") if len(names) < 4 else counted(len(names), "model")
        headline = f"No threshold of {whose} is sure to meet {target} on new rows."
        yield Finding("few-examples", names[0] if len(names) == 1 else None, headline, why)


CHECKS = [from_test_rows, targets]
