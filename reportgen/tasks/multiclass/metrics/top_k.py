"""Whether the actual class is among the k of highest score. Tied classes share the credit."""

import re
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from reportgen.arrays import Array
from reportgen.data import Accumulator, Additive, Chunk, Design, Run
from reportgen.data.merging import Tallies
from reportgen.inference.evidence import Evidence
from reportgen.metrics.metric import Metric, Share
from reportgen.metrics.sums import Mean, SumTally
from reportgen.tasks.classification.metrics.base import rule_of_three_needs
from reportgen.tasks.classification.tallies import needs_scores
from reportgen.tasks.multiclass.metrics.few_rows import share_of_a_few_rows

_NAME = re.compile(
    r"top_?(?P<k>[1-9]\d{0,4})(?:_categorical)?_acc(?:uracy)?(?:_score)?"
    r"|acc(?:uracy)?(?:@|_top_?)(?P<last>[1-9]\d{0,4})"
)


def _standing(chunk: Chunk) -> tuple[Array, Array]:
    """How many classes score above the actual one, and how many share its score, with it."""
    output = chunk.output
    own = output["scores"][np.arange(chunk.size), chunk.actual]
    above, tied = (test(output["scores"], own[:, None]).sum(1) for test in (np.greater, np.equal))
    return above, tied - output["unscored"] * (own == 0) if "unscored" in output else tied


@dataclass(frozen=True)
class Credit:
    """Each row's chance of being in the top k, were ties broken at random."""

    k: int

    def __call__(self, chunk: Chunk) -> Array:
        above, tied = _standing(chunk)
        return np.asarray(np.clip((self.k - above) / tied, 0, 1))


def _within_each_k(chunk: Chunk) -> Array:
    """The credit of all rows at each k from 1. A row's is spread over the ranks that it ties."""
    (above, tied), ranks = _standing(chunk), chunk.setting.width
    starts, ends = (
        chunk.in_one_block().count(rank, ranks + 1, 1 / tied)[0] for rank in (above, above + tied)
    )
    return np.asarray((starts - ends).cumsum().cumsum()[:ranks])


WITHIN_EACH_K = Additive(_within_each_k, needs_scores)


def _credit_of_only_one(credit: Credit, chunk: Chunk) -> Tallies:
    ours, theirs = (credit(replace(chunk, outputs=(outputs,))) for outputs in chunk.outputs)
    first, second = (chunk.total(np.maximum(gap, 0)) for gap in (ours - theirs, theirs - ours))
    return Tallies([float(first.sum()), float(second.sum())])


@dataclass(frozen=True, eq=False)
class TopK(Metric):
    """Shared credit varies less than a yes or a no, so the intervals of a share hold for it."""

    k: int = 1

    def needs(self, design: Design) -> list[Accumulator[Any]]:
        return [self.accumulator, *rule_of_three_needs(design)]

    def refined(self, run: Run, evidence: Evidence) -> Evidence:
        move = share_of_a_few_rows(run) * (-1 if evidence.value > 0.5 else 1)
        return replace(evidence, rule_of_three=np.array([[move]]))

    def discordant(self, run: Run, other: Run) -> tuple[float, float] | None:
        return run.reduce(Additive(partial(_credit_of_only_one, Credit(self.k))), other)


def top_k(k: int) -> TopK:
    highest = "the one" if k == 1 else f"among the {k:,}"
    return TopK(
        name=f"top{k}_accuracy",
        label=f"Top-{k} accuracy",
        meaning=f"The share of rows whose actual class is {highest} of highest score. Tied "
        "classes share the credit.",
        accumulator=Mean(Credit(k), needs_scores),
        formula=Share(SumTally.hits_and_rows),
        uses_scores=True,
        k=k,
    )


def any_top_k(name: str) -> Metric | None:
    found = _NAME.fullmatch(name)
    return top_k(int(found["k"] or found["last"])) if found else None
