"""Files that hold figures in place of predictions."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from tests.helpers import amounts, animals, close, model, report, values
from tests.reading.support import read, refusal

TWO = {"forest": {"accuracy": 0.91}, "linear": {"accuracy": 0.85}}
ACTUAL = np.array(["big cat"] * 9 + ["dog"] * 6 + ["emu"] * 5)
PREDICTED = np.array(["big cat"] * 5 + ["dog"] * 9 + ["emu"] * 4 + ["big cat"] * 2)
REPORT = metrics.classification_report(ACTUAL, PREDICTED, output_dict=True)
PRINTED = metrics.classification_report(ACTUAL, PREDICTED, digits=4)
PERFECT = metrics.classification_report(ACTUAL, ACTUAL)
GRID = metrics.confusion_matrix(ACTUAL, PREDICTED)
RECALL = metrics.recall_score(ACTUAL, PREDICTED, average="macro")


@pytest.fixture
def save(write):
    """Text as a table, and anything else as JSON."""

    def saved(content, name=None):
        if isinstance(content, str):
            return write(content, name or "m.csv")
        return write(json.dumps(content), name or "m.json")

    return saved


def figures(*models, **keys):
    return {own.name: own.reported for own in read(*models, **keys).models}


@pytest.mark.parametrize(
    "content",
    [
        {"models": {name: {"test": own, "train": {"accuracy": 1}} for name, own in TWO.items()}},
        {"train": {name: {"accuracy": 1} for name in TWO}, "test": TWO},
        {"accuracy": {"forest": 0.91, "linear": 0.85}},
        {"forest_train": {"acc": 1}, "forest_test": {"acc": 0.91}, "linear": {"test_acc": 0.85}},
        [{"model": name, "train": {"accuracy": 1}, "test": own} for name, own in TWO.items()],
        "Model,Accuracy\nforest,0.91\nlinear,0.85\n",
        ",Train Accuracy,Test Accuracy\nforest,99,91\nlinear,88,85\n",
        "Model,Accuracy (train),Accuracy (test)\nforest,1,0.91\nlinear,1,0.85\n",
        "Model,Accuracy\nforest (train),1\nforest (test),0.91\nlinear (test),0.85\n",
        "model;set;accuracy\nforest;train;1\nforest;test;0,91\nlinear;train;1\nlinear;test;0,85\n",
        "model,set,accuracy\nforest,train,1\nforest,external,0.91\nlinear,external,0.85\n",
        "Metric,forest,linear\nAccuracy,91%,85%\n",
        "model,metric,value\nforest,accuracy,0.91\nlinear,accuracy,0.85\nlinear,seconds,3\n",
        "| Model | Accuracy |\n|---|--:|\n| **forest** | **0.91** |\n| linear | 0.85 ± 0.01 |\n",
    ],
)
@pytest.mark.parametrize("key", ["file", "metrics_file"])
def test_several_models_in_one_file(save, content, key):
    assert figures({key: save(content)}) == close(TWO)


def test_a_model_may_be_named_like_a_split(save):
    names = ["self-training", "ridge_cv", "t-test"]
    assert list(figures(save({name: {"rmse": 1} for name in names}))) == names


def test_the_other_columns_of_a_table_are_parameters(save):
    got = read(save("model,depth,rmse\na,3,1.5\nb,6,1.25\n"))
    assert [own.params for own in got.models] == [{"depth": "3"}, {"depth": "6"}]


@pytest.mark.parametrize(
    "content",
    [
        {"accuracy": 0.99, "val_accuracy": 0.71},
        {"accuracy": 0.99, "val_accuracy": 0.8, "test_accuracy": 0.71},
        {"accuracy": 0.71, "train_accuracy": 0.99, "val_accuracy": 0.8},
        {"epoch": 3.0, "eval_accuracy": 0.71, "eval_loss": 0.3, "eval_runtime": 1.2},
        {"eval_accuracy": 0.8, "predict_accuracy": 0.71, "train_loss": 0.1},
        {"training_accuracy_score": 1, "accuracy_score_X_test": 0.71},
        {"trainACC": 0.99, "testACC": 0.71},
        {"eval/train_accuracy": 0.99, "eval/accuracy": 0.71},
        {"accuracy": {"mean": 0.71, "std": 0.01}},
        {"a": {"split": "train", "accuracy": 1}, "split": "test", "accuracy": 0.71},
        "Train accuracy: 0.99\nTest accuracy: 0.71\n",
        "Metric,Train,Test\nAccuracy,0.99,0.71\n",
    ],
)
def test_the_figure_from_rows_that_were_held_out(save, content):
    assert figures(save(content)) == {"m": {"accuracy": 0.71}}


@pytest.mark.parametrize(
    ("content", "name"),
    [
        ({"train_accuracy": 0.99}, None),
        ({"split": "train", "accuracy": 0.99}, None),
        ({"accuracy": 0.99}, "train_metrics.json"),
        ({"forest_train": {"accuracy": 0.99}, "linear_train": {"accuracy": 0.9}}, None),
        ("model,set,accuracy\nforest,train,0.99\nlinear,external,0.8\n", None),
        (f"=== Training set ===\nAccuracy: 1.0\n{PERFECT}", "r.txt"),
    ],
)
def test_training_figures_alone_are_refused(save, content, name):
    assert "not say how a model does on new rows" in refusal(save(content, name))


def test_a_log_of_epochs_needs_one_chosen_and_gives_only_validation_figures(save):
    log = save("epoch,accuracy,loss,val_accuracy\n0,0.8,1,0.7\n1,0.9,0.5,0.75\n")
    assert "“epoch=1”" in refusal({"metrics_file": log})
    assert figures(log, where={"epoch": 1}) == {"m": {"accuracy": 0.75}}
    bare = save("epoch,accuracy,loss\n0,0.8,1\n1,0.9,0.5\n")
    assert "only training figures" in refusal(bare, where={"epoch": 1})


@pytest.mark.parametrize(
    ("content", "expected", "says"),
    [
        ({"root_mean_squared_error": -3.2, "r2": -0.5}, {"rmse": 3.2, "r2": -0.5}, "below zero"),
        ({"test_neg_mean_absolute_error": -2}, {"mae": 2}, "below zero"),
        ({"accuracy": 91.5}, {"accuracy": 0.915}, "in percent"),
        ({"MAPE (%)": 0.9}, {"mape": 0.009}, "in percent"),
        ({"FPR (%)": 0.5}, {"false_positive_rate": 0.005}, "in percent"),
        ({"mape": "4.1%"}, {"mape": 0.041}, ""),
        ({"mape": 4.1}, {"mape": 4.1}, "4.1 is read as a fraction, so as 410%"),
        ({"rmse": 2, "cost": 14}, {"rmse": 2}, ""),
    ],
)
def test_signs_units_and_names(save, content, expected, says):
    got = read(save(content))
    assert got.models[0].reported == close(expected)
    assert says in " ".join(got.notes)


@pytest.mark.parametrize(
    ("content", "says"),
    [
        ("model,accuracy\na,0.9\nb,85\n", "as “0.9” and as “85”"),
        ({"accuracy": 910}, "runs from 0 to 1"),
        ({"accuracy": 0.9, "acc": 0.8}, "gives “accuracy” twice"),
        ({"val_accuracy": [0.6, 0.7]}, "Give one figure"),
        ({"fold_1": {"f1": 0.6}, "fold_2": {"f1": 0.7}}, "none for a model as a whole"),
        ("model,fold,f1\na,1,0.9\na,2,0.8\n", "They differ in “fold”"),
        ("class,precision,recall,f1,support\ncat,1,1,1,9\ndog,1,1,1,5\n", "but no averages"),
        (PRINTED + PERFECT, "holds 2 classification reports"),
        ("actual,a,b,support\na,4,1,5\nb,2,3,5\n", "has “support” on one side only"),
        (",0,1\n0,0.9,0.1\n1,0.2,0.8\n", "Save it as counts"),
    ],
)
def test_figures_that_could_mislead_are_refused(save, content, says):
    assert says in refusal({"metrics_file": save(content)})


@pytest.mark.parametrize(
    "content",
    [
        REPORT,
        PRINTED,
        f"Training took 3 s\n{PRINTED}",
        f"TRAIN\n-----\n{PERFECT}\nTEST\n-----\n{PRINTED}",
        pd.DataFrame(REPORT).to_csv(),
        pd.DataFrame(REPORT).T.to_csv(),
    ],
    ids=["json", "text", "after a log", "after the training report", "table", "transposed"],
)
def test_a_classification_report(save, content):
    result = report({"a": save(content)})
    assert result["task"] == "multiclass"
    assert values(result)["recall_macro"] == pytest.approx(RECALL, abs=1e-4)
    assert values(result)["accuracy"] == close(np.mean(ACTUAL == PREDICTED))
    dog = model(result)["per_class"]["dog"]
    assert (dog["support"], dog["recall"]["value"]) == (6, pytest.approx(5 / 6, abs=1e-4))


def test_a_report_of_two_classes_gives_the_positive_ones_figures(save):
    file = save(metrics.classification_report(ACTUAL == "dog", PREDICTED == "dog"), "r.txt")
    assert figures(file)["r"]["precision"] == round(5 / 9, 2)
    assert figures(file, positive="False")["r"]["precision"] == round(10 / 11, 2)


def test_a_report_within_other_figures(save):
    got = figures(save({"test": {"roc_auc": 0.8, "classification_report": REPORT}}))["m"]
    assert (got["roc_auc"], got["recall_macro"]) == (0.8, close(RECALL))


@pytest.mark.parametrize(
    ("content", "rows"),
    [
        (pd.DataFrame(GRID).to_csv(), "actual"),
        (pd.DataFrame(GRID).to_csv(index=False), "actual"),
        (str(GRID), "actual"),
        (GRID.tolist(), "actual"),
        (pd.crosstab(ACTUAL, PREDICTED, margins=True).to_csv(), "actual"),
        (pd.crosstab(PREDICTED, ACTUAL, rownames=["Prediction"]).to_csv(), "predicted"),
        (pd.DataFrame(GRID.T).add_prefix("True ").add_prefix("Pred ", 0).to_csv(), "predicted"),
    ],
)
def test_a_confusion_grid_is_counted_rows(save, content, rows):
    file = save(content)
    result = report({"a": file}, metrics=["recall"])
    assert (result["rows"], values(result)["recall"]) == (20, close(RECALL))
    assert f"with the {rows} classes in its rows" in " ".join(read(file).notes)


@pytest.mark.parametrize(
    "content",
    [
        "actual,CAT,DOG\ncat,1400,50\ndog,30,20\n",
        "dog,cat,actual\n50,1400,cat\n20,30,dog\n",
        "actual,cat,dog\ncat,1 400,50\ndog,30,20\n",
        'actual,cat,dog\ncat,"1,400",50\ndog,30,20\n',
    ],
)
def test_a_typed_grid_is_not_taken_for_class_scores(save, content):
    result = report({"a": save(content)}, metrics=["accuracy"], positive="dog")
    assert values(result)["accuracy"] == close(1420 / 1500)


def test_a_macro_average_stands_beside_multiclass_predictions(save):
    result = report({"a": animals(), "b": save({"f1_macro": 0.5})})
    assert values(result, "b")["f1"] == 0.5


def test_figures_beside_predictions_take_no_part_in_the_verdict(save):
    result = report({"a": amounts(), "b": save({"rmse": 0.1})})
    assert (values(result, "b")["rmse"], result["comparisons"]) == (0.1, [])


def test_predictions_with_a_column_named_like_a_metric_stay_predictions(save):
    got = read(save("model,y_true,y_pred,mae\nford,1.5,2,0.5\nfiat,2.5,2,0.5\nkia,3,3,0\n"))
    assert [own.reported for own in got.models] == [{}]


@pytest.mark.parametrize("heading", ["rmse_k", "RMSE (K)", "RMSE [kWh]"])
def test_an_error_may_have_its_unit(save, heading):
    found = figures(save(f"model,{heading},r2\na,1.2,0.8\nb,1.5,0.7\n"))
    assert found == {"a": {"rmse": 1.2, "r2": 0.8}, "b": {"rmse": 1.5, "r2": 0.7}}


def test_a_column_that_only_mentions_a_metric_is_listed(save):
    found = read(save("model,precision_k,f1,depth\na,0.5,0.8,3\nb,0.4,0.7,4\n"))
    assert [own.reported for own in found.models] == [{"f1": 0.8}, {"f1": 0.7}]
    assert "Not read as figures: “precision_k”." in " ".join(found.notes)


def test_every_metric_may_start_with_one_word_and_a_name_tell_models_of_one_kind_apart(save):
    found = figures(save("name,model,utt_f1,utt_auc\nbig,xgb,0.8,0.9\nsmall,xgb,0.7,0.6\n"))
    assert found == {"big": {"f1": 0.8, "roc_auc": 0.9}, "small": {"f1": 0.7, "roc_auc": 0.6}}


def test_a_row_of_totals_is_no_model(save):
    assert list(figures(save("model,rmse\na,1.25\nb,1.5\nTotal,2.75\n"))) == ["a", "b"]


@pytest.mark.parametrize("means", [("", "", ""), (",error_rate", ",1.0", ",0.9")])
def test_all_folds_have_one_scale(save, means):
    lines = "model,fold1_error_rate,fold2_error_rate", "a,0.8,1.2", "b,0.4,1.4"
    got = read(save("".join(f"{line}{mean}\n" for line, mean in zip(lines, means, strict=True))))
    assert [own.reported["error_rate"] for own in got.models] == close([0.01, 0.009])
    assert "in percent" in " ".join(got.notes)
