"""The error of several values on the same blocks, in a form that gives their covariance."""

from collections.abc import Sequence

import numpy as np

from reportgen.arrays import Array
from reportgen.inference.evidence import Evidence
from reportgen.inference.proportions import z_for
from reportgen.inference.variance import Variance

# Errors with few degrees of freedom are widened until the normal fits Student's t at this level.
MATCHED_AT = 0.99
MOST_COLUMNS = 2000


def error_from_rows(evidence: Evidence) -> Variance:
    return evidence.variance_of_rows()[0] if evidence.folds is None else evidence.variance()[0]


def has_error(evidence: Evidence) -> bool:
    """Whether it has a value, and blocks or folds that say how the value varies."""
    return evidence.defined and bool(np.isfinite(error_from_rows(evidence).standard_error))


def errors_by_block(
    values: Sequence[Evidence], widened: bool = False, blocks: Sequence[Array | None] = ()
) -> Array:
    """A row a value and a column a block, so that `errors @ errors.T` is their covariance.

    Values on different blocks give the column of each in `blocks`. The blocks, folds or resamples
    give the correlations, and each row is as long as the standard error of its own method.
    """
    columns = blocks or [None] * len(values)
    rows = [_errors(each, widened, own) for each, own in zip(values, columns, strict=True)]
    width = max(map(len, rows))
    return np.array([np.pad(row, (0, width - len(row))) for row in rows])


def _errors(evidence: Evidence, widened: bool, columns: Array | None) -> Array:
    shares = evidence.moves
    if evidence.test_sets and evidence.known_within_sets:
        shares = np.concatenate([w * _errors(own, False, None) for w, own in evidence.test_sets])
        # So that a resample of them all stays small.
        columns = np.arange(len(shares)) % MOST_COLUMNS if columns is None else columns
    elif evidence.test_sets:
        weights, values = np.array([(w, own.value) for w, own in evidence.test_sets]).T
        shares, columns = weights * (values - values @ weights), None
    assert shares is not None
    known = np.isfinite(shares)
    centred = np.where(known, shares - shares[known].mean(), 0)
    centred = centred if columns is None else np.bincount(columns, centred)
    variance, length = error_from_rows(evidence), np.linalg.norm(centred)
    size = variance.reach(MATCHED_AT) / z_for(MATCHED_AT) if widened else variance.standard_error
    return np.asarray(centred * (size / length)) if length else centred
