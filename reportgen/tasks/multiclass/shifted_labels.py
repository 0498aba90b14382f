"""The finding that a model numbers or orders its classes otherwise than the actual values do."""

from collections.abc import Iterator

from reportgen.evaluation.assessment import Assessment
from reportgen.findings.check import Found, check
from reportgen.tasks.classification import tallies
from reportgen.tasks.classification.analyses import ClassDetails, Confusion, class_details
from reportgen.tasks.classification.wording import ClassWording
from reportgen.words import join, percent

FEWEST_ROWS = 20
# The rows that renaming would put right, for each that it would put wrong.
LEAST_GAIN = 4


def _shifts(details: ClassDetails) -> list[Confusion]:
    """Classes that mostly get the label of another, whose own rows mostly do not get it."""
    support, right = details.counts.support, details.counts.tp
    shifts = [
        confusion
        for confusion in details.confusions
        if confusion.rows > support[confusion.actual] / 2
        and right[confusion.predicted] <= support[confusion.predicted] / 2
    ]
    one_to_one = len({shift.predicted for shift in shifts}) == len(shifts) > 1
    gained, lost = sum(s.rows for s in shifts), sum(right[s.actual] for s in shifts)
    clear = one_to_one and gained >= max(FEWEST_ROWS, LEAST_GAIN * lost)
    return sorted(shifts, key=lambda shift: shift.actual) if clear else []


@check("labels-shifted", tallies.LABELS, priority=15, about_any_model=True)
def labels_shifted(assessment: Assessment, wording: ClassWording) -> Iterator[Found]:
    """Two or more classes mostly get each other’s labels, as when a model numbers them in another
    order.
    """
    label = wording.classes.label
    for name, details in assessment[class_details].items():
        if shifts := _shifts(details):
            pairs = (f"{label(shift.actual)} as {label(shift.predicted)}" for shift in shifts)
            rows = sum(details.counts.support[shift.actual] for shift in shifts)
            share = percent(sum(shift.rows for shift in shifts) / rows)
            yield Found(
                name,
                f"The classes of {name} look shifted or swapped.",
                f"It predicts {join(pairs, most=4)}, in {share} of their "
                f"{assessment.config.unit[1]}.",
                "Check that it numbers and orders the classes as the actual values do.",
            )
