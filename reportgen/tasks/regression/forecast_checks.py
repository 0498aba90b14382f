"""Findings about quantile forecasts."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from reportgen.arrays import Array
from reportgen.data import Chunk
from reportgen.data.quantiles import levels_in
from reportgen.evaluation.assessment import Assessment
from reportgen.findings.check import Found, check
from reportgen.metrics.sums import Mean
from reportgen.tasks.regression.forecasts import USUAL_COVERAGES, how_it_holds
from reportgen.tasks.regression.quantile_metrics import lacks_quantiles, quantile
from reportgen.tasks.regression.wording import share_held
from reportgen.text.wording import Wording
from reportgen.words import level, percent


def _off(assessment: Assessment, fault: str, effect: str, advice: str) -> Iterator[Found]:
    for model in assessment.ranked:
        if (held := how_it_holds(model)) and held.fault == fault:
            yield Found(
                model.name,
                f"The intervals of {model.name} are too {fault}.",
                f"Its {level(held.stated)} intervals hold {share_held(held)} of the actual "
                f"values, so {effect}.",
                advice,
            )


@check("intervals-too-narrow", *USUAL_COVERAGES, priority=85)
def too_narrow(assessment: Assessment, wording: Wording) -> Iterator[Found]:
    """A forecast’s intervals clearly hold less than they state, and miss over 1.2 times as often as
    they should.
    """
    effect = "a plan that relies on them will be caught out more often than they say"
    return _off(assessment, "narrow", effect, "Check for a bias, or widen them on held-out rows.")


@check("intervals-too-wide", *USUAL_COVERAGES, priority=152)
def too_wide(assessment: Assessment, wording: Wording) -> Iterator[Found]:
    """A forecast’s intervals clearly hold more than they state, and should miss over 1.2 times as
    often as they do.
    """
    effect = "they are more cautious than they say"
    advice = "Narrow them on held-out rows, unless many actual values lie just on their ends."
    return _off(assessment, "wide", effect, advice)


def _crossed(chunk: Chunk) -> Array:
    crossed = np.zeros(chunk.size, bool)
    for low, high in pairwise(levels_in(chunk.output.columns)):
        crossed |= quantile(chunk, low) > quantile(chunk, high)
    return crossed.astype(float)


CROSSED = Mean(_crossed, lacks_quantiles)


@check("quantiles-crossed", CROSSED, priority=105)
def quantiles_crossed(assessment: Assessment, wording: Wording) -> Iterator[Found]:
    """In some row, a lower quantile lies above a higher one."""
    for model in (model for model in assessment.ranked if model.can(CROSSED)):
        shares = [run.tally(CROSSED).total.mean() for run in model.runs.values()]
        if share := float(np.mean(shares)):
            rows = f"{percent(share)} of the {wording.unit[1]}"
            yield Found(
                model.name,
                f"The quantiles of {model.name} cross in {rows}.",
                "There a lower quantile lies above a higher one. They are scored as written.",
                "Check which column is which. Sorting each row’s quantiles never raises the loss.",
            )
