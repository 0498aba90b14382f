"""Where test sets come from: paths, a column, or a truth file."""

from pathlib import Path

import pandas as pd
import pytest
import yaml

import reportgen
from tests.helpers import amounts, close, figure, report, scored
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
        (["v1/en.csv"], {"test_sets": ["en"], "scheduler": "local"}, "cannot be combined"),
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
