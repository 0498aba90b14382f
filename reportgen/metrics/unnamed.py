"""Figures that a table of runs or a log gives without saying just what they measure."""

from dataclasses import dataclass, replace
from typing import Any, NoReturn

from reportgen.data import Accumulator, Outputs, Sample
from reportgen.metrics.catalogue import Catalogue
from reportgen.metrics.metric import Metric


@dataclass(frozen=True)
class NotFromRows(Accumulator[Any]):
    def lacks(self, outputs: Outputs) -> str:
        return "it is only ever reported"

    def plan(self, sample: Sample) -> NoReturn:
        raise NotImplementedError


def _reported(name: str, meaning: str, **keys: Any) -> Metric:
    return Metric(
        name=name,
        label=name.capitalize(),
        meaning=meaning,
        accumulator=NotFromRows(),
        formula=lambda tally: tally,
        range="any",
        **keys,
    )


SCORE = _reported("score", "What the search scored its runs by.")
LOSS = _reported("loss", "What training set out to make small.", better="lower")
ERROR = replace(
    _reported("error", "The error, as its file reports it.", better="lower", has_units=True),
    range="0 and up",
)
UNNAMED = Catalogue.of("", [SCORE, LOSS, ERROR])
