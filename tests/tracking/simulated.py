"""Models that are right or wrong on each row, with known true accuracies."""

import numpy as np
from scipy.special import ndtri

from reportgen.inference.evidence import Evidence

BLOCKS = 100
# How much of a row's difficulty all models share. It gives a step an error of 0.45 points at 3,000.
SHARED = 0.96


def right_or_wrong(generator, accuracies, rows=3000, harder=0.0, own=None):
    """A row for each model. `harder` shifts each row's difficulty; `own` is each model's luck."""
    own = generator.standard_normal((len(accuracies), rows)) if own is None else own
    difficulty = SHARED**0.5 * generator.standard_normal(rows) + (1 - SHARED) ** 0.5 * own
    return (difficulty + harder < ndtri(accuracies)[:, None]).astype(float)


def mean_of(values, kept=None):
    """The mean of the kept rows, with its jackknife over blocks that depend only on a row's id."""
    kept = np.ones(len(values)) if kept is None else kept
    sums, counts = (each.reshape(-1, BLOCKS).sum(0) for each in (values * kept, kept))
    mean = sums.sum() / counts.sum()
    return Evidence(mean, jackknife=(sums.sum() - sums) / (counts.sum() - counts) - mean)


def gains_of(generator, accuracies, retraining=0.004, rows=3000, changed_at=None):
    """From the version `changed_at` on, half of the rows are swapped for harder ones."""
    actual = np.asarray(accuracies) + retraining * generator.standard_normal(len(accuracies))
    if changed_at is None:
        return [mean_of(step) for step in np.diff(right_or_wrong(generator, actual, rows), axis=0)]
    row = np.arange(rows * 3 // 2)
    right = right_or_wrong(generator, actual, len(row), harder=0.5 * (row >= rows))
    held = [row < rows if v < changed_at else row >= rows // 2 for v in range(len(actual))]
    return [
        mean_of(right[v] - right[v - 1], 1.0 * (held[v] & held[v - 1]))
        for v in range(1, len(actual))
    ]


def random_search(generator, runs):
    return {
        "rate": (10 ** generator.uniform(-4, 0, runs)).tolist(),
        "depth": generator.integers(2, 12, runs).astype(float).tolist(),
        "subsample": generator.uniform(0.5, 1, runs).tolist(),
        "booster": generator.choice(["tree", "dart", "linear"], runs).tolist(),
    }


def luck_shared_by_similar_runs(generator, parameters, rows):
    """Runs with a similar rate err on the same rows."""
    angle = np.log10(parameters["rate"])[:, None] * 0.7
    first, second = generator.standard_normal((2, rows))
    alone = generator.standard_normal((len(angle), rows))
    return 0.9 * (np.cos(angle) * first + np.sin(angle) * second) + 0.19**0.5 * alone
