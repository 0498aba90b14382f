"""Multilabel results: their figures, the ways in which they are saved, and what is refused."""

import json
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn import metrics as sk

import reportgen
from reportgen import ReportgenError
from tests.cluster.support import SHARES_THE_CLUSTER, assert_same_report
from tests.helpers import (
    close,
    codes,
    comparison,
    ends,
    figure,
    model,
    reference_folder,
    report,
    said,
    values,
)

NAMES = ["art", "big cat", "law", "sport"]
ROWS = 120
AVERAGES = ("macro", "micro", "weighted")


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def drawn(skill=1.5, seed=1, rows=ROWS, labels=4):
    """The actual labels depend on the sizes alone."""
    actual = np.random.default_rng(0).random((rows, labels)) < np.linspace(0.45, 0.15, labels)
    scores = expit(np.random.default_rng(seed).normal(skill * (actual - 0.5)))
    return actual.astype(int), (scores >= 0.5).astype(int), scores


ACTUAL, PREDICTED, SCORES = drawn()


def lists(matrix, names=NAMES):
    return [[names[place] for place in np.flatnonzero(row)] for row in matrix]


def frame(**columns):
    cells = {name: list(own) for name, own in columns.items()}
    return pd.DataFrame({"id": range(len(next(iter(cells.values())))), **cells})


def spread(matrix, pattern="{}"):
    return {pattern.format(name): matrix[:, place] for place, name in enumerate(NAMES)}


def saved(table, name="a.csv"):
    if name.endswith(".jsonl"):
        table.to_json(name, orient="records", lines=True)
    else:
        (table.to_csv if name.endswith(".csv") else table.to_parquet)(name, index=False)
    return name


def expected(actual, predicted, scores=None, weight=None):
    known = {"sample_weight": weight}
    figures = {
        "subset_accuracy": sk.accuracy_score(actual, predicted, **known),
        "hamming_loss": sk.hamming_loss(actual, predicted, **known),
    }
    for average in AVERAGES:
        given = known | {"average": average}
        of_labels = {"precision": sk.precision_score, "recall": sk.recall_score, "f1": sk.f1_score}
        for name, score in of_labels.items():
            figures[f"{name}_{average}"] = score(actual, predicted, zero_division=0, **given)
        figures[f"f3_{average}"] = sk.fbeta_score(actual, predicted, beta=3, **given)
        if scores is not None:
            figures[f"roc_auc_{average}"] = sk.roc_auc_score(actual, scores, **given)
            precision = sk.average_precision_score(actual, scores, **given)
            figures[f"average_precision_{average}"] = precision
    return figures


F1 = dict(zip(NAMES, sk.f1_score(ACTUAL, PREDICTED, average=None), strict=True))
AUC = dict(zip(NAMES, sk.roc_auc_score(ACTUAL, SCORES, average=None), strict=True))


def by_label(result, metric="f1", name="a"):
    return {label: own[metric]["value"] for label, own in model(result, name)["per_class"].items()}


@pytest.mark.parametrize(("labels", "weighted"), [(2, False), (5, True), (70, False)])
def test_figures_agree_with_scikit_learn(labels, weighted):
    actual, predicted, scores = drawn(labels=labels)
    weight = np.random.default_rng(2).uniform(0.2, 3, ROWS) if weighted else None
    wanted = expected(actual, predicted, scores, weight)
    table = frame(y_true=actual, y_score=scores).assign(w=weight)
    result = report(table, metrics=list(wanted), columns={"weight": "w"} if weighted else {})
    assert values(result) == close(wanted)
    for name, value in wanted.items():
        low, high = ends(figure(result, name))
        assert low < value < high or value == 0
    for own in model(result)["per_class"].values():
        assert own["f1"]["low"] < own["f1"]["value"] < own["f1"]["high"]


WRITTEN = {
    "lists": lambda row: row,
    "reversed": lambda row: row[::-1],
    "tuples": lambda row: str(tuple(row)),
    "sets": lambda row: str(set(row)),
    "numpy": lambda row: str(np.array(row)),
    "numpy's repr": lambda row: repr(np.array(row, object)),
    "numpy's strings": lambda row: str(list(np.array(row))),
    "json": json.dumps,
    "postgres": lambda row: "{" + ",".join(row) + "}",
    "bars": "|".join,
    "commas": ", ".join,
    "semicolons": ";".join,
}


@pytest.mark.parametrize("way", WRITTEN)
def test_names_however_they_are_written(way):
    actual, predicted = (map(WRITTEN[way], lists(own)) for own in (ACTUAL, PREDICTED))
    result = report([saved(frame(y_true=actual, y_pred=predicted))])
    assert (result["task"], by_label(result)) == ("multilabel", close(F1))


@pytest.mark.parametrize("file", ["a.csv", "a.jsonl", "a.parquet"])
def test_a_name_may_hold_punctuation(file):
    names = ["Crime, Law", 'say "no"', "it's [x]", "428.0"]
    table = frame(y_true=lists(ACTUAL, names), y_pred=lists(PREDICTED, names))
    wanted = dict(zip([*names[:3], "428"], F1.values(), strict=True))
    assert by_label(report([saved(table, file)])) == close(wanted)


@pytest.mark.parametrize("file", ["a.csv", "a.jsonl", "a.parquet"])
@pytest.mark.parametrize("kind", [int, float, bool, "ids"])
def test_flags_and_ids_take_their_names_from_labels(file, kind):
    actual, predicted = (
        lists(own, range(4)) if kind == "ids" else own.astype(kind) for own in (ACTUAL, PREDICTED)
    )
    table = frame(y_true=actual, y_pred=predicted, y_score=SCORES)
    result = report([saved(table, file)], labels=dict(enumerate(NAMES)))
    assert (by_label(result), by_label(result, "roc_auc")) == (close(F1), close(AUC))


def test_spaces_divide_labels_only_where_the_task_is_named():
    actual, predicted = (map(" ".join, lists(own, "abcd")) for own in (ACTUAL, PREDICTED))
    file = saved(frame(y_true=actual, y_pred=predicted).replace("", "e"))
    with pytest.raises(ReportgenError, match="set `task: multilabel`"):
        report([file])
    assert by_label(report([file], task="multilabel"))["b"] == close(F1["big cat"])


def test_a_name_is_not_split_in_a_column_that_has_no_separator():
    actual, predicted = ["x, y|z", "z", "x, y"] * 9, ["x, y", "z", "z"] * 9
    result = report(frame(y_true=actual, y_pred=predicted), task="multilabel")
    assert by_label(result, "recall") == {"x, y": 0.5, "z": 0.5}


@pytest.mark.parametrize(
    "patterns", [("true_{}", "pred_{}", "prob_{}"), ("{}", "{}_pred", "{}_score")]
)
def test_a_column_a_label(patterns):
    actual, predicted, scores = map(spread, (ACTUAL, PREDICTED, SCORES), patterns)
    table = frame(**actual, **dict(reversed(predicted.items())), **scores, sex=np.arange(ROWS) % 2)
    result = report([saved(table)])
    assert (by_label(result), by_label(result, "roc_auc")) == (close(F1), close(AUC))


@pytest.mark.parametrize("truth", [spread(ACTUAL), {"labels": lists(ACTUAL)}])
def test_a_submission_beside_its_solution(truth):
    submission = frame(**dict(reversed(spread(SCORES).items()))).sample(frac=1, random_state=0)
    solution = saved(frame(**truth, site=np.arange(ROWS) % 3), "truth.csv")
    result = report([saved(submission)], truth=solution, slices="site")
    assert (by_label(result), by_label(result, "roc_auc")) == (close(F1), close(AUC))


def test_matrices_of_decisions_and_of_scores():
    result = report({"a": PREDICTED, "b": SCORES}, truth=ACTUAL, labels=NAMES)
    assert by_label(result) == by_label(result, name="b") == close(F1)
    assert (result["changes"][0]["differ"], model(result, "b")["threshold"]) == (0, 0.5)


def test_a_threshold_is_used_and_stated():
    table = frame(y_true=ACTUAL, y_pred=PREDICTED, y_score=SCORES)
    made = reportgen.compare({"a": {"file": table, "threshold": 0.7}})
    wanted = sk.f1_score(ACTUAL, SCORES >= 0.7, average="macro")
    assert values(made.to_dict())["f1_macro"] == close(wanted)
    assert "threshold 0.7" in made.decision.text


def test_logits_are_ranked_and_give_no_labels():
    result = report(frame(y_true=ACTUAL, logits=np.log(SCORES / (1 - SCORES))))
    assert values(result)["roc_auc_macro"] == close(np.mean(list(AUC.values())))
    assert "f1_macro" not in values(result)


def test_a_label_with_no_row_is_left_out_of_macro_averages_alone():
    table = frame(y_true=[["a", "b"], ["a"], []] * 9, y_pred=[["a", "b"], ["a", "c"], []] * 9)
    result = report(table)
    assert (values(result)["f1_macro"], values(result)["f1_micro"]) == (1, close(6 / 7))
    assert "“c”" in said(result, "unknown-label")
    assert "unknown-label" not in codes(report(table, labels=list("abc")))


@pytest.mark.parametrize(
    ("actual", "predicted", "message"),
    [
        ("['a', 'b']", "", r"line 4, column “y_pred”: the value is missing"),
        ("['a', 'b']", "['a', None]", r"line 4, column “y_pred”: the value is missing"),
        ("['a', 'b']", "['a', 'b'", "line 4.* is not a whole list"),
        ("['a', 'b']", "['a' ... 'b']", "line 4.* is cut short"),
        ("['a', 'b']", "['A']", "differ only in letter case"),
        ("[1, 1, 0]", "[1, 0]", "line 4.* does not have a 0 or 1 for each of the 3"),
        ("[1, 1, 0]", "[1, 2, 0]", "line 4.* holds more than 0 and 1"),
    ],
)
def test_a_faulty_cell_is_pointed_at(actual, predicted, message):
    cells = [actual, actual, predicted, *[actual] * 9]
    with pytest.raises(ReportgenError, match=message):
        report([saved(frame(y_true=[actual] * 12, y_pred=cells))])


@pytest.mark.parametrize(
    ("columns", "keys", "message"),
    [
        ({"y_pred": PREDICTED}, {}, "List the labels in that order in `labels`"),
        ({"y_score": SCORES}, {}, "List the labels in that order in `labels`"),
        ({"y_pred": lists(PREDICTED, range(4))}, {}, "Write them alike"),
        ({"y_pred": lists(PREDICTED)}, {"labels": NAMES[1:]}, "`labels` lacks “art”"),
        ({"p_art": SCORES[:, 0], "p_law": SCORES[:, 2]}, {}, "but not for “big cat” and “sport”"),
        ({"y_pred": lists(PREDICTED)}, {"prevalence": 0.1}, "this task is multilabel"),
    ],
)
def test_what_cannot_be_bound_to_labels_is_refused(columns, keys, message):
    with pytest.raises(ReportgenError, match=message):
        report(frame(y_true=lists(ACTUAL), **columns), **keys)


def test_files_that_disagree_on_the_actual_labels_are_refused():
    one, other = (frame(y_true=[last, ["a"]], y_pred=[["a"], []]) for last in (["b", "a"], []))
    with pytest.raises(ReportgenError, match="id “0” has “a and b” and “no label”"):
        report({"a": one, "b": other})


@pytest.mark.parametrize("file", ["a.csv", "a.parquet"])
def test_several_whole_numbers_a_row_may_be_targets(file):
    counts = np.random.default_rng(0).integers(0, 50, (ROWS, 3))
    saved(frame(y_true=counts.tolist(), y_pred=(counts + 1).tolist()), file)
    with pytest.raises(ReportgenError, match=r"`task: multilabel`.*`task: regression`"):
        report([file])
    assert values(report([file], task="regression"))["mae"] == close(1)


def test_padding_is_no_label():
    padded = [[3, 5], [4, -100], [5, -100]] * 9
    with pytest.raises(ReportgenError, match="“-100” is among the labels"):
        report(frame(y_true=padded, y_pred=padded), task="multilabel")


def test_the_tags_of_a_sequence_are_not_taken_for_a_set():
    tags = [["O", "O", "PER"], ["LOC", "O"]] * 9
    with pytest.raises(ReportgenError, match="is a list of labels"):
        report([saved(frame(y_true=tags, y_pred=tags))])


def test_flags_that_are_features_or_copies_are_no_labels():
    survived, sex, alone = ACTUAL.T[:3]
    truth = saved(frame(survived=survived, sex=sex, alone=alone), "truth.csv")
    assert report([saved(frame(survived=PREDICTED[:, 0]))], truth=truth)["task"] == "binary"
    copies = frame(true_rf=sex, pred_rf=PREDICTED[:, 1], true_svm=sex, pred_svm=PREDICTED[:, 0])
    assert report(copies)["task"] == "binary"


def test_a_column_of_ids_that_both_files_have_is_no_label():
    image = {"image_name": [f"i{row}.png" for row in range(ROWS)]}
    truth, submission = (pd.DataFrame(image | spread(own)) for own in (ACTUAL, SCORES))
    shuffled = saved(submission.sample(frac=1, random_state=0))
    assert by_label(report([shuffled], truth=saved(truth, "truth.csv"))) == close(F1)


def test_a_label_that_the_model_lacks_is_not_left_out_in_silence():
    truth, lacking = frame(**spread(ACTUAL)), frame(**spread(SCORES)).drop(columns="sport")
    with pytest.raises(ReportgenError, match=r"“sport” too.* set `labels: \[art, "):
        report(lacking, truth=truth)
    assert list(by_label(report(lacking, truth=truth, labels=NAMES[:3]))) == NAMES[:3]


@pytest.mark.parametrize("file", ["a.csv", "a.parquet"])
def test_a_wide_file_has_a_column_of_lists_for_each_model(file):
    table = frame(y_true=lists(ACTUAL), rf_pred=lists(PREDICTED), svm_pred=lists(1 - PREDICTED))
    assert by_label(report([saved(table, file)]), name="rf") == close(F1)


def test_an_uncertain_label_is_refused():
    truth = frame(**spread(ACTUAL) | {"law": ACTUAL[:, 2] - ACTUAL[:, 0]})
    with pytest.raises(ReportgenError, match="column “law”: “-1” is neither 0 nor 1"):
        report(frame(**spread(SCORES)), truth=truth, task="multilabel")


def test_seeds_and_test_sets():
    def run(skill, seed):
        return frame(y_true=ACTUAL, y_score=drawn(skill, seed)[2], part=np.arange(ROWS) % 2)

    seeds = report({name: {"runs": [run(k, 1), run(k, 2)]} for name, k in {"a": 1, "b": 3}.items()})
    each = [sk.f1_score(ACTUAL, drawn(3, seed)[1], average="macro") for seed in (1, 2)]
    assert values(seeds, "b")["f1_macro"] == close(np.mean(each))
    sets = reportgen.compare({"a": run(1, 2), "b": run(1.5, 1)}, columns={"test_set": "part"})
    each = [sk.f1_score(ACTUAL[at::2], PREDICTED[at::2], average="macro") for at in (0, 1)]
    assert values(sets.to_dict(), "b")["f1_macro"] == close(np.mean(each))


def test_rows_are_resampled_whole():
    """Copies of a label add no evidence."""
    actual, predicted, _ = drawn(rows=400, labels=2)
    few, many = (
        report(frame(y_true=np.tile(actual, copies), y_pred=np.tile(predicted, copies)))
        for copies in (1, 10)
    )
    for metric in ("f1_macro", "f1_micro", "hamming_loss"):
        assert ends(figure(many, metric)) == close(ends(figure(few, metric)))


def trading(rows=600):
    """b is better on three labels, and worse on law."""
    actual, old, _ = drawn(2, 1, rows)
    new = drawn(4, 2, rows)[1]
    new[:, 2] = drawn(0.7, 3, rows)[1][:, 2]
    both = {"a": old, "b": new}
    return {name: frame(y_true=lists(actual), y_pred=lists(own)) for name, own in both.items()}


def test_the_labels_gained_and_lost():
    result = report(trading(), require=[{"metric": "hamming_loss", "max": 0.02}])
    clear = {label: own["clear_change"] for label, own in model(result, "b")["per_class"].items()}
    assert clear == {"art": 1, "big cat": 1, "law": -1, "sport": 1}
    assert "b is clearly worse than a on “law”" in said(result, "label-regression")
    assert "label-regression" not in codes(report({"a": trading()["a"], "b": trading()["a"]}))
    assert [own["status"] for own in result["requirements"]] == ["fail"]


@pytest.mark.parametrize(
    ("context", "metric"),
    [("none", "f1"), ("recall-first", "recall"), ("precision-first", "precision")],
)
def test_the_context_picks_the_metric(context, metric):
    assert report(trading(90), context=context)["deciding_metric"] == f"{metric}_macro"


@pytest.mark.parametrize("role", ["group", "time", "fold"])
def test_every_design_gives_each_label_an_interval(role):
    tables = {name: table.assign(unit=table.id // 6) for name, table in trading(240).items()}
    if role == "fold":
        tables = {name: table.assign(unit=table.id % 4) for name, table in tables.items()}
    result = report(tables, columns={role: "unit"}, find_slices=True, examples=2)
    assert None not in ends(comparison(result, "f1_macro"))
    assert None not in ends(model(result, "b")["per_class"]["law"]["change"])


def test_a_model_that_ignores_its_input_has_no_skill():
    always = frame(y_true=ACTUAL, y_pred=np.tile([1, 1, 0, 0], (ROWS, 1)))
    noise = frame(y_true=ACTUAL, y_pred=drawn(0)[1])
    found = said(report({"a": always, "b": noise}), "no-skill")
    assert "a does no better" in found
    assert "b does no better" in found


def test_scores_that_point_the_wrong_way_are_found():
    result = report(frame(y_true=ACTUAL, y_score=np.abs([0, 0, 1, 0] - SCORES)), labels=NAMES)
    assert "the wrong way for “law”" in said(result, "scores-inverted")


def sparse(rows, labels, seed):
    first = np.arange(rows) * 7 % labels
    kept = np.random.default_rng(seed).random(rows) < 0.8
    actual = [[f"l{label}", "common"] for label in first]
    return frame(y_true=actual, y_pred=[row[: 1 + k] for row, k in zip(actual, kept, strict=True)])


def test_many_rare_labels_bring_a_warning():
    assert "Many labels are rare" in said(report(sparse(300, 100, 0)), "few-examples")
    assert "few-examples" not in codes(report(sparse(300, 5, 0)))


@pytest.mark.slow
def test_memory_follows_the_labels_that_are_set():
    rows, labels = 200_000, 2000
    file = saved(sparse(rows, labels, 0), "a.parquet")
    tracemalloc.start()
    report([file])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < rows * labels / 4


def test_the_page_stays_short_with_many_labels():
    made = reportgen.compare({"a": sparse(3000, 300, 0), "b": sparse(3000, 300, 1)})
    page = Path(made.save("report.html")).read_text("utf-8")
    assert page.count("<tr") < 80
    assert len(made.to_frame("classes")) == 2 * 301


@pytest.mark.slow
@SHARES_THE_CLUSTER
def test_parts_with_lists_of_names_that_the_first_part_lacks(on):
    tables = {"a": sparse(1500, 90, 0), "b": sparse(1500, 90, 1)}
    tables = {
        name: table.sort_values("y_true", key=lambda c: c.str[0]) for name, table in tables.items()
    }
    assert_same_report(*on.both(on.written(tables), task="multilabel"))


def test_the_electrocardiograms():
    folder = reference_folder("field/multilabel_ecg")
    known = json.loads((folder / "expected.json").read_text("utf-8"))["models"]
    files = {name: folder / (name if "." in name else f"{name}.csv") for name in known}
    metrics = [name for name in expected(ACTUAL, PREDICTED, SCORES) if "f3" not in name]
    result = report(files, truth=folder / "gold_standard.csv", metrics=metrics)
    for name, figures in known.items():
        wanted = {metric: figures[metric] for metric in metrics if metric in figures}
        assert len(wanted) >= 4
        assert {metric: values(result, name)[metric] for metric in wanted} == close(wanted, 1e-8)
        if "f1_per_label" in figures:
            assert by_label(result, name=name) == close(figures["f1_per_label"], 1e-8)


@pytest.mark.parametrize("scored", [False, True])
def test_models_that_share_a_file_keep_their_own_columns(scored):
    given = {"a": PREDICTED, "b": drawn(0.5, 2)[1]}
    scores = {"y_score": SCORES} if scored else {}
    file = saved(frame(y_true=ACTUAL, **given, **scores), "both.parquet")
    result = report({name: {"file": file, "columns": {"predicted": name}} for name in given})
    for name, predicted in given.items():
        assert values(result, name)["hamming_loss"] == close(sk.hamming_loss(ACTUAL, predicted))


@pytest.mark.parametrize("turned", [[1], [0, 1, 2, 3]])
def test_scores_that_are_perfectly_wrong_are_said_to_be_inverted(turned):
    scores = SCORES.copy()
    scores[:, turned] = 0.9 - 0.8 * ACTUAL[:, turned]
    result = report(frame(y_true=ACTUAL, y_score=scores))
    assert "“1”" in said(result, "scores-inverted")
    auc = model(result)["per_class"]["1"]["roc_auc"]
    assert auc["value"] == auc["low"] == 0 < auc["high"]


def test_one_score_for_each_label_is_no_skill_however_many_the_rows():
    priors = np.tile(ACTUAL.mean(axis=0), (ROWS, 1))
    result = report(frame(y_true=ACTUAL, y_score=priors), decide_by="roc_auc")
    assert "It gives every row the same answer." in said(result, "no-skill")


def test_two_labels_cannot_share_a_display_name():
    with pytest.raises(ReportgenError, match="same display name"):
        report(frame(y_true=ACTUAL, y_pred=PREDICTED), labels=dict(enumerate("aabc")))
