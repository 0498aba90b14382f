"""A script that fetches MLflow runs: a request on standard input, an answer in a file.

MLflow is steered by environment variables, and its logs and errors quote addresses with their
passwords. In a process of its own, neither reaches the user. No text of MLflow's is passed on.
"""

import json
import os
import re
import sys
import threading
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

DATABASES = re.compile(r"(sqlite|postgresql|mysql|mssql)(\+\w+)?:")
TABLES = r"\.(csv|tsv|parquet|pq|feather|arrow|jsonl|ndjson|npy|xlsx?|ods)(\.(gz|bz2|xz|zst|zip))?$"
PREDICTIONS = r"(?<![a-z])pred(s|icted|ictions?)?(?![a-z])"
OTHER_SPLIT = r"(?<![a-z])(train|val|dev(?![a-z]))"


class Refusal(Exception):
    """Its arguments are a kind that mlflow_runs.py has words for, and the names to list."""


def pages(search: Callable[..., Any]) -> Iterator[Any]:
    page = search()
    yield from page
    while page.token:
        page = search(page_token=page.token)
        yield from page


def check_database(uri: str) -> None:
    """MLflow would retry for minutes, fill an empty database, and migrate an old one."""
    import sqlalchemy
    from mlflow.exceptions import MlflowException
    from mlflow.store.db.utils import _verify_schema

    url = sqlalchemy.make_url(uri)
    if url.get_backend_name() == "sqlite" and not os.path.isfile(url.database or ""):
        raise Refusal("no store")
    engine = sqlalchemy.create_engine(url)
    if not sqlalchemy.inspect(engine).has_table("runs"):
        raise Refusal("no store")
    try:
        _verify_schema(engine)
    except MlflowException:
        raise Refusal("other version") from None


def connect(uri: str) -> Any:
    from mlflow import MlflowClient
    from mlflow.utils.file_utils import local_file_uri_to_path
    from mlflow.utils.uri import is_local_uri

    if DATABASES.match(uri):
        check_database(uri)
    elif is_local_uri(uri) and not any(Path(local_file_uri_to_path(uri)).glob("*/meta.yaml")):
        raise Refusal("no store")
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


def artifacts(client: Any, run_id: str, folder: str | None = None) -> Iterator[str]:
    listed = client.list_artifacts(run_id, folder)
    # A saved model's folder holds example inputs, not predictions.
    if folder is None or not any(entry.path.endswith("/MLmodel") for entry in listed):
        for entry in listed:
            yield from artifacts(client, run_id, entry.path) if entry.is_dir else [entry.path]


def plain_predictions(client: Any, run: Any) -> str | None:
    """None only where the run has nothing that could be predictions."""
    logged = json.loads(run.data.tags.get("mlflow.loggedArtifacts", "[]"))
    logged_tables = [entry["path"] for entry in logged if entry["type"] == "table"]
    files = list(artifacts(client, run.info.run_id))
    tables = [file for file in files if re.search(TABLES, file.lower())]
    texts = [file for file in files if re.search(r"\.(json|txt)(\.\w+)?$", file.lower())]
    named = [file for file in tables + texts if re.search(PREDICTIONS, file.lower())]
    plain = sorted({*named, *logged_tables})
    if len(plain) == 1 and not re.search(OTHER_SPLIT, plain[0].lower()):
        return str(plain[0])
    if plain or tables:
        raise Refusal("which artifact", *sorted({*plain, *tables}))
    return None


def download(client: Any, run_id: str, artifact: str, folder: str) -> str:
    listed = client.list_artifacts(run_id, artifact.rpartition("/")[0] or None)
    if artifact not in (entry.path for entry in listed):
        raise Refusal("no artifact", *artifacts(client, run_id))
    return str(client.download_artifacts(run_id, artifact, folder))


def fetch(client: Any, request: dict[str, Any]) -> dict[str, Any]:
    run = find_run(client, request["run"], request["experiment"])
    run_id, artifact = run.info.run_id, request["artifact"]
    if artifact is None and not request["metrics_only"]:
        artifact = plain_predictions(client, run)
    return {
        "id": run_id,
        "status": run.info.status,
        "params": run.data.params,
        "metrics": run.data.metrics,
        "artifact": artifact,
        "location": artifact and download(client, run_id, artifact, request["folder"]),
    }


def main() -> None:
    job = json.load(sys.stdin)
    runs: list[dict[str, Any]] = []

    def finish(*refusal: str) -> None:
        Path(job["answer"]).write_text(json.dumps({"runs": runs, "refusal": refusal}))
        os._exit(0)  # Even while another thread still waits for the server.

    failure = "unreachable"
    try:
        import mlflow  # noqa: F401 (the time that this takes is not the server's)

        # A database driver, or a server that accepts and never answers, can wait for minutes.
        deadline = threading.Timer(job["seconds"], finish, ("unreachable", "no answer in time"))
        deadline.start()
        client = connect(job["uri"])
        deadline.cancel()
        failure = "failed"
        for request in job["requests"]:
            runs.append(fetch(client, request))
        finish()
    except Refusal as refusal:
        finish(*refusal.args)
    except ModuleNotFoundError as error:
        finish("no module", error.name or "mlflow")
    except Exception as error:
        code = str(getattr(error, "error_code", ""))
        telling = re.fullmatch("[A-Z_]+", code) and code != "INTERNAL_ERROR"
        finish(failure, code if telling else type(error.__context__ or error).__name__)


if __name__ == "__main__":
    main()
