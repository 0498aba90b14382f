"""Slices, weights, groups, folds and seeds."""

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics as sk

from tests.helpers import (
    TASKS,
    all_numbers,
    amounts,
    close,
    comparison,
    ends,
    every_metric,
    figure,
    flagging,
    model,
    report,
    rivals,
    scored,
    values,
)
from tests.inference.formulas import jackknife_reach
from tests.metrics import oracle

each_task = pytest.mark.parametrize("task", TASKS)
WEIGHTS = np.random.default_rng(0).lognormal(size=120)


def designed(task, slices=None, **columns):
    """The rivals of a task, and their report, with these columns in these roles."""
    models, config = rivals(task)
    models = {name: frame.assign(**columns) for name, frame in models.items()}
    config["columns"] |= {role: role for role in columns if role != slices}
    return models, report(models, **config, slices=[slices] if slices else None)


@each_task
def test_each_slice_is_measured_on_its_own_rows(task):
    models, result = designed(task, "site", site=np.repeat(["x", "y"], [45, 75]))
    assert [(own["value"], own["rows"]) for own in result["slices"]] == [("x", 45), ("y", 75)]
    for part in result["slices"]:
        frame = models["b"][models["b"]["site"] == part["value"]]
        assert values(part, "b") == close(oracle.of_table(frame, task))


def test_a_slice_has_the_intervals_of_its_rows_alone():
    models, result = designed("binary", "site", site=np.repeat(["x", "y"], [45, 75]))
    alone = report({name: own[:45] for name, own in models.items()}, **rivals("binary")[1])
    expected = {key: own for key, own in all_numbers(alone).items() if key[:2] != ("a", "b")}
    assert all_numbers(result["slices"][0]) == close(expected)


def test_a_slice_keeps_the_overall_threshold():
    frame = scored().assign(site=np.repeat(["x", "y"], [280, 20]))
    result = report(frame, slices=["site"], threshold_for={"recall": 0.8})
    flagged = frame["y_score"] >= model(result)["threshold"]
    large, small = result["slices"]
    assert values(small)["recall"] == close(sk.recall_score(frame["y_true"][280:], flagged[280:]))
    assert (large["too_small"], small["too_small"]) == (False, True)


@each_task
def test_weighted_values(task):
    models, result = designed(task, weight=WEIGHTS)
    assert values(result) == close(oracle.of_table(models["a"], task, WEIGHTS))


@each_task
def test_scaling_all_weights_changes_nothing(task):
    plain, scaled = (designed(task, weight=WEIGHTS * scale)[1] for scale in (1, 1e7))
    assert all_numbers(scaled) == close(all_numbers(plain))
    assert scaled["verdict"] == plain["verdict"]


def test_rows_of_no_weight_are_as_good_as_absent():
    weights = np.where(np.arange(120) < 100, WEIGHTS, 0)
    models, result = designed("regression", weight=weights)
    kept = {name: frame[:100] for name, frame in models.items()}
    without = report(kept, metrics=every_metric("regression"), columns={"weight": "weight"})
    assert all_numbers(result) == close(all_numbers(without))


def test_weights_within_a_slice():
    models, result = designed("binary", "site", site=np.repeat(["x", "y"], 60), weight=WEIGHTS)
    expected = oracle.of_table(models["a"][:60], "binary", WEIGHTS[:60])
    assert values(result["slices"][0]) == close(expected)


def test_a_weighted_recall_target_is_met_by_weight():
    frame = scored(rows=120).assign(w=WEIGHTS)
    _, recall, thresholds = sk.roc_curve(
        frame["y_true"], frame["y_score"], sample_weight=WEIGHTS, drop_intermediate=False
    )
    result = report(frame, columns={"weight": "w"}, threshold_for={"recall": 0.8})
    assert model(result)["threshold"] == thresholds[recall >= 0.8][0]
    assert model(result)["safe_threshold"] is None


def test_the_jackknife_leaves_out_whole_groups():
    groups = np.random.default_rng(1).integers(0, 25, 120)
    models, result = designed("regression", group=groups)
    errors = (models["a"]["y_pred"] - models["a"]["y_true"]).to_numpy()
    reach = jackknife_reach(np.mean, errors, groups=groups)
    assert ends(figure(result, "bias")) == close([errors.mean() - reach, errors.mean() + reach])


@each_task
def test_ten_copies_of_each_row_in_one_group_leave_intervals_as_wide(task):
    models, config = rivals(task)
    before = report(models, **config)
    copied = {
        name: frame.loc[frame.index.repeat(10)].assign(group=frame["id"], id=range(1200))
        for name, frame in models.items()
    }
    after = report(copied, **config | {"columns": config["columns"] | {"group": "group"}})
    assert values(after) == close(values(before))
    for metric, own in model(before)["metrics"].items():
        if own["low"] is not None:
            # Shares and AUC move from their own methods to the jackknife.
            for find in (figure, comparison):
                width = np.ptp(ends(find(before, metric)))
                assert np.ptp(ends(find(after, metric))) == close(width, 0.1), metric


def test_groups_withhold_the_safe_threshold():
    frame, target = scored().eval("g = id // 5"), {"threshold_for": {"recall": 0.8}}
    assert model(report(frame, **target))["safe_threshold"] is not None
    assert model(report(frame, columns={"group": "g"}, **target))["safe_threshold"] is None


FOLDS = np.repeat([1, 2, 3], [30, 42, 48])


@each_task
def test_a_value_is_the_mean_over_folds(task):
    models, result = designed(task, fold=FOLDS)
    each = [oracle.of_table(frame, task) for _, frame in models["a"].groupby("fold")]
    for found, expected in zip(model(result)["folds"], each, strict=True):
        assert {name: own["value"] for name, own in found["metrics"].items()} == close(expected)
    defined = [metric for metric, value in each[0].items() if value is not None]
    means = {metric: np.mean([own[metric] for own in each]) for metric in defined}
    assert {metric: values(result)[metric] for metric in defined} == close(means)


def test_folds_take_nadeau_and_bengios_interval():
    models, result = designed("regression", fold=np.arange(120) % 5)
    a, b = ((own["y_pred"] - own["y_true"]).groupby(own["fold"]).mean() for own in models.values())
    for found, each in ((figure(result, "bias"), a), (comparison(result, "bias"), b - a)):
        scale = (each.var() * (1 / 5 + 1 / 4)) ** 0.5
        assert found["method"] == "nadeau-bengio"
        assert ends(found) == close(stats.t.interval(0.95, 4, each.mean(), scale))


@pytest.fixture
def saved(tmp_path):
    def save(name, frames):
        for index, frame in enumerate(frames):
            frame.to_csv(tmp_path / f"{name}{index}.csv", index=False)
        return str(tmp_path / f"{name}*.csv")

    return save


def test_a_file_a_fold_is_the_same_as_a_fold_column(saved):
    models, by_column = designed("regression", fold=FOLDS)
    files = {
        name: {"folds": saved(name, [own.drop(columns="fold") for _, own in frame.groupby("fold")])}
        for name, frame in models.items()
    }
    assert all_numbers(report(files, metrics=every_metric("regression"))) == close(
        all_numbers(by_column)
    )


def test_seeds_add_their_spread_to_that_of_the_rows(saved):
    runs = [amounts(seed=seed, rows=50, shift=seed / 5) for seed in range(4)]
    result = report({"a": {"runs": saved("a", runs)}})
    errors = np.array([own["y_pred"] - own["y_true"] for own in runs])
    of_rows, of_seeds = errors.mean(0).var(ddof=1) / 50, errors.mean(1).var(ddof=1) / 4
    reach = np.hypot(*stats.t.ppf(0.975, [49, 3]) * np.sqrt([of_rows, of_seeds]))
    assert ends(figure(result, "bias")) == close([errors.mean() - reach, errors.mean() + reach])
    shown = [own["metrics"]["bias"]["value"] for own in model(result)["runs"]]
    assert (shown, result["rows"]) == (close(list(errors.mean(1))), 50)


def test_one_lucky_seed_makes_no_winner(saved):
    def runs(name, *caught):
        return {"runs": saved(name, [flagging(own, 100, 1000, 1000) for own in caught])}

    usual = runs("a", 700, 705, 695, 700, 702)
    lucky = report({"a": usual, "b": runs("b", 950, 700, 695, 705, 698)})["verdict"]
    steady = report({"a": usual, "c": runs("c", 750, 752, 748, 751, 749)})["verdict"]
    assert (lucky["outcome"], steady["outcome"]) == ("inconclusive", "winner")
    assert "about the training recipes" in lucky["text"]
