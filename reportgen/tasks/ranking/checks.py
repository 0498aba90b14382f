"""Findings about results that nobody judged, and queries with no results."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from reportgen.arrays import Array
from reportgen.data import Chunk
from reportgen.evaluation.assessment import Assessment
from reportgen.findings.check import Found, check
from reportgen.metrics.sums import Mean
from reportgen.tasks.items.metrics import values_of
from reportgen.tasks.ranking.metrics import CATALOGUE, family_and_depth
from reportgen.tasks.ranking.queries import NOT_RELEVANT, RESULTS
from reportgen.text.wording import Wording
from reportgen.words import counted, percent

NOTABLE_GAP = 0.1


def _has_no_results(chunk: Chunk) -> Array:
    return np.asarray(values_of(RESULTS, chunk) == 0, float)


NO_RESULTS, JUDGED_NOT_RELEVANT = Mean(_has_no_results), Mean(partial(values_of, NOT_RELEVANT))


@check("no-answer", NO_RESULTS, priority=83, grave=True)
def no_results(assessment: Assessment, wording: Wording) -> Iterator[Found]:
    """A model has an error, an empty answer or a grade of −1 for some items, or no results for some
    queries.
    """
    for model in assessment.ranked:
        if share := max(float(run.tally(NO_RESULTS).total.mean()) for run in model.runs.values()):
            count = counted(max(share * model.rows, 1), *wording.unit)
            yield Found(
                model.name,
                f"{model.name} has no results for {count}.",
                "Each scores 0.",
                "Check that its run is complete.",
            )


@check("judgements-uneven", NO_RESULTS, JUDGED_NOT_RELEVANT, priority=33, grave=True)
def judgements_uneven(assessment: Assessment, wording: Wording) -> Iterator[Found]:
    """Far fewer of one ranking’s top results were judged than of the other’s."""
    model, baseline = assessment.under_review, assessment.leaderboard.baseline
    if not (model and baseline) or model is baseline:
        return
    # Where only relevant items are listed, a worse model has fewer of them, and that is all.
    if not model.first.tally(JUDGED_NOT_RELEVANT).total.mean():
        return
    depth = family_and_depth(assessment.choice.deciding.name)[1] or 10
    metric, shares = CATALOGUE.find(f"judged@{depth}"), {}
    for each in (model, baseline):
        each.tally([metric])
        answered = 1 - np.mean([run.tally(NO_RESULTS).total.mean() for run in each.runs.values()])
        shares[each.name] = (each.estimate(metric).value or 0) / float(answered or 1)
    less, more = sorted(shares, key=shares.__getitem__)
    if shares[more] - shares[less] >= NOTABLE_GAP:
        yield Found(
            None,
            f"Fewer of the results of {less} were judged.",
            f"Of the first {depth}, {percent(shares[less])} were, against {percent(shares[more])} "
            f"for {more}. An unjudged item counts as not relevant, so {less} may be better than "
            "it looks.",
            "Have its top results judged.",
        )
