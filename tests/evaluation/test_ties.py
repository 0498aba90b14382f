"""Equal-sized classes and equally uncertain seeds, whose order must decide nothing."""

from itertools import permutations

import numpy as np
import pytest

from tests.helpers import all_numbers, close, codes, comparison, flagging, report, table


@pytest.mark.parametrize(
    "sizes", [[10, 10, 10], [3, 12, 12], [4] * 12, [2] * 150, [1, 2, *[3] * 9, 40, 40]]
)
@pytest.mark.parametrize("seed", range(3))
def test_the_names_of_equal_sized_classes_change_nothing(sizes, seed):
    random, classes = np.random.default_rng(seed), len(sizes)
    actual = np.repeat(np.arange(classes), sizes)
    mistaken = random.random((2, len(actual))) < 3 / len(actual)
    guesses = np.where(mistaken, random.integers(classes, size=mistaken.shape), actual)

    def numbers(order):
        names = np.array([f"class {number}" for number in order])
        models = [table(names[actual], names[guess]) for guess in guesses]
        return all_numbers(report(models, metrics=["precision", "recall", "f1", "mcc"]))

    expected = close(numbers(range(classes)))
    for order in (range(classes)[::-1], random.permutation(classes)):
        assert numbers(order) == expected


@pytest.mark.parametrize("classes", [4, 20, 22, 600])
def test_one_class_of_three_rows_decides_nothing_among_equal_classes(classes):
    actual = np.repeat(np.arange(classes), 3)

    def right_on(first):
        guess = np.where(actual < first, actual, (actual + 1) % classes)
        return table([f"c{label}" for label in actual], [f"c{label}" for label in guess])

    models = {"a": right_on(classes // 2), "b": right_on(classes // 2 + 1)}
    gap = comparison(report(models, metrics=["balanced_accuracy"]), "balanced_accuracy")
    # That class is worth 1 / classes, and three rows move each model as far, in opposite ways.
    assert gap["difference"] == pytest.approx(1 / classes)
    assert gap["low"] <= (1 - 2**0.5) / classes + 1e-9


def seeds(*catches):
    return {"runs": [flagging(caught, 0, positives=20) for caught in catches]}


def test_the_order_of_seeds_changes_no_interval():
    # Three rows move each seed's recall by 0.15: down where it catches most, and else up.
    results = [
        report({"a": seeds(*[11] * 29, 12), "b": seeds(*order * 10)}, metrics=["recall"])
        for order in permutations([9, 10, 11])
    ]
    for result in results:
        assert all_numbers(result) == close(all_numbers(results[0]))
        gap = comparison(result, "recall")
        assert gap["high"] - gap["difference"] >= 0.3 / 2**0.5 - 1e-9


def test_the_same_seeds_in_another_order_are_the_same_model():
    assert "identical-models" in codes(report({"a": seeds(9, 12, 15), "b": seeds(15, 9, 12)}))
    assert "identical-models" not in codes(report({"a": seeds(9, 9, 15), "b": seeds(15, 9, 15)}))
