import numpy as np
import pytest
from scipy.special import softmax

import reportgen
from tests.cluster.support import SHARES_THE_CLUSTER, assert_same_report
from tests.helpers import (
    all_numbers,
    close,
    codes,
    confused,
    ends,
    figure,
    flagging,
    model,
    report,
    said,
    scored,
    table,
    values,
)

CLASSES = ["home", "gp", "emergency"]
MATRIX = {"emergency": {"gp": 20, "home": 50}, "gp": {"home": 3}}
# The same, in full, with a last column for abstaining.
PRICES = np.array([[0, 1, 1, 0.5], [3, 0, 1, 0.5], [50, 20, 0, 0.5]])
BOTH = {"matrix": MATRIX, "abstain": 0.5}


def triage(skill, seed=0, rows=600):
    actual = np.arange(rows) % 3
    signal = np.random.default_rng(seed).normal(skill * np.eye(3)[actual])
    scores = softmax(skill * signal, axis=1).T
    columns = {f"p_{name}": own for name, own in zip(CLASSES, scores, strict=True)}
    return table(np.array(CLASSES)[actual], **columns)


def test_labels_are_priced_as_written_and_the_cheaper_model_wins():
    """a makes fewer errors, and dearer ones."""
    a = confused([[300, 0, 0], [0, 300, 0], [10, 30, 260]], CLASSES)
    b = confused([[240, 60, 0], [10, 230, 60], [0, 0, 300]], CLASSES)
    gate = [{"metric": "expected_cost", "max": 0.5}]
    made = reportgen.compare({"a": a, "b": b}, costs={"matrix": MATRIX}, require=gate)
    result = made.to_dict()
    assert values(result)["expected_cost"] == close((10 * 50 + 30 * 20) / 900)
    assert values(result, "b")["expected_cost"] == close((60 + 10 * 3 + 60) / 900)
    assert result["trivial"]["expected_cost"]["value"] == close(2 / 3)
    assert (made.decision.action, made.decision.model) == ("switch", "b")
    assert result["requirements"][0]["status"] == "pass"
    assert model(result)["decisions"] == "as written"


@pytest.mark.parametrize("costs", [{"matrix": MATRIX}, BOTH])
def test_with_probabilities_each_row_takes_its_cheapest_decision(costs, tmp_path):
    frame, prices = triage(1.5), PRICES[:, : 3 + ("abstain" in costs)]
    actual, scores = np.arange(600) % 3, frame.filter(like="p_").to_numpy()
    made = reportgen.compare({"a": frame.assign(y_pred="gp")}, costs=costs, unit="patient")
    result, decided = made.to_dict(), (scores @ prices).argmin(1)
    assert values(result)["expected_cost"] == close(prices[actual, decided].mean())
    assert model(result)["cost_as_written"] == close((1 + 0 + 20) / 3)
    assert "each patient takes its cheapest decision" in made.save(tmp_path / "a.md").read_text()


def test_scores_that_are_not_probabilities_give_their_highest_class():
    frame = triage(1.5)
    scores = np.log(frame.filter(like="p_"))
    result = report(frame.assign(**scores), costs=BOTH)
    expected = PRICES[np.arange(600) % 3, scores.to_numpy().argmax(1)].mean()
    assert (values(result)["expected_cost"], values(result)["answered"]) == close((expected, 1))


@pytest.mark.parametrize("word", ["abstain", " ABSTAIN"])
def test_the_prediction_abstain_is_priced_and_is_no_error(word):
    frame = confused([[20, 5, 0, 75], [0, 20, 0, 80], [0, 1, 24, 75], [0] * 4], [*CLASSES, word])
    result = report(frame, costs=BOTH)
    expected = {"expected_cost": (5 + 20 + 115) / 300, "answered": 70 / 300}
    assert values(result) == close(expected | {"answered_error_rate": 6 / 70})
    assert all(None not in ends(own) for own in model(result)["metrics"].values())
    assert "answers 23.3% of the rows, 8.6% of them wrongly" in result["decision"]["text"]
    # Its balanced accuracy is under a third, and it still has skill.
    assert not codes(result) & {"unknown-label", "no-skill", "labels-shifted"}
    assert result["trivial"]["expected_cost"]["value"] == close(0.5)


def test_abstaining_leaves_the_metrics_of_scores_alone():
    names = ["roc_auc_micro", "average_precision_micro", "roc_auc", "brier", "top2_accuracy"]
    plain, priced = (values(report(triage(1), metrics=names, costs=own)) for own in (None, BOTH))
    assert {name: priced[name] for name in names} == close(plain)


def test_the_share_answered_decides_and_gates():
    models = {"a": triage(1.2, 1), "b": triage(2.5, 2)}
    gate = [{"metric": "answered", "min": 0.5}, {"metric": "answered_error_rate", "max": 0.001}]
    result = report(models, costs=BOTH, decide_by="answered", require=gate)
    assert (result["verdict"]["outcome"], result["verdict"]["leader"]) == ("winner", "b")
    assert [own["status"] for own in result["requirements"]] == ["pass", "fail"]


def test_an_interval_allows_for_a_dear_error_that_was_not_seen():
    frame = confused([[90, 10, 0], [0, 100, 0], [0, 0, 100]], CLASSES)
    high = figure(report(frame, costs={"matrix": MATRIX}), "expected_cost")["high"]
    assert high == close((10 + 1.959964**2 * 50) / 300, 1e-6)


def test_classes_go_by_value_or_display_name_and_right_answers_may_cost():
    frame = table([0, 1, 2, 2], [0, 2, 1, 2])
    matrix = {2: {"1.0": 7, "high": 2}, "mid": {2: 0}}
    result = report(frame, labels={0: "low", 1: "mid", 2: "high"}, costs={"matrix": matrix})
    assert values(result)["expected_cost"] == close((7 + 2) / 4)


def test_for_two_classes_a_matrix_is_a_miss_and_a_false_alarm():
    by_matrix = report(scored(), costs={"matrix": {1: {0: 5}}})
    usual = report(scored(), costs={"false_negative": 5, "false_positive": 1})
    assert (by_matrix["task"], all_numbers(by_matrix)) == ("binary", close(all_numbers(usual)))


@pytest.mark.parametrize("with_labels", [False, True])
def test_two_classes_with_one_score_can_abstain(with_labels):
    frame = scored()
    frame = frame.assign(y_pred=(frame.y_score > 0.5) * 1) if with_labels else frame
    result = report(frame, costs={"matrix": {1: {0: 4}}, "abstain": 0.2})
    cleared, flagged = frame.y_score < 0.2 / 4, frame.y_score > 1 - 0.2
    cost = np.select([cleared, flagged], [4 * frame.y_true, 1 - frame.y_true], 0.2)
    assert values(result)["expected_cost"] == close(cost.mean())


def test_a_confidence_is_not_taken_for_the_probability_of_one_of_two_classes():
    frame = scored()
    frame = frame.assign(y_pred=(frame.y_score > 0.5) * 1, y_score=0.5 + abs(frame.y_score - 0.5))
    assert model(report(frame, costs={"abstain": 0.2}))["decisions"] == "as written"


LABELLED = table(CLASSES * 2, [*CLASSES, "gp", "gp", "abstain"])


@pytest.mark.parametrize(
    ("frame", "keys", "message"),
    [
        (triage(1), {"costs": {"matrix": {"emergncy": {"gp": 2}}}}, "Did you mean “emergency”"),
        (triage(1), {"costs": {"matrix": {"gp": {"home": -1}}}}, "greater than or equal to 0"),
        (triage(1), {"costs": {"matrix": MATRIX, "false_negative": 2}}, "do not go with"),
        (triage(1), {"costs": {"false_negative": 2}}, "Give both"),
        (triage(1), {"metrics": "answered"}, "`answered` needs `costs.abstain`"),
        (LABELLED, {"costs": {"matrix": MATRIX}}, "Give that a price with `costs.abstain`"),
        (LABELLED, {"costs": BOTH, "labels": [*CLASSES, "abstain"]}, "Take it out of `labels`"),
        (scored(), {"costs": {"abstain": 0.2}, "task": "binary"}, "Set `task: multiclass`"),
        (scored(), {"costs": {"matrix": {1: {0: 2}, "1.0": {0: 3}}}}, "has two prices"),
    ],
)
def test_a_price_is_never_guessed_or_ignored(frame, keys, message):
    with pytest.raises(reportgen.ReportgenError, match=message):
        report(frame, **keys)


EVERYTHING = {
    "costs": BOTH,
    "ordered": True,
    "labels": CLASSES,
    "metrics": ["answered", "answered_error_rate", "linear_kappa", "qwk", "mae", "top2_accuracy"],
}


def rivals(rows=600):
    frames = {"a": triage(1.2, 1, rows), "b": triage(2, 2, rows)}
    return {name: own.assign(site=own.id % 2, part=own.id // 30) for name, own in frames.items()}


@pytest.mark.parametrize("role", ["group", "time", "fold"])
def test_every_new_metric_has_an_interval_in_every_design(role):
    result = report(rivals(), columns={role: "part"}, slices="site", **EVERYTHING)
    assert len(model(result)["metrics"]) == 7
    assert None not in all_numbers(result, ("value", "difference", "low", "high")).values()
    assert result["verdict"]["leader"] == "b"


@pytest.mark.slow
@pytest.mark.parametrize("design", ["seeds", "test sets", "history", "unpaired"])
def test_every_output_renders_in_every_design(design, tmp_path):
    models, keys = rivals(150), {}
    if design == "seeds":
        models["b"] = {"runs": [triage(2, seed, 150) for seed in (3, 4)]}
    elif design == "test sets":
        keys = {"columns": {"test_set": "site"}}
    else:
        models["b"] = triage(2, 5, 210)[30:]
        keys = {"history": True} if design == "history" else {"paired": False}
    made = reportgen.compare(models, **keys, **EVERYTHING)
    assert "cheapest decision" in made.save(tmp_path / "report.html").read_text("utf-8")
    assert None not in all_numbers(made.to_dict(), ("value", "low", "high")).values()


@SHARES_THE_CLUSTER
def test_the_engines_agree(on):
    ours, expected = on.both(on.written(rivals(1200)), slices="site", **EVERYTHING)
    assert_same_report(ours, expected)
    for field in ("confusion", "distances", "decisions"):
        assert model(ours)[field] == model(expected)[field]
    assert model(ours)["cost_as_written"] == close(model(expected)["cost_as_written"])


@pytest.mark.parametrize("precision", [np.float64, np.float32])
def test_probabilities_with_one_decimal_still_take_their_cheapest_decisions(precision):
    fine = triage(1.5)
    scores = fine.filter(like="p_").round(1).astype(precision)
    # Prices at which no two decisions tie.
    matrix = {"emergency": {"gp": 20.3, "home": 50.7}, "gp": {"home": 3.1, "emergency": 1.13}}
    prices = np.array([[0, 1, 1], [3.1, 0, 1.13], [50.7, 20.3, 0]])
    result = report({"a": fine, "b": fine.assign(**scores)}, costs={"matrix": matrix})
    decided = (scores.to_numpy() @ prices).argmin(1)
    assert values(result, "b")["expected_cost"] == close(prices[fine.id % 3, decided].mean())
    assert said(result, "priced-unevenly").startswith("The probabilities of b have only one")


@pytest.mark.parametrize(
    ("other", "cause"),
    [
        (lambda own: own.assign(**own.filter(like="p_") / 2), "not probabilities that add up to 1"),
        (lambda own: own[["id", "y_true"]].assign(y_pred="gp"), "has no class probabilities"),
    ],
)
def test_page_one_says_where_models_are_priced_by_different_rules(other, cause, tmp_path):
    made = reportgen.compare({"a": other(triage(2)), "b": triage(2)}, costs=BOTH)
    summary = made.save(tmp_path / "a.md").read_text("utf-8")
    assert "a is priced by another rule" in summary
    assert cause in summary
    assert "priced-unevenly" not in codes(report(rivals(), costs=BOTH))


def test_a_model_that_costs_more_than_handing_everything_over_is_not_chosen():
    a, b = (confused(np.where(np.eye(3), 200 - 2 * off, off), CLASSES) for off in (60, 30))
    result = report({"a": a, "b": b}, costs={"abstain": 0.2})
    assert (result["decision"]["action"], result["verdict"]["outcome"]) == ("none", "no-skill")
    assert "Handing every row to a person would cost 0.2" in said(result, "no-skill")
    assert report({"a": a, "b": b}, costs={"abstain": 0.4})["decision"]["action"] == "switch"


def test_page_one_gives_the_prices_and_the_change_in_the_dearest_error(tmp_path):
    a = confused([[1000, 2000, 0], [0, 3000, 0], [4, 0, 2996]], CLASSES)
    b = confused([[3000, 0, 0], [0, 3000, 0], [5, 0, 2995]], CLASSES)
    made = reportgen.compare({"a": a, "b": b}, costs=BOTH, unit="patient")
    page = made.save(tmp_path / "a.html").read_text("utf-8")
    for words in (
        "“emergency” taken for “home” costs 50, “emergency” taken for “gp” costs 20",
        "“gp” taken for “home” costs 3, any other error 1",
        "“emergency” taken for “home”: 5 against 4",
        "handed over, by either model",
        "Cost per patient",
    ):
        assert words in page
    assert "per row" not in page


def test_a_binary_model_that_costs_more_than_a_constant_answer_is_said_to():
    models = {"a": flagging(30, 50, 100, 900), "b": flagging(60, 50, 100, 900)}
    result = report(models, costs={"false_negative": 500, "false_positive": 20})
    # 40 misses and 50 false alarms in 1,000 rows, against 900 false alarms.
    expected = "b costs more than using no model. It costs 21.0 per row. Always answering “1” "
    assert f"{expected}would cost 18.0." in said(result, "no-skill")
    assert "no-skill" not in codes(report(models, costs={"false_negative": 5, "false_positive": 1}))
