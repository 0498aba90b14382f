"""A whole experiment, in a real SQLite store and through a real tracking server."""

import json
import os
import subprocess
import sys

import pytest

from reportgen.reading.logs.curves import training_log
from reportgen.reading.sources.mlflow_runs import FORCED
from tests.reading.test_mlflow import tracking  # noqa: F401
from tests.tracking.test_logs import KNOWN, points

pytestmark = pytest.mark.slow

LOG_RUNS = """
import itertools, sys, mlflow
client, clock = mlflow.MlflowClient(sys.argv[1]), itertools.count(1000)
experiment = client.create_experiment("sweep")
def log(name, status="FINISHED", parent=None, losses=(0.5,), **params):
    tags = {"mlflow.parentRunId": parent} if parent else {}
    run = client.create_run(experiment, next(clock), tags, name).info.run_id
    for key, value in params.items():
        client.log_param(run, key, value)
    for step, loss in enumerate(losses):
        client.log_metric(run, "val_loss", loss, step=10 * step)
    client.update_run(run, status)
    return run
parent = log("search", data="v3", kind="any")
log("inner", parent=parent, kind="gbm", losses=(0.9, 0.4, 0.6))
log("twin", parent=parent, kind="gbm")
log("twin", kind="forest")
log("broken", "FAILED", kind="gbm")
log("busy", "RUNNING")
log("nothing", losses=())
client.delete_run(log("removed"))
"""
READ_RUNS = """
import json, sys, mlflow
from reportgen.reading.sources import mlflow_experiments as source
from reportgen.reading.sources.mlflow_values import logged_values
source.RUNS_IN_A_PAGE = 3
client, answers = mlflow.MlflowClient(sys.argv[1]), []
name = sys.argv[2]
for condition in sys.argv[3:]:
    try:
        runs, left_out = source.experiment_runs(client, name, condition, lambda run: False)
        runs = [[r.name, r.params, logged_values(client, r.run).curves] for r in runs]
        answers.append([runs, left_out])
    except source.Refusal as refusal:
        answers.append(refusal.args)
print(json.dumps(answers))
"""


def python(script, *arguments):
    environment = {k: v for k, v in os.environ.items() if "MLFLOW" not in k} | FORCED
    return subprocess.check_output([sys.executable, "-c", script, *arguments], env=environment)


def test_an_experiment_of_several_pages(tracking):  # noqa: F811
    python(LOG_RUNS, tracking.store)
    for uri in (tracking.store, tracking.url):
        answers = python(READ_RUNS, uri, "sweep", "", "params.kind = 'gbm'", "kind is gbm")
        (runs, left_out), (filtered, also_left_out), refusal = json.loads(answers)
        assert left_out == dict.fromkeys(["parent", "failed", "unfinished", "empty", "deleted"], 1)
        assert [name[:6] for name, _, _ in runs] == ["inner", "twin (", "twin ("]
        nested = {"data": "v3", "kind": "gbm"}
        assert [params for _, params, _ in runs] == [nested, nested, {"kind": "forest"}]
        assert [run[:2] for run in filtered] == [["inner", nested], ["twin", nested]]
        assert (also_left_out, refusal) == ({"failed": 1}, ["bad filter"])
        log = training_log("inner", None, "step", runs[0][2], KNOWN)
        assert points(log.quantities["loss"].validation) == [(0, 0.9), (10, 0.4), (20, 0.6)]
