"""Where test sets come from: paths, a column, or a truth file."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

import reportgen
from tests.helpers import amounts, close, figure, report, said, scored
from tests.test_sets.test_means import SETS, answers, by_name, on_sets

SHARES = {"v1": {"en": 0.8, "en_gb": 0.6}, "v2": {"en": 0.9, "en_gb": 0.7}}
MEANS = {"v1": 0.7, "v2": 0.8}


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def save(frame, path):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    frame.to_csv(path, index=False)


def save_each(pattern, drop=("set",)):
    for stamp, (model, shares) in enumerate(SHARES.items()):
        for name, share in shares.items():
            path = pattern.format(model=model, name=name, stamp=f"{stamp}{len(name)}")
            save(answers(share).drop(columns=list(drop)), path)


def accuracies(result):
    return {own["name"]: own["metrics"]["accuracy"]["value"] for own in result["models"]}


@pytest.mark.parametrize("listed", [None, ["en", "en_gb"]])
@pytest.mark.parametrize(
    ("saved", "given"),
    [
        ("r/{model}/{name}.csv", ["r/v1/{test_set}.csv", "r/v2/{test_set}.csv"]),
        ("r/{model}/{name}.csv", ["r/*/{test_set}.csv"]),
        ("r/{name}/{model}.csv", ["r/{test_set}/*.csv"]),
        ("r/{model}-{name}.csv", ["r/*-{test_set}.csv"]),
        ("r/{model}/{name}_{stamp}.csv", ["r/*/{test_set}_*.csv"]),
        ("r/{model}/x/{name}/{name}.csv", ["r/**/{test_set}/{test_set}.csv"]),
    ],
)
def test_a_pattern_finds_each_models_file(saved, given, listed):
    save_each(saved)
    result = report(given, test_sets=listed)
    assert accuracies(result) == close(MEANS)
    assert list(by_name(result)) == ["en", "en_gb"]
    assert len(result["inputs"]) == 4


@pytest.mark.parametrize(
    "keys",
    [
        {"truth": "truth/{test_set}.csv"},
        {"test_sets": {"en": {"truth": "truth/en.csv"}, "en_gb": {"truth": "truth/en_gb.csv"}}},
    ],
)
def test_each_set_may_have_its_own_truth(keys):
    save_each("{model}/{name}.csv", drop=("set", "y_true"))
    for name in SHARES["v1"]:
        save(answers(1)[["id", "y_true"]], f"truth/{name}.csv")
    Path("c.yaml").write_text(yaml.safe_dump({"models": ["v*/{test_set}.csv"], **keys}))
    assert accuracies(reportgen.build("c.yaml").to_dict()) == close(MEANS)


def test_seeds_are_matched_across_the_sets():
    for seed, share in enumerate([0.6, 0.8]):
        save(answers(share), f"v1/seed{seed}/x.csv")
        save(answers(share + 0.1), f"v1/seed{seed}/y.csv")
    result = report([{"runs": "v1/seed*/{test_set}.csv"}])
    assert accuracies(result) == close({"v1": 0.75})


@pytest.mark.parametrize("joined_by", ["id", "position"])
def test_the_column_may_be_in_the_truth_alone(joined_by):
    frames = {name: on_sets(own).assign(id=range(800)) for name, own in SHARES.items()}
    kept = ["id"] * (joined_by == "id")
    models = {name: own[[*kept, "y_pred"]].reset_index(drop=True) for name, own in frames.items()}
    truth = frames["v1"][[*kept, "y_true", "set"]].reset_index(drop=True)
    assert accuracies(report(models, truth=truth, columns=SETS)) == close(MEANS)


def test_a_long_file_may_lack_a_model_on_a_set():
    shares = {"v1": {"x": 0.8, "y": 0.6}, "v2": {"x": 0.9}}
    save(pd.concat(on_sets(own).assign(model=name) for name, own in shares.items()), "all.csv")
    assert accuracies(report(["all.csv"], columns=SETS)) == close({"v1": 0.7, "v2": 0.75})


def test_the_list_picks_and_orders_the_sets():
    result = report(on_sets({"x": 0.8, "y": 0.1, "z": 0.6}), columns=SETS, test_sets=["z", "x"])
    assert list(by_name(result)) == ["z", "x"]
    assert figure(result, "accuracy")["value"] == close(0.7)


def test_sets_may_have_their_own_classes():
    two = answers(1).query("y_true < 2").assign(set="two")
    result = report(pd.concat([answers(0.8), two]), columns=SETS)
    assert result["task"] == "multiclass"
    assert [len(own["classes"]) for own in result["test_sets"]] == [2, 3]
    assert figure(result, "accuracy")["value"] == close(0.9)


def test_a_set_on_which_no_model_has_a_figure_is_left_out_of_that_mean():
    both = scored().assign(set="both")
    result = report(pd.concat([both, both.query("y_true == 0").assign(set="no")]), columns=SETS)
    assert figure(result, "roc_auc")["value"] == close(figure(report(both), "roc_auc")["value"])


@pytest.mark.parametrize(
    ("models", "keys", "message"),
    [
        (
            ["v1/{test_set}.csv"],
            {"test_sets": ["en", "en_us"]},
            "No model has the test set “en_us”",
        ),
        (["v1/{test_set}.csv", "v2/en.csv"], {}, r"lacks \{test_set\}"),
        (["v1/en.csv"], {"test_sets": ["en", "fr"]}, "Nothing says which rows"),
        (["v1/en.csv"], {"columns": {"test_set": "lang"}}, "no column “lang” for `test_set`"),
        (["v1/{test_set}.csv"], {"columns": {"test_set": "id"}}, "Keep one"),
        (["v1/{test_set}.csv"], {"truth": "v2/e{test_set}.csv"}, "has no file for"),
        (["v1/{test_set}.csv"], {"test_sets": {"en": {"wieght": 2}}}, "Did you mean “weight”"),
        (["v1/{test_set}.csv"], {"columns": {"actual": "z"}}, "In the test set “en”"),
    ],
)
def test_a_mistake_is_named(models, keys, message):
    save_each("{model}/{name}.csv")
    with pytest.raises(reportgen.ReportgenError, match=message):
        report(models, **keys)


def test_a_row_with_no_test_set_is_refused():
    frame = on_sets({"x": 0.8, "y": 0.6}).reset_index(drop=True)
    frame.loc[5, "set"] = None
    with pytest.raises(reportgen.ReportgenError, match=r"row 6.*Give every row its test set"):
        report(frame, columns=SETS)


def test_classes_are_not_averaged_with_amounts():
    save(answers(0.8), "a/x.csv")
    save(amounts(), "a/y.csv")
    with pytest.raises(reportgen.ReportgenError, match="multiclass in “x” and regression in “y”"):
        report(["a/{test_set}.csv"])


def test_a_set_that_the_config_does_not_list_is_named():
    save_each("r/{model}/{name}.csv")
    result = report(["r/*/{test_set}.csv"], test_sets={"en": {"weight": 2}})
    assert accuracies(result) == close({"v1": 0.8, "v2": 0.9})
    assert "leaves out “en_gb”" in said(result, "test-set-missing")


def test_one_set_spelt_in_two_ways_is_refused():
    save_each("r/{model}/{name}.csv")
    Path("r/v2/en_gb.csv").rename("r/v2/en-GB.csv")
    with pytest.raises(reportgen.ReportgenError, match="spell it alike"):
        report(["r/*/{test_set}.csv"])


def test_a_file_belongs_to_the_most_specific_pattern():
    save_each("{model}_{name}.csv")
    for name in SHARES["v2"]:
        Path(f"v2_{name}.csv").rename(f"v1_tuned_{name}.csv")
    result = report(["v1_{test_set}.csv", "v1_tuned_{test_set}.csv"])
    assert list(by_name(result)) == ["en", "en_gb"]


def test_where_picks_among_the_sets_of_a_column():
    rows = on_sets({"x": 0.8, "y": 0.6, "z": 0.1})
    result = report({"a": rows}, columns=SETS, where={"set": ["x", "y"]})
    assert accuracies(result) == close({"a": 0.7})


def test_training_figures_are_no_test_set():
    Path("t.csv").write_text(
        "model,dataset,accuracy\na,train,.99\na,test,.80\nb,train,.86\nb,test,.85\n"
    )
    result = report(["t.csv"])
    assert accuracies(result) == close({"a": 0.8, "b": 0.85})
    assert not result["test_sets"]


@pytest.mark.parametrize("row", ["Weighted avg", "All", "Std", "Average (2 tasks)", "Avg."])
def test_a_summary_row_is_no_test_set(row):
    Path("t.csv").write_text(f"dataset,accuracy\nx,0.8\nmeanings,0.6\n{row},0.1\n")
    assert list(accuracies(report(["t.csv"])).values()) == close([0.7])


def test_a_one_hot_solution_is_not_several_targets():
    hot = pd.DataFrame(np.eye(3, dtype=int)[np.arange(60) % 3], columns=list("pqr"))
    save(hot.assign(id=range(60)), "truth.csv")
    scores = hot * 0.4 + 0.2
    scores.iloc[:15] = scores.iloc[:15, [1, 2, 0]].to_numpy()
    save(scores.assign(id=range(60)), "a.csv")
    assert accuracies(report(["a.csv"], truth="truth.csv")) == close({"a": 0.75})


def test_a_target_whose_name_is_part_of_anothers_keeps_its_own_predictions():
    sales = np.arange(50.0) + 0.5
    columns = {"sales_true": sales, "sales_pred": sales + 1}
    columns |= {"online_sales_true": sales / 3, "online_sales_pred": sales / 3 + 3}
    result = report({"a": pd.DataFrame(columns)})
    assert [own["name"] for own in result["models"]] == ["a"]
    assert figure(result, "mae")["value"] == close(2)
