"""Means over test sets, against scikit-learn, SciPy and arithmetic."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import expit
from sklearn import metrics as sk

import reportgen
from tests.helpers import (
    close,
    codes,
    comparison,
    ends,
    figure,
    reference_folder,
    report,
    said,
    table,
)

SETS = {"test_set": "set"}


def answers(right, rows=400, seed=0, name="usual"):
    """Three classes, with exactly this share right."""
    actual = np.arange(rows) % 3
    wrong = np.random.default_rng(seed).permutation(rows) >= round(right * rows)
    return table(actual, (actual + wrong) % 3, set=[name] * rows)


def on_sets(shares, seed=0, rows=400):
    """`shares` are by test set. Ids start again in each."""
    sizes = rows if isinstance(rows, dict) else dict.fromkeys(shares, rows)
    each = enumerate(shares.items())
    return pd.concat(answers(own, sizes[n], (seed, at), n) for at, (n, own) in each)


def versus(before, after, rows=400, **config):
    models = {"a": on_sets(before, 1, rows), "b": on_sets(after, 2, rows)}
    return report(models, columns=SETS, decide_by="accuracy", **config)


def by_name(result):
    return {own["name"]: own for own in result["test_sets"]}


def test_a_large_set_does_not_outvote_the_others():
    rows = {"big": 6000, "x": 300, "y": 300}
    result = versus({"big": 0.8, "x": 0.8, "y": 0.8}, {"big": 0.81, "x": 0.7, "y": 0.7}, rows)
    assert figure(result, "accuracy", "b")["value"] == close((0.81 + 0.7 + 0.7) / 3)
    assert result["decision"]["action"] == "keep"
    assert {name: own["rows"] for name, own in by_name(result).items()} == rows


def test_the_interval_adds_the_variance_of_each_set_by_weight():
    before, after, weights = {"x": 0.8, "y": 0.6}, {"x": 0.85, "y": 0.62}, {"x": 3, "y": 1}
    result = versus(before, after, test_sets={n: {"weight": w} for n, w in weights.items()})
    a, b = on_sets(before, 1), on_sets(after, 2)
    gaps = (b.y_true == b.y_pred).astype(int).to_numpy() - (a.y_true == a.y_pred).to_numpy()
    errors = [weights[n] / 4 * stats.sem(gaps[a.set == n]) for n in weights]
    found = comparison(result, "accuracy")
    assert found["difference"] == close(0.75 * 0.05 + 0.25 * 0.02)
    assert found["high"] - found["difference"] == close(1.96 * np.hypot(*errors), 0.005)
    assert [own["weight"] for own in result["test_sets"]] == [0.75, 0.25]


def test_copies_of_one_test_set_are_no_more_evidence_than_that_set():
    a, b = answers(0.8, seed=1), answers(0.83, seed=2)
    copies = {
        n: pd.concat(own.assign(set=s) for s in "wxyz") for n, own in {"a": a, "b": b}.items()
    }
    alone = comparison(report({"a": a, "b": b}), "f1")
    assert ends(comparison(report(copies, columns=SETS), "f1")) == close(ends(alone), 1e-6)


def test_a_clear_gain_and_a_clear_loss_is_no_switch():
    result = versus({"usual": 0.6, "shifted": 0.8}, {"usual": 0.95, "shifted": 0.65})
    assert "test-sets-disagree" in codes(result)
    assert result["decision"]["action"] == "weigh"
    # 35 points gained, over 15 lost.
    assert "unless “shifted” should count over 2.3 times as much" in result["decision"]["text"]
    assert (result["claims"]["clear_gains"], result["claims"]["clear_losses"]) == (
        ["usual"],
        ["shifted"],
    )


def test_sets_that_cancel_out_are_weighed():
    result = versus({"x": 0.6, "y": 0.8}, {"x": 0.8, "y": 0.6})
    assert result["decision"]["action"] == "weigh"
    assert "the test sets disagree" in result["decision"]["text"]


def test_a_requirement_can_accept_the_loss_on_one_set():
    rule = {"metric": "accuracy", "max_drop": 0.3, "test_set": "shifted"}
    shares = {"usual": 0.6, "shifted": 0.8}, {"usual": 0.95, "shifted": 0.65}
    assert versus(*shares, require=[rule])["decision"]["action"] == "switch"


@pytest.mark.parametrize(
    ("after", "every", "new"),
    [
        ((0.85, 0.86, 0.84, 0.85), "better", "better"),
        ((0.74, 0.75, 0.74, 0.75), None, "better"),
        ((0.99, 0.7, 0.7, 0.71), None, None),
    ],
)
def test_the_three_claims_are_told_apart(after, every, new):
    result = versus(dict.fromkeys("wxyz", 0.7), dict(zip("wxyz", after, strict=True)))
    found, test = result["claims"], stats.ttest_1samp(np.subtract(after, 0.7), 0)
    assert (found["on_average"], found["on_every_set"], found["on_a_new_set"]) == (
        "better",
        every,
        new,
    )
    assert ends(found["new_set_gain"]) == close(list(test.confidence_interval()), 1e-6)
    assert not codes(result) & {"test-sets-disagree", "test-set-missing"}
    assert ("on every set" in result["decision"]["text"]) == bool(every)


@pytest.mark.parametrize(
    ("where", "status", "worst"),
    [(None, "pass", None), ("x", "pass", "x"), ("y", "fail", "y"), ("each", "fail", "y")],
)
def test_a_requirement_is_on_the_mean_on_one_set_or_on_each(where, status, worst):
    rule = {"metric": "accuracy", "max_drop": 0.02, "test_set": where}
    result = versus({"x": 0.6, "y": 0.8}, {"x": 0.95, "y": 0.65}, require=[rule])
    (judged,) = result["requirements"]
    assert (judged["status"], judged["test_set"]) == (status, worst)


def test_a_set_that_a_model_lacks_counts_as_no_change_and_shuts_the_gate():
    rules = [{"metric": "accuracy", "min": 0.5, "test_set": where} for where in (None, "each", "x")]
    result = versus({"x": 0.7, "y": 0.6}, {"x": 0.9}, require=rules)
    assert figure(result, "accuracy", "b")["value"] == close(0.75)
    assert "b was not tested on “y”" in said(result, "test-set-missing")
    assert [judged["blocks"] for judged in result["requirements"]] == [True, True, False]


def test_a_set_that_the_baseline_lacks_is_left_out_and_said():
    result = versus({"x": 0.7, "z": 0.7}, {"x": 0.9, "y": 0.1, "z": 0.8})
    assert figure(result, "accuracy", "b")["value"] == close(0.85)
    assert "leaves out “y”" in said(result, "test-set-missing")
    assert by_name(result)["y"]["weight"] == 0


def test_a_requirement_on_an_unknown_set_is_refused():
    rule = {"metric": "accuracy", "min": 0.5, "test_set": "shiftd"}
    with pytest.raises(reportgen.ReportgenError, match="Did you mean “shifted”"):
        versus({"x": 0.7, "shifted": 0.7}, {"x": 0.7, "shifted": 0.7}, require=[rule])


def targets(noises, seed):
    noise, actual = np.random.default_rng(seed), np.random.default_rng(0).normal(size=(500, 3))
    scales = np.array([1000, 1, 0.01])
    return actual * scales, (actual + noise.normal(size=(500, 3)) * noises) * scales


def test_errors_on_different_scales_are_averaged_as_ratios():
    (actual, a), (_, b) = targets([0.2, 0.8, 0.8], 1), targets([0.21, 0.4, 0.4], 2)
    result = report({"a": a, "b": b}, truth=actual)
    before, after = (
        sk.root_mean_squared_error(actual, p, multioutput="raw_values") for p in (a, b)
    )
    assert figure(result, "rmse", "b")["value"] == close(after.mean())
    assert figure(result, "rmse", "b")["relative"] == close(stats.gmean(after / before))
    assert figure(result, "r2", "b")["value"] == close(sk.r2_score(actual, b))
    found = comparison(result, "rmse")
    assert found["difference"] == close(after.mean() - before.mean())
    assert found["relative_high"] < 1
    assert result["verdict"]["leader"] == "b"


def paired_columns(actual, predicted):
    names = ["energy", "temp", "wind"]
    return pd.DataFrame(
        {f"{name}_true": actual[:, at] for at, name in enumerate(names)}
        | {f"{name}_pred": predicted[:, at] for at, name in enumerate(names)}
    )


@pytest.mark.parametrize("shape", ["array", "paired", "frames", "lists", "printed"])
def test_several_targets_are_never_pooled(shape, tmp_path):
    actual, predicted = targets([0.2, 0.9, 1.0], 1)
    lists = pd.DataFrame({"y_true": actual.tolist(), "y_pred": predicted.tolist()})
    lists.to_csv(tmp_path / "a.csv", index=False)
    frames = [pd.DataFrame(own, columns=list("uvw")) for own in (predicted, actual)]
    given, truth = {
        "array": (predicted, actual),
        "paired": (paired_columns(actual, predicted), None),
        "frames": frames,
        "lists": (lists, None),
        "printed": (tmp_path / "a.csv", None),
    }[shape]
    result = report({"a": given}, truth=truth)
    each = [own["models"][0]["metrics"]["r2"]["value"] for own in result["test_sets"]]
    assert each == close(list(sk.r2_score(actual, predicted, multioutput="raw_values")))
    assert figure(result, "r2")["value"] == close(sk.r2_score(actual, predicted))


def test_biases_of_opposite_signs_do_not_cancel():
    actual, exact = targets([0.1, 0.1, 0.1], 1)
    result = report(
        {"a": exact, "b": exact + np.array([50, -50, 0])}, truth=actual, decide_by="bias"
    )
    assert result["decision"]["action"] == "keep"


def test_a_seed_is_one_draw_for_all_the_sets():
    shares = [0.70, 0.75, 0.80, 0.85]
    runs = [on_sets(dict.fromkeys("wxyz", own), seed, 3000) for seed, own in enumerate(shares)]
    result = report({"a": {"runs": runs}}, columns=SETS, decide_by="accuracy")
    found = figure(result, "accuracy")
    assert found["value"] == close(0.775)
    reach = stats.t.ppf(0.975, 3) * stats.sem(shares)
    assert (found["high"] - found["low"]) / 2 == close(reach, 0.05)


def test_a_lead_from_the_threshold_alone_is_no_switch():
    def scored(shift, name):
        actual = np.arange(2000) % 4 == 0
        signal = np.random.default_rng(len(name)).normal(1.5 * actual - 2.2 + shift)
        return table(actual.astype(int), score=1 / (1 + np.exp(-signal)), set=[name] * 2000)

    models = {n: pd.concat([scored(s, "x"), scored(s, "yy")]) for n, s in {"a": 0, "b": 1}.items()}
    result = report(models, columns=SETS)
    assert comparison(result, "f1")["low"] > 0
    assert result["decision"]["action"] == "undecided"
    assert "threshold alone" in result["decision"]["text"]


def test_a_history_finds_the_fall_and_not_the_new_harder_set():
    def version(number):
        shares = {"x": 0.85, "y": 0.8 - 0.15 * (number >= 7)}
        return on_sets(shares | ({"z": 0.5} if number >= 4 else {}), number, 1500)

    models = {f"v{number}": version(number) for number in range(1, 10)}
    result = report(models, columns=SETS, decide_by="accuracy", history=True)
    steps = {step["model"]: step for step in result["history"]["steps"]}
    assert result["history"]["regressions"] == ["v7"]
    assert (steps["v4"]["difference"], steps["v4"]["test_set_changed"]) == (close(0), True)
    assert steps["v7"]["difference"] == close(-0.05)


ERRORS = {"old": [2.0, 300, 0.04, 18, 7], "new": [1.5, 280, 0.03, 16, 5]}


@pytest.mark.parametrize("shape", ["long", "wide", "files", "metric"])
def test_reported_figures_are_tested_between_the_sets(shape, tmp_path):
    wide = pd.DataFrame({"dataset": list("vwxyz"), **ERRORS})
    long = wide.melt("dataset", var_name="model", value_name="rmse")
    by_metric = long.rename(columns={"rmse": "value"}).assign(metric="rmse")
    files = {"files": {name: wide[["dataset"]].assign(rmse=own) for name, own in ERRORS.items()}}
    files |= {"long": {"all": long}, "wide": {"all": wide}, "metric": {"all": by_metric}}
    for name, frame in files[shape].items():
        frame.to_csv(tmp_path / f"{name}.csv", index=False)
    keys = {"columns": {"test_set": "dataset"}, "decide_by": "rmse"} if shape == "wide" else {}
    result = report([tmp_path / f"{name}.csv" for name in files[shape]], **keys)
    logs = np.log(np.divide(ERRORS["new"], ERRORS["old"]))
    found = comparison(result, "rmse", "new", "old")
    expected = np.exp([logs.mean(), *stats.ttest_1samp(logs, 0).confidence_interval()])
    assert [found[f"relative{end}"] for end in ("", "_low", "_high")] == close(list(expected))
    assert result["decision"]["action"] == "switch"


def test_a_table_has_one_scale_for_all_its_sets(tmp_path):
    rates = {"model": list("aabb"), "task": list("xyxy"), "error_rate": [12, 0.8, 10, 0.6]}
    pd.DataFrame(rates).to_csv(tmp_path / "all.csv", index=False)
    assert figure(report([tmp_path / "all.csv"]), "error_rate")["value"] == close(0.064)


def expected_in(name):
    folder = reference_folder("field") / name
    return folder, json.loads((folder / "expected.json").read_text())


def test_the_languages_give_their_published_figures():
    folder, expected = expected_in("testsets_languages")
    result = report([folder / "*" / "test-{test_set}_*.json"], positive="Yes", decide_by="accuracy")
    for name, own in by_name(result).items():
        found = {model["name"]: model["metrics"]["accuracy"]["value"] for model in own["models"]}
        assert found == close(expected["accuracy"][name])
    fixed, sampled = (expected["overall"][key] for key in ("sets_fixed", "sets_sampled"))
    gap = comparison(result, "accuracy", "mt5base", "mlpp")
    assert gap["difference"] == close(fixed["difference"], 1e-6)
    assert ends(gap) == close(ends(fixed), 0.002)
    assert ends(result["claims"]["new_set_gain"]) == close(ends(sampled), 1e-6)


def test_the_forecasting_benchmark_gives_its_skill_scores():
    folder, expected = expected_in("testsets_fev")
    result = report([folder / "*.csv"], baseline=expected["baseline"])
    assert len(result["test_sets"]) == expected["tasks"]
    for name, own in expected["models"].items():
        assert 1 - figure(result, "error", name)["relative"] == close(own["skill_score"], 1e-8)
    for found in (own for own in result["comparisons"] if own["metric"] == "error"):
        own = expected["pairwise"][f"{found['model']} over {found['against']}"]
        assert 1 - found["relative"] == close(own["skill_score"], 1e-8)
        assert 1 - found["relative_low"] == pytest.approx(own["skill_score_upper"], abs=0.03)


def test_copies_of_a_set_that_lack_a_few_rows_add_no_evidence():
    def copies(share, seed):
        whole = answers(share, seed=seed)
        return pd.concat(whole[at:].assign(set=f"copy {at}") for at in range(6))

    alone = report({"a": answers(0.8, seed=1), "b": answers(0.84, seed=2)})
    result = report({"a": copies(0.8, 1), "b": copies(0.84, 2)}, columns=SETS)
    widths = [np.ptp(ends(comparison(own, "accuracy"))) for own in (alone, result)]
    assert widths[1] == pytest.approx(widths[0], rel=0.15)


@pytest.mark.parametrize(
    ("bound", "action"), [({"min": 0.5}, "weigh"), ({"max_drop": 0.3}, "switch")]
)
def test_only_a_max_drop_accepts_a_loss_and_the_decision_still_names_it(bound, action):
    require = [{"metric": "accuracy", "test_set": "each", **bound}]
    result = versus({"x": 0.6, "y": 0.6, "z": 0.9}, {"x": 0.9, "y": 0.9, "z": 0.7}, require=require)
    assert result["decision"]["action"] == action
    assert "20.0 points worse on “z”" in json.dumps(result["decision"], ensure_ascii=False)


def test_nothing_is_claimed_of_a_new_set_where_one_was_skipped():
    result = versus({"x": 0.6, "y": 0.6, "z": 0.9}, {"x": 0.9, "y": 0.91})
    assert "is likely better" not in json.dumps(result["decision"])


def test_a_model_that_shares_no_set_with_the_baseline_has_no_mean():
    result = versus({"x": 0.7}, {"y": 0.8, "z": 0.9})
    assert figure(result, "accuracy", "b")["value"] is None
    assert result["decision"]["action"] != "switch"


def test_reported_figures_are_averaged_over_the_same_sets_as_rows(tmp_path):
    (tmp_path / "paper.csv").write_text("set,accuracy\nx,0.5\ny,0.6\nz,0.99\n")
    on_sets({"x": 0.7, "y": 0.8}).to_csv(tmp_path / "a.csv", index=False)
    result = report(
        [tmp_path / "a.csv", tmp_path / "paper.csv"], columns=SETS, metrics=["accuracy"]
    )
    assert figure(result, "accuracy", "paper")["value"] == close(0.55)


def test_copies_of_a_set_are_no_more_evidence_at_equal_flags():
    actual, (common, own) = (
        np.arange(1000) % 4 == 0,
        np.random.default_rng(0).normal(size=(2, 1000)),
    )
    signals = {"a": 1.5 * actual - 2.2 + 0.4 * own, "b": 1.6 * actual - 1.2 - 0.4 * own}
    models = {n: table(actual * 1, score=expit(s + 0.9 * common)) for n, s in signals.items()}
    copies = {n: pd.concat(own.assign(set=s) for s in "stuvwxyz") for n, own in models.items()}

    def ends_a_row(models, **config):
        points = reportgen.compare(models, **config).decision.matched.points
        return [end / point.rows for point in points for end in (point.gap.low, point.gap.high)]

    assert ends_a_row(copies, columns=SETS) == close(ends_a_row(models), 1e-6)


def test_the_verdict_speaks_of_all_the_sets():
    text = versus({"x": 0.7, "y": 0.8}, {"x": 0.7, "y": 0.8})["verdict"]["text"]
    assert text.startswith("These test sets cannot tell the models apart")
    assert "this test set" not in text.lower()


def test_another_targets_predictions_are_not_called_unused():
    frame = paired_columns(*targets([0.2, 0.9, 1.0], 1))
    assert "Not used" not in " ".join(report(frame)["inferred"])
