"""Sweeps and logs, from files to the report."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import reportgen
from reportgen import ReportgenError
from tests.helpers import close, codes
from tests.pdfs import read_pdf
from tests.reading.test_mlflow import tracking  # noqa: F401
from tests.tracking.test_history import accuracy, version, written
from tests.tracking.test_logs import field
from tests.tracking.test_mlflow_experiments import python
from tests.tracking.test_run_tables import searched


def search(runs, hump=0.03):
    """As cv_results_ has it, with a hump in the rate on a log scale."""
    random = np.random.default_rng(runs)
    power, kind = random.uniform(-4, 0, runs), random.choice(["gbm", "forest"], runs)
    folds = 0.85 - hump * ((power[:, None] + 2) / 2) ** 2 + random.normal(0, 0.004, (runs, 5))
    columns = {f"split{n}_test_score": own for n, own in enumerate(folds.T)}
    return pd.DataFrame({"param_rate": 10**power, "param_kind": kind, **columns})


@pytest.mark.parametrize("separator", ",;\t")
def test_folds_in_a_table_give_intervals_and_a_leader(write, separator):
    results = searched()
    result = reportgen.compare([write(results.to_csv(sep=separator))]).to_dict()
    folds = results.filter(regex=r"split\d_test").to_numpy()
    assert result["verdict"]["leader"] == f"row {folds.mean(1).argmax() + 1}"
    gap = folds[1] - folds[0]
    error = np.sqrt(gap.var(ddof=1) * (1 / 3 + 1 / 2))
    found = next(each for each in result["comparisons"] if each["model"] == "row 2")
    assert (found["low"], found["high"]) == close(stats.t.interval(0.95, 2, gap.mean(), error))
    assert (result["deciding_metric"], result["decision"]["action"]) == ("score", "switch")


def test_a_table_can_be_gated(write):
    models = [{"table": write(searched().to_csv())}]
    keys = {"decide_by": "accuracy", "require": [{"metric": "accuracy", "min": 0.7}]}
    result = reportgen.compare(models, **keys).to_dict()
    assert result["requirements"][0]["status"] == "pass"
    result = reportgen.compare(models, candidate="row 1", **keys).to_dict()
    assert result["requirements"][0]["blocks"]


@pytest.mark.parametrize(("hump", "clear"), [(0.03, ["rate"]), (0, [])])
def test_only_a_parameter_that_matters_is_clear(write, hump, clear):
    table = search(40, hump)
    report = reportgen.compare([write(table.to_csv())])
    found = report.to_dict()["sweep"]
    assert [each["name"] for each in found["parameters"] if each["clear"]] == clear
    assert ("no parameter clearly matters" in written(report, "md")) == (not clear)
    summary = written(report, "html").partition("Side by side")[0]
    assert ("rate clearly matters" in summary) == bool(clear)
    assert list(report.to_frame("findings")["code"]) == ["picked-from-many"]
    assert found["expected"]["value"] < table.filter(like="split").mean(axis=1).max()


def test_runs_with_rows_have_the_luck_of_the_leader_taken_off():
    runs = [version(number) for number in range(20)]
    models = {str(n): {"file": own, "params": {"seed": n}} for n, own in enumerate(runs)}
    found = reportgen.compare(models, metrics=["accuracy"]).to_dict()["sweep"]
    every = list(map(accuracy, runs))
    assert found["leader"] == str(np.argmax(every))
    # The runs are equal, so their mean is what any of them would score again.
    assert found["expected"]["low"] < np.mean(every) < found["expected"]["high"]
    assert np.mean(every) - 0.003 < found["expected"]["value"] < max(every)


def test_a_typed_table_claims_no_significance(write):
    rows = "".join(f"{n},{n + 1},0.99,{0.8 + n / 100}\n" for n in range(9))
    result = reportgen.compare([write(f"depth,fit time,train_acc,test_acc\n{rows}")]).to_dict()
    assert result["models"][8]["metrics"]["accuracy"]["value"] == close(0.88)
    assert (result["verdict"]["leader"], result["sweep"]["expected"]["value"]) == (None, None)
    assert [each["name"] for each in result["sweep"]["parameters"]] == ["depth"]


def test_a_thousand_runs_make_a_few_pages(write):
    report = reportgen.compare([write(search(1000).to_csv())])
    assert len(report.to_dict()["models"]) == 1000
    assert len(read_pdf(report.save("report.pdf")).sheets) <= 4
    with pytest.raises(ReportgenError, match="1,001 models or runs, more than the limit"):
        reportgen.compare([write(search(1001).to_csv())])


def log(validation):
    return pd.DataFrame({"loss": np.geomspace(2, 0.1, 20), "val_loss": validation}).rename_axis(
        "epoch"
    )


FALLING = np.geomspace(2, 0.5, 20)
LOGS = {
    "overfitted": log(0.5 + ((np.arange(20) - 8) / 8) ** 2),
    "still-improving": log(FALLING),
    "diverged": log(np.append(FALLING[:15], [np.nan] * 5)),
}


def test_logs_alone_make_a_report(write):
    files = [write(own.to_csv(na_rep="nan"), f"{name}.csv") for name, own in LOGS.items()]
    report = reportgen.compare(files)
    result = report.to_dict()
    assert {f["model"]: f["code"] for f in result["findings"]} == {name: name for name in LOGS}
    assert [own["best_step"] for own in result["training"]] == [8, 19, 14]
    losses = [model["metrics"]["loss"]["value"] for model in result["models"]]
    assert losses == close([0.5, 0.5, FALLING[14]])
    assert report.figure("training/overfitted").axes


def test_a_log_beside_predictions_changes_no_figure(write):
    entry = {"file": version(0), "log": write(LOGS["overfitted"].to_csv())}
    result = reportgen.compare({"net": entry}, metrics=["accuracy"]).to_dict()
    assert result["models"][0]["metrics"]["accuracy"]["value"] == close(accuracy(version(0)))
    assert [(own["model"], own["symptom"]) for own in result["training"]] == [("net", "overfitted")]


def assert_logged(report, expected):
    assert "The marker is the best step." in written(report, "html")
    for found, curves in zip(report.to_dict()["training"], expected, strict=True):
        for name, figures in curves.items():
            assert {key: found["curves"][name][key] for key in figures} == pytest.approx(figures)


def test_real_logs_with_no_flags():
    folder, expected = field("keras")
    report = reportgen.compare([folder / file for file in expected["runs"]])
    assert_logged(report, expected["runs"].values())
    folder, expected = field("trainer_state")
    assert_logged(reportgen.compare([folder]), [expected["files"]["checkpoint-8610"]["curves"]])
    folder, expected = field("wandb")
    report = reportgen.compare([folder / "wandb_export.csv"])
    names = [model["name"] for model in report.to_dict()["models"]]
    assert_logged(report, [expected["runs"][name] for name in names])


@pytest.mark.slow
def test_a_real_experiment(tmp_path):
    folder, expected = field("mlflow")
    store = shutil.copytree(folder / "mlruns", tmp_path / "mlruns", copy_function=shutil.copyfile)
    store.chmod(0o700)
    name = (store / "2/meta.yaml").read_text().partition("name: ")[2].strip()
    report = reportgen.compare([{"mlflow": {"experiment": name, "uri": str(store)}}], history=True)
    finished = [run for run in expected["runs"] if run["status"] == "FINISHED"]
    assert_logged(report, [run["curves"] for run in finished])
    found = [model["metrics"]["accuracy"]["value"] for model in report.to_dict()["models"]]
    assert found == pytest.approx([run["latest"]["val_accuracy"] for run in finished])
    assert "1 run (1 unfinished)" in json.dumps(report.to_dict()["inferred"])


MANY_RUNS = """
import sys, mlflow
from mlflow.entities import Metric, Param
client = mlflow.MlflowClient(sys.argv[1])
experiment = client.create_experiment("many")
for n in range(205):
    run = client.create_run(experiment, 1000 + n, run_name=f"r{n}").info.run_id
    client.log_batch(run, [Metric("val_accuracy", n / 250, 0, 0)], [Param("kind", "ab"[n % 2])])
    client.update_run(run, "FAILED" if n == 3 else "FINISHED")
client.delete_run(run)
"""


@pytest.mark.slow
def test_an_experiment_of_more_than_one_page(tracking):  # noqa: F811
    python(MANY_RUNS, tracking.store)
    result = reportgen.compare([{"mlflow": {"experiment": "many", "uri": tracking.url}}]).to_dict()
    found = {m["name"]: m["metrics"]["accuracy"]["value"] for m in result["models"]}
    assert found == close({f"r{n}": n / 250 for n in range(204) if n != 3})
    assert "2 runs (1 failed and 1 deleted)" in " ".join(result["inferred"])
    some = {"experiment": "many", "uri": tracking.store, "filter": "metrics.val_accuracy < 0.01"}
    result = reportgen.compare([{"mlflow": some}]).to_dict()
    assert [model["name"] for model in result["models"]] == ["r0", "r1", "r2"]
    with pytest.raises(ReportgenError, match="cannot read the `filter`"):
        reportgen.compare([{"mlflow": some | {"filter": "kind is a"}}])


def test_runs_that_are_no_better_than_chance_are_not_recommended(write):
    table = search(10)
    table[table.columns[2:]] -= 0.4
    assert reportgen.compare([write(table.to_csv())], decide_by="roc_auc").decision.action == "none"


def test_a_column_of_a_table_can_be_a_measure(write):
    table = search(10, hump=0).assign(latency_ms=range(20, 10, -1))
    report = reportgen.compare([write(table.to_csv())], prefer="latency_ms", matters=0.03)
    assert (report.decision.action, report.decision.model) == ("switch", "row 10")


def test_one_run_without_rows_leaves_the_others_their_evidence(write):
    models = {str(n): {"file": version(n), "params": {"depth": n}} for n in range(9)}
    models["old"] = {"metrics_file": write('{"accuracy": 0.9}', "m.json"), "params": {"depth": 9}}
    assert reportgen.compare(models, metrics=["accuracy"]).to_dict()["sweep"]["expected"]["low"]


def test_test_figures_in_a_log_come_before_those_on_validation(write):
    text = "epoch,train_loss,val_loss,val_acc,test_acc\n0,1,0.9,0.8,\n1,0.5,0.6,0.9,\n2,,,,0.7\n"
    (model,) = reportgen.compare([write(text)]).to_dict()["models"]
    assert model["metrics"]["accuracy"]["value"] == 0.7


def test_an_objective_can_be_said_to_be_a_loss(write):
    rows = "".join(f"{n},{n + 1},{n},COMPLETE\n" for n in range(8))
    table = write(f"number,value,params_depth,state\n{rows}")
    assert reportgen.compare([table], decide_by="loss").to_dict()["sweep"]["leader"] == "trial 0"
    with pytest.raises(ReportgenError, match="“loss” is not for a binary task"):
        reportgen.compare([version(0)], decide_by="loss")


@pytest.mark.parametrize(
    "shown",
    [
        {"64,128": "64,128", "128,64": "128,64"},
        {"64_128": "64\\_128", "128_64": "128\\_64"},
        {"0,01": "0.01", "1,5": "1.5"},
        {"0.9995": "0.9995", "0.999912345": "0.9999", "0.012345678": "0.0123", "1234.5": "1234.5"},
    ],
)
def test_the_best_runs_show_their_own_settings(write, shown):
    table = search(8).assign(param_kind=(list(shown) * 4)[:8])
    text = written(reportgen.compare([write(table.to_csv())]), "md")
    assert [value for value in shown.values() if f"| {value} |" not in text] == []


def trials(write):
    rows = {"number": range(10), "value": np.arange(10) / 10, "params_depth": range(1, 11)}
    return write(pd.DataFrame(rows).assign(state="COMPLETE").to_csv())


def test_a_direction_that_is_assumed_is_on_page_one_with_its_flag(write):
    report = reportgen.compare([trials(write)])
    assert "--set decide_by=loss" in written(report, "html").partition("Side by side")[0]
    assert report.to_dict()["sweep"]["leader"] == "trial 9"


@pytest.mark.parametrize(("metric", "leader"), [("loss", "trial 0"), ("score", "trial 9")])
def test_a_direction_that_is_stated_is_not_doubted(write, metric, leader):
    result = reportgen.compare([trials(write)], decide_by=metric).to_dict()
    assert result["sweep"]["leader"] == leader
    assert "direction-doubtful" not in codes(result)


def test_scikit_learns_runs_have_a_known_direction_and_show_their_index(write):
    table = search(12, 0.03)
    best = table.filter(like="split").mean(axis=1).idxmax()
    table = table.sort_values("param_rate")
    report = reportgen.compare([write(table.to_csv())])
    assert "direction-doubtful" not in codes(report.to_dict())
    place = table.index.get_loc(best) + 1
    assert f"row {place} (index {best} in its file) has" in report.decision.text
    assert f"index {best}" in written(report, "html").partition("The best runs")[2]


TWO_RUNS = "model,epoch,loss,val_loss\na,0,0.9,0.8\na,1,0.5,0.6\nsum,0,0.8,0.7\nsum,1,0.4,0.3\n"


def losses(models, **keys):
    result = reportgen.compare(models, **keys).to_dict()
    return {model["name"]: model["metrics"]["loss"]["value"] for model in result["models"]}


def test_where_picks_the_rows_of_a_log(write):
    log = write(TWO_RUNS)
    each = {name: {"log": log, "where": {"model": run}} for name, run in (("x", "a"), ("y", "sum"))}
    assert losses(each) == {"x": 0.6, "y": 0.3}
    assert losses({"x": {"log": log}}, where={"model": "sum", "split": "test"}) == {"x": 0.3}
    with pytest.raises(reportgen.ReportgenError, match="has “b” in “model”"):
        losses([{"log": log, "where": {"model": "b"}}])


@pytest.mark.parametrize("row", ["Total,2,2.6,2.4", "Total,,2.6,2.4", ",Average,0.65,0.6"])
def test_a_row_of_totals_in_a_log_is_no_run(write, row):
    assert losses([{"log": write(f"{TWO_RUNS}{row}\n")}]) == {"a": 0.6, "sum": 0.3}


def test_a_run_that_is_shaded_though_clearly_worse_is_explained(write):
    table = search(30, 0)
    folds = table.filter(like="split").columns
    table.loc[0, folds] = [0.9, 0.91, 0.89, 0.9, 0.9]
    assert "taken alone" not in written(reportgen.compare([write(table[:9].to_csv())]), "html")
    # Its t is about 4: clear for one pair, and not among 30.
    table.loc[1, folds] = table.loc[0, folds] - [0.01, 0.015, 0.02, 0.025, 0.03]
    page = written(reportgen.compare([write(table.to_csv())]), "html")
    assert "taken alone, is clearly worse than row 1" in page
