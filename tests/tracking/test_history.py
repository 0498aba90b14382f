"""A history, from files to the decision."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import accuracy_score

import reportgen
from reportgen import ReportgenError
from tests.helpers import close
from tests.reading.test_revisions import commit, git  # noqa: F401

_random = np.random.default_rng(0)
# The last third of the rows is harder.
DIFFICULTY = _random.normal(size=4500) + np.repeat([0, 0, 1], 1500)
ACTUAL = _random.integers(0, 2, 4500)
OLD, NEW, HARD = np.arange(3000), np.arange(1500, 4500), np.arange(3000, 4500)


def version(number, skill=1.0, ids=OLD):
    own = DIFFICULTY + 0.2 * np.random.default_rng(number).normal(size=4500)
    predicted = np.where(own < skill, ACTUAL, 1 - ACTUAL)
    return pd.DataFrame({"id": ids, "y_true": ACTUAL[ids], "y_pred": predicted[ids]})


def accuracy(frame, ids=None):
    kept = frame if ids is None else frame[frame["id"].isin(ids)]
    return accuracy_score(kept["y_true"], kept["y_pred"])


def written(report, suffix):
    with TemporaryDirectory() as folder:
        return report.save(Path(folder, f"report.{suffix}")).read_text("utf-8")


def history(*versions, **keys):
    models = {f"v{number}": own for number, own in enumerate(versions, 1)}
    return reportgen.compare(models, history=True, metrics=["accuracy"], **keys)


def test_the_last_version_is_set_against_the_one_before():
    versions = [version(n, skill) for n, skill in enumerate([0.6, 0.8, 1.0, 1.3])]
    params = [{"depth": 3, "rate": 0.1}, {"depth": 4, "rate": 0.1}] * 2
    entries = ({"file": own, "params": p} for own, p in zip(versions, params, strict=True))
    result = history(*entries).to_dict()
    assert (result["baseline"], result["candidate"], result["paired"]) == ("v3", "v4", True)
    assert (result["decision"]["action"], result["history"]["regressions"]) == ("switch", [])
    steps = result["history"]["steps"]
    assert [step["difference"] for step in steps] == close(np.diff(list(map(accuracy, versions))))
    assert [step["params_changed"] for step in steps] == [["depth"]] * 3
    assert (result["sweep"], result["findings"]) == (None, [])


def test_two_breaks_are_named_and_the_one_that_lasts_is_on_page_one():
    skills = [1] * 4 + [0.75] * 3 + [1] * 6 + [0.7] * 3
    report = history(*(version(n, skill) for n, skill in enumerate(skills)))
    found = report.to_dict()["history"]
    assert found["regressions"] == ["v5", "v14"]
    assert [fall["recovered_at"] for fall in found["falls"]] == ["v8", None]
    assert list(report.to_frame("findings")["code"]) == ["version-regression"] * 2
    page_one = written(report, "md").partition("<details>")[0]
    assert "got worse at v14" in page_one
    assert "got worse at v5" not in page_one


def test_a_slow_drift_is_named_though_no_step_is_large():
    report = history(*(version(n, 1 - 0.008 * n) for n in range(30)))
    falls = report.to_dict()["history"]["falls"]
    assert any(fall["gradual"] for fall in falls)
    assert "slowly from" in written(report, "md")


def test_under_ten_versions_the_page_states_the_noise_that_it_assumed():
    assert "That assumes that retraining alone" in written(history(*map(version, range(3))), "html")


def test_a_harder_test_set_is_not_a_worse_model():
    versions = [version(n, ids=OLD if n < 3 else NEW) for n in range(4)]
    assert accuracy(versions[3]) < accuracy(versions[2]) - 0.1
    result = history(*versions).to_dict()
    own = [model["metrics"]["accuracy"]["value"] for model in result["models"]]
    assert own == close(list(map(accuracy, versions)))
    *same, step = result["history"]["steps"]
    assert [each["test_set_changed"] for each in (*same, step)] == [False, False, True]
    shared = np.intersect1d(OLD, NEW)
    gap = accuracy(versions[3], shared) - accuracy(versions[2], shared)
    assert (step["rows"], step["difference"]) == (1500, close(gap))
    assert (result["paired"], result["history"]["regressions"]) == (False, [])
    assert result["decision"]["action"] == "undecided"
    assert "on the 1,500 rows that they share" in result["decision"]["text"]
    assert "test-set-changed" in [finding["code"] for finding in result["findings"]]


def test_the_decision_and_the_gate_rest_on_the_shared_rows():
    old, new = version(0), version(1, 1.3, NEW).sample(frac=1, random_state=0)
    assert accuracy(new) < accuracy(old)
    result = history(old, new, require=[{"metric": "accuracy", "max_drop": 0}]).to_dict()
    assert (result["decision"]["action"], result["requirements"][0]["status"]) == ("switch", "pass")
    both = old.merge(new, on=["id", "y_true"])
    fixed, broken = (
        int(((both[a] == both["y_true"]) & (both[b] != both["y_true"])).sum())
        for a, b in (("y_pred_y", "y_pred_x"), ("y_pred_x", "y_pred_y"))
    )
    mcnemar = stats.chi2.sf((fixed - broken) ** 2 / (fixed + broken), 1)
    assert result["comparisons"][0]["p_value"] == pytest.approx(mcnemar, rel=1e-6, abs=0)
    assert f"makes {fixed - broken} fewer errors" in result["decision"]["text"]


@pytest.mark.parametrize(
    "renumbered",
    [lambda own: own, lambda own: own.assign(id=range(1500)), lambda own: own.drop(columns="id")],
    ids=["other ids", "the same ids for other rows", "no ids"],
)
def test_with_no_shared_rows_the_line_breaks(renumbered):
    result = history(version(0), version(1), renumbered(version(2, ids=HARD))).to_dict()
    step = result["history"]["steps"][-1]
    assert (step["rows"], step["difference"], step["test_set_changed"]) == (0, None, True)
    assert result["decision"]["text"].startswith("Keep v2 for now: v3 was tested on other rows.")


def test_a_corrected_label_leaves_its_row_out_of_the_comparison():
    corrected = version(1)
    corrected.loc[:9, "y_true"] ^= 1
    assert history(version(0), corrected).to_dict()["history"]["steps"][0]["rows"] == 2990


def test_paired_true_still_refuses_other_rows():
    with pytest.raises(ReportgenError, match="lacks 1,500 ids"):
        history(version(0), version(1, ids=NEW), paired=True)


def test_dates_give_the_order():
    dates = ["13/03/2026", "02/01/2026", "05/02/2026"]
    result = history(*({"file": version(n), "date": d} for n, d in enumerate(dates))).to_dict()
    assert [model["name"] for model in result["models"]] == ["v2", "v3", "v1"]
    assert (result["baseline"], result["candidate"]) == ("v3", "v1")
    with pytest.raises(ReportgenError, match=r"“soon”.* is not a date"):
        history({"file": version(0), "date": "2026-01-01"}, {"file": version(1), "date": "soon"})


def test_reported_versions_are_drawn_and_nothing_is_claimed(write):
    table = write("version,date,accuracy\nb,2026-02-01,0.7\na,2026-01-01,0.9\nc,2026-03-01,0.8\n")
    report = reportgen.compare([table], history=True)
    found = report.to_dict()["history"]
    assert [(s["model"], s["difference"], s["low"]) for s in found["steps"]] == [
        ("b", close(-0.2), None),
        ("c", close(0.1), None),
    ]
    assert found["regressions"] == []
    assert "cannot be told from chance" in written(report, "html")


def test_a_range_of_commits(commit, cli):  # noqa: F811
    for number, skill in enumerate([1, 1, 0.6, 0.6]):
        params = {"p.yaml": f"depth: {number // 2}"} if number else {}
        commit({"r.csv": version(number, skill).to_csv(index=False), **params})
        if number in (0, 2):
            git("tag", f"v{number}")
        commit({"README": str(number)})
    entry = "{file: r.csv, params: p.yaml, revisions: v0..HEAD}"
    Path("c.yaml").write_text(f"history: true\nmetrics: [accuracy]\nmodels: [{entry}]")
    assert cli("build", "c.yaml", "-f", "json", "-o", "out").code == 0
    result = json.loads(Path("out/report.json").read_text())
    second, last = (git("rev-parse", "--short", f"HEAD~{back}") for back in (5, 1))
    assert [model["name"] for model in result["models"]] == ["v0", second, "v2", last]
    assert result["history"]["regressions"] == ["v2"]
    assert [step["params_changed"] for step in result["history"]["steps"]] == [[], ["depth"], []]


def test_the_flag_survives_a_pasted_command(write, cli):
    named = {"y_true": "answer"}
    files = [write(version(n).rename(columns=named).to_csv(), f"v{n}.csv") for n in range(3)]
    assert " --history" in cli("compare", *files, "--history").err.splitlines()[-1]


def test_models_on_different_rows_are_ranked_by_their_gap_to_the_baseline():
    models = {"base": version(0), "worse": version(1, 0.8), "better": version(2, 1.3, NEW)}
    assert accuracy(models["better"]) < accuracy(models["base"])
    result = reportgen.compare(models, paired="shared", metrics=["accuracy"]).to_dict()
    assert (result["verdict"]["leader"], result["decision"]["model"]) == ("better", "better")


def test_a_better_version_on_an_earlier_test_set_is_not_forgotten():
    decision = history(version(0, 1.8), version(1, 0.6, NEW), version(2, 1, NEW)).decision
    assert (decision.action, decision.may_be_best) == ("switch", ["v1"])
    assert "v1 is clearly better than v3" in decision.text


def test_the_luckiest_of_many_on_shared_rows_must_clear_a_higher_bar():
    def fixing(rows, extra):
        own = version(0, ids=np.arange(1000 + extra))
        wrong = own.index[own["y_true"] != own["y_pred"]]
        own.loc[wrong[:rows], "y_pred"] ^= 1
        return own

    # Six rows fixed and none broken give p = 0.014, which is over 0.05 / 10.
    models = {"base": fixing(0, 0), "lucky": fixing(6, 1)}
    keys = {"paired": "shared", "metrics": ["accuracy"]}
    assert reportgen.compare(models, **keys).decision.action == "switch"
    models |= {f"m{n}": fixing(1, n) for n in range(2, 11)}
    assert reportgen.compare(models, **keys).decision.action == "undecided"


def test_a_slice_that_only_an_old_version_had_does_not_block():
    first = version(0).assign(site=np.where(OLD < 1500, "retired", "kept"))
    later = (version(n, skill, NEW).assign(site="kept") for n, skill in ((1, 1), (2, 1.3)))
    require = [{"metric": "accuracy", "max_drop": 0, "slice": "site"}]
    assert history(first, *later, require=require).decision.action == "switch"


def test_a_tuned_threshold_does_not_carry_harder_rows_into_the_comparison():
    score = _random.normal(np.repeat([3, 3, 0.5], 1500) * (ACTUAL - 0.5))
    every = pd.DataFrame({"id": range(4500), "y_true": ACTUAL, "y_score": score})
    result = history(every[:3000], every, threshold_for={"recall": 0.9}).to_dict()
    assert result["history"]["steps"][0]["difference"] == 0


def test_a_version_with_only_figures_does_not_hide_a_fall(write):
    reported = {"metrics_file": write('{"accuracy": 0.8}', "m.json")}
    found = history(version(0), version(1), reported, version(3, 0.5)).to_dict()["history"]
    assert found["regressions"] == ["v4"]


def test_one_id_of_text_leaves_the_others_shared():
    new = version(1).astype({"id": str})
    new.loc[0, "id"] = "new-1"
    assert history(version(0), new).to_dict()["history"]["steps"][0]["rows"] == 2999


def test_large_gains_are_not_taken_for_noise():
    skills = [-0.2, 0.2, 0.3, 0.6, 0.7, 1.0, 1.1, 1.3, 1.45, 1.7, 1.9, 1.6]
    found = history(*(version(n, skill) for n, skill in enumerate(skills))).to_dict()["history"]
    assert (found["regressions"], found["noise_assumed"]) == (["v12"], True)
