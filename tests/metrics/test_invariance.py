"""What must not change any figure, over the whole catalogue."""

import numpy as np
import pytest

from tests.helpers import (
    ANIMAL_SCORES,
    COSTS,
    TASKS,
    all_numbers,
    close,
    model,
    report,
    rivals,
    scored,
)

GOALS = [
    {"costs": COSTS},
    {"threshold_for": {"recall": 0.8}},
    {"threshold_for": {"precision": 0.6}},
]


def shuffled(models):
    return {
        name: frame.sample(frac=1, random_state=seed)
        for seed, (name, frame) in enumerate(models.items())
    }


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("rows", [90, 1200])
def test_row_order(task, rows):
    models, config = rivals(task, rows)
    before, after = report(models, **config), report(shuffled(models), **config)
    assert all_numbers(after) == close(all_numbers(before))
    assert (after["verdict"], after["findings"]) == (before["verdict"], before["findings"])


@pytest.mark.parametrize("goal", GOALS)
def test_row_order_with_a_tuned_threshold(goal):
    models = {"a": scored(1.0, seed=1), "b": scored(1.5, seed=2)}
    before, after = (report(m, **goal) for m in (models, shuffled(models)))
    assert all_numbers(after) == close(all_numbers(before))


def test_renaming_two_classes():
    models, config = rivals("binary")
    renamed = {
        name: frame.assign(y_true=frame["y_true"].map({1: "broken", 0: "sound"}))
        for name, frame in models.items()
    }
    after = report(renamed, **config, positive="broken", labels=["sound", "broken"])
    assert all_numbers(after) == close(all_numbers(report(models, **config)))


def test_renaming_three_classes_into_another_order():
    models, config = rivals("multiclass")
    names = {"bird": "z", "cat": "x", "dog": "y"}
    renamed = {name: own.assign(y_true=own["y_true"].map(names)) for name, own in models.items()}
    columns = {"scores": {names[animal]: column for animal, column in ANIMAL_SCORES.items()}}
    after = report(renamed, **config | {"columns": columns})
    assert all_numbers(after) == close(all_numbers(report(models, **config)))


def test_ranking_metrics_ignore_the_scale_of_the_scores():
    models, _ = rivals("binary")
    stretched = {name: own.assign(y_score=own["y_score"] * 50 - 7) for name, own in models.items()}
    before, after = (report(own, metrics=["auc", "ap"]) for own in (models, stretched))
    assert all_numbers(after) == close(all_numbers(before))


def counted_and_repeated(task, most, **goal):
    models, config = rivals(task, rows=60)
    counts = np.random.default_rng(0).integers(0, most, 60)
    counted = {name: frame.assign(n=counts) for name, frame in models.items()}
    repeated = {
        name: frame.loc[frame.index.repeat(counts)].assign(id=range(counts.sum()))
        for name, frame in models.items()
    }
    with_count = config | {"columns": config["columns"] | {"count": "n"}}
    return report(counted, **with_count, **goal), report(repeated, **config, **goal)


def without_median(numbers):
    """Its bootstrap draws other resamples when the rows have other ids."""
    return {key: own for key, own in numbers.items() if "median_absolute_error" not in key}


@pytest.mark.parametrize("task", TASKS)
def test_a_count_is_that_many_rows(task):
    counted, repeated = counted_and_repeated(task, most=5)
    assert without_median(all_numbers(counted)) == close(without_median(all_numbers(repeated)))
    assert (counted["rows"], counted["changes"]) == (repeated["rows"], repeated["changes"])


@pytest.mark.parametrize("task", TASKS)
def test_large_counts_give_the_values_of_that_many_rows(task):
    counted, repeated = (
        all_numbers(own, keys=("value", "difference")) for own in counted_and_repeated(task, 80)
    )
    assert counted == close(repeated)


@pytest.mark.parametrize("goal", GOALS)
def test_counts_give_the_thresholds_of_that_many_rows(goal):
    counted, repeated = (model(own, "b") for own in counted_and_repeated("binary", 80, **goal))
    for key in ("threshold", "safe_threshold", "confusion"):
        assert counted[key] == repeated[key]


@pytest.mark.parametrize("task", TASKS)
def test_tallying_a_few_rows_at_a_time(task, monkeypatch):
    models, config = rivals(task)
    models = shuffled(
        {name: own.assign(id=own["id"].map("r{}".format)) for name, own in models.items()}
    )
    at_once = report(models, **config)
    monkeypatch.setattr("reportgen.arrays.ROWS_IN_A_PIECE", 37)
    in_pieces = report(models, **config)
    assert all_numbers(in_pieces) == close(all_numbers(at_once))
    assert in_pieces["findings"] == at_once["findings"]
    assert model(in_pieces).get("confusion") == model(at_once).get("confusion")
