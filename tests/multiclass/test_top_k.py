import json

import numpy as np
import pytest
from sklearn.metrics import top_k_accuracy_score

import reportgen
from tests.helpers import (
    close,
    comparison,
    ends,
    figure,
    reference_folder,
    report,
    table,
    values,
)


def ranked(skill, seed=0, rows=400, classes=6):
    """Margins, with no ties."""
    actual = np.arange(rows) % classes
    scores = np.random.default_rng(seed).normal(skill * np.eye(classes)[actual])
    return table(actual, **{f"logit_{label}": own for label, own in enumerate(scores.T)})


@pytest.mark.parametrize("weighted", [False, True])
def test_it_agrees_with_scikit_learn_where_nothing_ties(weighted):
    frame, weight = ranked(1), np.random.default_rng(1).lognormal(size=400) if weighted else None
    names = {f"top{k}_accuracy": k for k in (1, 2, 3, 5)}
    keys = {"columns": {"weight": "w"}} if weighted else {}
    result = report(frame.assign(w=weight) if weighted else frame, metrics=list(names), **keys)
    scores = frame.filter(like="logit_")
    for name, k in names.items():
        expected = top_k_accuracy_score(frame.y_true, scores, k=k, sample_weight=weight)
        low, high = ends(figure(result, name))
        assert low < values(result)[name] == close(expected)
        assert expected < high


def test_the_digits_give_the_reference_values():
    folder = reference_folder("field/topk_digits")
    expected = json.loads((folder / "expected.json").read_text("utf-8"))["models"]
    models = {name: folder / f"{name}.csv" for name in expected}
    result = report(models, metrics=[f"top{k}_accuracy" for k in (1, 2, 3, 5)])
    for name, own in expected.items():
        shared = {f"top{k}_accuracy": own[f"top_{k}"]["ties_shared"] for k in (1, 2, 3, 5)}
        assert values(result, name) == close(shared)


# The actual class is first alone, tied first with two, tied second with two, and last alone.
TIED = table(
    [0, 1, 2, 3],
    p_0=[1, 0.3, 1, 0.4],
    p_1=[0, 0.3, 0, 0.3],
    p_2=[0, 0.3, 0, 0.2],
    p_3=[0, 0.1, 0, 0.1],
)
SHARED = [(1 + 1 / 3) / 4, (1 + 2 / 3 + 1 / 3) / 4, (1 + 1 + 2 / 3) / 4, 1]


def test_tied_classes_share_the_credit_in_the_metric_and_in_its_figure():
    made = reportgen.compare({"a": TIED}, metrics=[f"top{k}_accuracy" for k in (1, 2, 3, 4)])
    assert list(values(made.to_dict()).values()) == close(SHARED)
    line = made.figure("top_k").axes[0].lines[0]
    assert list(line.get_xdata()) == [1, 2, 3, 4]
    assert list(line.get_ydata()) == close(SHARED)


def test_a_class_with_no_column_of_scores_ties_with_nothing():
    stray = table([0, 1, 2, 3], [0, 1, 2, 9])
    result = report({"a": TIED, "b": stray}, metrics="top3_accuracy", costs={"abstain": 0.3})
    assert values(result)["top3_accuracy"] == close(SHARED[2])
    assert figure(result, "top3_accuracy", "b")["reason"] == "the model has no scores"


@pytest.mark.parametrize("written", ["Top-3 accuracy", "top_3_acc", "acc@3", "accuracy_top3"])
def test_its_usual_names(written):
    assert values(report(TIED, metrics=written)) == close({"top3_accuracy": SHARED[2]})


def test_it_decides_and_gates():
    models = {"a": ranked(0.8, 1), "b": ranked(1.6, 2)}
    bounds = [{"metric": "top3_accuracy", "min": least} for least in (0.8, 0.999)]
    made = reportgen.compare(models, decide_by="top2_accuracy", require=bounds)
    result = made.to_dict()
    assert (result["verdict"]["outcome"], result["verdict"]["leader"]) == ("winner", "b")
    assert comparison(result, "top2_accuracy")["method"] == "tango"
    assert [own["status"] for own in result["requirements"]] == ["pass", "fail"]
    hits = [
        round(top_k_accuracy_score(own.y_true, own.filter(like="logit_"), k=2, normalize=False))
        for own in (models["b"], models["a"])
    ]
    assert "in its top 2 for {} of 400 rows, against {}".format(*hits) in result["verdict"]["text"]


def test_the_figure_is_left_out_unless_a_top_k_metric_is_in_use():
    assert "top_k" not in reportgen.compare({"a": TIED}).figures
