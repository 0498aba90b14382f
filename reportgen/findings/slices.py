"""Findings about parts of the rows: gaps between groups, and what a search found."""

from collections.abc import Iterator

from reportgen.evaluation.assessment import Assessment
from reportgen.evaluation.gaps import Gap
from reportgen.evaluation.search import FEWEST_TO_SEARCH, WEAK, WORSE, Kind, search
from reportgen.findings.check import Found, check
from reportgen.text import phrases
from reportgen.text.found_slices import found_slices
from reportgen.text.wording import Wording
from reportgen.words import printable

# The four-fifths rule of thumb.
NOTABLE_RATIO = 0.8


def _of_kind(kind: Kind, wording: Wording) -> Iterator[Found]:
    for found in found_slices(wording):
        if found.kind == kind:
            yield Found(found.model, found.headline, found.detail)


@check("found-regression", priority=31, grave=True)
def found_regression(assessment: Assessment, wording: Wording) -> Iterator[Found]:
    """`find_slices` found where a model is worse than the baseline."""
    return _of_kind(WORSE, wording)


@check("weak-slice", priority=128)
def weak_slice(assessment: Assessment, wording: Wording) -> Iterator[Found]:
    """`find_slices` found where a model is weaker than elsewhere."""
    return _of_kind(WEAK, wording)


@check("search-skipped", priority=129)
def search_skipped(assessment: Assessment, wording: Wording) -> Iterator[Found]:
    """`find_slices` had no other columns, or too few rows."""
    searches = assessment[search]
    if searches and not any(each.tried for each in searches):
        detail = f"That takes other columns, and {FEWEST_TO_SEARCH} {wording.unit[1]} or more."
        yield Found(None, "No slice could be searched.", detail)


@check("slice-gap", priority=99)
def slice_gap(assessment: Assessment, wording: Wording) -> Iterator[Found]:
    """The deciding metric, its guard or the selection rate clearly differs between two values of a
    slice column, by a ratio of 0.8 or less.
    """
    # For each column, the lowest of the ratios that are clear.
    choice, model = assessment.choice, assessment.under_review
    metrics = [choice.deciding, choice.guard, *assessment.scorer.between_groups(assessment.models)]
    tested = [g for g in assessment.gaps if model and g.model == model.name and g.metric in metrics]
    alpha = (
        assessment.leaderboard.comparator.alpha / max(len(tested), 1) / assessment.among_test_sets
    )
    worst: dict[str, Gap] = {}
    for gap in sorted(tested, key=lambda gap: gap.ratio.value or 0):
        if gap.gap.sign(alpha) and gap.ratio.value is not None and gap.ratio.value <= NOTABLE_RATIO:
            worst.setdefault(gap.column, gap)
    for column, gap in worst.items():
        high, low = phrases.extremes(gap)
        ratio = phrases.ratio(gap.ratio, assessment.config.confidence_level)
        yield Found(
            gap.model,
            f"The {phrases.spoken(gap.metric)} of {gap.model} differs by {printable(column)}.",
            f"It is {low}, against {high}: a ratio of {ratio}.",
            "To hold it to a limit, `require` a `max_gap` or a `min_ratio`.",
        )
