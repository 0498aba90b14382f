"""What the decision, the verdict and the shared findings ask of a task."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

from reportgen.evaluation.assessment import Assessment
from reportgen.evaluation.model import EvaluatedModel, Need
from reportgen.evaluation.operating_point import EqualFlags, Retuning
from reportgen.evaluation.results import Sentence
from reportgen.metrics.metric import Metric


@dataclass(frozen=True, eq=False)
class Wording(ABC):
    """A task's sentences about the models of one evaluation. None leaves a sentence out."""

    # What its methods read of every run, besides the metrics that are shown.
    needs: ClassVar[tuple[Need, ...]] = ()
    # Whether `against` has the first model as its only subject, so that “Its” can follow.
    one_subject: ClassVar[bool] = False
    # The subject of a sentence on what the evidence can or cannot show.
    evidence: ClassVar[str] = "this test set"
    # What a metric is, in a few words, for a reader who does not know it. By the metric's name.
    glosses: ClassVar[Mapping[str, str]] = {}
    assessment: Assessment

    @property
    def unit(self) -> tuple[str, str]:
        """What a row is: the singular and the plural."""
        return self.assessment.config.unit

    def gloss(self, metric: Metric) -> str | None:
        return self.glosses.get(metric.name.removesuffix(f"_{metric.average}"))

    @abstractmethod
    def alone(self, model: EvaluatedModel) -> Sentence | None:
        """How the model does, in things that a reviewer can count."""

    @abstractmethod
    def against(self, model: EvaluatedModel, other: EvaluatedModel) -> Sentence | None:
        """The same, beside another model."""

    def in_counts(self, model: EvaluatedModel, other: EvaluatedModel) -> Sentence | None:
        """The same for the decision, in terms of the deciding metric where that can be done."""
        return self.against(model, other)

    def counts_show(self, metric: Metric) -> bool:
        """Whether this metric follows from the figures of `in_counts`."""
        return True

    def counts_lead(self, metric: Metric) -> bool:
        """Whether `in_counts` comes before this metric's figures, where it decides."""
        return True

    def disagreement(self, model: EvaluatedModel) -> float | None:
        """On how many rows it answers otherwise than the baseline, where that is worth saying."""
        return None

    def at_equal_flags(
        self, model: EvaluatedModel, other: EvaluatedModel, points: Sequence[EqualFlags]
    ) -> Sentence | None:
        """How the two compare where they flag equally many rows."""
        return None

    def retuned(self, retuning: Retuning) -> Sentence | None:
        """How a model would do at another threshold."""
        return None

    def misses(self) -> str:
        """To follow the name of a model that `misses_target`."""
        return "misses the target"

    def shortfall(self, model: EvaluatedModel) -> Sentence | None:
        """By how much it misses its target, if it does."""
        return None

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


@dataclass(frozen=True, eq=False)
class FiguresWording(Wording):
    """For models that have no rows to count."""

    def alone(self, model: EvaluatedModel) -> None:
        return None

    def against(self, model: EvaluatedModel, other: EvaluatedModel) -> None:
        return None
