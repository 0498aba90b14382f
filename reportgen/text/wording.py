"""What the verdict and the shared findings ask of a task."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

from reportgen.evaluation.assessment import Assessment
from reportgen.evaluation.model import EvaluatedModel, Need


@dataclass(frozen=True, eq=False)
class Wording(ABC):
    """A task's sentences about the models of one evaluation. None leaves a sentence out."""

    # What its methods read of every run, besides the metrics that are shown.
    needs: ClassVar[tuple[Need, ...]] = ()
    # Whether `against` has the first model as its only subject, so that “Its” can follow.
    one_subject: ClassVar[bool] = False
    assessment: Assessment

    @abstractmethod
    def alone(self, model: EvaluatedModel) -> str | None:
        """How the model does, in things that a reviewer can count."""

    @abstractmethod
    def against(self, model: EvaluatedModel, other: EvaluatedModel) -> str | None:
        """The same, beside another model."""

    def break_even(self, model: EvaluatedModel, other: EvaluatedModel) -> str | None:
        """When its clear loss on the guard would be worth it."""
        return None

    def caveats(self) -> list[str | None]:
        """Paragraphs that follow the comparison."""
        return []

    def flaw(self, leader: EvaluatedModel) -> str | None:
        """Why the winner should not simply be chosen, to follow “It leads, but”."""
        return None

    def missed_target(self) -> tuple[str, str]:
        """Why a model that `misses_target` cannot lead, and the headline where none can."""
        return "the target is not met", "No useful model meets the target."

    def doubt_of_reported(self) -> str:
        """How else reported figures may differ, to follow “They may come from other rows”."""
        return ""

    def how_to_add_rows(self) -> str:
        """Advice where the deciding metric rests on too few rows."""
        return "Add test rows."
