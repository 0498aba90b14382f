import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score, mean_absolute_error

import reportgen
from tests.helpers import (
    amounts,
    close,
    confused,
    ends,
    figure,
    model,
    reference_folder,
    report,
    scored,
    table,
    values,
)

GRADES = ["none", "mild", "moderate", "severe", "fatal"]
NAMES = ["linear_kappa", "quadratic_kappa", "mae"]


def graded(noise, seed=0, rows=300):
    actual = np.arange(rows) % 7 % 5
    guess = np.random.default_rng(seed).normal(actual, noise).round().clip(0, 4).astype(int)
    return table(actual, guess)


def in_words(frame):
    return frame.assign(**{own: np.array(GRADES)[frame[own]] for own in ("y_true", "y_pred")})


def from_scikit_learn(frame, labels=range(5), weight=None):
    pair, keys = (frame.y_true, frame.y_pred), {"labels": list(labels), "sample_weight": weight}
    return {
        "linear_kappa": cohen_kappa_score(*pair, weights="linear", **keys),
        "quadratic_kappa": cohen_kappa_score(*pair, weights="quadratic", **keys),
        "mae": mean_absolute_error(*pair, sample_weight=weight),
    }


@pytest.mark.parametrize("seed", range(3))
def test_they_agree_with_scikit_learn_in_the_order_of_labels(seed):
    frame, weight = graded(1 + seed, seed), np.random.default_rng(seed).lognormal(size=300)
    keys = {"ordered": True, "labels": GRADES, "metrics": NAMES}
    result = report(in_words(frame), **keys)
    assert values(result) == close(from_scikit_learn(frame))
    for name, value in values(result).items():
        assert ends(figure(result, name))[0] < value < ends(figure(result, name))[1]
    weighted = report(in_words(frame).assign(w=weight), columns={"weight": "w"}, **keys)
    assert values(weighted) == close(from_scikit_learn(frame, weight=weight))


def test_whole_numbers_keep_their_distance_where_a_class_is_absent_or_only_predicted():
    frame = table([-1, 2, 2, 10, 10, 11] * 5, [-2, 2, 10, 2, 10, 11] * 5)
    # `mae` comes first, and alone would mean regression.
    result = report(frame, metrics=NAMES[::-1])
    assert values(result) == close(from_scikit_learn(frame, range(-2, 12)))
    made = reportgen.compare({"a": frame}, ordered=True)
    drawn = [text.get_text() for text in made.figure("confusion/a").axes[0].texts]
    assert drawn[-10::2] == ["-2", "-1", "2", "10", "11"]


@pytest.mark.parametrize("written", ["quadratic_weighted_kappa", "QWK"])
def test_the_reference_fault(written):
    result = report({"a": reference_folder("../faults/ordinal-kappa/p.csv")}, metrics=written)
    assert values(result) == {"quadratic_kappa": pytest.approx(0.874, abs=5e-4)}


def test_far_misses_decide_and_are_told_from_near_ones():
    """b is right more often than a, but its errors are far."""
    near = confused([[60, 40, 0], [20, 60, 20], [0, 40, 60]], GRADES[:3])
    far = confused([[65, 0, 35], [0, 100, 0], [30, 5, 65]], GRADES[:3])
    gate = [{"metric": "mae", "max": 0.3}, {"metric": "linear_kappa", "min": 0.2}]
    result = report({"b": far, "a": near}, ordered=True, labels=GRADES[:3], require=gate)
    assert (result["deciding_metric"], result["verdict"]["leader"]) == ("quadratic_kappa", "a")
    said = "a is one step off for 115 more rows than b, and further off for 65 fewer."
    assert said in result["verdict"]["text"]
    assert list(model(result, "b")["distances"].values()) == [30, 5, 230, 0, 35]
    assert [own["status"] for own in result["requirements"]] == ["fail", "pass"]


def test_a_perfect_model_has_an_interval():
    result = report(graded(0, rows=60), ordered=True)
    # Three rows, each off by half of the scale's four steps.
    assert ends(figure(result, "mae")) == close([0, 3 * 2 / 60])
    assert 0.8 < figure(result, "quadratic_kappa")["low"] < 0.95


def test_abstentions_have_no_distance():
    frame = graded(1)
    handed = frame.assign(y_pred=frame.y_pred.astype(str).where(frame.id % 4 > 0, "abstain"))
    result = report(handed, ordered=True, costs={"abstain": 0.3})
    found = {name: values(result)[name] for name in NAMES}
    assert found == close(from_scikit_learn(frame[frame.id % 4 > 0]))


@pytest.mark.parametrize(
    ("frame", "keys", "message"),
    [
        (in_words(graded(1)), {"ordered": True}, "List them in `labels`, from the lowest"),
        (in_words(graded(1)), {"metrics": "qwk", "labels": GRADES}, "Set `ordered: true`"),
        (table([0, 1, 2], [0, 1, 7]), {"ordered": True, "labels": [0, 1, 2]}, "“7”.*no place"),
        (scored(), {"ordered": True, "task": "binary"}, "`ordered` is for a multiclass"),
        (amounts(), {"ordered": True, "task": "regression"}, "`ordered` is for classification"),
    ],
)
def test_an_order_is_never_guessed_or_ignored(frame, keys, message):
    with pytest.raises(reportgen.ReportgenError, match=message):
        report(frame, **keys)


def test_mae_alone_still_means_regression(tmp_path):
    assert report(graded(1), metrics="mae")["task"] == "regression"
    (tmp_path / "a.json").write_text('{"mae": 0.4}')
    assert report({"a": {"metrics_file": tmp_path / "a.json"}})["task"] == "regression"


@pytest.mark.parametrize("metric", NAMES)
@pytest.mark.parametrize("answered", [1 / 6, 5 / 6])
def test_handing_over_the_hard_rows_does_not_win(metric, answered):
    """At five in six, b is also right more often than a."""
    a, b = graded(1), graded(0)
    b = b.assign(y_pred=b.y_pred.astype(str).where(b.id % 6 < 6 * answered, "abstain"))
    result = report({"a": a, "b": b}, ordered=True, costs={"abstain": 0.9}, decide_by=metric)
    assert (result["decision"]["action"], result["verdict"]["outcome"]) == ("weigh", "trade-off")
    assert "loses on share answered" in result["decision"]["text"]
    assert "leaves out the rows that it hands over" in result["decision"]["text"]


def test_a_code_for_abstaining_is_not_taken_for_a_grade():
    frame = graded(1)
    frame = frame.assign(y_pred=frame.y_pred.where(frame.id % 4 > 0, -1))
    with pytest.raises(reportgen.ReportgenError, match=r"predicts “-1”.* write it as “abstain”"):
        report(frame, ordered=True, costs={"abstain": 0.3})


@pytest.mark.parametrize("columns", [["y_true", "y_pred"], ["y_true"]])
def test_lists_of_scores_in_sorted_order_are_not_bound_to_the_order_of_labels(columns):
    numbered = graded(0.5)
    scores, frame = np.eye(5)[numbered.y_pred] * 0.75 + 0.05, in_words(numbered)[columns]
    keys = {"ordered": True, "labels": GRADES, "metrics": NAMES}
    assert values(report(frame.assign(y_score=list(scores)), **keys)) == close(
        from_scikit_learn(numbered)
    )
    with pytest.raises(reportgen.ReportgenError, match="seems to be in sorted order"):
        report(frame.assign(y_score=list(scores[:, np.argsort(GRADES)])), **keys)
