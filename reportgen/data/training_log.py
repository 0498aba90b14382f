"""What a run logged as it trained."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from reportgen.inference.tracking.training import Curve

Unit = Literal["step", "epoch"]


@dataclass(frozen=True, eq=False)
class Quantity:
    """A loss or a metric, on the training rows, the validation rows or both."""

    label: str
    lower_is_better: bool
    training: Curve | None
    validation: Curve | None


@dataclass(frozen=True, eq=False)
class TrainingLog:
    """One run's curves. `run` is None where its file is about that run alone."""

    run: str | None
    unit: Unit
    # All that was logged, under the names that it was logged by.
    curves: Mapping[str, Curve]
    # Those whose direction is known: `loss` first, then other losses, then metrics by their names.
    quantities: Mapping[str, Quantity]
    # What was inferred, in sentences.
    notes: tuple[str, ...] = ()
