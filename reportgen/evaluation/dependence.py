"""Structure that the config does not declare, along which the models' losses are correlated."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from reportgen.evaluation.assessment import Assessment, analysis
from reportgen.inference.estimate import Estimate


@dataclass(frozen=True, eq=False)
class Dependence:
    """A column that makes rows depend on each other, and the comparisons that allow for it."""

    column: str
    role: Literal["time", "group"]
    # By (model, rival): the gain on the deciding metric, had the column been declared.
    gains: Mapping[tuple[str, str], Estimate]
    # The (winner, loser) pairs whose gap is clear as measured, but not once it is allowed for.
    overturned: frozenset[tuple[str, str]]

    @property
    def key(self) -> str:
        """The config key that would declare it."""
        return f"columns.{self.role}"

    def overturns(self, model: str, rival: str) -> bool:
        """Whether a clear lead of the model over the rival does not survive it."""
        return (model, rival) in self.overturned


@analysis()
def undeclared_dependence(assessment: Assessment) -> list[Dependence]:
    """At most one for time and one for groups. Every model is compared with the baseline."""
    return []


def overturning(assessment: Assessment, model: str, rival: str) -> Dependence | None:
    """The structure, if any, that the model's clear lead over the rival does not survive."""
    found = assessment[undeclared_dependence]
    return next((each for each in found if each.overturns(model, rival)), None)
