"""Tables with a row a run, as tools export them and as people type them."""

from pathlib import Path

import pandas as pd
import pytest
from sklearn.datasets import load_iris
from sklearn.model_selection import GridSearchCV
from sklearn.tree import DecisionTreeClassifier

from reportgen.errors import ReportgenError
from reportgen.reading.formats.readers import open_table
from reportgen.reading.parser import all_metrics
from reportgen.reading.reported.runs import is_run_table, runs_from
from reportgen.reading.reported.tables import Sheet
from reportgen.tasks.registry import TASKS
from tests.helpers import make_config, report, values

KNOWN = all_metrics(TASKS)


def sheet(name):
    return Sheet.of(open_table(Path(name), name, "utf-8", {}))


def runs(name, **keys):
    found = runs_from(sheet(name), make_config({"models": [name], **keys}), KNOWN)
    return {run.name: run for run in found}


def searched(**settings):
    grid = {"max_depth": [1, 2, 4], "criterion": ["gini", "entropy"]}
    search = GridSearchCV(DecisionTreeClassifier(random_state=0), grid, cv=3, **settings)
    return pd.DataFrame(search.fit(*load_iris(return_X_y=True)).cv_results_)


@pytest.mark.parametrize("style", [{}, {"sep": "\t", "index": False}, {"sep": ";", "decimal": ","}])
def test_cv_results(write, style):
    results = searched(return_train_score=True)
    found = runs(name := write(results.to_csv(**style)))
    assert is_run_table(sheet(name))
    assert list(found) == [f"row {number}" for number in range(1, 7)]
    for run, row in zip(found.values(), results.itertuples(), strict=True):
        assert run.params == {key: str(value) for key, value in row.params.items()}
        assert run.figures == pytest.approx({"score": row.mean_test_score})
        assert list(run.folds) == ["0", "1", "2"]
        assert run.folds["2"] == pytest.approx({"score": row.split2_test_score})
    assert "does not say what" in run.notes[-1]


def test_cv_results_with_named_and_negated_metrics(write):
    results = searched(scoring=["f1_macro", "neg_log_loss"], refit=False)
    run = runs(write(results.to_csv()))["row 2"]
    assert run.figures == pytest.approx(
        {"f1_macro": results.mean_test_f1_macro[1], "log_loss": -results.mean_test_neg_log_loss[1]}
    )
    assert run.folds["0"]["log_loss"] == pytest.approx(-results.split0_test_neg_log_loss[1])


# Each has two finished runs, with a depth of 3 and 5, and an accuracy of 0.8 and 0.9.
EXPORTS = {
    "mlflow's page": (
        "Start Time,Duration,Run ID,Name,Source Type,User,Status,depth,test_accuracy,val_loss\n"
        "2026-03-01 10:00:00,4.1s,aa,owl,LOCAL,ann,FINISHED,3,0.8,0.5\n"
        "2026-03-02 10:00:00,2.0s,bb,owl,LOCAL,ann,FAILED,4,0.99,0.4\n"
        "2026-03-03 10:00:00,1.2min,cc,elk,LOCAL,ann,FINISHED,5,0.9,0.3\n",
        ["owl (row 1)", "elk"],
        "1 failed",
    ),
    "search_runs": (
        "run_id,status,start_time,end_time,metrics.accuracy,params.depth,tags.mlflow.runName\n"
        "aa,FINISHED,2026-03-01,2026-03-01,0.8,3,owl\nbb,RUNNING,2026-03-02,,0.5,4,emu\n"
        "cc,FINISHED,2026-03-03,2026-03-03,0.9,5,elk\n",
        ["owl", "elk"],
        "1 unfinished",
    ),
    "wandb": (
        "Name,State,Notes,Created,Runtime,Sweep,depth,_step,epoch,train/loss,val/accuracy\n"
        "owl,finished,-,2026-03-01,31,x1,3,9,9,0.5,0.8\nemu,crashed,-,2026-03-02,2,x1,4,1,1,2,\n"
        "elk,finished,-,2026-03-03,35,x1,5,9,9,0.3,0.9\n",
        ["owl", "elk"],
        "1 failed",
    ),
    "optuna": (
        ",number,value,datetime_start,datetime_complete,duration,params_depth,state\n"
        "0,0,0.8,2026-03-01,2026-03-01,0 days 00:00:01,3,COMPLETE\n"
        "1,1,0.99,2026-03-02,2026-03-02,0 days 00:00:02,4,PRUNED\n"
        "2,2,0.9,2026-03-03,2026-03-03,0 days 00:00:03,5,COMPLETE\n",
        ["trial 0", "trial 2"],
        "1 pruned",
    ),
    "halving": (
        "iter,n_resources,param_depth,mean_test_score\n0,20,3,1.0\n1,60,3,0.8\n1,60,5,0.9\n",
        ["row 2", "row 3"],
        "1 from earlier rounds",
    ),
    "autogluon": (
        "model,score_test,score_val,eval_metric,fit_time,depth\n"
        "Forest,0.8,0.85,accuracy,3.1,3\nNet,,,accuracy,9,4\nBoosted,0.9,0.95,accuracy,2.2,5\n",
        ["Forest", "Boosted"],
        "1 with no figure",
    ),
}


@pytest.mark.parametrize("tool", EXPORTS)
def test_exports(write, tool):
    text, names, left_out = EXPORTS[tool]
    found = runs(name := write(text), decide_by="accuracy")
    assert is_run_table(sheet(name))
    assert [(n, run.params, run.figures) for n, run in found.items()] == [
        (names[0], {"depth": "3"}, {"accuracy": 0.8}),
        (names[1], {"depth": "5"}, {"accuracy": 0.9}),
    ]
    assert f"Left out of a.csv: 1 run ({left_out})." in found[names[0]].notes


def test_a_table_typed_by_hand(write):
    text = "Model;Date;Test size;Train accuracy;Test accuracy\n"
    text += "A;2026-03-01;0,2;99%;81,5%\nB;;0,2;90%;85%\n"
    first, second = runs(write(text)).values()
    assert first.figures == {"accuracy": 0.815}
    assert (first.date, second.date, first.folds) == ("2026-03-01", None, {})
    assert list(first.params) == ["Test size"]


@pytest.mark.parametrize(
    ("header", "cells", "metric"),
    [
        ("fold1,fold2", "0.8,0.9", "score"),
        ("Fold 1,Fold 2,Mean,Std", "0.8,0.9,0.85,0.1", "score"),
        ("auc_fold_1,auc_fold_2", "80,90", "roc_auc"),
        ("f1,cv1,cv2", "0.8,0.8,0.9", "f1"),
    ],
)
def test_fold_columns(write, header, cells, metric):
    found = runs(name := write(f"model,{header}\nA,{cells}\nB,{cells}\n"))["A"]
    assert is_run_table(sheet(name))
    assert found.folds == {"1": {metric: 0.8}, "2": {metric: 0.9}}
    assert (found.figures, found.params) == (pytest.approx({metric: 0.85}), {})


def test_folds_give_no_interval_to_a_figure_on_other_rows(write):
    found = runs(write("model,cv1_f1,cv2_f1,test_f1\nA,0.8,0.9,0.7\n"))["A"]
    assert (found.figures, found.folds) == ({"f1": 0.7}, {})


def test_predictions_are_no_table_of_runs(write):
    assert not is_run_table(sheet(write("id,y_true,fold1,fold2,state\n1,0,0.2,0.3,TX\n")))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name,depth\nA,3\n", "has no metric that is known"),
        ("name,train_f1\nA,0.9\n", "only training figures"),
        ("name,state,f1\nA,failed,0.9\n", "no run to compare: 1 failed"),
        ("name,eval_metric,score\nA,f1,0.9\nB,r2,0.5\n", "different metrics"),
        ("name,f1_fold1,f1_fold2,auc_fold1\nA,0.9,0.8,0.7\n", "no “roc_auc” for the fold 2"),
    ],
)
def test_refusals(write, text, message):
    with pytest.raises(ReportgenError, match=message):
        runs(write(text))


def test_rows_that_are_numbered_after_where_say_so(write):
    rows = "".join(f"{depth},0.{depth}1,0.{depth}\n" for depth in range(1, 9))
    path = write("depth,lr,accuracy\n" + rows, "runs.csv")
    result = report([{"table": path}], where={"depth": [3, 5, 7]})
    assert values(result, "row 2") == {"accuracy": 0.5}
    assert "by their place among those that `where` keeps" in " ".join(result["inferred"])
