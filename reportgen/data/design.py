"""How a test was laid out."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from reportgen.arrays import Array
from reportgen.data.chunk import Chunk


@dataclass(frozen=True, eq=False)
class Design:
    """The test design. Reading states it once, and it holds for every model of an evaluation."""

    # Whether all models were tested on the same rows.
    paired: bool = True
    grouped: bool = False
    weighted: bool = False
    # The most runs that any one model has.
    seeds: int = 1
    # The names that the codes of the fold, and of each slice, stand for.
    folds: tuple[str, ...] = ()
    slices: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    @property
    def independent(self) -> bool:
        """Whether methods for plain counts of rows apply."""
        return not (self.grouped or self.weighted or self.folds)

    @property
    def unit(self) -> str:
        """What an interval takes as one independent observation."""
        return "group" if self.grouped else "row"


@dataclass(frozen=True, eq=False)
class Grouping:
    """A split of the rows. A row's code is its part's place in `names`, or one past the last."""

    names: tuple[str, ...]
    codes: Callable[[Chunk], Array]
    # Parts that need only a value, and no interval, are quicker to tally in one block.
    in_blocks: bool = True

    @staticmethod
    def by(attribute: str, names: tuple[str, ...], in_blocks: bool = True) -> "Grouping":
        return Grouping(names, lambda chunk: chunk.attributes[attribute], in_blocks)
