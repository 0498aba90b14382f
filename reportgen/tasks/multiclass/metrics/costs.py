"""The cost of decisions that each have a price, and the metrics of abstaining."""

from dataclasses import dataclass, fields, replace
from functools import partial
from typing import Any

import numpy as np

from reportgen.arrays import Array, ratio
from reportgen.data import Accumulator, Chunk, Design, Outputs, Run
from reportgen.inference.evidence import Evidence
from reportgen.inference.intervals import Z_OF_RULE
from reportgen.metrics.metric import Metric, Share
from reportgen.metrics.sums import Mean, SumTally
from reportgen.tasks.classification import tallies
from reportgen.tasks.classification.analyses import PAIRS
from reportgen.tasks.classification.metrics import METRIC
from reportgen.tasks.classification.metrics.base import (
    LabelMetric,
    rule_of_three_needs,
    unit_sizes,
)
from reportgen.tasks.classification.metrics.labels import overall
from reportgen.tasks.classification.tallies import LabelTally

MANY = 10


def price(output: str, chunk: Chunk) -> Array:
    return np.asarray(chunk.setting.prices[chunk.actual, chunk.output[output]])


def _needs_written(outputs: Outputs) -> str | None:
    return None if "written" in outputs else "its labels are priced as written"


# Only a run that takes its cheapest decisions has this: what its own labels would cost.
COST_AS_WRITTEN = Mean(partial(price, "written"), _needs_written)


class PricedDecisions(Metric):
    def needs(self, design: Design) -> list[Accumulator[Any]]:
        return [self.accumulator, PAIRS, tallies.SUPPORT, *rule_of_three_needs(design)]

    def refined(self, run: Run, evidence: Evidence) -> Evidence:
        """More rows of one class might have met its dearest error: Poisson's score bound.

        The jackknife is too sure where such errors are few, and serves where they are many.
        """
        support, prices, sizes = tallies.support_of(run), run.setting.prices, unit_sizes(run)
        pairs = run.tally(PAIRS)
        actual, decision = np.divmod(pairs.pairs, len(prices))
        is_dearest = prices[actual, decision] == prices.max(axis=1)[actual]
        dearest = np.bincount(actual, pairs.rows * is_dearest, len(prices))
        seen = np.nan_to_num(ratio(dearest, sizes))
        more = Z_OF_RULE**2 / 2 + Z_OF_RULE * np.sqrt(np.minimum(seen, MANY) + Z_OF_RULE**2 / 4)
        few = np.minimum(more * sizes, support) / support.sum()
        move = (few * np.ptp(prices, axis=1)).max()
        return replace(evidence, rule_of_three=np.array([[move]]))


PRICED_DECISIONS = PricedDecisions(
    name="expected_cost",
    label="Cost per row",
    meaning="The cost of all decisions, at the stated prices, per row.",
    accumulator=Mean(partial(price, "predicted"), tallies.needs_labels),
    formula=SumTally.mean,
    better="lower",
    range="0 and up",
    needs_key="costs",
)


@dataclass(frozen=True, eq=False)
class ExpectedCost(LabelMetric):
    """That of the errors on one class, unless every decision has a price."""

    def resolved(self, setting: Any) -> Any:
        return self if setting.prices is None else PRICED_DECISIONS


_OF_ONE_CLASS = METRIC["expected_cost"]
EXPECTED_COST = ExpectedCost(**{f.name: getattr(_OF_ONE_CLASS, f.name) for f in fields(Metric)})


def handed_over(tally: LabelTally) -> Array:
    return np.asarray(tally.predicted[..., tally.classes.count :].sum(-1))


def _handed_over_of_all(tally: LabelTally) -> tuple[Array, Array]:
    return handed_over(tally), tally.predicted.sum(-1)


def right_of_answered(tally: LabelTally) -> tuple[Array, Array]:
    return tally.right, tally.predicted[..., : tally.classes.count].sum(-1)


OF_ABSTAINING = ANSWERED, ERROR_WHEN_ANSWERED = (
    overall(
        name="answered",
        label="Share answered",
        meaning="The share of all rows that the model decides itself, and does not hand over.",
        formula=Share(_handed_over_of_all, complement=True),
        needs_key="may_abstain",
    ),
    overall(
        name="answered_error_rate",
        label="Error rate when answered",
        meaning="Of the rows that the model does not hand over, the share predicted wrongly.",
        formula=Share(right_of_answered, complement=True, same_trials=False),
        better="lower",
        undefined="no row is answered",
        synonyms=("selective_risk",),
        guard="answered",
        needs_key="may_abstain",
    ),
)
