"""Two classes, and one score a row, which rises with the positive one."""

from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Array
from reportgen.config.schema import Context
from reportgen.data import Chunk, Outputs
from reportgen.findings.data import FEW_ROWS
from reportgen.tasks.classification.classes import Classes


@dataclass(frozen=True, eq=False)
class TwoClasses(Classes):
    positive: int

    @property
    def negative(self) -> int:
        return 1 - self.positive

    def flag_from(self, threshold: float, outputs: Outputs) -> Outputs:
        flagged = outputs["scores"] >= threshold
        return outputs.having(predicted=(flagged if self.positive else ~flagged).view(np.int8))

    def class_scores(self, chunk: Chunk, label: int) -> Array:
        scores = chunk.output["scores"]
        return scores if label == self.positive else -scores

    def pooled_scores(self, chunk: Chunk, label: int) -> Array:
        is_complement = label != self.positive and chunk.output.probabilities
        return self.class_scores(chunk, label) + is_complement

    def probability_of_actual(self, chunk: Chunk) -> Array:
        is_positive, scores = self.forecast(chunk)
        # The score or 1 minus it, several times faster than np.where chooses.
        return np.asarray(scores * (is_positive * np.int8(2) - 1) + ~is_positive)

    def brier(self, chunk: Chunk) -> Array:
        return np.asarray((1 - self.probability_of_actual(chunk)) ** 2)

    def forecast(self, chunk: Chunk) -> tuple[Array, Array]:
        return chunk.actual == self.positive, chunk.output["scores"]

    def sureness(self, mistakes: Chunk) -> Array:
        if "scores" not in mistakes.output:
            return np.zeros(mistakes.size)
        is_positive, scores = self.forecast(mistakes)
        return np.where(is_positive, -1, 1) * (scores - 0.5 * mistakes.output.probabilities)

    def constant_scores(self, shares: Array, rows: int) -> Array:
        return np.full(rows, shares[self.positive])

    def fewest_rows(self, label: int) -> int:
        return FEW_ROWS

    def class_at_risk(self, context: Context, guarded: bool, worse: int | None) -> int | None:
        """The one whose errors the context calls costly. The verdict speaks of a guard's."""
        costly = {"recall-first": self.positive, "precision-first": self.negative}
        return costly.get(context, None if guarded else worse)
