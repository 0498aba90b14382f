"""The metric at each depth of the lists."""

from dataclasses import dataclass
from functools import partial
from itertools import takewhile

import numpy as np

from reportgen.arrays import Array
from reportgen.data import Additive, Chunk
from reportgen.evaluation.assessment import Assessment, analysis
from reportgen.tasks.items.metrics import values_of
from reportgen.tasks.ranking.metrics import FAMILIES, family_and_depth
from reportgen.tasks.ranking.parsing import DEPTHS


@dataclass(frozen=True, eq=False)
class ByDepth:
    label: str
    depths: list[int]
    # By model: its mean at each depth.
    values: dict[str, Array]


def _sums(names: list[str], chunk: Chunk) -> Array:
    return np.array([chunk.total().sum(), *(chunk.total(values_of(n, chunk)).sum() for n in names)])


def _known(names: tuple[str, ...], family: str, depth: int) -> bool:
    return f"{family}@{depth}" in names


@analysis()
def by_depth(assessment: Assessment) -> list[ByDepth]:
    """The deciding metric's family, and recall or else nDCG."""
    family = family_and_depth(assessment.choice.deciding.name)[0]
    curves = []
    for each in (family, "ndcg" if family == "recall" else "recall") if assessment.models else ():
        depths = list(takewhile(partial(_known, assessment.setting.names, each), DEPTHS))
        sums, values = Additive(partial(_sums, [f"{each}@{depth}" for depth in depths])), {}
        for model in assessment.featured:
            total = sum(run.reduce(sums) for run in model.runs.values())
            values[model.name] = np.asarray(total)[1:] / np.asarray(total)[0]
        curves += [ByDepth(FAMILIES[each].label, depths, values)] * bool(depths)
    return curves
