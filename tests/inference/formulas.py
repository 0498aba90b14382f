"""Textbook formulas, written the slow and plain way."""

import numpy as np
from scipy import optimize, stats


def jackknife_reach(statistic, *columns, groups=None):
    """Half the width of the 95% interval."""
    groups = np.arange(len(columns[0])) if groups is None else np.asarray(groups)
    left_out = np.array(
        [statistic(*(own[groups != group] for own in columns)) for group in np.unique(groups)]
    )
    count = len(left_out)
    variance = (count - 1) / count * np.sum((left_out - left_out.mean()) ** 2)
    sizes = np.unique(groups, return_counts=True)[1]
    kish = sizes.sum() ** 2 / np.sum(sizes**2)
    return stats.t.ppf(0.975, kish - 1) * variance**0.5


def delong_variance(actual, scores):
    actual, scores = np.asarray(actual), np.asarray(scores)
    wins = (np.sign(scores[actual == 1, None] - scores[actual == 0]) + 1) / 2
    return sum(side.var(ddof=1) / len(side) for side in (wins.mean(0), wins.mean(1)))


def tango_bounds(only_first, only_second, rows):
    """Inverts the score test, finding the likeliest nuisance share by search."""

    def score(delta):
        def misfit(second):
            shares = [second + delta, second, 1 - 2 * second - delta]
            return -np.dot(
                [only_first, only_second, rows - only_first - only_second], np.log(shares)
            )

        limits = max(0, -delta), (1 - delta) / 2
        second = optimize.minimize_scalar(misfit, bounds=limits, options={"xatol": 1e-13}).x
        variance = rows * (2 * second + delta * (1 - delta))
        return (only_first - only_second - rows * delta) / variance**0.5

    z = stats.norm.ppf(0.975)
    return [optimize.brentq(lambda d, end=end: score(d) - end, -0.99, 0.99) for end in (z, -z)]
