"""How two columns of one file go together."""

from collections import Counter
from math import comb

import numpy as np

from reportgen.arrays import Array
from reportgen.reading.columns import samples
from reportgen.reading.columns.result_file import FEW
from reportgen.reading.table import Table

# A column that has nothing to do with the labels passes at most once in so many times.
BEYOND_CHANCE = 1000
FEWEST_ROWS = 20
# The least ROC AUC of a score for the model's own labels, which may not come from one threshold.
IN_STEP = 0.95
# The `likeness` up to which a column is of another kind.
UNLIKE = 0.1
# The least likeness to the actual values of a column whose name does not say that it predicts them.
LIKE_AMOUNTS, LIKE_CLASSES = 0.4, 0.65


def _by_label(table: Table, labels: str, scores: str) -> dict[str, Array] | None:
    """The scores of each of two labels."""
    named, numbers = samples.labels_in(table, labels), samples.numbers_in(table, scores)
    if named is None or numbers is None:
        return None
    known = (named != "") & ~np.isnan(numbers)
    classes = sorted(set(named[known]))
    return {c: numbers[known & (named == c)] for c in classes} if len(classes) == 2 else None


def rises_with(table: Table, labels: str, scores: str) -> tuple[str, float] | None:
    """Which of two labels has the higher scores, and the ROC AUC for it."""
    if (by_label := _by_label(table, labels, scores)) is None:
        return None
    (first, ours), (second, theirs) = by_label.items()
    theirs = np.sort(theirs)
    below = theirs.searchsorted(ours, "left") + theirs.searchsorted(ours, "right")
    auc = float(below.mean() / 2 / len(theirs))
    return (first, auc) if auc > 0.5 else (second, 1 - auc)


def flagged_by(table: Table, labels: str, scores: str) -> str | None:
    """The label above the threshold, if a threshold on these scores gives just these two labels."""
    if (by_label := _by_label(table, labels, scores)) is None:
        return None
    (_, low), (label, high) = sorted(by_label.items(), key=lambda item: item[1].mean())
    # Scores that were rounded may tie at the threshold.
    one_cut = low.max() <= high.min() and len(np.union1d(low, high)) > 2
    return label if one_cut and comb(len(low) + len(high), len(low)) >= BEYOND_CHANCE else None


def follows_highest(table: Table, labels: str, scores: list[str]) -> bool:
    """Whether most rows have the label that goes with their highest score."""
    if len(scores) <= 2:
        rising = rises_with(table, labels, scores[0])
        return rising is not None and rising[1] >= IN_STEP
    return _share_following(table, labels, scores) >= 0.7


def gave_labels(table: Table, labels: str, scores: list[str]) -> bool:
    """Whether a threshold, or the highest score, gives these labels, but for a few ties."""
    if len(scores) <= 2:
        return flagged_by(table, labels, scores[0]) is not None
    return _share_following(table, labels, scores) >= 0.99


def _share_following(table: Table, labels: str, scores: list[str]) -> float:
    named, matrix = samples.labels_in(table, labels), samples.matrix_of(table, scores)
    if named is None or matrix is None:
        return 0
    pairs = Counter(zip(matrix.argmax(axis=1), named, strict=True))
    usual = {place: label for (place, label), _ in reversed(pairs.most_common())}
    following = sum(pairs[pair] for pair in usual.items())
    return following / len(named) if len(set(usual.values())) == len(usual) else 0


def are_recodings(table: Table, names: list[str]) -> bool:
    """Whether they are the same classes under other names, such as 0 and 1 beside cat and dog."""
    columns = [labels for name in names if (labels := samples.labels_in(table, name)) is not None]
    if len(columns) < len(names):
        return False
    classes = len(set(zip(*columns, strict=True)))
    vocabularies = {frozenset(labels) for labels in columns}
    alike = all(len(vocabulary) == classes for vocabulary in vocabularies)
    return alike and len(vocabularies) == len(names) and 2 * classes <= len(columns[0])


def restates(table: Table, name: str, other: str) -> bool:
    """Whether the two are the same classes, row by row, under the same names or others."""
    ours, theirs = samples.labels_in(table, name), samples.labels_in(table, other)
    if ours is None or theirs is None:
        return False
    pairs = len(set(zip(ours, theirs, strict=True)))
    return pairs == len(set(ours)) == len(set(theirs)) and pairs > 1 and len(ours) >= FEWEST_ROWS


def likeness(table: Table, actual: str, output: str) -> float:
    """How well the output would do against these actual values.

    It is 1 where perfect, 0.5 where no better than a trivial model, and 0 if of another kind.
    """
    classes = samples.classes_in(table, actual)
    if len(classes) == 2 and samples.has_fractions(table, output):
        rising = rises_with(table, actual, output)
        return rising[1] if rising else 0
    both = samples.matrix_of(table, [actual, output])
    if both is not None and len(classes) > 2:
        truth, guess = both[~np.isnan(both).any(axis=1)].T
        amounts = (both % 1 > 0).any() or len(classes) > FEW
        if amounts and len(truth) and truth.min() < truth.max():
            with np.errstate(over="ignore", invalid="ignore"):
                return float(np.nan_to_num(1 / (1 + np.mean((truth - guess) ** 2) / truth.var())))
    return _agreement(samples.labels_in(table, actual), samples.labels_in(table, output))


def least_likeness(table: Table, actual: str) -> float:
    amounts = samples.class_count(table, actual) > FEW or samples.has_fractions(table, actual)
    return LIKE_AMOUNTS if amounts else LIKE_CLASSES


def _agreement(actual: Array | None, predicted: Array | None) -> float:
    """Cohen's kappa, moved to run from 0 to 1."""
    if actual is None or predicted is None or np.mean(np.isin(predicted, actual[:1000])) < 0.5:
        return 0
    classes, codes = np.unique(np.concatenate([actual, predicted]), return_inverse=True)
    ours, theirs = (np.bincount(c, minlength=len(classes)) / len(c) for c in np.split(codes, 2))
    chance = float(ours @ theirs)
    return (
        0 if chance == 1 else 0.5 + float(np.mean(actual == predicted) - chance) / (2 - 2 * chance)
    )


def explains_residual(table: Table, actual: str, predicted: str, residual: str) -> bool:
    matrix = samples.matrix_of(table, [actual, predicted, residual])
    if matrix is None:
        return False
    errors, written = np.abs(matrix[:, 0] - matrix[:, 1]), np.abs(matrix[:, 2])
    return bool(np.nansum(np.abs(errors - written)) < 0.02 * np.nansum(written))
