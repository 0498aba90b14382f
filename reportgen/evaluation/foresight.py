"""The tallies that pictures and findings will ask for, so that one pass can fill them all."""

from reportgen.evaluation import calibration, curves, residuals
from reportgen.evaluation.findings.classifiers import RULED_OUT
from reportgen.evaluation.runs import Run
from reportgen.metrics.catalogue import CATALOGUE
from reportgen.metrics.distributions import Pairs, Support
from reportgen.metrics.labels import Labels
from reportgen.metrics.probabilities import Reliability
from reportgen.metrics.ranking import Ranking
from reportgen.metrics.regression import ErrorSizes, actual
from reportgen.metrics.sums import Loss
from reportgen.metrics.tally import Recipe


def foreseen(run: Run) -> list[Recipe]:
    """One that is missing here costs a cluster another pass, and changes no figure."""
    if run.in_memory:
        # Findings are made one after another, and these are then filled in threads beforehand.
        return [ErrorSizes()] if run.setting.task == "regression" else [Reliability(), RULED_OUT]
    if run.setting.task == "regression":
        usual = [CATALOGUE[name].recipe for name in ("mse", "mae", "bias", "r2")]
        return [*usual, Loss(actual), residuals.trend_recipe(run), residuals.squares_recipe(run)]
    recipes: list[Recipe] = [Support(), Labels(), Pairs(), curves.ranking_of(run), RULED_OUT]
    if run.can(Reliability()):
        recipes += [Reliability(), calibration.diagram_ranking(run), calibration.BRIER.recipe]
    if run.setting.task == "binary" and run.can(Ranking()):
        recipes.append(curves.score_grid(run))
    return recipes
