"""Findings about models that are priced."""

from collections.abc import Iterator

from reportgen.arrays import Array
from reportgen.data import Chunk
from reportgen.evaluation.assessment import Assessment
from reportgen.evaluation.model import EvaluatedModel
from reportgen.findings.check import Found, check
from reportgen.metrics.sums import Mean
from reportgen.tasks.classification import histograms
from reportgen.tasks.classification.scoring import has_scores
from reportgen.tasks.multiclass.errors import bills
from reportgen.tasks.multiclass.metrics.costs import COST_AS_WRITTEN
from reportgen.tasks.multiclass.score_lists import in_tenths
from reportgen.tasks.multiclass.wording import MulticlassWording
from reportgen.text import phrases


def _is_finer_than_tenths(chunk: Chunk) -> Array:
    return ~in_tenths(chunk.output["scores"])


FINER_THAN_TENTHS = Mean(_is_finer_than_tenths, COST_AS_WRITTEN.requires)


def _is_coarse(model: EvaluatedModel) -> bool:
    return not any(run.tally(FINER_THAN_TENTHS).total.sums[0] for run in model.runs.values())


@check(
    "priced-unevenly",
    COST_AS_WRITTEN,
    FINER_THAN_TENTHS,
    histograms.SCORE_RANGE,
    priority=45,
    grave=True,
)
def priced_unevenly(assessment: Assessment, wording: MulticlassWording) -> Iterator[Found]:
    """Models are priced by different rules, or one’s probabilities have a single decimal."""
    priced = [model for model in assessment.ranked if model.name in assessment[bills]]
    cheapest = [model for model in priced if model.can(COST_AS_WRITTEN)]
    fine = [model for model in cheapest if not _is_coarse(model)]
    unit = wording.unit[0]
    for model in priced:
        if model in cheapest and model not in fine:
            yield Found(
                model.name,
                f"The probabilities of {model.name} have only one decimal.",
                "If they were rounded, a small chance of a dear error reads as none, and its "
                "decisions may cost more than they need to.",
                "Save them with more digits.",
                aside=not fine,
            )
        elif model not in cheapest and (cheapest or has_scores(model)):
            why = "It has no class probabilities"
            if has_scores(model):
                why = "Its scores are not probabilities that add up to 1"
            others = (
                f" With {phrases.names(cheapest)}, each {unit} takes its cheapest decision, "
                "which alone can make a gap."
            )
            yield Found(
                model.name,
                f"{model.name} is priced {'by another rule' if cheapest else 'on its labels'}.",
                f"{why}, so its labels are priced as written.{others * bool(cheapest)}",
                "Give every model class probabilities, unrounded, or give none.",
                aside=not cheapest,
            )
