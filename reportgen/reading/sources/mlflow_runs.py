"""The MLflow runs that a config names, fetched by mlflow_worker.py."""

import json
import os
import re
import subprocess
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import UTC, datetime
from importlib.util import find_spec
from pathlib import Path, PurePosixPath
from tempfile import mkdtemp
from typing import Any

from reportgen.config.limits import MOST_MODELS
from reportgen.config.schema import Config, MlflowRun
from reportgen.config.yaml_text import Key
from reportgen.processes import send, worker
from reportgen.reading.columns.column_names import known_names
from reportgen.reading.formats.readers import open_table
from reportgen.reading.sources.mlflow_metrics import named_apart
from reportgen.reading.sources.mlflow_tables import is_about_features
from reportgen.reading.sources.paths import LocalFile
from reportgen.words import counted, did_you_mean, join, quote, quote_all

WORKER = "reportgen.reading.sources.mlflow_worker"
SECONDS_TO_CONNECT = 10
FILTER = "params.kind = 'gbm' AND metrics.val_loss < 1"
FORCED = {
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "DO_NOT_TRACK": "true",
    "MLFLOW_ALLOW_FILE_STORE": "true",
}
# MLflow's own settings retry for about four minutes.
DEFAULTS = {"MLFLOW_HTTP_REQUEST_MAX_RETRIES": "1", "MLFLOW_HTTP_REQUEST_TIMEOUT": "30"}
SECRET_NAME = re.compile(
    r"(password|passwd|secret|credentials?|(api|access|secret|private)[\W_]?key"
    r"|(^|api|access|auth|hf|hub|github)[\W_]?token)$",
    re.IGNORECASE,
)
# Only a password may hold a slash: hf://org/model@main has no login.
LOGIN = re.compile(r"://([^\s/@]*:\S*|[^\s/]*)@")
SECRET_IN_QUERY = re.compile(
    r"((?:[?&;][\w-]*(?:password|pwd|token|secret|key|sig|signature|credential)"
    r"|\b(?:password|pwd))=)[^&;\s]+",
    re.IGNORECASE,
)
INSTALL = (
    "Install the extra from a clone of reportgen, with `pip install '.[mlflow]'`, or from its "
    "git URL, with `pip install 'reportgen[mlflow] @ git+URL'`."
)


@dataclass(frozen=True)
class LoggedRun:
    id: str
    status: str
    params: dict[str, str]
    metrics: dict[str, float]
    predictions: LocalFile | None
    # Its name among the runs of a whole experiment.
    title: str | None = None
    started: str | None = None
    # Each step and value, by the metric's name.
    curves: dict[str, list[list[float]]] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return f"runs:/{self.id}"


def fetch_runs(config: Config, scratch: Path) -> tuple[dict[Key, list[LoggedRun]], list[str]]:
    """By the key of each entry that has `mlflow`; and notes on the runs that were left out."""
    stores: dict[tuple[str, Path], dict[Key, MlflowRun]] = defaultdict(dict)
    for index, entry in enumerate(config.models):
        if entry.mlflow:
            key: Key = ("models", index)
            stores[_store(config, entry.mlflow, (*key, "mlflow"))][key] = entry.mlflow
    fetched, notes = {}, []
    for (uri, folder), wanted in stores.items():
        answer = _ask_worker(uri, folder, list(wanted.values()), scratch)
        if answer["refusal"]:
            failed, run = list(wanted.items())[len(answer["runs"])]
            raise config.mistake((*failed, "mlflow"), _explain(answer["refusal"], run, uri))
        for (key, run), found in zip(wanted.items(), answer["runs"], strict=True):
            fetched[key] = [_logged_run(config, each) for each in found["runs"]]
            experiment, counts = f"the experiment {quote(run.experiment)}", found["left_out"]
            causes = join((f"{count:,} {cause}" for cause, count in counts.items()), most=5)
            if not found["runs"]:
                which = f": {causes}" if counts else " that passes `filter`" * bool(run.filter)
                raise config.mistake((*key, "mlflow"), f"There is no run in {experiment}{which}.")
            if counts:
                runs = counted(sum(counts.values()), "run")
                notes.append(f"Left out of {experiment}: {runs} ({causes}).")
    return fetched, notes


def _store(config: Config, run: MlflowRun, key: Key) -> tuple[str, Path]:
    """Its address, and the folder that a path in it is relative to."""
    if find_spec("mlflow") is None:
        raise config.mistake(key, f"`mlflow` needs MLflow, which is not installed. {INSTALL}")
    if run.uri:
        return run.uri, config.folder
    if uri := os.environ.get("MLFLOW_TRACKING_URI"):
        return uri, Path()
    raise config.mistake(
        key, "Say where the run is: give `uri`, as in sqlite:///mlflow.db, or MLFLOW_TRACKING_URI."
    )


def _ask_worker(uri: str, folder: Path, runs: list[MlflowRun], scratch: Path) -> Any:
    answer = Path(mkdtemp(dir=scratch), "answer.json")
    requests = [
        run.model_dump(exclude={"uri"})
        | {"artifact": run.artifact and str(PurePosixPath(run.artifact))}
        | {"folder": mkdtemp(dir=scratch), "most": MOST_MODELS}
        for run in runs
    ]
    job = {"uri": uri, "requests": requests, "answer": str(answer), "seconds": SECONDS_TO_CONNECT}
    with worker(
        WORKER,
        cwd=folder,
        env=DEFAULTS | dict(os.environ) | FORCED | {"MLFLOW_TRACKING_URI": uri},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    ) as process:
        send(process, job)
        status = process.wait()
    if status:
        return {"runs": [], "refusal": ["failed", f"exit status {status}"]}
    return json.loads(answer.read_bytes())


def _logged_run(config: Config, run: dict[str, Any]) -> LoggedRun:
    name = f"runs:/{run['id']}/{run['artifact']}"
    file = LocalFile(Path(run["location"]), name, run["appended"]) if run["artifact"] else None
    if file and run["unsure"]:
        known = known_names(config.columns.names())
        if is_about_features(open_table(file.location, name, config.encoding, known), known):
            file = None
    params = {key: _without_credentials(key, text) for key, text in sorted(run["params"].items())}
    started = run["started"] and datetime.fromtimestamp(run["started"] / 1000, UTC).isoformat()
    logged = params, named_apart(run["metrics"]), file, run["title"], started or None, run["curves"]
    return LoggedRun(run["id"], run["status"], *logged)


def _without_credentials(name: str, value: str) -> str:
    """Training scripts log their arguments, with logins and signed addresses among them."""
    return "…" if SECRET_NAME.search(name) else SECRET_IN_QUERY.sub("\\1…", LOGIN.sub("://", value))


def public_address(uri: str) -> str:
    """Without user, password or query, even where their special characters were not escaped."""
    found = re.fullmatch(r"([\w+]+://)?(.*)", uri, re.DOTALL)
    assert found
    scheme, rest = found[1] or "", found[2]
    login, _, place = rest.rpartition("@")
    if re.search("[?#;]", login):
        return f"{scheme}…"
    is_path = not scheme or place.startswith("/")
    return scheme + re.split("[?#;]" if is_path else "[/?#;]", place)[0]


def _explain(refusal: list[str], wanted: MlflowRun, uri: str) -> str:
    kind, *names = refusal
    store, run = quote(public_address(uri)), quote(wanted.run or f"{wanted.experiment}/…")
    match kind:
        case "no module":
            ours = names[0].partition(".")[0] in ("mlflow", "sqlalchemy", "alembic")
            remedy = INSTALL if ours else "Install it."
            return f"To read from {store}, MLflow needs the module {quote(names[0])}. {remedy}"
        case "mismatched module":
            return (
                f"The MLflow that is installed does not work with the installed {quote(names[0])}. "
                "Upgrade MLflow, or install the version of that module which it was made for."
            )
        case "no store":
            base = "the config" if wanted.uri else "the current folder"
            return (
                f"There is no MLflow store at {store}. A path is relative to {base}; a SQLite "
                "file is written sqlite:///mlflow.db, and a server http://host:5000."
            )
        case "other version":
            return (
                f"The store at {store} is of another MLflow version than the {names[0]} that is "
                "installed, and reading never migrates it. Install the version that wrote it, or "
                "read it through its tracking server."
            )
        case "unreadable":
            return (
                f"Cannot read the MLflow store at {store} ({names[0]}). Check that it is whole, "
                "that you may read it, and that nothing holds it locked."
            )
        case "too many requests":
            return (
                f"MLflow at {store} is limiting requests (HTTP 429). Try again later, or let it "
                "wait longer with MLFLOW_HTTP_REQUEST_MAX_RETRIES=5."
            )
        case "moved":
            return (
                f"The run {run} has lost its artifact {quote(names[0])}: the folder that {store} "
                "records for it is not on this machine. If the store was moved, put its artifacts "
                "beside it; or set `metrics_only: true`."
            )
        case "unreachable":
            return (
                f"Cannot read from MLflow at {store} ({names[0]}). Check the address and the "
                "credentials, and that the server is running."
            )
        case "no experiment":
            hint = did_you_mean(str(wanted.experiment), names)
            return f"{store} has no experiment {quote(wanted.experiment)}. {hint}"
        case "bad filter":
            return f"MLflow cannot read the `filter`. Write it as in {FILTER}."
        case "too many runs":
            return (
                f"{int(names[0]):,} runs are more than the limit of {MOST_MODELS:,}. Pick some "
                f"with `filter`, as in {FILTER}."
            )
        case "no run":
            within = f" in the experiment {quote(wanted.experiment)}" if wanted.experiment else ""
            return f"{store} has no run {run}{within}. Check its name or id. Was it deleted?"
        case "several runs":
            return (
                f"{len(names)} runs match {run}: {join(map(quote, names))}. Give the id as `run`, "
                "or add `experiment`."
            )
        case "no artifact":
            artifact, *others = names
            hint = did_you_mean(artifact, others) if others else "It has none here."
            return f"The run {run} has no artifact {quote(artifact)}. {hint}"
        case "which artifact":
            return (
                f"The run {run} has {quote_all(names)}. Name its test predictions with `artifact` "
                "or, if it has none, set `metrics_only: true`."
            )
    return (
        f"MLflow could not fetch the run {run} from {store} ({names[0]}). Check that you may read "
        "the run and its artifacts."
    )
