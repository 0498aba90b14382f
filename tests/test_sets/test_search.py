"""Slices that nobody named."""

import numpy as np
import pandas as pd
import pytest

import reportgen
from tests.helpers import close, codes, report, table

ROWS = 6000


def features():
    noise = np.random.default_rng(0)
    income = noise.lognormal(10, 1, ROWS)
    return pd.DataFrame(
        {
            "age": noise.integers(20, 80, ROWS),
            "site": noise.choice(list("ABCD"), ROWS),
            "income": np.where(noise.random(ROWS) < 0.1, np.nan, income),
            "patient_id": np.arange(ROWS),
            "review": [f"remark number {row}" for row in range(ROWS)],
        }
    )


FEATURES = features()
ACTUAL = np.arange(ROWS) % 2


def erring(rate, seed, actual=ACTUAL):
    wrong = np.random.default_rng(seed).random(ROWS) < rate
    return table(actual, actual ^ wrong).join(FEATURES)


def searched(rate, before=0.1, **keys):
    return report({"a": erring(before, 1), "b": erring(rate, 2)}, **{"find_slices": True} | keys)


def of_kind(result, kind="regression"):
    return [found for found in result["found_slices"] if found["kind"] == kind]


def rows_of(found):
    ops = {"=": "== @value", "<=": "<= @value", ">": "> @value", "missing": ".isna()"}
    held = pd.Series(True, FEATURES.index)
    for each in found["conditions"]:
        query = f"{each['column']} {ops[each['op']]}"
        held &= FEATURES.eval(query, local_dict={"value": each["value"]}, engine="python")
    return held.to_numpy()


def test_a_slice_of_two_conditions_is_found_once_with_its_counts():
    planted = ((FEATURES.age > 64) & (FEATURES.site == "B")).to_numpy()
    result = searched(np.where(planted, 0.45, 0.1))
    (found,) = of_kind(result)
    rows, b = rows_of(found), erring(np.where(planted, 0.45, 0.1), 2)
    assert (rows & planted).sum() / (rows | planted).sum() > 0.8
    assert (found["model"], found["rows"]) == ("b", rows.sum())
    assert (found["metric"], found["value"]) == (
        "error_rate",
        close((b.y_true != b.y_pred)[rows].mean()),
    )
    assert "site is “B”" in found["text"]
    assert "looks worse than it is" in found["text"]
    assert "found-regression" in codes(result)


def test_missing_values_are_a_condition():
    (found,) = of_kind(searched(np.where(FEATURES.income.isna(), 0.4, 0.1)))
    assert found["conditions"] == [{"column": "income", "op": "missing", "value": None}]


def test_two_separate_slices_are_both_found():
    result = searched(np.where((FEATURES.site == "A") | FEATURES.income.isna(), 0.45, 0.1))
    assert {found["conditions"][0]["column"] for found in of_kind(result)} == {"site", "income"}


def test_a_found_loss_turns_a_switch_into_a_question():
    rate = np.where(FEATURES.income.isna(), 0.45, 0.05)
    assert searched(rate, 0.2, find_slices=False)["decision"]["action"] == "switch"
    decision = searched(rate, 0.2)["decision"]
    assert decision["action"] == "weigh"
    assert "worse where income is missing" in decision["text"]


def test_a_weakness_that_both_share_is_no_regression():
    rate = np.where(FEATURES.site == "C", 0.3, 0.08)
    result = searched(rate, rate)
    assert of_kind(result) == []
    assert codes(result) & {"weak-slice", "found-regression"} == {"weak-slice"}
    (weak,) = of_kind(result, "weak")
    assert weak["conditions"] == [{"column": "site", "op": "=", "value": "C"}]


def test_more_positives_in_a_slice_do_not_make_it_weak():
    share = np.where(FEATURES.site == "A", 0.7, 0.1)
    actual = 1 * (np.random.default_rng(5).random(ROWS) < share)
    model = erring(np.where(actual, 0.5, 0.02), 2, actual)
    assert report(model, find_slices=True)["found_slices"] == []


def test_with_nothing_found_the_page_says_how_many_were_tried(tmp_path):
    made = reportgen.compare({"a": erring(0.1, 1), "b": erring(0.1, 2)}, find_slices=["site"])
    assert [(own["tried"], own["columns"]) for own in made.to_dict()["searches"]] == [
        (4, ["site"])
    ] * 2
    assert "Of 4 slices tried, b is clearly worse" in made.save(tmp_path / "r.html").read_text()


def test_ids_outputs_and_free_text_are_not_searched():
    models = {"a": erring(0.1, 1), "b": erring(0.1, 2)}
    models = {n: m.assign(was_off=1 * (m.y_true != m.y_pred)) for n, m in models.items()}
    result = report(models, find_slices=True)
    assert result["searches"][0]["columns"] == ["age", "site", "income"]
    assert result["found_slices"] == []


def test_a_regressor_is_searched_in_the_columns_of_the_truth():
    actual, noise = np.linspace(0.5, 9.5, ROWS), np.random.default_rng(1)
    spreads = {"a": 1, "b": np.where(FEATURES.age <= 25, 2, 1)}
    models = {name: noise.normal(actual, spread) for name, spread in spreads.items()}
    truth = FEATURES.drop(columns="patient_id").assign(y_true=actual)
    (found,) = of_kind(report(models, truth=truth, find_slices=True))
    assert found["conditions"][0] == {"column": "age", "op": "<=", "value": 25}


def test_a_column_that_no_file_has_is_refused():
    with pytest.raises(reportgen.ReportgenError, match="No file has a column “agee”"):
        searched(0.1, find_slices=["agee"])


@pytest.mark.parametrize("name", ["uv_index", "citric acid", "covid"])
def test_a_column_that_only_sounds_like_an_id_is_searched(name):
    rate = np.where(FEATURES.age > 65, 0.4, 0.1)
    models = {"a": erring(0.1, 1), "b": erring(rate, 2)}
    result = report(
        {k: v.rename(columns={"age": name}) for k, v in models.items()}, find_slices=True
    )
    assert of_kind(result)[0]["conditions"][0]["column"] == name


def test_a_column_that_one_file_rounds_is_searched():
    dose = np.random.default_rng(3).random(ROWS)
    models = {"a": erring(0.1, 1), "b": erring(np.where(dose > 0.75, 0.4, 0.1), 2)}
    models = {"a": models["a"].assign(dose=dose), "b": models["b"].assign(dose=dose.round(4))}
    assert of_kind(report(models, find_slices=True))[0]["conditions"][0]["column"] == "dose"


def test_a_search_that_could_not_run_says_so():
    assert "search-skipped" in codes(report({"a": table(ACTUAL, ACTUAL)}, find_slices=True))
    assert "search-skipped" not in codes(searched(0.1))
