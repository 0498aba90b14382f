"""Whether two models say the same of every row, told from a hash of each one's outputs."""

from collections.abc import Callable

import numpy as np

from reportgen.arrays import Array
from reportgen.data.accumulator import Additive
from reportgen.data.blocks import mixed, scramble
from reportgen.data.chunk import Chunk
from reportgen.data.test_set import Run
from reportgen.evaluation.model import EvaluatedModel


def _fingerprint(chunk: Chunk) -> Array:
    hashes = scramble(chunk.keys)
    for _, values in sorted(chunk.output.columns.items()):
        for column in np.atleast_2d(values.T):
            hashes = mixed(hashes, column)
    return np.asarray(hashes.sum(keepdims=True))


def _fingerprint_of_first_block(chunk: Chunk) -> Array:
    return _fingerprint(chunk.where(np.asarray(chunk.block == 0)))


ALL_ROWS, FIRST_BLOCK = Additive(_fingerprint), Additive(_fingerprint_of_first_block)


def same_outputs(model: EvaluatedModel, other: EvaluatedModel) -> bool:
    """Their seeds may be in any order. It needs FIRST_BLOCK, which tells most models apart."""

    def alike(fingerprint: Callable[[Run], Array]) -> bool:
        ours, theirs = (
            sorted((sorted(run.schema.columns), int(fingerprint(run)[0])) for run in runs.values())
            for runs in (model.runs, other.runs)
        )
        return ours == theirs

    if not (model.design.paired and alike(lambda run: run.tally(FIRST_BLOCK))):
        return False
    return alike(lambda run: run.reduce(ALL_ROWS))
