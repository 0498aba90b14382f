"""The methods that this report used, in a few sentences."""

from reportgen.evaluation.results import Evaluation
from reportgen.words import join, level

NAMES = {
    "wilson": "Wilson’s score interval",
    "tango": "Tango’s paired score interval",
    "newcombe": "Newcombe’s interval",
    "delong": "DeLong’s method",
    "jackknife": "a jackknife over blocks of rows",
    "bootstrap": "a percentile bootstrap",
    "rule-of-three": "the rule of three, where all rows agree",
    "nadeau-bengio": "the spread between folds, with Nadeau and Bengio’s correction",
    "satterthwaite": "the variance over rows plus that between seeds, with Satterthwaite’s t",
}


def methods(evaluation: Evaluation) -> list[str]:
    config = evaluation.config
    if evaluation.rows is None:
        return ["The figures are as their files report them. Nothing was computed or checked."]
    used = {own.method for model in evaluation.models for own in model.metrics.values()}
    used |= {comparison.difference.method for comparison in evaluation.comparisons}
    named = join((name for method, name in NAMES.items() if method in used), most=len(NAMES))
    sentences = []
    if named:
        sentences.append(
            f"Intervals are at {level(config.confidence_level)} and use {named}; report.json names "
            "each one’s method. They show the luck of the test rows, not a change in the data "
            "after release."
        )
    if evaluation.design.grouped:
        sentences.append(
            "Whole groups are left out or resampled, since their rows are not independent."
        )
    if not evaluation.joined:
        sentences.append(
            "The rows were tallied in parts, with Dask, and never joined. So differences are "
            "paired by blocks of rows, and the input files were not hashed."
        )
    if "bootstrap" in used:
        sentences.append(
            f"The bootstrap has {evaluation.resamples:,} resamples (seed "
            f"{config.seed}). A tuned threshold is chosen again in each, so that its noise counts."
        )
    if evaluation.comparisons:
        sentences.append(
            "“Clearly” means that the interval of a difference excludes zero. The verdict also "
            "corrects for the number of models (Bonferroni and Holm); the marks in tables do not."
        )
    if evaluation.slices:
        sentences.append(
            "Slices keep the overall threshold. One is pointed out only if it passes Benjamini "
            "and Hochberg’s correction across all slices."
        )
    return sentences
