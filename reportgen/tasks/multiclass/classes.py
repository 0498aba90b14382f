"""Many classes, whose scores have a row for each row and a column for each class."""

from dataclasses import dataclass, field, replace

import numpy as np

from reportgen.arrays import Array, pieces
from reportgen.data import Chunk, Outputs, Sample, extremes
from reportgen.findings.data import FEW_ROWS
from reportgen.tasks.classification.classes import ROWS_A_CLASS, Classes

FEW_IN_ONE_OF_MANY = 10
MOST_SCORES_SAMPLED = 2_000_000


@dataclass(frozen=True, eq=False)
class ManyClasses(Classes):
    """Besides those of any classifier, a run may have two more outputs.

    Where `predicted` is the cheapest decision, `written` is the label that it would have been.
    `unscored` counts the classes whose probability of 0 only stands in for a missing column.
    """

    # Where each class lies, if the classes are ordered or are whole numbers. Abstaining has none.
    scale: Array | None = field(default=None, kw_only=True)
    # The price of each decision (a column) for each actual class (a row), in place of `costs`.
    prices: Array | None = field(default=None, kw_only=True)
    ordered: bool = field(default=False, kw_only=True)

    @property
    def order(self) -> list[int]:
        if self.scale is None or not self.ordered:
            return super().order
        return [*np.argsort(self.scale).tolist(), *range(self.count, self.width)]

    @property
    def dearest_errors(self) -> Array:
        """For each of the `prices`: whether it is an error's, and no error costs more."""
        assert self.prices is not None
        is_error = ~np.eye(self.width, dtype=bool)
        is_error[list(self.unknown)] = False
        is_error[:, self.count :] = False
        return np.asarray(is_error & (self.prices == self.prices[is_error].max()))

    def constant_answer(self, support: Array) -> int:
        if self.prices is None:
            return super().constant_answer(support)
        return int(self.cheapest(support[None] / support.sum(), list(range(self.known)))[0])

    def cheapest(self, probabilities: Array, answers: list[int]) -> Array:
        """Each row's decision of least expected cost. A tie goes to the first answer."""
        assert self.prices is not None
        choices = np.array([*answers, *range(self.count, self.width)])
        prices = self.prices[:, choices] / (self.prices.max() or 1)
        # Rounding keeps a tie a tie, whatever the order in which the products were added.
        expected = ((probabilities[rows] @ prices).round(14) for rows in pieces(len(probabilities)))
        return np.asarray(choices[np.concatenate([each.argmin(axis=1) for each in expected])])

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
