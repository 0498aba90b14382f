"""Files that are easily misread as multilabel results, or that are such and easily misread."""

import numpy as np
import pytest
from sklearn import metrics as sk

import reportgen
from reportgen import ReportgenError
from tests.helpers import close, codes, report, said, values
from tests.tasks.test_multilabel import (
    ACTUAL,
    AUC,
    F1,
    NAMES,
    PREDICTED,
    ROWS,
    SCORES,
    by_label,
    frame,
    lists,
    saved,
    spread,
)


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def rates(tn, fp, fn, tp):
    rows = tn + fp + fn + tp
    return {
        "specificity": tn / (tn + fp),
        "false_positive_rate": fp / (tn + fp),
        "false_negative_rate": fn / (tp + fn),
        "npv": tn / (tn + fn),
        "selection_rate": (tp + fp) / rows,
        "lift": tp / (tp + fp) / ((tp + fn) / rows),
    }


def expected_rates(weight=None):
    cells = sk.multilabel_confusion_matrix(ACTUAL, PREDICTED, sample_weight=weight).reshape(-1, 4).T
    wanted = {f"{name}_micro": value for name, value in rates(*cells.sum(1)).items()}
    for name, each in rates(*cells).items():
        wanted[f"{name}_macro"] = each.mean()
        wanted[f"{name}_weighted"] = np.average(each, weights=cells[2] + cells[3])
    return wanted | {"hamming_loss": sk.hamming_loss(ACTUAL, PREDICTED, sample_weight=weight)}


@pytest.mark.parametrize("weight", [None, np.arange(ROWS) % 5 + 0.5])
def test_the_rates_agree_with_scikit_learns_counts(weight):
    table, wanted = frame(y_true=ACTUAL, y_pred=PREDICTED).assign(w=weight), expected_rates(weight)
    columns = {} if weight is None else {"weight": "w"}
    result = report(table, metrics=list(wanted), decide_by="hamming_loss", columns=columns)
    assert values(result) == close(wanted)


def test_stray_labels_count_against_their_own_model_alone():
    b, wanted = frame(y_true=lists(ACTUAL), y_pred=lists(PREDICTED)), expected_rates()
    a = b.assign(y_pred=[[*b.y_pred[0], "emu", "fox", "yak"], *b.y_pred[1:]])
    result = report({"a": a, "b": b}, metrics=list(wanted), decide_by="hamming_loss")
    assert values(result, "b") == close(wanted)
    assert values(result)["hamming_loss"] == close(wanted["hamming_loss"] + 3 / ACTUAL.size)
    assert result["trivial"]["hamming_loss"]["value"] == close(ACTUAL.mean())


@pytest.mark.parametrize(
    "outputs", [{"died": PREDICTED[:, 0]}, {"died": SCORES[:, 0]}, {"risk": SCORES[:, 0]}]
)
def test_features_that_both_files_have_do_not_make_a_binary_task_multilabel(outputs):
    features = {"smoker": ACTUAL[:, 1], "male": ACTUAL[:, 2]}
    truth = saved(frame(died=ACTUAL[:, 0], **features), "truth.csv")
    file = saved(frame(**outputs, **features).sample(frac=1, random_state=0))
    with pytest.raises(ReportgenError, match="judge one label at a time"):
        report([file], truth=truth)


def test_a_copied_feature_among_real_labels_is_pointed_out():
    male = np.arange(ROWS) % 2
    truth, table = (frame(**spread(own), male=male) for own in (ACTUAL, PREDICTED))
    assert "any error on “male”" in said(report(table, truth=truth), "label-copied")
    assert "label-copied" not in codes(report(table, truth=truth, labels=NAMES))
    perfect = report(truth, truth=truth)
    assert (perfect["task"], "label-copied" in codes(perfect)) == ("multilabel", False)


def test_places_in_a_list_follow_the_columns_of_its_own_file():
    actual = spread(ACTUAL, "true_{}")
    a = frame(**actual, y_pred=PREDICTED, y_score=SCORES)
    b = frame(**dict(reversed(actual.items())), y_pred=PREDICTED[:, ::-1], y_score=SCORES[:, ::-1])
    result = report({"a": a, "b": b})
    for name in "ab":
        assert by_label(result, name=name) == close(F1)
        assert by_label(result, "roc_auc", name) == close(AUC)


def of_ids(most, labels=12, rising=True):
    """A table whose rows have one to so many ids, and its macro F1."""
    noise = np.random.default_rng(0)
    ids = [noise.permutation(labels)[: 1 + row % most] for row in range(300)]
    flags = np.array([np.isin(range(labels), row) for row in ids])
    cells = np.array([",".join(map(str, 1 + (np.sort(row) if rising else row))) for row in ids])
    source = np.where(np.arange(300) % 5, np.arange(300), np.arange(300)[::-1])
    table = frame(y_true=cells, y_pred=cells[source])
    return saved(table), sk.f1_score(flags, flags[source], average="macro")


@pytest.mark.parametrize(("labels", "rising"), [(12, True), (12, False), (3, True)])
def test_pairs_of_ids_are_not_taken_for_decimals(labels, rising):
    file, f1 = of_ids(2, labels, rising)
    with pytest.raises(ReportgenError, match=r"decimal comma.*`task: multilabel`"):
        report([file])
    assert values(report([file], task="multilabel"))["f1_macro"] == close(f1)


def test_three_ids_in_a_cell_are_plainly_labels():
    file, f1 = of_ids(3)
    assert values(report([file]))["f1_macro"] == close(f1)


@pytest.mark.parametrize(("top", "step"), [(5, 0.5), (1, 0.1), (10, 0.1), (99, 0.1), (99, 0.25)])
def test_decimal_commas_are_still_numbers(top, step):
    actual = np.random.default_rng(0).integers(1, round(top / step), 300) * step
    written = ([f"{x:g}".replace(".", ",") for x in own] for own in (actual, actual + step))
    file = saved(frame(**dict(zip(("y_true", "y_pred"), written, strict=True))))
    assert values(report([file]))["mae"] == close(step)


@pytest.mark.parametrize("file", ["a.csv", "a.jsonl", "a.parquet"])
@pytest.mark.parametrize("empty", ["", None])
def test_an_empty_column_is_not_a_model_that_gives_no_label(file, empty):
    table = frame(y_true=lists(ACTUAL), y_pred=[empty] * ROWS)
    with pytest.raises(ReportgenError, match="“y_pred” is empty in every row"):
        report([saved(table, file)])
    none = saved(table.assign(y_pred=[[]] * ROWS), file)
    assert values(report([none]))["hamming_loss"] == close(ACTUAL.mean())


@pytest.mark.parametrize("file", ["a.csv", "a.jsonl", "a.parquet"])
@pytest.mark.parametrize("keys", [{}, {"labels": NAMES[::-1]}])
def test_labels_and_scores_that_are_sorted_row_by_row(file, keys):
    order = np.argsort(-SCORES)
    names, scores = np.array(NAMES)[order], np.take_along_axis(SCORES, order, 1)
    table = frame(gold=lists(ACTUAL), labels=names.tolist(), scores=scores.tolist())
    result = report([saved(table, file)], **keys)
    assert (by_label(result), by_label(result, "roc_auc")) == (close(F1), close(AUC))


def test_scores_that_fit_no_labels_are_noted_once_and_refused_if_named():
    table = frame(y_true=lists(ACTUAL), y_pred=lists(PREDICTED), y_score=SCORES)
    assert str(report(table)["inferred"]).count("Not used") == 1
    for key in ("score", "scores"):
        with pytest.raises(ReportgenError, match="List the labels in that order in `labels`"):
            report(table, columns={key: "y_score"})


@pytest.mark.parametrize(
    ("file", "task"), [("a.csv", None), ("a.parquet", None), ("a.jsonl", "multiclass")]
)
def test_top_guesses_beside_one_class_are_pointed_to_top_k(file, task):
    guesses = np.array(NAMES)[np.argsort(-SCORES)[:, :3]]
    table = frame(y_true=NAMES * (ROWS // 4), y_pred=guesses.tolist())
    with pytest.raises(ReportgenError, match="`top3_accuracy`"):
        report([saved(table, file)], task=task)


def test_the_trivial_column_says_what_it_is():
    made = reportgen.compare({"a": frame(y_true=ACTUAL, y_pred=PREDICTED)})
    assert "a model giving no labels" in made.save("a.md").read_text("utf-8")


def test_sorted_scores_beside_one_class_are_not_bound_to_labels():
    order = np.argsort(-SCORES)
    names, scores = np.array(NAMES)[order], np.take_along_axis(SCORES, order, 1)
    table = frame(y_true=NAMES * (ROWS // 4), labels=names.tolist(), scores=scores.tolist())
    with pytest.raises(ReportgenError, match="a column of scores for each class"):
        report([saved(table, "a.jsonl")], labels=NAMES)
