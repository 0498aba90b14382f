"""The verdict's closing sentences: who could not lead, and what the verdict covers."""

from reportgen.data import Design
from reportgen.evaluation.leaderboard import FEWEST_ROWS_TO_LEAD
from reportgen.evaluation.model import EvaluatedModel
from reportgen.text import phrases
from reportgen.text.wording import Wording
from reportgen.words import agree

REASONS = {
    "undefined": "the {metric} cannot be computed",
    "no skill": "not clearly better than a trivial model",
    "misses target": "{missed}",
    "few rows": f"the {{metric}} rests on fewer than {FEWEST_ROWS_TO_LEAD} {{unit}}s",
    "skill unsure": "too few {evidence} to show any skill",
}


def cannot_lead(wording: Wording) -> str | None:
    board, (missed, _) = wording.assessment.leaderboard, wording.missed_target()
    if board.outcome == "single-model" and "misses target" in board.disqualified.values():
        return missed.capitalize() + "."
    if board.outcome in ("single-model", "no-skill"):
        return None
    sentences = []
    for kind, template in REASONS.items():
        if models := [model for model in board.ranked if board.disqualified.get(model) == kind]:
            why = template.format(
                metric=phrases.spoken(board.choice.deciding),
                evidence=evidence_of(models[0]),
                unit=models[0].design.unit,
                missed=missed,
            )
            reasons = {model.estimate(board.choice.deciding).reason for model in models}
            if kind == "undefined" and len(reasons) == 1 and board.leader:
                why += f" ({reasons.pop()})"
            sentences.append(f"{phrases.names(models)} cannot lead: {why}.")
    return " ".join(sentences)


def evidence_of(model: EvaluatedModel) -> str:
    """What there must be more of for its intervals to narrow."""
    if model.design.folds:
        return "folds"
    if model.design.time and not model.design.grouped:
        return "periods"
    return f"{model.design.unit}s{' or seeds' * (model.seeds > 1)}"


def scope(wording: Wording) -> str:
    models, design = wording.assessment.models, wording.assessment.design
    if not models:
        return "Give each model’s predictions with `file` to learn whether a difference is real."
    sentences = []
    if design.seeds > 1:
        sentences.append(
            "This verdict is about the training recipes, not one trained model: figures and "
            "counts are means over seeds, and intervals include the spread between seeds."
        )
        if once := [model for model in models if model.seeds == 1]:
            sentences.append(
                f"{phrases.names(once)} {agree(once, 'has', 'have')} one run, which is taken to "
                "vary as much as a rival’s."
            )
    sentences += _describe_design(
        design, wording.assessment.config.unit[0], any(m.runs for m in models)
    )
    if design.shared:
        sentences.append(
            "Each pair is compared on the rows that it shares, whatever its own figures."
        )
    elif not design.paired:
        sentences.append(
            "The models are not compared row by row, so a gap is fair only if their test rows "
            "come from the same population."
        )
    if design.weighted:
        sentences.append("Figures and counts are weighted.")
    if wording.assessment.leaderboard.entered > len(models):
        sentences.append(
            "Models that have only reported figures take no part in this verdict. Those figures "
            f"may come from other rows{wording.doubt_of_reported()}."
        )
    return " ".join(sentences)


def _describe_design(design: Design, unit: str, counted: bool) -> list[str]:
    """`unit` is the word for one row, and `counted` whether the report has counts of rows."""
    sentences = []
    if design.folds:
        counts = "" if design.repeated or not counted else " Counts are totals over all folds."
        sentences.append(
            f"Figures are means over {len(design.folds)} folds, so this verdict is about the "
            f"training recipes.{counts}"
        )
    if design.repeated:
        times = f"about {design.repeats:.1f}" if design.repeats % 1 else f"{design.repeats:.0f}"
        sentences.append(f"Each {unit} was tested {times} times, and counts once.")
    if design.time:
        sentences.append("Intervals allow for errors that carry over from one period to the next.")
    return sentences
