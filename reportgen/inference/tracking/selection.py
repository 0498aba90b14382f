"""The leader's figure, with the luck of its selection taken off."""

from collections.abc import Sequence

import numpy as np

from reportgen.inference.estimate import LIMITS, Estimate, Range
from reportgen.inference.evidence import Evidence
from reportgen.inference.resampling import resamples_for, times_drawn
from reportgen.inference.tracking.errors_by_block import error_from_rows, errors_by_block


def expected_of_leader(
    models: Sequence[Evidence], lower_is_better: bool, bounds: Range, level: float, seed: int = 0
) -> Estimate:
    """What the trained model that leads should score on new rows. Each must pass `has_error`.

    In each resample, the leader is chosen on the blocks that were drawn and scored on those left
    out (Tsamardinos, Greasidou and Borboudakis 2018). The metric is taken to be linear in blocks.
    """
    sign = -1 if lower_is_better else 1
    values, errors = sign * np.array([m.value for m in models]), sign * errors_by_block(models)
    blocks = errors.shape[1]
    by_block = values[:, None] + errors * np.sqrt(blocks * (blocks - 1))
    drawn = times_drawn(blocks, resamples_for(level), (seed,))
    drawn = drawn[(drawn == 0).any(1)]
    left_out, leaders = drawn == 0, (drawn @ by_block.T).argmax(1)
    scores = (by_block[leaders] * left_out).sum(1) / left_out.sum(1)

    value = min(scores.mean(), values.max())
    low, high = np.quantile(scores, [(1 - level) / 2, (1 + level) / 2])
    # Percentiles of a few folds are too narrow.
    reach = error_from_rows(models[int(values.argmax())]).reach(level)
    ends = sign * np.array([min(low, value - reach), value, max(high, value + reach)])
    low, value, high = np.sort(ends).clip(*LIMITS[bounds]).tolist()
    return Estimate(value, low, high, "out-of-bag")
