"""Findings about the test rows."""

from collections.abc import Iterator

import numpy as np

from reportgen.arrays import Array
from reportgen.data import Additive, Chunk
from reportgen.evaluation.assessment import Assessment
from reportgen.evaluation.leaderboard import FEWEST_ROWS_TO_LEAD
from reportgen.evaluation.measuring import BLOCK_WEIGHTS
from reportgen.evaluation.model import EvaluatedModel
from reportgen.findings.check import Found, check
from reportgen.inference.layout import Layout
from reportgen.text.caveats import evidence_of
from reportgen.text.phrases import spoken
from reportgen.text.wording import Wording
from reportgen.words import counted

FEW_ROWS = 30
FEW_GROUPS = 30
TOO_NARROW = "Intervals on so few are wide, and may still be too narrow."
TOO_GOOD = "That is too good to take on trust."
LEAK = "Check that the answer did not leak into the features, and that no test row was trained on."


def _sum_weights(chunk: Chunk) -> Array:
    weight = np.zeros(0) if chunk.weight is None else chunk.weight
    return np.array([weight.sum(), (weight**2).sum()])


WEIGHT_AND_SQUARE = Additive(_sum_weights)


def least_tested(assessment: Assessment) -> EvaluatedModel:
    return min(assessment.ranked, key=lambda model: model.test_set.rows)


@check("rows-dropped", priority=80, grave=True)
def rows_dropped(assessment: Assessment, wording: Wording) -> Iterator[Found]:
    """`missing: drop` left rows out."""
    if dropped := assessment.predictions.dropped_rows:
        yield Found(
            None,
            f"{counted(dropped, 'row was', 'rows were')} left out.",
            "Any row that is blank or absent in a file is dropped. If a model skips the rows that "
            "it finds hard, what remains flatters it.",
            "Check why they are missing.",
        )


@check("few-examples", WEIGHT_AND_SQUARE, priority=90)
def few_independent_rows(assessment: Assessment, wording: Wording) -> Iterator[Found]:
    model = least_tested(assessment)
    if assessment.design.grouped:
        yield from _few_groups(model)
    weight, square = model.first.tally(WEIGHT_AND_SQUARE)
    # Kish's effective sample size.
    effective = weight**2 / square if assessment.design.weighted else np.inf
    if effective < FEW_ROWS <= model.test_set.rows:
        headline = f"Weighted, the test set is worth only about {counted(effective, 'row')}."
        yield Found(None, headline, TOO_NARROW, "Check the largest weights.")


def _few_groups(model: EvaluatedModel) -> Iterator[Found]:
    test_set, advice = model.test_set, f"Test on {FEW_GROUPS} or more."
    sizes = test_set.layout.by_group(model.first.reduce(BLOCK_WEIGHTS))
    # In time, groups share fewer blocks.
    groups = test_set.count_groups() if model.design.time else len(sizes)
    worth = Layout(sizes=sizes).effective_groups
    if groups < FEW_GROUPS:
        headline = f"The test rows fall in only {counted(groups, 'group')}."
        yield Found(None, headline, TOO_NARROW, advice)
    elif worth < FEWEST_ROWS_TO_LEAD and not model.design.time:
        headline = f"The groups are so uneven that they are worth only about {worth:.0f}."
        yield Found(None, headline, TOO_NARROW, "Check the largest groups.")


@check("few-examples", priority=92)
def few_rows_for_a_model(assessment: Assessment, wording: Wording) -> Iterator[Found]:
    board, deciding = assessment.leaderboard, assessment.choice.deciding
    for model in board.ranked:
        if board.disqualified.get(model) == "few rows" and board.eligible:
            behind = counted(model.rows_behind(deciding), assessment.design.unit)
            headline = f"The {spoken(deciding)} of {model.name} rests on {behind}."
            detail = f"It takes {FEWEST_ROWS_TO_LEAD} to lead."
            yield Found(model.name, headline, detail, wording.how_to_add_rows())
        elif board.skills[model] == "too few rows":
            yield Found(
                model.name,
                f"There are too few {evidence_of(model)} to tell whether {model.name} has skill.",
                "It may be useful, or no better than a trivial model.",
                "Test on more.",
            )
