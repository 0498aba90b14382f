"""One set of outputs on one Sample. All that is known of it comes from its tallies."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

from reportgen.evaluation.samples import Sample
from reportgen.metrics.batch import Batch, Setting
from reportgen.metrics.labels import Labels, LabelTally
from reportgen.metrics.ranking import Ranking
from reportgen.metrics.tally import Filler, Recipe, Tallied, Tally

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
        """Whether `batch` holds every row, so that it can be set beside another model's."""
        return True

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
            filled = self._fill([recipe.plan(self.batch) for recipe in wanted])
            self._tallies.update(zip(wanted, filled, strict=True))

    def _fill(self, fillers: Sequence[Filler]) -> list[Tallied[Any]]:
        return [filler(self.batch) for filler in fillers]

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

    def within(self, part: Sample) -> "Run":
        assert part.chosen is not None
        batch = replace(self.batch, weight=None).take(part.chosen)
        return Run(part, replace(batch, block=part.block, blocks=part.blocks, weight=part.weight))
