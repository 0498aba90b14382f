"""`require` and `--check`. Expected statuses follow from statsmodels' Wilson intervals."""

import json
from pathlib import Path

import pandas as pd
import pytest
import yaml
from statsmodels.stats.proportion import proportion_confint

import reportgen
from tests.helpers import amounts, flagging, report


def pumps(caught, alarms=25):
    return flagging(caught, alarms, positives=492, negatives=9508)


@pytest.fixture
def gate(cli):
    def run(old, new, *requirements, flags=("--check",), **config):
        old.to_csv("old.csv", index=False)
        new.to_csv("new.csv", index=False)
        config |= {"models": ["old.csv", "new.csv"], "require": list(requirements)}
        Path("gate.yaml").write_text(yaml.safe_dump(config))
        done = cli("build", "gate.yaml", "-f", "json", "-o", ".", *flags)
        path = Path("report.json")
        judged = json.loads(path.read_text())["requirements"] if path.exists() else []
        return done, [own["status"] for own in judged]

    return run


def test_a_bound_passes_or_fails_only_with_its_whole_interval():
    low, high = proportion_confint(355, 492, method="wilson")
    bounds = [low - 1e-6, low + 1e-6, high - 1e-6, high + 1e-6]
    for key, expected in (("min", ["pass", "fail"]), ("max", ["fail", "pass"])):
        result = report(pumps(355), require=[{"metric": "recall", key: own} for own in bounds])
        statuses = [own["status"] for own in result["requirements"]]
        assert statuses == [expected[0], "inconclusive", "inconclusive", expected[1]]


def test_a_clear_gain_exits_0(gate):
    done, statuses = gate(pumps(313), pumps(355), {"metric": "recall", "max_drop": 0})
    assert (done.code, statuses) == (0, ["pass"])
    assert "new meets every requirement" in done.out


def test_one_extra_catch_does_not_pass(gate):
    done, statuses = gate(pumps(354), pumps(355), {"metric": "recall", "max_drop": 0})
    assert (done.code, statuses) == (1, ["inconclusive"])
    assert "Not met: Recall no worse than old" in done.err


def test_a_fall_in_recall_from_72_to_64_fails_even_if_inconclusive_is_allowed(gate):
    lenient = {"metric": "recall", "max_drop": 0.02, "allow_inconclusive": True}
    done, statuses = gate(pumps(355), pumps(315), lenient)
    assert (done.code, statuses) == (1, ["fail"])
    assert gate(pumps(355), pumps(315), lenient, flags=())[0].code == 0


@pytest.mark.parametrize("lenient", [False, True])
def test_deleting_the_misses_does_not_pass(gate, lenient):
    new = pumps(355)
    trimmed = new.drop(new.index[(new.y_true == 1) & (new.y_pred == 0)][:100])
    requirement = {"metric": "recall", "min": 0.8, "allow_inconclusive": lenient}
    refused, _ = gate(pumps(313), trimmed, requirement)
    assert refused.code == 2
    assert "lacks 100 ids" in refused.err
    dropped, statuses = gate(pumps(313), trimmed, requirement, missing="drop")
    assert (dropped.code, statuses) == (1, ["inconclusive"])
    assert "lacks 100 rows" in dropped.err


def test_allow_inconclusive_lets_doubt_through_but_not_what_could_not_be_checked(gate):
    lenient = {"max_drop": 0, "allow_inconclusive": True}
    assert gate(pumps(355), pumps(354), {"metric": "recall", **lenient})[0].code == 0
    done, statuses = gate(pumps(355), pumps(354), {"metric": "roc_auc", **lenient})
    assert (done.code, statuses) == (1, ["inconclusive"])
    assert "no scores" in done.err


def test_an_unchanged_model_has_not_dropped(gate):
    done, statuses = gate(pumps(355), pumps(355), {"metric": "precision", "max_drop": 0})
    assert (done.code, statuses) == (0, ["pass"])


def test_a_drop_in_a_loss_is_a_rise():
    models = {"old": amounts(1, seed=1), "new": amounts(2, seed=2)}
    require = [{"metric": "rmse", "max_drop": drop} for drop in (0.3, 2)]
    assert [own["status"] for own in report(models, require=require)["requirements"]] == [
        "fail",
        "pass",
    ]
    swapped = report(models, require=require, baseline="new", candidate="old")
    assert [own["status"] for own in swapped["requirements"]] == ["pass", "pass"]


def test_a_sliced_requirement_needs_every_value():
    sites = [flagging(95, 5).assign(site="north"), flagging(30, 5).assign(site="south")]
    rows = pd.concat(sites).drop(columns="id")
    require = [{"metric": "recall", "min": 0.5}, {"metric": "recall", "min": 0.5, "slice": "site"}]
    overall, sliced = report(rows, require=require)["requirements"]
    assert (overall["status"], sliced["status"]) == ("pass", "fail")
    assert "passes in 1 of 2. For “south” it is 0.30" in sliced["text"]


def test_check_with_nothing_to_check_is_an_error(gate):
    done, _ = gate(pumps(313), pumps(355))
    assert done.code == 2
    assert "nothing to check" in done.err


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"require": [{"metric": "recall"}]}, "Give `min`, `max` or both"),
        ({"require": [{"metric": "recall", "min": 90}]}, "0.9, not 90"),
        ({"require": [{"metric": "recall", "max_drop": 0}]}, "they are one model"),
        ({"require": [{"metric": "recall", "min": 0.5, "slice": "site"}]}, "site"),
        ({"candidate": "aa"}, "Did you mean “a”"),
    ],
)
def test_a_requirement_that_cannot_work_is_refused(config, message):
    with pytest.raises(reportgen.ReportgenError, match=message):
        report(flagging(80, 10), **config)


def test_the_headline_does_not_say_to_choose_a_model_that_is_not_cleared():
    models = {"old": pumps(313), "new": pumps(355)}
    found = report(models, context="recall-first", require=[{"metric": "recall", "min": 0.9}])
    assert found["verdict"]["outcome"] == "winner"
    assert found["verdict"]["text"].startswith("new leads, but is not shown to meet every")


def test_a_metric_undefined_in_a_large_slice_is_never_allowed():
    frame = flagging(60, 5).assign(site=["north"] * 60 + ["south"] * 40 + ["north", "south"] * 50)
    frame.loc[frame["site"] == "south", "y_pred"] = 0
    lenient = {"metric": "precision", "min": 0.5, "slice": "site", "allow_inconclusive": True}
    assert report(frame, slices=["site"], require=[lenient])["requirements"][0]["blocks"]


def test_the_same_outputs_from_more_features_do_not_pass_on_adjusted_r2():
    models = {name: {"file": amounts(3), "features": n} for name, n in (("a", 2), ("b", 200))}
    result = report(models, require=[{"metric": "adjusted_r2", "max_drop": 0.01}])
    assert result["requirements"][0]["status"] == "fail"


def test_a_file_is_not_gated_against_itself(tmp_path):
    pumps(355).to_csv(path := tmp_path / "a.csv")
    require = [{"metric": "recall", "max_drop": 0.02}]
    with pytest.raises(reportgen.ReportgenError, match="new and old name the same file"):
        report({"old": path, "new": path}, require=require)
    other_column = {"file": path, "columns": {"predicted": "y_pred"}, "description": "Retuned."}
    assert report({"old": path, "new": other_column}, require=require)["requirements"]


@pytest.mark.parametrize(("paired", "blocks"), [(True, True), (False, False)])
def test_counts_that_lack_their_misses_pass_only_if_the_rows_are_said_to_differ(paired, blocks):
    cells = pd.DataFrame({"y_true": [1, 1, 0, 0], "y_pred": [1, 0, 1, 0]})
    models = {"a": cells.assign(n=[400, 100, 50, 450]), "b": cells.assign(n=[350, 0, 50, 450])}
    require = [{"metric": "recall", "max_drop": 0}]
    result = report(models, columns={"count": "n"}, require=require, paired=paired)
    assert result["requirements"][0]["blocks"] == blocks


def twenty_sites(lost_at_first):
    sites = [flagging(80 - lost_at_first * (site == 0), 5).assign(site=site) for site in range(20)]
    return pd.concat(sites, ignore_index=True).drop(columns="id")


@pytest.mark.parametrize(("lost", "status", "code"), [(9, "inconclusive", 0), (10, "fail", 1)])
def test_a_slice_fails_only_at_the_level_corrected_for_twenty(gate, lost, status, code):
    # With n catches lost and none gained, z is the root of n. One-sided 0.025 / 20 is z = 3.02.
    lenient = {"metric": "recall", "max_drop": 0, "slice": "site", "allow_inconclusive": True}
    done, statuses = gate(twenty_sites(0), twenty_sites(lost), lenient)
    assert (done.code, statuses) == (code, [status])


def test_a_bound_in_slices_is_corrected_too():
    usual, strict = (proportion_confint(60, 100, alpha, "wilson")[1] for alpha in (0.05, 0.0025))
    bounds = (usual + 1e-4, strict - 1e-4, strict + 1e-4)
    require = [{"metric": "recall", "min": bound, "slice": "site"} for bound in bounds]
    judged = report(twenty_sites(20), require=require)["requirements"]
    assert [own["status"] for own in judged] == ["inconclusive", "inconclusive", "fail"]
    assert "Among so many slices, that could be chance." in judged[0]["text"]


def test_a_near_miss_is_shown_with_digits_enough_to_see_it():
    low, _ = proportion_confint(463, 500, method="wilson")
    result = report(flagging(463, 20, 500, 500), require=[{"metric": "recall", "min": 0.9}])
    assert round(low, 3) == 0.9 > low
    assert f"interval {low:.4f} to" in result["requirements"][0]["text"]
    errors = amounts(0).assign(y_pred=lambda rows: rows.y_true + 100.04 * (rows.id == 0))
    result = report(errors, require=[{"metric": "max_error", "max": 100}])
    assert "It is 100.04" in result["requirements"][0]["text"]
