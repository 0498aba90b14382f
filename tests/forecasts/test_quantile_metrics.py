"""The metrics of quantile forecasts, and what is decided and said by them."""

import json

import numpy as np
import pandas as pd
import pytest
import scoringrules
from sklearn.metrics import mean_pinball_loss

import reportgen
from tests.cluster.support import SHARES_THE_CLUSTER, assert_same_report
from tests.forecasts.support import EVERY, LEVELS, forecasts
from tests.helpers import (
    amounts,
    close,
    codes,
    comparison,
    ends,
    figure,
    reference_folder,
    report,
    said,
    values,
)


def pinball(frame, levels=LEVELS, weight=None):
    losses = (
        mean_pinball_loss(frame.y_true, frame[f"q{at}"], alpha=at, sample_weight=weight)
        for at in levels
    )
    return np.mean(list(losses))


def expected(frame, weight=None):
    actual, median = frame.y_true.to_numpy(), frame["q0.5"].to_numpy()
    low, high, alpha = frame[["q0.1", "q0.05"]], frame[["q0.9", "q0.95"]], np.array([0.2, 0.1])
    scores = [
        scoringrules.interval_score(actual, low.iloc[:, k].values, high.iloc[:, k].values, alpha[k])
        for k in range(2)
    ]
    by_row = {"wis": (abs(actual - median) / 2 + alpha / 2 @ np.array(scores)) / 2.5}
    for k, name in enumerate(("80", "90")):
        by_row[f"coverage@{name}"] = frame.y_true.between(low.iloc[:, k], high.iloc[:, k])
        by_row[f"width@{name}"] = high.iloc[:, k] - low.iloc[:, k]
    wape = np.average(abs(actual - median), weights=weight) / np.average(actual, weights=weight)
    means = {name: np.average(own, weights=weight) for name, own in by_row.items()}
    return means | {"pinball": pinball(frame, weight=weight), "wape": wape}


@pytest.mark.parametrize("weighted", [False, True])
def test_values_agree_with_scikit_learn_and_scoringrules(weighted):
    frame = forecasts(spread=0.8, rows=1500).assign(w=np.arange(1500) % 7 + 0.5)
    result = report(frame, metrics=EVERY, columns={"weight": "w"} if weighted else {})
    assert values(result) == close(expected(frame, frame.w if weighted else None))
    for name, value in values(result).items():
        low, high = ends(figure(result, name))
        assert low < value < high


def test_coverage_includes_both_ends_and_crossed_quantiles_are_scored_as_written():
    frame = pd.DataFrame({"y_true": [1, 3, 9, 2], "q0.1": [1, 1, 1, 3], "q0.9": [3, 3, 3, 1]})
    result = report(frame, metrics=["pinball", "coverage@80", "width@80", "wis"])
    by_hand = {"coverage@80": 2 / 4, "width@80": (2 + 2 + 2 - 2) / 4, "wis": None}
    assert values(result) == close(by_hand | {"pinball": pinball(frame, (0.1, 0.9))})
    assert "cross in 25.0% of the rows" in said(result, "quantiles-crossed")


@pytest.mark.parametrize("metric", ["wis", "pinball", "wape", "width@80"])
def test_a_loss_decides_and_gates(metric):
    good, bad = forecasts(1, seed=1), forecasts(2, seed=2)
    gate = {"decide_by": metric, "require": [{"metric": metric, "max_drop": 0}]}
    forward, back = report({"a": bad, "b": good}, **gate), report({"a": good, "b": bad}, **gate)
    assert (forward["decision"]["action"], forward["requirements"][0]["status"]) == (
        "switch",
        "pass",
    )
    assert (back["decision"]["action"], back["requirements"][0]["status"]) == ("keep", "fail")


@pytest.mark.parametrize("spread", [0.5, 3])
def test_coverage_is_best_at_its_target(spread, tmp_path):
    models = {"a": forecasts(seed=1, rows=600), "b": forecasts(spread=spread, seed=2, rows=600)}
    require = [{"metric": "coverage@80", "max_drop": 0.02}]
    made = reportgen.compare(models, decide_by="coverage@80", require=require)
    result = made.to_dict()
    assert (result["verdict"]["leader"], result["requirements"][0]["status"]) == ("a", "fail")
    gap = expected(models["b"])["coverage@80"] - expected(models["a"])["coverage@80"]
    assert comparison(result, "coverage@80")["difference"] == close(gap)
    assert "further from 80%" in made.save(tmp_path / "a.md").read_text("utf-8")


def test_misses_on_either_side_of_the_target_do_not_cancel_over_test_sets():
    def in_sets(*spreads):
        parts = (forecasts(spread=s, seed=n).assign(set=n) for n, s in enumerate(spreads))
        return pd.concat(parts)

    models = {"a": in_sets(0.66, 3), "b": in_sets(1.02, 1)}
    result = report(models, columns={"test_set": "set"}, decide_by="coverage@80")
    assert figure(result, "coverage@80")["value"] == pytest.approx(0.8, abs=0.03)
    assert (result["verdict"]["outcome"], result["verdict"]["leader"]) == ("winner", "b")


def test_narrower_intervals_that_no_longer_hold_are_a_trade_off():
    models = {"a": forecasts(), "b": forecasts(spread=0.4)}
    assert report(models, decide_by="width@80")["decision"]["action"] == "weigh"


def test_the_decision_says_whose_intervals_are_too_narrow():
    narrow = forecasts(spread=0.4, seed=1)
    result = report({"a": narrow, "b": forecasts(seed=2), "c": forecasts(spread=2.5, seed=3)})
    held = f"too narrow: they hold {expected(narrow)['coverage@80']:.0%} of the actual values"
    assert f"a’s 80% intervals are {held}" in result["decision"]["text"]
    found = {(own["code"], own["model"]) for own in result["findings"]}
    assert found == {("intervals-too-narrow", "a"), ("intervals-too-wide", "c")}


def test_losses_are_over_the_levels_that_every_model_has():
    full, few = forecasts(), forecasts(seed=1, levels=(0.1, 0.5, 0.9))
    result = report({"a": full, "b": few}, metrics=["pinball", "coverage@90"])
    assert figure(result, "pinball")["value"] == close(pinball(full, (0.1, 0.5, 0.9)))
    assert figure(result, "coverage@90")["value"] == close(expected(full)["coverage@90"])
    assert "0.05 and 0.95" in figure(result, "coverage@90", "b")["reason"]


def test_a_point_forecast_beside_quantiles_is_compared_on_points():
    models = {"a": amounts(3), "b": forecasts()}
    result = report(models, slices=[], find_slices=False)
    assert (result["deciding_metric"], result["decision"]["model"]) == ("rmse", "b")
    assert (
        figure(report(models, decide_by="wis"), "wis")["reason"] == "the model gives no quantiles"
    )
    assert "wis" not in values(report(amounts(), metrics="all"))
    assert "wis" in values(report(forecasts(), metrics="all"))


def test_skill_is_against_the_quantiles_of_the_actual_values():
    draw, busy = np.random.default_rng(0), np.arange(900) % 2
    sold = busy * (draw.random(900) < 0.4) * 10
    frame = pd.DataFrame({"y_true": sold, "q0.1": 0, "q0.5": 0, "q0.9": busy * 10})
    result = report({"a": frame.assign(**{"q0.9": 10}), "b": frame})
    assert [own["model"] for own in result["findings"] if own["code"] == "no-skill"] == ["a"]
    assert result["trivial"]["wis"]["value"] == close(figure(result, "wis")["value"])


@pytest.mark.parametrize(
    "columns", [{}, {"time": "week", "group": "shop"}, {"fold": "shop"}], ids=str
)
def test_the_page_has_a_fan_and_a_figure_of_coverage(columns):
    rows = {"week": np.arange(300) // 5, "shop": np.arange(300) % 5}
    models = {"a": forecasts(2).assign(**rows), "b": forecasts(seed=1).assign(**rows)}
    made = reportgen.compare(models, columns=columns)
    assert {"fan/a", "fan/b", "coverage"} <= set(made.figures)
    drawn = [y for line in made.figure("fan/b").axes[0].lines[1:] for y in line.get_ydata()]
    assert len(drawn) == (60 if "time" in columns else 120)
    assert set(drawn) <= set(models["b"].y_true)
    method = figure(made.to_dict(), "coverage@80")["method"]
    assert (method == "time-series") == ("time" in columns)


def test_seeds_history_and_found_slices():
    kinds = {"kind": np.arange(600) % 4}
    runs = {
        name: {"runs": [forecasts(noise, seed=seed, rows=600).assign(**kinds) for seed in seeds]}
        for name, noise, seeds in (("a", 2, (1, 2)), ("b", 1, (3, 4)))
    }
    result = report(runs, history=True, find_slices=True, slices="kind", decide_by="wis")
    means = [expected(frame)["wis"] for frame in runs["b"]["runs"]]
    assert figure(result, "wis", "b")["value"] == close(np.mean(means))
    assert "intervals-too-narrow" not in codes(result)


@SHARES_THE_CLUSTER
def test_a_cluster_gives_the_same_report(on):
    models = {"a": forecasts(2, 0.6, 1, 1200), "b": forecasts(1, 1, 2, 1200)}
    models = {name: frame.assign(site=frame.id % 2) for name, frame in models.items()}
    ours, theirs = on.both(on.written(models), metrics=EVERY, slices="site")
    assert_same_report(ours, theirs)
    assert values(ours) == close(expected(models["a"]))


def as_columns(hub, model):
    keys, text = ["location", "target_end_date"], {"location": str, "output_type_id": str}
    rows = pd.concat(pd.read_csv(f, dtype=text) for f in (hub / "model-output" / model).iterdir())
    rows = rows[rows.output_type == "quantile"]
    wide = rows.pivot(index=keys, columns="output_type_id", values="value").add_prefix("q")
    truth = pd.read_csv(hub / "target-data/time-series.csv", dtype=text)
    actual = truth[truth.target == rows.target.iloc[0]].set_index(keys).observation
    return wide.assign(y_true=actual, id=wide.index.map(" ".join)).reset_index(drop=True)


def test_the_flu_hub():
    folder = reference_folder("field/quantile_fluhub")
    wanted = json.loads((folder / "expected.json").read_text())
    names = {"wis": "wis", "pinball": "mean_pinball", "mae": "ae_median"}
    names |= {f"{kind}@{at}": f"{kind}_{at}" for kind in ("coverage", "width") for at in (50, 90)}
    result = report(
        [folder / "model-output" / name for name in wanted["models"]],
        truth=folder / "target-data/time-series.csv",
        paired="shared",
        metrics=list(names),
        slices=["location", "horizon"],
    )
    for name, own in wanted["models"].items():
        assert values(result, name) == close({m: own[key] for m, key in names.items()}, 1e-8)
        for part in result["slices"]:
            in_slice = own[f"wis_by_{part['column']}"][part["value"]]
            assert values(part, name)["wis"] == close(in_slice, 1e-8)
    # The reference intervals take the forecasts as independent, as a plain table's rows are.
    plain = {name: as_columns(folder, name) for name in wanted["models"]}
    result = report(plain, paired="shared", metrics=list(names))
    for pair, own in wanted["paired"].items():
        found = comparison(result, "wis", *pair.split(" - "))
        for key in ("difference", "low", "high"):
            assert found[key] == close(own["wis"][key], 1e-6)
        found = comparison(result, "coverage@90", *pair.split(" - "))
        assert found["difference"] == close(own["coverage_90"]["difference"], 1e-8)
