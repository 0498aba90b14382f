"""The names that a user's own metric may not take.

The list never grows. A user's metric shadows any other built-in one, so that a new metric breaks
no script that had its own of that name.
"""

import re

from reportgen.metrics.metric import AVERAGES

_NAMES = """
    acc accuracy accuracy_score adj_r2 adjusted_r2 ap auc auprc auroc average_accuracy
    average_precision average_precision_score balanced_accuracy bias brier brier_score
    brier_score_loss cohen_kappa cohen_kappa_score cost cross_entropy ece error_rate
    expected_calibration_error expected_cost fall_out false_negative_rate false_positive_rate
    fnr fpr kappa log_loss logloss mae mape matthews_corrcoef matthews_correlation max_error
    maximum_error mcc mean_absolute_error mean_absolute_percentage_error mean_error
    mean_squared_error medae median_absolute_error median_error misclassification_rate miss_rate
    mse negative_predictive_value nll npv one_vs_rest_accuracy positive_predictive_value ppv
    pr_auc precision precision_score r2 r2_adjusted r2_score r^2 r_squared recall recall_score
    rmse rmsle roc_auc roc_auc_score root_mean_squared_error root_mean_squared_log_error rsq r²
    sensitivity specificity tnr tpr true_negative_rate true_positive_rate
"""
_AVERAGE = "|".join(AVERAGES)


def is_reserved(name: str) -> bool:
    bare = re.sub(f"^({_AVERAGE})_|_({_AVERAGE})$", "", name)
    return bare in _NAMES.split() or bool(re.fullmatch(r"f\d+(_score)?", bare))
