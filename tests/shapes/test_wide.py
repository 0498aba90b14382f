"""Files with a column, or several, for each model."""

import numpy as np
import pytest
from sklearn.metrics import log_loss

from tests.helpers import close
from tests.shapes.support import (
    BLUNT,
    BLUNT_LABEL,
    FAR,
    GOOD_SCORES,
    IDS,
    NEAR,
    PET,
    PETS,
    POOR_SCORES,
    PRICE,
    SHARP,
    SHARP_LABEL,
    SICK,
    WILD,
    accuracy,
    auc,
    compare,
    figures,
    frame,
    inferred,
    rmse,
    saved,
    shuffled,
    suggested,
)


@pytest.mark.parametrize(
    ("actual", "pattern"),
    [
        ("y_true", "{}_pred"),
        ("y_test", "y_pred_{}"),
        ("Actual", "PRED.{}"),
        ("y", "{}Prediction"),
        ("Actual Price", "Predicted Price ({})"),
        ("y", "{}"),
    ],
)
def test_a_shared_word_tells_the_models(actual, pattern):
    table = frame(**{actual: PRICE, pattern.format("rf"): NEAR, pattern.format("lasso"): FAR})
    report = compare(table)
    assert figures(report, "rmse") == rmse(rf=NEAR, lasso=FAR)
    assert "“rf” and “lasso” have columns of their own" in inferred(report)


def test_residuals_features_intervals_and_an_index_are_no_models():
    others = {"rf_residual": PRICE - NEAR, "rf_pred_lower": NEAR - 2, "age": PRICE[::-1]}
    table = frame(y=PRICE, rf_pred=NEAR, lr_pred=FAR, forecast_horizon=IDS % 4, **others)
    assert figures(compare(saved(table, index=True)), "rmse") == rmse(rf=NEAR, lr=FAR)


@pytest.mark.parametrize(("label", "score"), [("{}_pred", "{}_proba"), ("Pred_{}", "Prob_{}")])
def test_a_label_and_a_score_are_one_model(label, score):
    # The labels are the other model's, so that each column shows in its own figure.
    columns = {label.format("rf"): BLUNT_LABEL, score.format("rf"): SHARP}
    columns |= {score.format("svm"): BLUNT, label.format("SVM"): SHARP_LABEL}
    report = compare(frame(label=SICK, **columns))
    assert figures(report, "accuracy") == accuracy(SICK, rf=BLUNT_LABEL, svm=SHARP_LABEL)
    assert figures(report, "roc_auc") == auc(rf=SHARP, svm=BLUNT)


def test_each_model_may_have_a_column_for_each_class():
    models = {"rf": GOOD_SCORES, "nn": POOR_SCORES}
    columns = {f"{m}_prob_{pet}": s[:, n] for m, s in models.items() for n, pet in enumerate(PETS)}
    report = compare(frame(truth=PET, **columns), metrics="log_loss")
    assert figures(report, "log_loss") == close({m: log_loss(PET, s) for m, s in models.items()})


def test_scores_of_the_negative_class_are_turned_round():
    table = frame(y=np.array(["no", "yes"])[SICK], a_prob_no=1 - SHARP, b_prob_no=1 - BLUNT)
    assert figures(compare(table), "roc_auc") == auc(a=SHARP, b=BLUNT)


def test_class_scores_are_one_model():
    report = compare(frame(y=SICK, pred_0=1 - SHARP, pred_1=SHARP))
    assert figures(report, "roc_auc") == auc(file0=SHARP)


def test_a_usual_prediction_column_makes_one_model_and_the_others_are_mentioned():
    report = compare(frame(y_true=PRICE, y_pred=NEAR, old_pred=FAR, older_pred=WILD))
    assert figures(report, "rmse") == rmse(file0=NEAR)
    assert "Not used: “old_pred” and “older_pred”" in inferred(report)


def test_a_feature_named_score_does_not_hide_the_models():
    table = frame(y=SICK, score=IDS * 7 % 500, rf_pred=SHARP_LABEL, lr_pred=BLUNT_LABEL)
    assert figures(compare(table), "accuracy") == accuracy(SICK, rf=SHARP_LABEL, lr=BLUNT_LABEL)


def test_two_targets_are_not_two_models():
    table = frame(energy_true=PRICE, energy_pred=NEAR, temp_true=PRICE[::-1], temp_pred=FAR[::-1])
    result = compare(table)
    assert len(result["models"]) == 1
    assert [own["name"] for own in result["test_sets"]] == ["energy", "temp"]


def test_names_that_say_nothing_are_asked_about():
    table = frame(y=PRICE, north=NEAR, south=FAR)
    assert suggested(table) == {"columns.predicted": ["north", "south"]}


@pytest.mark.parametrize("predicted", [["north_x", "south_x"], "*_X"])
def test_a_list_or_a_pattern_names_them(predicted):
    report = compare(frame(y=PRICE, north_x=NEAR, south_x=FAR), columns={"predicted": predicted})
    north, south = ("north", "south") if "*" in predicted else predicted
    assert figures(report, "rmse") == rmse(**{north: NEAR, south: FAR})


def test_an_exact_name_comes_before_a_pattern():
    table = frame(y=PRICE, p1=FAR, **{"p[1]": NEAR})
    assert figures(compare(table, columns={"predicted": "p[1]"}), "rmse") == rmse(file0=NEAR)


def test_a_column_that_the_config_names_keeps_its_role():
    table = frame(y=PRICE, rf_pred=NEAR, lr_pred=FAR, regime_pred=IDS % 2)
    assert figures(compare(table, slices="regime_pred"), "rmse") == rmse(rf=NEAR, lr=FAR)


def test_the_truth_may_be_in_a_file_of_its_own():
    truth = saved(frame(id=IDS, y=PRICE), "truth.csv")
    report = compare(shuffled(frame(id=IDS, rf_pred=NEAR, lr_pred=FAR)), truth=truth)
    assert figures(report, "rmse") == rmse(rf=NEAR, lr=FAR)


def two_models_with_the_scores_of_one():
    return frame(y=SICK, sharp=SHARP_LABEL, blunt=BLUNT_LABEL, p_1=SHARP, p_0=1 - SHARP)


def test_class_scores_stay_with_the_model_whose_labels_they_give():
    report = compare(two_models_with_the_scores_of_one(), columns={"predicted": ["sharp", "blunt"]})
    sharp, blunt = (model["metrics"] for model in report["models"])
    assert {"sharp": sharp["roc_auc"]["value"]} == auc(sharp=SHARP)
    assert blunt.get("roc_auc", {}).get("value") is None
    assert "do not give the labels in “blunt”" in inferred(report)


@pytest.mark.parametrize("names", [{}, {"p_1": "score", "p_0": "other"}])
def test_one_named_model_does_not_take_the_scores_of_another(names):
    report = compare(
        two_models_with_the_scores_of_one().rename(columns=names), columns={"predicted": "blunt"}
    )
    assert "roc_auc" not in report["models"][0]["metrics"]
    assert figures(report, "accuracy") == accuracy(SICK, file0=BLUNT_LABEL)


def test_final_labels_keep_the_scores_that_gave_most_of_them():
    final, near = SHARP_LABEL.copy(), np.argsort(SHARP)[(SHARP < 0.5).sum() - 3]
    final[near] = 1
    report = compare(
        frame(y=SICK, final=final, raw=SHARP_LABEL, score=SHARP), columns={"predicted": "final"}
    )
    assert figures(report, "roc_auc") == auc(file0=SHARP)
    assert "give the labels in “raw”, and most of those in “final”" in inferred(report)


def test_no_model_or_label_of_a_wide_file_goes_without_a_word():
    scores = {"baseline_score": 0.3, "logistic_score": BLUNT, "forest_score": SHARP}
    table = frame(actual=SICK, **scores, predicted=SHARP_LABEL)
    assert "Not used: “baseline_score” and “logistic_score”. To" in inferred(compare(table))
    assert "Not used: “predicted”" in inferred(compare(table, columns={"score": "*_score"}))


@pytest.mark.parametrize(
    ("actual", "predicted"),
    [("actual_high_error", "predicted_high_error"), ("correct_nli_label", "predicted_nli_label")],
)
def test_a_target_may_be_named_like_a_derived_column(actual, predicted):
    report = compare(frame(**{actual: SICK, predicted: BLUNT_LABEL}))
    assert figures(report, "accuracy") == accuracy(SICK, file0=BLUNT_LABEL)


def test_a_constant_baseline_may_be_fitted_anew_for_the_test_rows():
    split, mean = np.repeat(["val", "test"], 30), np.repeat([50.25, 50.75], 30)
    report = compare(frame(split=split, y=PRICE, baseline=mean, Lasso=FAR, XGBoost=NEAR))
    assert figures(report, "rmse") == rmse(split == "test", baseline=mean, Lasso=FAR, XGBoost=NEAR)
