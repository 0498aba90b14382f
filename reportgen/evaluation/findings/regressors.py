"""Findings about one regression model."""

from collections.abc import Iterator

import numpy as np

from reportgen.arrays import Array
from reportgen.evaluation import phrases, residuals
from reportgen.evaluation.contenders import Contender
from reportgen.evaluation.curves import preview
from reportgen.evaluation.findings.classifiers import LEAK
from reportgen.evaluation.findings.finding import Case, Finding
from reportgen.evaluation.runs import Run
from reportgen.metrics.catalogue import CATALOGUE
from reportgen.metrics.regression import ErrorSizes, ErrorTally
from reportgen.words import counted, number, percent

RMSE, MAE, BIAS, R2 = (CATALOGUE[name] for name in ("rmse", "mae", "bias", "r2"))
FEWEST_ROWS = 20
NOTABLE_BIAS = 0.2
HIGH_R2 = 0.7
SYSTEMATIC_SHARE = 0.3


def no_skill(case: Case) -> Iterator[Finding]:
    for model in case.models:
        skill, r2 = case.standings.skills[model], model.estimate(R2)
        if skill == "constant":
            why = "It predicts the same value for every row."
        elif skill == "no":
            why = f"Its error is not clearly below a constant’s (R² {phrases.figure(R2, r2)})."
        else:
            continue
        headline = f"{model.name} does no better than a trivial model."
        yield Finding("no-skill", model.name, headline, f"{why} Check its training and its units.")


def suspiciously_perfect(case: Case) -> Iterator[Finding]:
    for model in case.models:
        rows = model.sample.size
        if rows >= FEWEST_ROWS and (model.estimate(R2).value or 0) > 1 - 1e-6:
            headline = f"{model.name} predicts all {counted(rows, 'row')} almost exactly."
            yield Finding("suspiciously-perfect", model.name, headline, LEAK)


def biased(case: Case) -> Iterator[Finding]:
    for model in case.models:
        bias, size = model.estimate(BIAS), model.estimate(RMSE).value
        if not bias.value or not size or abs(bias.value) < NOTABLE_BIAS * size:
            continue
        # Half again the interval's reach keeps chance from raising this on one of many models.
        if bias.width is not None and abs(bias.value) < 0.75 * bias.width:
            continue
        if model.sample.size >= FEWEST_ROWS:
            amount = phrases.with_interval(
                BIAS, bias if bias.value > 0 else -bias, model.sample.level
            )
            yield Finding(
                "biased",
                model.name,
                f"{model.name} predicts too {'high' if bias.value > 0 else 'low'}.",
                f"On average it does so by {amount}, and that adds up in any total. Check for a "
                "shift since training, or a transform that was undone without correction.",
            )


def _largest_first(run: Run) -> tuple[Array, Array]:
    """The rows at each size of error, and its square."""
    if run.in_memory:
        tally: ErrorTally = run.tally(ErrorSizes()).total
        return tally.rows[::-1], tally.sizes[::-1] ** 2
    rows, sums = run.tally(residuals.squares_recipe(run)).total.rows[:, ::-1]
    return rows[rows > 0], sums[rows > 0] / rows[rows > 0]


def outliers_dominate(case: Case) -> Iterator[Finding]:
    for model in case.models:
        rows = model.sample.size
        if rows < FEWEST_ROWS:
            continue
        worst = max(rows // 100, 1)
        counts, squares = _largest_first(model.runs[model.typical_run(RMSE)])
        among_worst = np.diff(np.minimum(np.cumsum(counts), worst), prepend=0)
        total = float(counts @ squares)
        # The worst hundredth of normal errors makes 8% of the total, and one row in 20 up to half.
        if total and (share := float(among_worst @ squares) / total) > (
            0.2 if rows >= 100 else 0.5
        ):
            yield Finding(
                "outliers-dominate",
                model.name,
                f"{counted(worst, 'row makes', 'rows make')} {percent(share)} "
                f"of the squared error of {model.name}.",
                "RMSE, R² and the like hang on a few rows, so their intervals are too narrow. "
                "Judge by MAE, and list the worst rows with `examples`.",
            )


def r2_misleads(case: Case) -> Iterator[Finding]:
    choice = case.standings.choice
    if not any(metric.name in ("r2", "adjusted_r2") for metric in choice.shown):
        return
    if choice.deciding.name in ("r2", "adjusted_r2"):
        leader = case.models[0]
        yield Finding(
            "r2-misleads",
            None,
            "R² does not say how far off a prediction will be.",
            f"It rises with the spread of the target. {leader.name} is off by "
            f"{phrases.figure(MAE, leader.estimate(MAE))} on average: check that this will do.",
        )
    if len({model.entry.transform for model in case.predictions.models if model.runs}) > 1:
        yield Finding(
            "r2-misleads",
            None,
            "The models were fitted on different scales.",
            "The R² that each showed in training cannot be compared. Use the figures here, "
            "which are all in the original units.",
        )
    for model in case.models:
        r2 = model.estimate(R2).value
        if r2 is not None and HIGH_R2 <= r2 <= 1 - 1e-6 and (why := _hidden_by_r2(model, r2)):
            headline = f"The R² of {model.name}, {number(r2, 3)}, flatters it."
            yield Finding("r2-misleads", model.name, headline, why)


def _hidden_by_r2(model: Contender, r2: float) -> str | None:
    run = model.runs[model.typical_run(R2)]
    rows, _, errors = run.tally(residuals.trend_recipe(run)).total.rows
    rmse, used = model.estimate(RMSE).value or 0, rows > 0
    systematic = float((errors[used] ** 2 / rows[used]).sum() / rows.sum()) / rmse**2
    if used.sum() > 2 and systematic > SYSTEMATIC_SHARE + 2 * used.sum() / rows.sum():
        return (
            f"{percent(min(systematic, 1))} of its squared error is systematic: too high or too "
            "low across whole ranges of the prediction. See its residuals."
        )
    low, high = np.quantile(preview(run.batch.actual), [0.25, 0.75])
    if rmse > high - low:
        about = "" if run.in_memory else "about "
        return (
            f"A few far targets inflate it: its RMSE, {number(rmse)}, is wider than the middle "
            f"half of the actual values ({about}{number(low)} to {number(high)}). Judge by MAE."
        )
    return None


def errors_binned(case: Case) -> Iterator[Finding]:
    used = {metric.name for metric in case.standings.choice.shown}
    used |= {requirement.metric for requirement in case.config.require}
    if "median_absolute_error" in used and not case.models[0].first.in_memory:
        yield Finding(
            "scores-binned",
            None,
            "Errors were binned to be tallied on the cluster.",
            "The median error is a close approximation. The other metrics are exact.",
        )


CHECKS = [no_skill, suspiciously_perfect, biased, outliers_dominate, r2_misleads, errors_binned]
