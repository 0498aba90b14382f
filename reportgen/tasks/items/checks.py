"""Findings about a mean of few items, or of skewed ones."""

from collections.abc import Iterator
from functools import partial

from reportgen.data import FromSample, Sample
from reportgen.data.merging import Moments
from reportgen.evaluation.assessment import Assessment
from reportgen.findings.check import Found, check, check_test_size
from reportgen.findings.data import FEW_ROWS, TOO_NARROW, least_tested
from reportgen.tasks.items.changes import changes
from reportgen.tasks.items.metrics import passes_or_fails, values_of
from reportgen.text.phrases import spoken
from reportgen.text.wording import Wording
from reportgen.words import counted

# So few graded items may well lack the rare large values that would show them to be skewed.
FEW_GRADED = 50
# Cochran's rule asks for 25 items for each unit of squared skewness. A sample understates that.
ITEMS_FOR_SKEWNESS = 40


@check_test_size()
def few_items(assessment: Assessment, wording: Wording) -> Iterator[Found]:
    model = least_tested(assessment)
    graded = not passes_or_fails(model.first, assessment.choice.deciding)
    if model.rows < (FEW_GRADED if graded else FEW_ROWS):
        headline = f"The test has only {counted(model.rows, *wording.unit)}."
        yield Found(None, headline, TOO_NARROW, wording.how_to_add_rows())


@check("few-changes", priority=92, grave=True)
def few_changes(assessment: Assessment, wording: Wording) -> Iterator[Found]:
    """The models differ on so few items that a sign test could not pass, though Student’s interval
    excludes zero. The gap is then not clear.
    """
    model, board = assessment.under_review, assessment.leaderboard
    if not (model and board.baseline and (own := assessment[changes].get(model.name))):
        return
    gain = board.comparator.gain(model, board.baseline, assessment.choice.deciding)
    excludes_zero = (gain.low or 0) * (gain.high or 0) > 0
    if gain.method == "jackknife" and excludes_zero and not gain.sign(board.comparator.alpha):
        yield Found(
            model.name,
            f"The models differ on only {counted(own.won + own.lost, *wording.unit)}.",
            "So few may all fall one way by chance, and the interval of the gap is too narrow.",
            wording.how_to_add_rows(),
        )


def _skewness(name: str, sample: Sample) -> float:
    return Moments.of(values_of(name, sample.rows)).skewness


@check("values-skewed", priority=121)
def values_skewed(assessment: Assessment, wording: Wording) -> Iterator[Found]:
    """Items’ values, or their changes, are too skewed for their number, so intervals may be too
    narrow.
    """
    metric, model = assessment.choice.deciding, assessment.under_review
    if not (model and model.can(metric.accumulator)) or passes_or_fails(model.first, metric):
        return
    of_run = FromSample(partial(_skewness, metric.name))
    own = max(abs(run.reduce(of_run).value) for run in model.runs.values())
    gaps = assessment[changes].get(model.name)
    if model.rows < ITEMS_FOR_SKEWNESS * max(own**2, gaps.skewness**2 if gaps else 0):
        yield Found(
            model.name,
            f"A few {wording.unit[1]} weigh heavily in the {spoken(metric)} of {model.name}.",
            "Its values, or their changes, are skewed, so the intervals may be too narrow.",
            "Set `examples` to see those that changed most.",
        )
