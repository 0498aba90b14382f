"""The usual names of columns. Names are compared without letter case, spaces or punctuation.

Each role has tiers. A lower tier counts only where the file has no name from a higher one.
"""

import re
from collections.abc import Iterable, Sequence
from functools import cache

USUAL_NAMES: dict[str, tuple[str, ...]] = {
    "id": (
        # .row is tidymodels'; rowIndex is caret's.
        "id row_id sample_id example_id record_id instance_id uid uuid .row rowIndex",
    ),
    "actual": (
        # truth is tidymodels' and AutoML Benchmark's; obs is caret's.
        "y_true y_test y_val y_valid y_actual true true_label true_labels true_class true_value "
        "true_y actual actuals actual_label actual_class actual_value truth ground_truth gt "
        "gold gold_label obs observed reference references label_ids",
        "target targets y y_target",
        "label labels class outcome",
    ),
    "predicted": (
        # prediction_label is PyCaret's, predict H2O's, .pred and .pred_class tidymodels'.
        "y_pred y_preds y_hat y_predicted y_predict predicted predicted_label predicted_labels "
        "predicted_class predicted_value pred_label pred_labels .pred_class pred_y "
        "prediction_label predict",
        "prediction predictions pred preds",
    ),
    "score": (
        "y_score y_scores y_prob y_probs y_proba y_probas y_probability y_probabilities "
        "y_pred_proba y_pred_prob prob probs proba probas probability probabilities "
        "pred_proba pred_prob pred_score predict_proba predicted_probability predicted_proba "
        "predicted_prob prediction_probability",
        "score scores logit logits decision_function",
        # Spark's, which stands alone for a model that has no probabilities.
        "rawPrediction",
    ),
    # prediction_score is PyCaret's.
    "confidence": ("confidence confidences conf prediction_score max_prob",),
}

# Row names from pandas and R, Hugging Face's index and Weka's inst#. They may only count rows.
ROW_NUMBERS = ("", "unnamed0", "indexlevel0", "index", "idx", "inst")

# Folded, and the plainest first: what an item with a score is called, and a test set.
ITEM_IDS = (
    *("id", "itemid", "questionid", "sampleid", "exampleid", "docid", "promptid", "problemid"),
    *("instanceid", "taskid", "qid", "caseid", "rowid", "uid", "uuid", "item", "idx"),
)
TEST_SETS = ("testset", "taskname", "dataset", "datasetname", "task", "benchmark", "language")
# What counts the attempts at an item.
ATTEMPTS = ("epoch", "repeat", "rep", "repetition", "attempt", "trial", "rollout", "sampleidx")
_COUNTS_ATTEMPTS = re.compile(
    f"({'|'.join(ATTEMPTS)}|sample|generation|completion)(id|idx|index|no|nr|num|number)?"
)
# Columns that the readers of logs make.
ITEM_HASH, NO_ANSWER = "(hash)", "(no answer)"
PANDAS_INDEX = "__index_level_0__"
LIKE_AN_ID = re.compile(
    r"(?i:(^|[\W_])(u?u?id|key|idx|index|no|number|name|file|filename|path|url))$|[a-z]I[dD]$"
)
# Usual names of the actual value that a feature may have too, such as the price of gold.
COULD_BE_A_FEATURE = ("gold", "reference", "obs", "gt")
# Names of scores that have no upper or lower bound.
MARGINS = ("logit", "logits", "decisionfunction")

# Names that say too little to be the actual value when a `score` is all that stands beside them.
COULD_BE_OUTPUT = ("label", "labels", "class")

# What a class's name may be wrapped in: p_cat, p1 (H2O), .pred_cat (tidymodels), prediction_cat
# (mljar), prediction_score_cat (PyCaret), cat_proba, or nothing (AutoGluon, caret).
_WORD = (
    "y_?pred_?proba?|prediction_?score|prediction|pred_?proba?|pred|"
    "(y_?)?(probability|proba?|score)|logit|p"
)
CLASS_PREFIX = re.compile(
    rf"p(?=-\d)|\.?({_WORD})s?([_ .:]+(class[_ ]?)?|(?=\d))|class[_ ]", re.IGNORECASE
)
CLASS_SUFFIX = re.compile(r"[_ .](probability|proba?|score)$", re.IGNORECASE)

# mljar writes `target` as the position of the class among its prediction_<class> columns.
POSITIONAL_PREFIX = "prediction_"

# Weka writes labels as index:value, and `prediction` is the predicted class's probability.
WEKA_HEADERS = [
    ("inst", "actual", "predicted", "error", last) for last in ("prediction", "distribution")
]

_PAIRS = (("1", "0"), ("1", "-1"), ("true", "false"), ("yes", "no"), ("positive", "negative"))
POSITIVE_OF_PAIR = {frozenset(pair): pair[0] for pair in _PAIRS}


def folded(name: str) -> str:
    return re.sub(r"[\W_]+", "", name).casefold()


def first_named(names: Sequence[str], usual: Sequence[str]) -> str | None:
    """The column with the earliest of these folded names."""
    return next((name for each in usual for name in names if folded(name) == each), None)


def first_usual(names: Sequence[str], role: str) -> str | None:
    """The first column with a usual name for the role, of the highest tier that there is."""
    return next((name for tier in tiers(role) for name in names if folded(name) in tier), None)


def known_names(named: Iterable[str]) -> dict[str, str]:
    """What each usual name, and each that a config names, stands for."""
    usual = {name: role for role in USUAL_NAMES for tier in tiers(role) for name in tier}
    return {folded(name): name for name in named if folded(name)} | usual


def usual_role(name: str) -> str | None:
    return _usual_roles().get(folded(name))


@cache
def _usual_roles() -> dict[str, str]:
    return known_names(())


def tiers(role: str) -> list[set[str]]:
    return [set(map(folded, tier.split())) for tier in USUAL_NAMES[role]]


def value_role(name: str) -> str:
    """The role of a column that holds a value for each item, and the name of that output."""
    return f"value {name}"


def counts_attempts(name: str) -> bool:
    return _COUNTS_ATTEMPTS.fullmatch(folded(name)) is not None
