"""A worker that fetches MLflow runs. It is sent a request, and answers in a file.

MLflow is steered by environment variables, and its logs and errors quote addresses with their
passwords. In a process of its own, neither reaches the user. No text of MLflow's is passed on.
"""

import json
import os
import re
import shutil
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

from reportgen.processes import inbox
from reportgen.reading.sources.mlflow_client import Refusal, pages
from reportgen.reading.sources.mlflow_experiments import experiment_runs
from reportgen.reading.sources.mlflow_values import logged_values

DATABASES = re.compile(r"(sqlite|postgresql|mysql|mssql)(\+\w+)?:")
TABLES = r"\.(csv|tsv|parquet|pq|feather|arrow|jsonl|ndjson|npy|xlsx?|ods)(\.(gz|bz2|xz|zst|zip))?$"
PREDICTIONS = r"(?<![a-z])pred(s|icted|ictions?)?(?![a-z])"
FEATURES = r"importance|(?<![a-z])(shap|coefs?|coefficients)(?![a-z])"
OTHER_SPLIT = r"(?<![a-z])(train|val|dev(?![a-z]))"


def store_folder(uri: str) -> Path | None:
    """The store's folder, if it is on this machine's disk."""
    from mlflow.utils.file_utils import local_file_uri_to_path
    from mlflow.utils.uri import is_local_uri

    if not DATABASES.match(uri):
        return Path(local_file_uri_to_path(uri)) if is_local_uri(uri) else None
    import sqlalchemy

    url = sqlalchemy.make_url(uri)
    return Path(url.database or "").parent if url.get_backend_name() == "sqlite" else None


def readable_database(uri: str, scratch: Path) -> str:
    """Its address, or that of an upgraded copy of it.

    MLflow would retry for minutes, fill an empty database, and migrate an old one.
    """
    import sqlalchemy
    from mlflow.exceptions import MlflowException
    from mlflow.store.db.utils import _upgrade_db, _verify_schema

    url = sqlalchemy.make_url(uri)
    is_file = url.get_backend_name() == "sqlite"
    if is_file and not os.path.isfile(url.database or ""):
        raise Refusal("no store")
    engine = sqlalchemy.create_engine(url)
    if not sqlalchemy.inspect(engine).has_table("runs"):
        raise Refusal("no store")
    with suppress(MlflowException):
        _verify_schema(engine)
        return uri
    if not is_file:
        raise Refusal("other version", version())
    copy = scratch / "upgraded.db"
    with closing(sqlite3.connect(url.database or "")) as old, closing(sqlite3.connect(copy)) as new:
        old.backup(new)
    try:
        _upgrade_db(sqlalchemy.create_engine(url.set(database=str(copy))))
    except Exception:
        raise Refusal("other version", version()) from None
    return f"sqlite:///{copy}"


def readable_folder(store: Path, scratch: Path) -> str | None:
    """The address of a copy, if git dropped the empty folders without which MLflow sees no run."""
    if not any(store.glob("*/meta.yaml")):
        raise Refusal("no store")
    runs = [meta.parent for meta in store.glob("*/*/meta.yaml")]
    wanted = [run / name for run in runs for name in ("artifacts", "metrics", "params", "tags")]
    if all(folder.is_dir() for folder in wanted):
        return None
    copy = scratch / "restored"
    for folder in wanted:
        (copy / folder.relative_to(store)).mkdir(parents=True)
    for parent, folders, files in os.walk(store):
        folders[:] = [name for name in folders if name != "artifacts"]
        (inside := copy / Path(parent).relative_to(store)).mkdir(exist_ok=True)
        for name in files:
            shutil.copyfile(Path(parent, name), inside / name)
    return copy.as_uri()


def version() -> str:
    import mlflow

    return str(mlflow.__version__)


def connect(uri: str, scratch: Path) -> Any:
    from mlflow import MlflowClient

    if DATABASES.match(uri):
        uri = os.environ["MLFLOW_TRACKING_URI"] = readable_database(uri, scratch)
    elif folder := store_folder(uri):
        uri = os.environ["MLFLOW_TRACKING_URI"] = readable_folder(folder, scratch) or uri
    client = MlflowClient(uri)
    client.search_experiments(max_results=1)
    return client


def find_run(client: Any, wanted: str, experiment: str | None) -> Any:
    names = {found.experiment_id: found.name for found in pages(client.search_experiments)}
    searched = [key for key, name in names.items() if experiment in (None, name)]
    if experiment and not searched:
        raise Refusal("no experiment", *names.values())

    def search(condition: str) -> list[Any]:
        # Some servers limit the experiments in one search.
        batches = (searched[start : start + 100] for start in range(0, len(searched), 100))
        searches = (partial(client.search_runs, batch, condition) for batch in batches)
        return [run for found in map(pages, searches) for run in found]

    # MLflow's filters have no escapes, so odd names are compared here.
    condition = f"attributes.run_name = '{wanted}'" if re.fullmatch(r"[\w .-]+", wanted) else ""
    runs = [run for run in search(condition) if run.info.run_name == wanted]
    if re.fullmatch("[0-9a-f]{6,32}", wanted):
        condition = f"attributes.run_id = '{wanted}'" if len(wanted) == 32 else ""
        by_id = (run for run in search(condition) if run.info.run_id.startswith(wanted))
        runs += [run for run in by_id if run.info.run_name != wanted]
    if not runs:
        raise Refusal("no run")
    if len(runs) > 1:
        found = (f"{run.info.run_id} in {names[run.info.experiment_id]}" for run in runs)
        raise Refusal("several runs", *found)
    return runs[0]


class Artifacts:
    """A run's files. MLflow records their absolute path, which a moved store leaves behind."""

    def __init__(self, client: Any, run: Any, store: Path | None) -> None:
        from mlflow.store.artifact.local_artifact_repo import LocalArtifactRepository

        self.list = partial(client.list_artifacts, run.info.run_id)
        self.download = partial(client.download_artifacts, run.info.run_id)
        self.lost = False
        recorded = store_folder(run.info.artifact_uri)
        if recorded and not recorded.is_dir():
            # The shortest tail is EXPERIMENT/RUN/artifacts.
            tails = (Path(*recorded.parts[start:]) for start in range(1, len(recorded.parts) - 2))
            found = next(
                (store / tail for tail in tails if store and (store / tail).is_dir()), None
            )
            self.lost = found is None
            if found:
                moved = LocalArtifactRepository(str(found.resolve()))
                self.list, self.download = moved.list_artifacts, moved.download_artifacts

    def files(self, folder: str | None = None) -> Iterator[str]:
        listed = self.list(folder)
        # A saved model's folder holds example inputs, not predictions.
        if folder is None or not any(entry.path.endswith("/MLmodel") for entry in listed):
            for entry in listed:
                yield from self.files(entry.path) if entry.is_dir else [entry.path]

    def fetch(self, artifact: str, folder: str) -> str:
        if self.lost:
            raise Refusal("moved", artifact)
        if artifact not in (entry.path for entry in self.list(artifact.rpartition("/")[0] or None)):
            raise Refusal("no artifact", artifact, *self.files())
        return str(self.download(artifact, folder))


def logged_tables(run: Any) -> list[str]:
    logged = json.loads(run.data.tags.get("mlflow.loggedArtifacts", "[]"))
    return [entry["path"] for entry in logged if entry["type"] == "table"]


def plain_predictions(run: Any, files: list[str]) -> str | None:
    """None only where the run has nothing that could be predictions."""
    tables = [file for file in files if re.search(TABLES, file.lower())]
    texts = [file for file in files if re.search(r"\.(json|txt)(\.\w+)?$", file.lower())]
    named = [file for file in tables + texts if re.search(PREDICTIONS, file.lower())]
    logged = [table for table in logged_tables(run) if not re.search(FEATURES, table.lower())]
    plain = sorted({*named, *logged})
    if len(plain) == 1 and not re.search(OTHER_SPLIT, plain[0].lower()):
        return str(plain[0])
    if plain or tables:
        raise Refusal("which artifact", *sorted({*plain, *tables}))
    return None


def fetch(client: Any, request: dict[str, Any], store: Path | None) -> dict[str, Any]:
    """The runs that one entry names, and how many of an experiment's are left out, by cause."""
    if request["run"]:
        found = find_run(client, request["run"], request["experiment"])
        return {"runs": [fetch_run(client, found.info.run_id, request, store)], "left_out": {}}

    def has_predictions(run: Any) -> bool:
        files = [] if request["metrics_only"] else list(Artifacts(client, run, store).files())
        wanted = request["artifact"]
        return wanted in files if wanted else plain_predictions(run, files) is not None

    condition = request["filter"] or ""
    chosen, left_out = experiment_runs(client, request["experiment"], condition, has_predictions)
    if len(chosen) > request["most"]:
        raise Refusal("too many runs", str(len(chosen)))
    runs = []
    for run, name, params in chosen:
        # An experiment's runs need not all have logged predictions.
        lacks = request["artifact"] and not has_predictions(run)
        own = request | ({"artifact": None, "metrics_only": True} if lacks else {})
        own["folder"] = mkdtemp(dir=request["folder"])
        fetched = fetch_run(client, run.info.run_id, own, store)
        runs.append(fetched | {"title": name, "params": params})
    return {"runs": runs, "left_out": left_out}


def fetch_run(client: Any, id: str, request: dict[str, Any], store: Path | None) -> dict[str, Any]:
    run = client.get_run(id)
    artifacts, artifact = Artifacts(client, run, store), request["artifact"]
    if artifact is None and not request["metrics_only"]:
        artifact = plain_predictions(run, list(artifacts.files()))
    # A table that was only guessed at may prove not to hold predictions.
    unsure = not request["artifact"] and not re.search(PREDICTIONS, (artifact or "").lower())
    values = logged_values(client, run)
    return {
        "id": run.info.run_id,
        "status": run.info.status,
        "title": None,
        "started": run.info.start_time,
        "params": run.data.params,
        "curves": values.curves,
        "metrics": values.last if unsure else [],
        "artifact": artifact,
        "unsure": unsure,
        "appended": artifact in logged_tables(run),
        "location": artifact and artifacts.fetch(artifact, request["folder"]),
    }


def record_statuses(statuses: list[int]) -> None:
    """Add each HTTP answer's status to the list, as MLflow's errors leave it out."""
    import requests

    send = requests.Session.send

    def recording(*arguments: Any, **keywords: Any) -> Any:
        response = send(*arguments, **keywords)
        statuses.append(response.status_code)
        return response

    requests.Session.send = recording  # type: ignore[method-assign]


def main() -> None:
    next_job = inbox()
    job = next_job()
    runs: list[dict[str, Any]] = []

    def finish(*refusal: str) -> None:
        Path(job["answer"]).write_text(json.dumps({"runs": runs, "refusal": refusal}))
        os._exit(0)  # Even while another thread still waits for the server.

    failure, statuses = "unreachable", list[int]()
    try:
        record_statuses(statuses)
        store = store_folder(job["uri"])  # This imports MLflow, on no server's time.
        # A database driver, or a server that accepts and never answers, can wait for minutes.
        deadline = threading.Timer(job["seconds"], finish, ("unreachable", "no answer in time"))
        if store is None:
            deadline.start()
        else:
            failure = "unreadable"
        client = connect(job["uri"], Path(job["answer"]).parent)
        deadline.cancel()
        failure = "failed"
        for request in job["requests"]:
            runs.append(fetch(client, request, store))
        finish()
    except Refusal as refusal:
        finish(*refusal.args)
    except ModuleNotFoundError as error:
        finish("no module", error.name or "mlflow")
    except ImportError as error:
        finish("mismatched module", error.name or "mlflow")
    except Exception as error:
        code = str(getattr(error, "error_code", ""))
        if statuses[-1:] == [429] or "too many 429" in str(error):
            finish("too many requests")
        telling = re.fullmatch("[A-Z_]+", code) and code != "INTERNAL_ERROR"
        finish(failure, code if telling else type(error.__context__ or error).__name__)


if __name__ == "__main__":
    main()
