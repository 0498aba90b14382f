"""What MLflow pools, folds together or leaves behind, in real stores on disk."""

import json
import os
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from reportgen.reading.sources import mlflow_runs
from tests.reading.support import predicted, read, refusal

pytestmark = pytest.mark.slow

ACTUAL = [1, 0, 0, 1, 1, 1, 0, 1, 0, 0, 0, 0]
LOG_RUNS = f"""
import mlflow, pandas
mlflow.set_tracking_uri("sqlite:///mlflow.db")
mlflow.set_experiment("local")
actual = {ACTUAL}
def dataset(name, value):
    return mlflow.data.from_pandas(pandas.DataFrame(dict(x=[value])), name=name)
with mlflow.start_run(run_name="epochs"):
    for answers in ([0] * 12, [1] * 12, actual):
        mlflow.log_table(dict(y_true=actual, y_pred=answers), "rows.json")
for name, table in (("importances", "importances.json"), ("features", "table.json")):
    with mlflow.start_run(run_name=name):
        mlflow.log_table(dict(feature=["age", "size"], score=[0.75, 0.25]), table)
        mlflow.log_metric("accuracy_score_X_test", 0.5)
        mlflow.log_metric("training_accuracy_score", 1)
with mlflow.start_run(run_name="datasets"):
    model = mlflow.create_external_model(name="forest").model_id
    mlflow.log_metric("accuracy", 0.7, model_id=model, dataset=dataset("churn_test", 1))
    mlflow.log_metric("accuracy", 0.99, model_id=model, dataset=dataset("churn_train", 2))
with mlflow.start_run(run_name="contexts"):
    model = mlflow.create_external_model(name="forest").model_id
    for context, value in (("eval", 0.7), ("training", 0.99)):
        mlflow.log_input(dataset(None, value), context)
        mlflow.log_metric("accuracy", value, model_id=model, dataset=dataset(None, value))
with mlflow.start_run(run_name="no model"):
    mlflow.log_metric("accuracy", 0.7, dataset=dataset("test", 1))
    mlflow.log_metric("accuracy", 0.99, dataset=dataset("train", 2))
with mlflow.start_run(run_name="two models"):
    for name, value in (("forest", 0.7), ("linear", 0.6)):
        model = mlflow.create_external_model(name=name).model_id
        mlflow.log_metric("accuracy", value, model_id=model)
with mlflow.start_run(run_name="datasets by epoch"):
    for step in range(3):
        mlflow.log_metric("accuracy", 0.9, step=step, dataset=dataset("train", 2))
        mlflow.log_metric("accuracy", 0.7, step=step, dataset=dataset("test", 1))
        mlflow.log_metric("loss", 3 - step, step=step)
with mlflow.start_run(run_name="checkpoints"):
    for step, value in enumerate((0.5, 0.6, 0.7)):
        model = mlflow.create_external_model(name=f"epoch-{{step}}").model_id
        mlflow.log_metric("accuracy", value, step=step, model_id=model)
"""
# A database as an earlier release left it, which lacks the last migration.
OLD_STORE = """
import sqlalchemy, sqlite3
from alembic import command
from mlflow.store.db.utils import _get_alembic_config
from mlflow.store.tracking.dbmodels.initial_models import Base
from alembic.script import ScriptDirectory
config = _get_alembic_config("sqlite:///old.db")
Base.metadata.create_all(sqlalchemy.create_engine("sqlite:///old.db"))
command.upgrade(config, list(ScriptDirectory.from_config(config).walk_revisions())[3].revision)
with sqlite3.connect("old.db") as old:
    old.execute("attach 'mlflow.db' as new")
    for table in ("experiments", "runs", "tags", "metrics", "latest_metrics"):
        columns = ", ".join(f'"{row[1]}"' for row in old.execute(f"pragma table_info({table})"))
        old.execute(f"replace into main.{table} ({columns}) select {columns} from new.{table}")
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The store has been moved since it was written."""
    first = tmp_path_factory.mktemp("first")
    environment = {k: v for k, v in os.environ.items() if "MLFLOW" not in k}
    environment["MLFLOW_DISABLE_TELEMETRY"] = "true"
    subprocess.run(
        [sys.executable, "-c", LOG_RUNS + OLD_STORE], cwd=first, env=environment, check=True
    )
    return first.rename(first.with_name("moved"))


def run(name, store):
    return {"mlflow": {"run": name, "uri": f"sqlite:///{store}"}}


def test_test_figures_and_the_last_table_of_a_moved_store_with_no_time_limit(folder, monkeypatch):
    monkeypatch.setattr(mlflow_runs, "SECONDS_TO_CONNECT", 0)
    names = ["epochs", "importances", "features", "datasets", "contexts"]
    got = read(*(run(name, folder / "mlflow.db") for name in names))
    assert predicted(got) == list(map(str, ACTUAL))
    assert "only the last 12 rows of 36" in " ".join(got.notes)
    assert [model.reported["accuracy"] for model in got.models[1:]] == [0.5, 0.5, 0.7, 0.7]


@pytest.mark.parametrize(
    ("name", "says"),
    [("no model", "“unnamed dataset 2”"), ("two models", "“the model linear”")],
)
def test_values_that_mlflow_folds_into_one_are_refused(folder, name, says):
    assert says in refusal(run(name, folder / "mlflow.db"))


def test_values_of_several_datasets_at_one_step_are_no_training_curve(folder):
    names = ["datasets", "contexts", "datasets by epoch", "checkpoints"]
    got = read(*(run(name, folder / "mlflow.db") for name in names))
    curves = [
        model.log and {key: curve.values.tolist() for key, curve in model.log.curves.items()}
        for model in got.models
    ]
    assert curves == [None, None, {"loss": [3, 2, 1]}, {"accuracy": [0.5, 0.6, 0.7]}]


def test_a_store_without_its_artifacts(folder, tmp_path):
    shutil.copy(folder / "mlflow.db", tmp_path)
    assert "has lost its artifact “rows.json”" in refusal(run("epochs", tmp_path / "mlflow.db"))


def test_an_older_store_is_read_and_left_as_it_is(folder):
    before = (folder / "old.db").read_bytes()
    assert read(run("importances", folder / "old.db")).models[0].reported == {"accuracy": 0.5}
    assert (folder / "old.db").read_bytes() == before


def test_a_server_that_limits_requests():
    class Busy(BaseHTTPRequestHandler):
        def do_POST(self):
            self.send_response(429)
            self.end_headers()
            self.wfile.write(json.dumps({"message": "slow down"}).encode())

        do_GET = do_POST

    with HTTPServer(("127.0.0.1", 0), Busy) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        said = refusal({"mlflow": {"run": "a", "uri": f"http://127.0.0.1:{server.server_port}"}})
        server.shutdown()
    assert "limiting requests (HTTP 429)" in said
