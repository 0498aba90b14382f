"""Runs in a real SQLite store, read directly and through a real tracking server."""

import json
import os
import socket
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace
from urllib.request import ProxyHandler, build_opener

import pytest

import reportgen
from reportgen.reading.sources import mlflow_runs
from tests.reading.support import ids, predicted, read, refusal

pytestmark = pytest.mark.slow
QUIET = {"MLFLOW_DISABLE_TELEMETRY": "true", "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
LOG_RUNS = """
import json, sys, mlflow
ROWS = "id,y_true,y_pred\\n007,1,1\\n08,0,1\\n"
server, store = mlflow.MlflowClient(sys.argv[1]), mlflow.MlflowClient(sys.argv[2])
local = store.create_experiment("local", sys.argv[3])
served = server.create_experiment("served")
ids = {}
def log(client, experiment, name, *files):
    run = ids[name] = client.create_run(experiment, run_name=name).info.run_id
    for file in files:
        client.log_text(run, ROWS, file)
    client.log_param(run, "depth", 6)
    client.log_param(run, "data", "postgresql://ann:s3cret@db/pumps")
    client.log_param(run, "weights", "https://blobs/w.pt?version=2&X-Amz-Signature=s3cret")
    client.log_metric(run, "test_recall", 0.25)
    client.log_metric(run, "train_recall", 0.99)
    client.set_terminated(run)
    return run
log(store, local, "file", "eval/predictions.csv", "importance.csv")
table = {"id": ["08", "007"], "y_true": [0, 1], "y_pred": [0, 0]}
store.log_table(log(store, local, "it's a table"), table, "rows.json")
log(store, local, "figures", "model/MLmodel", "model/example.csv")
log(store, local, "unclear", "train_predictions.csv")
log(store, local, "twin")
log(server, served, "twin", "predictions.csv")
print(json.dumps(ids))
"""


@pytest.fixture(scope="module")
def tracking(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mlflow")
    store = f"sqlite:///{folder}/mlflow.db"
    # What `mlflow server` hands to uvicorn. Started this way, it is one process on our socket.
    settings = {
        "_MLFLOW_SERVER_FILE_STORE": store,
        "_MLFLOW_SERVER_ARTIFACT_ROOT": "mlflow-artifacts:/",
        "_MLFLOW_SERVER_ARTIFACT_DESTINATION": str(folder / "served"),
        "_MLFLOW_SERVER_SERVE_ARTIFACTS": "true",
    }
    environment = {k: v for k, v in os.environ.items() if "MLFLOW" not in k} | QUIET
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        app = ["mlflow.server.fastapi_app:app", "--fd", str(listener.fileno())]
        server = subprocess.Popen(
            [sys.executable, "-m", "uvicorn", *app, "--log-level", "error"],
            env=environment | settings,
            cwd=folder,
            pass_fds=[listener.fileno()],
        )
    try:
        search = f"{url}/api/2.0/mlflow/experiments/search?max_results=1"
        build_opener(ProxyHandler({})).open(search, timeout=120).close()
        command = [sys.executable, "-c", LOG_RUNS, url, store, (folder / "local").as_uri()]
        logged = subprocess.check_output(command, env=environment, cwd=folder, text=True)
        run_ids = json.loads(logged.splitlines()[-1])
        yield SimpleNamespace(folder=folder, store=store, url=url, ids=run_ids)
    finally:
        server.kill()
        server.wait()


def run(name, uri=None, **keys):
    return {"mlflow": {"run": name, "uri": uri, **keys}}


def test_runs_in_a_store(tracking, monkeypatch):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", tracking.store)
    before, run_id = dict(os.environ), tracking.ids["file"]
    got = read(
        run(run_id) | {"params": {"depth": 7}},
        run("it's a table"),
        run(tracking.ids["figures"][:6]) | {"name": "figures"},
        run("unclear", metrics_only=True),
    )
    assert [model.name for model in got.models[:2]] == [run_id[:8], "it's a table"]
    assert (ids(got), predicted(got), predicted(got, 1)) == (["007", "08"], ["1", "1"], ["0", "0"])
    assert [model.params["depth"] for model in got.models] == ["7", "6", "6", "6"]
    assert got.models[0].params["weights"] == "https://blobs/w.pt?version=2&X-Amz-Signature=…"
    assert [model.reported for model in got.models] == [{}, {}, *[{"recall": 0.25}] * 2]
    assert got.inputs[0].file == f"runs:/{run_id}/eval/predictions.csv"
    assert dict(os.environ) == before


def test_a_run_on_a_server_leaves_no_credential_in_the_report(
    tracking, monkeypatch, tmp_path, capfd
):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", "sqlite:///overruled.db")
    uri = tracking.url.replace("://", "://ann:s3cret@")
    report = reportgen.compare([run("twin", uri, experiment="served", artifact="predictions.csv")])
    assert report.to_dict()["models"][0]["metrics"]["precision"]["value"] == 0.5
    texts = [report.save(tmp_path / f"r.{kind}").read_text() for kind in ("json", "md", "html")]
    assert "s3cret" not in "".join([*texts, *capfd.readouterr()])


@pytest.mark.parametrize(
    ("name", "keys", "says"),
    [
        ("twin", {}, "2 runs match “twin”"),
        ("twin", {"experiment": "locl"}, "Did you mean “local”?"),
        ("file", {"experiment": "served"}, "has no run “file” in the experiment “served”"),
        ("file", {"artifact": "predictions.csv"}, "Did you mean “eval/predictions.csv”?"),
        ("unclear", {}, "has “train_predictions.csv”. Name its test predictions with `artifact`"),
    ],
)
def test_what_is_unclear_is_asked_about(tracking, write, name, keys, says):
    relative = os.path.relpath(tracking.folder / "mlflow.db", Path("configs").resolve())
    config = {"models": [run(name, f"sqlite:///{relative}", **keys)]}
    with pytest.raises(reportgen.ReportgenError, match="line 1") as caught:
        reportgen.build(write(json.dumps(config).replace("null", "~"), "configs/c.yaml"))
    assert says in str(caught.value)


@pytest.mark.parametrize("uri", ["sqlite:///typo/mlflow.db", "sqlite:///empty.db", "mlruns"])
def test_a_wrong_path_creates_no_store(write, uri):
    write("", "empty.db")
    assert f"There is no MLflow store at “{uri}”" in refusal(run("a", uri))
    assert {path.name: path.stat().st_size for path in Path().iterdir()} == {"empty.db": 0}


def test_an_old_store_is_not_migrated(write):
    with closing(sqlite3.connect("old.db")) as database:
        database.execute("create table runs (run_uuid text)")
    before = Path("old.db").read_bytes()
    assert "another MLflow version" in refusal(run("a", "sqlite:///old.db"))
    assert Path("old.db").read_bytes() == before


@pytest.mark.parametrize("listens", [False, True], ids=["closed", "silent"])
def test_a_wrong_address_fails_without_its_credentials(listens, monkeypatch, capfd):
    if listens:
        monkeypatch.setattr(mlflow_runs, "SECONDS_TO_CONNECT", 0.5)
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        if listens:
            port.listen()
        place = f"127.0.0.1:{port.getsockname()[1]}"
        message = refusal(run("a", f"http://ann:s3cret@{place}/?token=s3cret"))
    assert f"Cannot read from MLflow at “http://{place}”" in message
    assert ("no answer in time" in message) == listens
    assert "s3cret" not in "".join([message, *capfd.readouterr()])


@pytest.mark.parametrize(
    ("uri", "shown"),
    [
        ("postgresql+psycopg://ann:s3/c@ret@db:5432/runs", "postgresql+psycopg://db:5432"),
        ("mysql://db/runs?password=s3@cret", "mysql://…"),
        ("https://host/s3cret", "https://host"),
        ("ann:s3cret@host:5000", "host:5000"),
    ],
)
def test_addresses_as_shown(uri, shown):
    assert mlflow_runs.public_address(uri) == shown


def test_mistakes_that_need_no_store(monkeypatch):
    monkeypatch.delenv("MLFLOW_TRACKING_URI", raising=False)
    assert "give `uri`" in refusal(run("a"))
    assert "a path within the run" in refusal(run("a", artifact="../b/p.csv"))
    assert (
        refusal({"mlflow": "http://ann:s3cret@host"}) == "`models.mlflow` should be a map of keys."
    )
    monkeypatch.setitem(sys.modules, "mlflow", None)
    assert "pip install '.[mlflow]'" in refusal(run("a", "sqlite:///mlflow.db"))


@pytest.mark.parametrize(
    ("name", "logged", "shown"),
    [
        ("model", "hf://org/bert@main", "hf://org/bert@main"),
        ("db", "postgresql://ann:pa/ss@db/runs", "postgresql://db/runs"),
        ("repo", "https://t0ken@host/a.git", "https://host/a.git"),
        ("dsn", "host=db password=hunter2 port=1", "host=db password=… port=1"),
        ("db_password", "hunter2", "…"),
        ("HF_TOKEN", "hunter2", "…"),
        ("pad_token", "<pad>", "<pad>"),
    ],
)
def test_secrets_leave_a_parameter_and_nothing_else_does(name, logged, shown):
    assert mlflow_runs._without_credentials(name, logged) == shown
