"""A bounded sample of rows, from which tallies are planned. It is chosen by a hash of the id."""

from dataclasses import dataclass, replace

import numpy as np

from reportgen.arrays import Array, rows_by_code
from reportgen.metrics.batch import Batch
from reportgen.metrics.blocks import scramble
from reportgen.metrics.ranking import Ranking
from reportgen.metrics.tally import Filler, Recipe

ROWS_A_CLASS = 50_000
REGRESSION_ROWS = 100_000
MOST_SCORES = 2_000_000
# With edges at k of a class's scores, average precision is off by up to about this over k.
ERROR_BY_EDGES = 2
LEAST_ERROR = 1e-4


@dataclass(frozen=True, eq=False)
class Picked:
    """The `most` rows of each class whose hashes are lowest, and the rows of the extremes."""

    batch: Batch
    hashes: Array
    most: int

    def __add__(self, other: "Picked") -> "Picked":
        return self.joined(other).thinned()

    def joined(self, other: "Picked") -> "Picked":
        both = {
            name: np.concatenate([ours, getattr(other.batch, name)])
            for name in ("actual", "block", "predicted", "scores", "confidence", "weight")
            if (ours := getattr(self.batch, name)) is not None
        }
        hashes = np.concatenate([self.hashes, other.hashes])
        return Picked(replace(self.batch, **both), hashes, self.most)  # type: ignore[arg-type]

    def thinned(self) -> "Picked":
        batch, classes = self.batch, self.batch.setting.classes
        strata = rows_by_code(batch.actual, classes) if classes else [np.arange(len(self.hashes))]
        kept = np.zeros(len(self.hashes), bool)
        kept[_extremes(batch, strata)] = True
        order = self.hashes
        if classes and batch.weight is not None:
            # Edges must be close together where the weight is, which may not be where the rows are.
            order = np.log1p(self.hashes) - np.log(batch.weight)
        for rows in strata:
            if len(rows) > self.most:
                rows = rows[np.argpartition(order[rows], self.most)[: self.most]]
            kept[rows] = True
        rows = np.flatnonzero(kept)
        return Picked(batch.take(rows), self.hashes[rows], self.most)


def _extremes(batch: Batch, strata: list[Array]) -> list[int]:
    """With these rows, the lowest and highest of any output is known exactly."""
    columns = [own for own in (batch.predicted, batch.confidence) if own is not None]
    found = []
    if batch.setting.task == "regression":
        columns += [batch.actual, batch.predicted - batch.actual]
    elif batch.scores is not None and batch.scores.ndim == 2:
        columns += [*batch.scores.T, batch.scores.max(axis=1)]
    elif batch.scores is not None:
        if batch.predicted is not None:
            strata = [*strata, *rows_by_code(batch.predicted, batch.setting.classes)]
        for rows in filter(len, strata):
            scores = batch.scores[rows]
            found += [rows[scores.argmin()], rows[scores.argmax()]]
    return [*found, *(int(end) for own in columns for end in (own.argmin(), own.argmax()))]


@dataclass(frozen=True, eq=False)
class Sketch:
    rows: Picked
    # With a score a class, whole rows are wide. So for edges: each row's score for its own class.
    own_scores: Picked | None

    @staticmethod
    def of(batch: Batch, keys: Array) -> "Sketch":
        hashes, classes = scramble(keys), batch.setting.classes
        if batch.scores is None:
            most = max(ROWS_A_CLASS // classes, 1) if classes else REGRESSION_ROWS
            return Sketch(Picked(batch, hashes, most).thinned(), None)
        if batch.scores.ndim == 1:
            return Sketch(Picked(batch, hashes, ROWS_A_CLASS).thinned(), None)
        own = replace(batch, scores=batch.scores[np.arange(len(keys)), batch.actual])
        most = min(ROWS_A_CLASS, MOST_SCORES // classes)
        return Sketch(
            Picked(batch, hashes, max(most // classes, 1)).thinned(),
            Picked(replace(own, predicted=None), hashes, most).thinned(),
        )

    def __add__(self, other: "Sketch") -> "Sketch":
        ours, theirs = self.own_scores, other.own_scores
        return Sketch(self.rows + other.rows, ours + theirs if ours and theirs else None)

    @property
    def ranking_error(self) -> float:
        picked = self.own_scores or self.rows
        thinned = np.bincount(picked.batch.actual).max() >= picked.most
        return max(ERROR_BY_EDGES / picked.most * thinned, LEAST_ERROR)

    def plan(self, recipe: Recipe, batch: Batch) -> Filler:
        """`batch` is this sketch's rows, with the run's own setting and predictions."""
        if self.own_scores is None or not isinstance(recipe, Ranking):
            return recipe.plan(batch)
        if recipe.scope == "top class":
            return recipe.plan(batch)
        own, classes = self.own_scores.batch, batch.setting.classes
        assert own.scores is not None
        if recipe.scope == "pooled":
            # Pooled, the positives are all rows' own scores: as if there were one class.
            classes, setting = 1, replace(own.setting, classes=1)
            own = replace(own, setting=setting, actual=np.zeros_like(own.actual))
        # Edges lie at the positives' scores, so a row's scores for other classes play no part.
        assert own.scores is not None
        scores = np.broadcast_to(own.scores[:, None], (len(own.actual), classes))
        return recipe.plan(replace(own, scores=scores))
