"""A cluster gives what memory gives, and what scikit-learn gives."""

import numpy as np
import pytest
from scipy.special import expit, softmax
from sklearn import metrics as sklearn

from reportgen.data import SAMPLE_ROWS
from reportgen.data.blocks import scramble
from reportgen.tasks.classification.classes import ROWS_A_CLASS
from tests.cluster.support import SHARES_THE_CLUSTER, assert_same_report, write_parts
from tests.helpers import (
    COSTS,
    TASKS,
    amounts,
    close,
    codes,
    model,
    rivals,
    said,
    scored,
    table,
    values,
)

pytestmark = SHARES_THE_CLUSTER


@pytest.mark.parametrize("task", TASKS)
def test_every_metric_interval_and_finding(on, task):
    frames, config = rivals(task, rows=1500)
    ours, expected = on.both(on.written(frames), **config)
    assert_same_report(ours, expected)
    assert model(ours)["confusion"] == model(expected)["confusion"]
    assert "scores-binned" not in codes(ours)
    assert ours["changes"]


@pytest.mark.parametrize("groups", [25, 1500])
def test_weights_groups_slices_and_requirements(on, groups):
    rows, random = 3000, np.random.default_rng(0)
    design = {
        "w": random.exponential(size=rows) * (random.random(rows) > 0.1),
        "patient": [f"p{number % groups}" for number in range(rows)],
        "site": random.choice([*"abcdefghijk", None], rows) if groups > 25 else "one",
        "age": np.where(random.random(rows) < 0.05, np.nan, random.integers(18, 90, rows)),
    }
    frames = {n: scored(s, s, rows).assign(**design) for n, s in (("a", 1), ("b", 2))}
    ours, expected = on.both(
        on.written(frames),
        columns={"weight": "w", "group": "patient"},
        slices=["site"],
        metrics=["recall", "average_precision"],
        require=[{"metric": "f1", "min": 0.5, "slice": "age"}],
    )
    assert_same_report(ours, expected)
    [judged], [wanted] = ours["requirements"], expected["requirements"]
    assert judged == wanted | {key: close(wanted[key]) for key in ("value", "low", "high")}
    a = frames["a"]
    reference = sklearn.average_precision_score(a.y_true, a.y_score, sample_weight=a.w)
    assert values(ours)["average_precision"] == close(reference)


def test_thresholds_from_validation_rows_and_the_config(on):
    tested = on.written({"a": scored(1, 1, 1200), "b": scored(2, 2, 1200), "c": scored(2, 3, 1200)})
    held_out = on.written({f"{n}_val": scored(s, 4, 900, 5000) for n, s in (("a", 1), ("b", 2))})
    models = {n: {"file": tested[n], "validation": held_out[f"{n}_val"]} for n in "ab"}
    models["c"] = {"file": tested["c"], "threshold": 0.3}
    ours, expected = on.both(models, threshold_for={"recall": 0.8})
    assert model(ours)["safe_threshold"] is None
    for result in (ours, expected):  # These speak of the safe threshold.
        del result["verdict"]["text"]
        for own in result["models"]:
            del own["safe_threshold"]
    assert_same_report(ours, expected)


@pytest.fixture(scope="module")
def many(tmp_path_factory):
    """Three times as many positives as the sample holds."""
    frame = scored(1.2, 0, 6 * ROWS_A_CLASS)
    return frame, {"a": write_parts(tmp_path_factory.mktemp("many") / "a", frame, seed=1)}


@pytest.mark.parametrize(
    "goal",
    [{"threshold_for": {"recall": 0.9}}, {"threshold_for": {"precision": 0.8}}, {"costs": COSTS}],
)
def test_binned_scores_give_exact_thresholds_and_close_ranking(on, many, goal):
    frame, models = many
    ours, expected = on.both(models, metrics=["f1", "roc_auc", "average_precision"], **goal)
    threshold = model(ours)["threshold"]
    assert threshold == model(expected)["threshold"]
    matrix = sklearn.confusion_matrix(frame.y_true, frame.y_score >= threshold, labels=[1, 0])
    assert model(ours)["confusion"] == matrix.tolist()
    for name in ("roc_auc", "average_precision"):
        reference = getattr(sklearn, f"{name}_score")(frame.y_true, frame.y_score)
        assert values(ours)[name] == pytest.approx(reference, abs=1e-4)
    assert "within about 0.0001" in said(ours, "scores-binned")


def test_rare_positives_and_a_rare_slice_are_ranked_exactly(on):
    rows, random = 300_000, np.random.default_rng(0)
    actual = np.arange(rows) % 10_000 == 0
    frame = table(actual, score=expit(random.normal(4 * actual - 5)), site=np.arange(rows) < 50_000)
    ours = on.cluster(on.written({"a": frame}), metrics="average_precision", slices="site")
    for result, own in ((ours, frame), (ours["slices"][1], frame[frame.site])):
        reference = sklearn.average_precision_score(own.y_true, own.y_score)
        assert values(result)["average_precision"] == close(reference)


def test_a_few_rows_that_hold_most_of_the_weight(on, many):
    frame = many[0].assign(w=np.where(many[0].y_score > 0.9, 1000, 1))
    frame["y_true"] ^= (frame.y_score > 0.93) & (frame.id % 3 == 0)
    models = on.written({"a": frame})
    ours = on.cluster(models, metrics="average_precision", columns={"weight": "w"})
    reference = sklearn.average_precision_score(frame.y_true, frame.y_score, sample_weight=frame.w)
    assert values(ours)["average_precision"] == pytest.approx(reference, abs=1e-4)


def test_binned_class_scores(on):
    rows, random = 250_000, np.random.default_rng(0)
    actual = random.choice(3, rows, p=[0.7, 0.299, 0.001])
    scores = softmax(random.normal(np.eye(3)[actual]), axis=1)
    frame = table(actual).assign(scores=list(scores))
    wanted = [f"{m}_{a}" for m in ("roc_auc", "average_precision") for a in ("macro", "micro")]
    ours = on.cluster(on.written({"a": frame}), metrics=wanted, columns={"scores": "scores"})
    for name in wanted:
        metric, average = name.rsplit("_", 1)
        reference = getattr(sklearn, f"{metric}_score")(np.eye(3)[actual], scores, average=average)
        assert values(ours)[name] == pytest.approx(reference, abs=1e-4)


def test_regression_beyond_the_sample(on):
    frame = amounts(rows=3 * SAMPLE_ROWS)
    frame["y_pred"] += np.random.default_rng(1).standard_t(2, len(frame))
    ours, expected = on.both(on.written({"a": frame}), metrics="all")
    found, pair = values(ours), (frame.y_true, frame.y_pred)
    assert found["rmse"] == close(sklearn.root_mean_squared_error(*pair))
    assert found["r2"] == close(sklearn.r2_score(*pair))
    assert found["max_error"] == sklearn.max_error(*pair)
    assert found["median_absolute_error"] == close(sklearn.median_absolute_error(*pair), 1e-4)
    assert said(ours, "outliers-dominate") == said(expected, "outliers-dominate") != ""


def test_only_models_that_agree_on_every_row_are_called_identical(on):
    actual = np.arange(200_000) % 2
    a = table(actual, np.where(np.arange(len(actual)) % 7, actual, 1 - actual))
    # The sample holds the rows whose hashes are lowest, so not this one.
    unseen = scramble(a.id.to_numpy()).argmax()
    almost = a.assign(y_pred=a.y_pred ^ (a.id == unseen))
    ours = on.cluster(on.written({"a": a, "almost": almost, "twin": a}))
    assert said(ours, "identical-models").startswith("a and twin give")


def test_unpaired_models_beside_reported_figures(on):
    models = on.written({"a": scored(1, 1, 1100), "b": scored(2, 2, 700, 9000)})
    (on.folder / "old.json").write_text('{"f1": 0.5}')
    models["old"] = {"metrics_file": on.folder / "old.json"}
    assert_same_report(*on.both(models, paired=False))
