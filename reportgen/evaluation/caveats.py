"""The verdict's closing sentences: at which threshold, who could not lead, and what it covers."""

from functools import partial

from reportgen.config.schema import Config, ThresholdFor
from reportgen.evaluation import phrases
from reportgen.evaluation.contenders import Contender
from reportgen.evaluation.skill import skill_of_scores
from reportgen.evaluation.standings import FEWEST_ROWS_TO_LEAD, Standings
from reportgen.evaluation.thresholds import flag_from
from reportgen.evaluation.trivial import trivial_class, trivial_values
from reportgen.evaluation.tuning import ROUNDING
from reportgen.inference.estimate import Estimate
from reportgen.metrics.catalogue import find, resolve
from reportgen.words import agree, level, quote

CHOSEN_ON = {"validation": ", chosen on validation rows", "test": ", chosen on the test rows"}
BARRIERS = {
    "undefined": "the {metric} cannot be computed",
    "no skill": "not clearly better than a trivial model",
    "misses target": "the {target} target is not {met}",
    "few rows": f"the {{metric}} rests on fewer than {FEWEST_ROWS_TO_LEAD} {{units}}",
    "skill unsure": "too few {evidence} to show any skill",
}


def operating_point(config: Config, standings: Standings) -> str | None:
    model, aim = standings.leader, config.threshold_for
    if model is None:
        return None
    point = next(iter(model.points.values()))
    if point.threshold is None or point.origin in (None, "default"):
        return None
    if len(model.runs) > 1 and point.origin != "config":
        return f"Each run of {model.name} has its own threshold, chosen on the test rows."
    opening = f"Run {model.name}" if len(standings.best) == 1 else f"{model.name} operates"
    sentence = f"{opening} at threshold {point.threshold.text}{CHOSEN_ON.get(point.origin, '')}."
    if aim is None:
        return sentence
    metric, confidence = find(aim.metric), f"{level(config.confidence_level)} confidence"
    estimate = model.estimate(metric)
    short = estimate.value is not None and estimate.value < aim.target * ROUNDING
    reached = phrases.beside_target(metric, estimate, aim.target * ROUNDING)
    sentence += (
        f" Its {aim.metric} on the test rows is {reached}, "
        f"{'short of the' if short else 'for a'} target of {aim.target:g}."
    )
    at_safe = at_safe_threshold(model)
    if point.safe is None or at_safe is None:
        return sentence
    if falls_short(at_safe[aim.metric], aim):
        return (
            f"{sentence} The validation and test rows disagree, so no threshold is sure to meet it."
        )
    if aim.guarantee and point.origin != "config":
        return f"{sentence} On new rows, that threshold meets the target with {confidence}."
    other = find("precision" if aim.metric == "recall" else "recall")
    return (
        f"{sentence} To meet it on new rows with {confidence}, use {point.safe.text}, where its "
        f"{other.name} is {phrases.figure(other, at_safe[other.name])}."
    )


def at_safe_threshold(model: Contender) -> dict[str, Estimate] | None:
    """Recall and precision on the test rows."""
    safe = next(iter(model.points.values())).safe
    if safe is None or len(model.runs) > 1:
        return None
    there = Contender(model.name, {"": model.first.predicting(partial(flag_from, safe.value))})
    return {name: there.estimate(find(name)) for name in ("recall", "precision")}


def falls_short(estimate: Estimate, aim: ThresholdFor) -> bool:
    return estimate.high is not None and estimate.high < aim.target


def dearer_than_a_constant(standings: Standings, classes: tuple[str, ...]) -> str | None:
    model, metric = standings.leader, standings.choice.deciding
    if model is None or metric.name != "expected_cost":
        return None
    constant = trivial_values(model, (metric,), scored=False)[metric.name]
    if (constant.value or 0) >= (model.estimate(metric).value or 0):
        return None
    return (
        f"Always answering {quote(classes[trivial_class(model.first)])} would cost less than "
        f"{model.name}: {phrases.figure(metric, constant)} a row."
    )


def only_the_threshold(config: Config, standings: Standings) -> str | None:
    """A lead in recall or precision that a loss in the other paid for may be no better model."""
    leader, guard = standings.leader, standings.choice.guard
    if leader is None or guard is None or len(standings.best) > 1 or config.threshold_for:
        return None
    if leader.first.setting.task != "binary":
        return None
    ranking, judge = resolve("average_precision", leader.first.setting), standings.judge
    alike = [
        other
        for other in standings.guard_losses(leader)
        if judge.gain(leader, other, ranking).width and not judge.beats(leader, other, ranking)
    ]
    if not alike:
        return None
    return (
        f"The scores of {leader.name} do not rank rows clearly better than those of "
        f"{phrases.names(alike, 'or')}, so its lead may come from the threshold alone. Set "
        f"`threshold_for` to compare them at one {standings.choice.deciding.name.split('_')[0]}."
    )


def wasted_scores(standings: Standings) -> str | None:
    """Where no model may lead, that another threshold could change this."""
    models = [model for model in standings.ranked if wastes_its_scores(standings, model)]
    if standings.leader or not models:
        return None
    return f"The scores of {phrases.names(models)} do have skill: the threshold wastes it."


def wastes_its_scores(standings: Standings, model: Contender) -> bool:
    return standings.barriers.get(model) == "no skill" and skill_of_scores(model) == "yes"


def barred(config: Config, standings: Standings) -> str | None:
    aim = config.threshold_for
    target = {"target": aim and aim.metric, "met": "guaranteed" if aim and aim.guarantee else "met"}
    if standings.outcome == "single-model" and "misses target" in standings.barriers.values():
        return BARRIERS["misses target"].format(**target).capitalize() + "."
    if standings.outcome in ("single-model", "no-skill"):
        return None
    sentences = []
    for barrier, template in BARRIERS.items():
        if models := [m for m in standings.ranked if standings.barriers.get(m) == barrier]:
            why = template.format(
                metric=phrases.spoken(standings.choice.deciding),
                evidence=evidence_of(models[0]),
                units="rows" if models[0].sample.rows.group is None else "groups",
                **target,
            )
            reasons = {model.estimate(standings.choice.deciding).reason for model in models}
            if barrier == "undefined" and len(reasons) == 1 and standings.leader:
                why += f" ({reasons.pop()})"
            sentences.append(f"{phrases.names(models)} cannot lead: {why}.")
    return " ".join(sentences)


def evidence_of(model: Contender) -> str:
    """What there must be more of for its intervals to narrow."""
    if model.folds:
        return "folds"
    units = "rows" if model.sample.rows.group is None else "groups"
    return f"{units} or seeds" if len(model.runs) > 1 else units


def scope(standings: Standings) -> str | None:
    models = standings.models
    if not models:
        return "Give each model’s predictions with `file` to learn whether a difference is real."
    sentences = []
    if any(len(model.runs) > 1 for model in models):
        sentences.append(
            "This verdict is about the training recipes, not one trained model: figures and "
            "counts are means over seeds, and intervals include the spread between seeds."
        )
        if once := [model for model in models if len(model.runs) == 1]:
            sentences.append(
                f"{phrases.names(once)} {agree(once, 'has', 'have')} one run, which is taken to "
                "vary as much as a rival’s."
            )
    if folds := models[0].folds:
        sentences.append(
            f"Figures are means over {len(folds)} folds, so this verdict is about the training "
            "recipes. Counts are totals over all folds."
        )
    if any(model.sample is not models[0].sample for model in models):
        sentences.append(
            "The models are not compared row by row, so a gap is fair only if their test rows "
            "come from the same population."
        )
    if models[0].sample.rows.weight is not None:
        sentences.append("Figures and counts are weighted.")
    if standings.entered > len(models):
        sentences.append(
            "Models that have only reported figures take no part in this verdict. Those figures "
            f"may come from other rows{_other_averaging(standings)}."
        )
    return " ".join(sentences)


def _other_averaging(standings: Standings) -> str:
    """Files say `recall` for the positive class's, the macro and the weighted figure alike."""
    setting = standings.examiner.setting
    if setting.task == "regression":
        return ""
    if setting.positive is None:
        return ", or average over the classes in another way"
    return ", or be averages over both classes"
