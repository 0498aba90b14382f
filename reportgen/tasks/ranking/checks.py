"""Findings about results that nobody judged, and lists that are empty or short."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from reportgen.arrays import Array
from reportgen.data import Chunk
from reportgen.evaluation.assessment import Assessment
from reportgen.evaluation.model import EvaluatedModel
from reportgen.findings.check import Found, check
from reportgen.metrics.sums import Mean
from reportgen.tasks.items.metrics import values_of
from reportgen.tasks.ranking.metrics import CATALOGUE, family_and_depth
from reportgen.tasks.ranking.queries import NOT_RELEVANT, RESULTS
from reportgen.text.phrases import spoken
from reportgen.text.wording import Wording
from reportgen.words import counted, join, percent, whole

NOTABLE_GAP = 0.1
# Of the other model's, on average.
SHORT_LISTS = 0.5


def _has_no_results(chunk: Chunk) -> Array:
    return np.asarray(values_of(RESULTS, chunk) == 0, float)


NO_RESULTS, JUDGED_NOT_RELEVANT = Mean(_has_no_results), Mean(partial(values_of, NOT_RELEVANT))
LIST_LENGTH = Mean(partial(values_of, RESULTS))


def _share_answered(model: EvaluatedModel) -> float:
    """Of the queries, to divide by. It is 1 where none has a result."""
    empty = np.mean([run.tally(NO_RESULTS).total.mean() for run in model.runs.values()])
    return float(1 - empty) or 1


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
        shares[each.name] = (each.estimate(metric).value or 0) / _share_answered(each)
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


def _usual_length(model: EvaluatedModel) -> float:
    """The mean of its lists that are not empty."""
    by_run = [run.tally(LIST_LENGTH).total.mean() for run in model.runs.values()]
    return float(np.mean(by_run)) / _share_answered(model)


@check("lists-uneven", NO_RESULTS, LIST_LENGTH, priority=84)
def lists_uneven(assessment: Assessment, wording: Wording) -> Iterator[Found]:
    """One ranking’s lists are at most half as long as the other’s, and a metric reads further than
    they go.
    """
    model, baseline = assessment.under_review, assessment.leaderboard.baseline
    if not (model and baseline):
        return
    lengths = {each.name: _usual_length(each) for each in (model, baseline)}
    short, long = min(lengths, key=lengths.__getitem__), max(lengths, key=lengths.__getitem__)
    if not 0 < lengths[short] <= SHORT_LISTS * lengths[long]:
        return
    judging = (metric for metric in assessment.metrics if metric.better != "neither")
    cut = [m for m in judging if (family_and_depth(m.name)[1] or np.inf) > round(lengths[short])]
    if cut:
        yield Found(
            None,
            f"The lists of {short} are much shorter than those of {long}.",
            f"It gives {counted(lengths[short], 'result')} per {wording.unit[0]}, against "
            f"{whole(lengths[long])}. That alone can lower its {join(map(spoken, cut), most=4)}.",
            "Save as many results for each model.",
            aside=assessment.choice.deciding not in cut,
        )
