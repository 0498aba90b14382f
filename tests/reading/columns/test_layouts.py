"""Layouts in which people publish results, filled with made-up rows and read with no settings."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest

from tests.reading.columns.support import (
    ROW,
    ROWS,
    Result,
    amounts,
    assert_figures,
    by_class,
    named,
    noise,
    report_as_suggested,
    save,
    three_classes,
    two_classes,
)

A, B, C = two_classes(1), two_classes(2, threshold=0.3), two_classes(3)
M, N = three_classes(1), three_classes(2)
R, S, T = amounts(1), amounts(2), amounts(3)
WHOLE, WHOLE_TOO = amounts(1, decimals=0), amounts(2, decimals=0)
ROUNDED = Result(WHOLE.actual, WHOLE.actual + (6 * noise(5)).round())
SHARE = Result((R.actual - 55).clip(0) / 50, (R.predicted - 55).clip(0) / 50)
KEYS = [f"k{7919 * row % 1000}" for row in ROW]
DAYS = pd.date_range("2025-01-01", periods=ROWS).astype(str)
FEATURES = {name: np.abs(noise(at)).round(3) for at, name in enumerate(["radius", "area error"], 9)}
SPLIT = named(ROW % 3, "train_cv", "holdout", "b2")


class Layout(NamedTuple):
    table: dict | pd.DataFrame
    results: list[Result]
    # What the refusals suggest, where the file does not say enough.
    settings: dict | None = None


def stacked(column, **models):
    tables = [pd.DataFrame(own).assign(**{column: name}) for name, own in models.items()]
    return pd.concat(tables)


def labelled(result, *names, actual="true_label", predicted="predicted_label"):
    names = names or (0, 1, 2)
    return {actual: named(result.actual, *names), predicted: named(result.predicted, *names)}


LAYOUTS = {
    "cardiology": Layout(
        {"id": ROW * 7, "actual_heart_disease": A.actual}
        | {"Prob_Decision_Tree": A.scores, "Pred_Decision_Tree": A.predicted}
        | {"Prob_SVM": B.scores, "Pred_SVM": B.predicted},
        [A, B],
    ),
    "school grades": Layout(
        {"actual_G3": WHOLE.actual, "predicted_G3": WHOLE.predicted}
        | {"residual": WHOLE.actual - WHOLE.predicted},
        [WHOLE],
    ),
    "oncology, with classes written twice": Layout(
        FEATURES
        | labelled(A, actual="True_Label", predicted="Predicted_Label")
        | {"Probability_Malignant": A.scores}
        | labelled(A, "Benign", "Malignant", actual="True_Name", predicted="Predicted_Name"),
        [A],
    ),
    "oncology": Layout(
        {"Actual": A.actual, "Predicted": A.predicted, "Probability_Malignant": A.scores}, [A]
    ),
    "activity recognition": Layout(
        {"file": [f"rec_{row // 6}.csv" for row in ROW], "window_idx": ROW % 6}
        | {"t_start_s": ROW % 6 / 2}
        | labelled(M, "jumping", "still", "walking", actual="true", predicted="pred"),
        [M.unscored],
    ),
    "concrete": Layout(
        {"actual_MPa": R.actual}
        | {"linear_prediction_MPa": R.predicted, "mlp_prediction_MPa": S.predicted},
        [R, S],
    ),
    "engine life": Layout(
        {"unit": ROW + 1, "Elastic Net/raw": WHOLE.predicted, "XGBoost/raw": WHOLE_TOO.predicted}
        | {"true_rul": WHOLE.actual},
        [WHOLE, WHOLE_TOO],
    ),
    "chemistry": Layout(
        {"True (eV)\t": R.actual, "Predicted (eV)\t": R.predicted}
        | {"Error (eV)": [f"~{error:.2f}" for error in np.abs(R.actual - R.predicted)]},
        [R],
    ),
    "ultrasound": Layout(
        {"ImageID": KEYS, "label": A.actual, "Binary_Label": named(A.actual, "normal", "pcos")}
        | FEATURES
        | {"dt_rule_prediction": A.predicted, "dt_rule_score": A.scores}
        | {"cnn_prediction": C.scores, "ensemble_score": B.scores}
        | {"ensemble_prediction": B.predicted, "true_label": A.actual}
        | {"correct": (B.predicted == B.actual).astype(int)},
        [A, C, B],
    ),
    "exoplanets": Layout(
        {"TIC_ID": ROW * 991, "final_label": A.actual, "Period (days)": np.exp(noise(8))}
        | {"p_base_val_mean": A.scores, "p_notag_val_mean": C.scores},
        [A, C],
        {"columns.actual": "final_label", "columns.score": ["p_base_val_mean", "p_notag_val_mean"]},
    ),
    "basketball": Layout(
        {"Season": 2020 + ROW // 30, "Player": named(ROW % 30, *KEYS)}
        | {"actual_share": SHARE.actual, "predicted_share": SHARE.predicted},
        [SHARE],
    ),
    "tourism": Layout(
        stacked(
            "model",
            **{
                name: {"date": DAYS, "weekday": ROW % 7, "visitor_arrivals": own.actual}
                | {"prediction": own.predicted, "residual": own.actual - own.predicted}
                for name, own in {"weekday_mean": WHOLE, "ridge": WHOLE_TOO}.items()
            },
        ),
        [WHOLE, WHOLE_TOO],
        {"columns.actual": "visitor_arrivals"},
    ),
    "football": Layout(
        {"date": DAYS, "home_team": named(ROW % 20, *KEYS), "result": named(M.actual, *"HDA")}
        | by_class("bookmaker_{}", M, "home", "draw", "away")
        | by_class("elo_{}", N, "home", "draw", "away"),
        [M, N],
        {
            "columns.actual": "result",
            "columns.scores": {"H": "*_home", "D": "*_draw", "A": "*_away"},
        },
    ),
    "batteries": Layout(
        stacked(
            "model",
            **{
                name: {"cell_id": KEYS, "split": SPLIT, "y_true": own.actual}
                | {"y_pred": own.predicted, "ape": np.abs(own.predicted / own.actual - 1)}
                for name, own in {"A_linear": R, "B_ridge": S}.items()
            },
        ),
        [R.rows(SPLIT == "holdout"), S.rows(SPLIT == "holdout")],
        {"where": {"split": ["holdout"]}},
    ),
    "road safety": Layout(
        stacked(
            "model",
            **{
                name: {"state": named(ROW % 30, *KEYS), "target_quarter": named(ROW // 30, *"ABCD")}
                | {"y": own.actual, "pred": own.predicted, "err": own.predicted - own.actual}
                for name, own in {"Naive (last quarter)": ROUNDED, "Poisson GLM": WHOLE}.items()
            },
        ),
        [ROUNDED, WHOLE],
    ),
    "crop yield": Layout(
        {"year": 2023, "y_true": R.actual, "rf_pred": R.predicted, "lin_pred": S.predicted}, [R, S]
    ),
    "epigenetic age": Layout(
        stacked(
            "model",
            ElasticNet={"sample_id": KEYS, "y_true": R.actual, "y_pred": R.predicted},
            AltumAge={"sample_id": KEYS, "y_true": T.actual, "y_pred": T.predicted},
        ),
        [R, T],
    ),
    "credit risk": Layout(
        {"y_true": A.actual, "lr_proba": B.scores, "lr_pred": B.predicted}
        | {"knn_proba": A.scores, "knn_pred": A.predicted},
        [B, A],
    ),
    "survey answers": Layout(
        {"id": KEYS, "language": named(ROW % 2, "nl", "de"), "text": "Yes, and no."}
        | labelled(M, "own", "social", "use", actual="gold_label", predicted="pred_label"),
        [M.unscored],
    ),
    "fraud": Layout(
        {"actual": B.actual, "fraud_probability": B.scores, "predicted": B.predicted}, [B]
    ),
    "radiology": Layout(
        {"case_id": KEYS} | labelled(A) | {"probability": A.scores, "confidence": A.confidence}, [A]
    ),
    "markets": Layout(
        by_class("prob_{}", M, "down", "no_direction", "up") | labelled(M) | {"period_name": "Q1"},
        [M],
    ),
    "pathology": Layout(
        {"ID": ROW}
        | labelled(A, "Benign", "Malignant", actual="True_Label", predicted="Predicted_Label")
        | {"Confidence": A.confidence, "Prob_Benign": 1 - A.scores, "Prob_Malignant": A.scores},
        [A],
        {"positive": "Malignant"},
    ),
    "brain imaging": Layout(
        {"model": "V6", "fold": ROW % 5, "test_site": named(ROW % 5, *"ABCDE")}
        | {"subject_index": ROW // 5}
        | labelled(A)
        | {"probability_adhd": A.scores, "probability_hc": 1 - A.scores},
        [A],
    ),
    "deepfakes": Layout(
        {"path": KEYS}
        | labelled(A, "Real", "Fake")
        | {"probability": A.confidence, "correct": A.actual == A.predicted, "model": "B4"},
        [A],
        {"positive": "Fake", "columns.confidence": "probability"},
    ),
    "naive Bayes": Layout(
        {"sample_name": KEYS, "x0": noise(7), "x1": noise(8)}
        | labelled(A)
        | {"probability_class_0": 1 - A.scores, "probability_class_1": A.scores}
        | {"log_probability_class_0": np.log1p(-A.scores)}
        | {"log_probability_class_1": np.log(A.scores)},
        [A],
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
@pytest.mark.usefixtures("write")
def test_layout(layout):
    got, settings = report_as_suggested(save(layout.table))
    assert_figures(got, *layout.results)
    assert settings == (layout.settings or {})
