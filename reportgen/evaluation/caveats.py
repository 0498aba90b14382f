"""The verdict's closing sentences: at which threshold, who could not lead, and what it covers."""

from reportgen.config.schema import Config
from reportgen.evaluation import phrases
from reportgen.evaluation.standings import FEWEST_ROWS_TO_LEAD, Standings
from reportgen.metrics.catalogue import find
from reportgen.words import level

CHOSEN_ON = {"validation": ", chosen on validation rows", "test": ", chosen on the test rows"}
BARRIERS = {
    "undefined": "the {metric} cannot be computed",
    "no skill": "not clearly better than a trivial model",
    "misses target": "the {target} target is not met",
    "few rows": f"the {{metric}} rests on fewer than {FEWEST_ROWS_TO_LEAD} {{units}}",
    "skill unsure": "too few rows to show any skill",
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
    reached = phrases.figure(metric, model.estimate(metric))
    sentence += f" Its {aim.metric} on the test rows is {reached}, for a target of {aim.target:g}."
    if aim.guarantee and point.origin != "config":
        return f"{sentence} That threshold meets the target with {confidence}."
    if point.safe:
        return f"{sentence} To meet the target with {confidence}, use {point.safe.text}."
    return sentence


def barred(config: Config, standings: Standings) -> str | None:
    if standings.outcome in ("single-model", "no-skill"):
        return None
    sentences = []
    for barrier, template in BARRIERS.items():
        if models := [m for m in standings.ranked if standings.barriers.get(m) == barrier]:
            why = template.format(
                metric=phrases.spoken(standings.choice.deciding),
                target=config.threshold_for and config.threshold_for.metric,
                units="rows" if models[0].sample.rows.group is None else "groups",
            )
            sentences.append(f"{phrases.names(models)} cannot lead: {why}.")
    return " ".join(sentences)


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
    if folds := models[0].folds:
        sentences.append(
            f"Figures are means over {len(folds)} folds, so this verdict is about the training "
            "recipes. Counts are totals over all folds."
        )
    if models[0].sample.rows.weight is not None:
        sentences.append("Figures and counts are weighted.")
    if standings.entered > len(models):
        sentences.append("Models that have only reported figures take no part in this verdict.")
    return " ".join(sentences)
