"""One set of outputs on one Sample. All that is known of it comes from its tallies."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from reportgen.evaluation.samples import Sample
from reportgen.metrics.batch import Batch, Setting
from reportgen.metrics.labels import Labels, LabelTally
from reportgen.metrics.ranking import Ranking
from reportgen.metrics.tally import Recipe, Tallied, Tally

Rule = Callable[[Batch], Batch]


@dataclass(frozen=True, eq=False)
class Run:
    sample: Sample
    batch: Batch
    _tallies: dict[Recipe, Tallied[Any]] = field(default_factory=dict)
    _left_out: dict[Recipe, Tally] = field(default_factory=dict)

    @property
    def setting(self) -> Setting:
        return self.batch.setting

    @property
    def in_memory(self) -> bool:
        """Whether `batch` holds every row, so that it can be set beside another model's.

        If not, it holds a few: enough to plan tallies, and the rows of each output's extremes.
        """
        return True

    @property
    def ranking_error(self) -> float:
        """About how far binning may move a ranking metric."""
        return 0

    @property
    def labels(self) -> LabelTally:
        tally: LabelTally = self.tally(Labels()).total
        return tally

    def can(self, recipe: Recipe) -> bool:
        return recipe.lacks(self.batch) is None

    def prepare(self, recipes: Iterable[Recipe]) -> None:
        """Fill these tallies together."""
        wanted = [r for r in dict.fromkeys(recipes) if r not in self._tallies and self.can(r)]
        if wanted:
            self._tallies.update(zip(wanted, self._fill(wanted), strict=True))

    def _fill(self, recipes: Sequence[Recipe]) -> list[Tallied[Any]]:
        return [recipe.plan(self.batch)(self.batch) for recipe in recipes]

    def tally(self, recipe: Recipe) -> Tallied[Any]:
        self.prepare([recipe])
        return self._tallies[recipe]

    def left_out(self, recipe: Recipe) -> Tally:
        if recipe not in self._left_out:
            self._left_out[recipe] = self.tally(recipe).blocks.leaving_out_each()
        return self._left_out[recipe]

    def predicting(self, rule: Rule) -> Self:
        """The same rows and scores, with the predictions that a rule makes."""
        kept: dict[Recipe, Tallied[Any]] = {
            r: tally for r, tally in self._tallies.items() if isinstance(r, Ranking)
        }
        return replace(self, batch=rule(self.batch), _tallies=kept, _left_out={})

    def with_setting(self, setting: Setting) -> Self:
        return replace(self, batch=replace(self.batch, setting=setting), _tallies={}, _left_out={})

    def exact_between(self, low: float, high: float) -> Self:
        """The same run, with a bin for each positive row's score in this range."""
        return self

    def highest_score_below(self, value: float) -> float:
        scores = self.batch.scores
        assert scores is not None
        return float(scores.max(where=scores < value, initial=-np.inf))

    def same_outputs(self, other: "Run") -> bool:
        """Of two runs on one Sample."""
        return all(
            np.array_equal(getattr(self.batch, output), getattr(other.batch, output))
            for output in ("predicted", "scores", "confidence")
        )

    def expect_within(self, parts: Sequence[Sample], recipes: Sequence[Recipe]) -> None:
        """Notice of what will be asked next, for runs that must read their rows again."""

    def within(self, part: Sample) -> "Run":
        assert part.chosen is not None
        batch = replace(self.batch, weight=None).take(part.chosen)
        return Run(part, replace(batch, block=part.block, blocks=part.blocks, weight=part.weight))
