"""What a task knows of the rows as a whole."""

from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Array
from reportgen.data.chunk import Chunk
from reportgen.data.sample import Sample, bottom_k, extremes


@dataclass(frozen=True, eq=False)
class Setting:
    """What a task's metrics need besides the rows, such as the classes.

    A task adds fields in a subclass. Other code hands it on, and asks only what is declared here.
    """

    @property
    def width(self) -> int:
        """About how many sums each tally keeps a block. Wide tallies get fewer blocks."""
        return 1

    def config_keys(self) -> dict[str, str]:
        """Keys that state what was inferred, for `reportgen init` to write."""
        return {}

    def sample(self, chunk: Chunk) -> Sample:
        """What a cluster keeps of a chunk, to plan tallies from."""
        return Sample(chunk, thin=self.thin).thinned()

    def thin(self, chunk: Chunk, most: int) -> Chunk:
        return bottom_k(chunk, most, [np.arange(chunk.size)], extremes(self.ranged(chunk)))

    def ranged(self, chunk: Chunk) -> list[Array]:
        """The columns whose lowest and highest values every sample holds."""
        return [*chunk.target.values(), *chunk.output.columns.values()]
