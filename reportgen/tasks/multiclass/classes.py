"""Many classes, whose scores have a row for each row and a column for each class."""

from dataclasses import replace

import numpy as np

from reportgen.arrays import Array
from reportgen.data import Chunk, Outputs, Sample, extremes
from reportgen.findings.data import FEW_ROWS
from reportgen.tasks.classification.classes import ROWS_A_CLASS, Classes

FEW_IN_ONE_OF_MANY = 10
MOST_SCORES_SAMPLED = 2_000_000


class ManyClasses(Classes):
    def class_scores(self, chunk: Chunk, label: int) -> Array:
        return chunk.output["scores"][:, label]

    def probability_of_actual(self, chunk: Chunk) -> Array:
        return np.asarray(chunk.output["scores"][np.arange(chunk.size), chunk.actual])

    def brier(self, chunk: Chunk) -> Array:
        scores = chunk.output["scores"]
        return np.asarray(np.vecdot(scores, scores) - 2 * self.probability_of_actual(chunk) + 1)

    def forecast(self, chunk: Chunk) -> tuple[Array, Array]:
        """Whether the likeliest class is the actual one, and its probability."""
        output = chunk.output
        if "scores" not in output:
            return chunk.actual == output["predicted"], output["confidence"]
        return output["scores"].argmax(axis=1) == chunk.actual, output["scores"].max(axis=1)

    def sureness(self, mistakes: Chunk) -> Array:
        stated = "scores" in mistakes.output or "confidence" in mistakes.output
        return self.forecast(mistakes)[1] if stated else np.zeros(mistakes.size)

    def constant_scores(self, shares: Array, rows: int) -> Array:
        return np.broadcast_to(shares, (rows, len(shares)))

    def fewest_rows(self, label: int) -> int:
        return FEW_ROWS if label == self.positive else FEW_IN_ONE_OF_MANY

    def sample(self, chunk: Chunk) -> Sample:
        """Whole rows are wide, so edges come from many more rows' scores for their own class."""
        if "scores" not in chunk.output:
            return super().sample(chunk)
        most = min(ROWS_A_CLASS, MOST_SCORES_SAMPLED // self.width)
        of_actual = Outputs({"scores": self.probability_of_actual(chunk)})
        narrow = Sample(replace(chunk, outputs=(of_actual,)), most=most, thin=self.thin).thinned()
        most_wide = max(most // self.width, 1)
        return Sample(chunk, most=most_wide, thin=self._thin_wide, narrow=narrow).thinned()

    def _thin_wide(self, chunk: Chunk, most: int) -> Chunk:
        scores = chunk.output["scores"]
        ranged = [chunk.output["predicted"], *scores.T, scores.max(axis=1)]
        return self.by_class(chunk, most, extremes(ranged))
