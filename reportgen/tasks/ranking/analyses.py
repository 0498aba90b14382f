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


def _curve(assessment: Assessment, family: str) -> ByDepth:
    depths = list(takewhile(lambda k: f"{family}@{k}" in assessment.setting.names, DEPTHS))
    sums, values = Additive(partial(_sums, [f"{family}@{k}" for k in depths])), {}
    for model in assessment.featured:
        total = np.sum([run.reduce(sums) for run in model.runs.values()], axis=0)
        values[model.name] = total[1:] / total[0]
    return ByDepth(FAMILIES[family].label, depths, values)


@analysis()
def by_depth(assessment: Assessment) -> list[ByDepth]:
    """The deciding metric's family, and recall or else nDCG."""
    if not assessment.models:
        return []
    first = family_and_depth(assessment.choice.deciding.name)[0]
    second = "ndcg" if first == "recall" else "recall"
    return [curve for family in (first, second) if (curve := _curve(assessment, family)).depths]
