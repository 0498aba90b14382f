"""The runs of a whole MLflow experiment. This belongs in the worker's process, with its client."""

from collections import Counter
from collections.abc import Callable
from functools import cache, partial
from typing import Any, NamedTuple

from reportgen.reading.sources.mlflow_client import Refusal, pages

PARENT = "mlflow.parentRunId"
RUNS_IN_A_PAGE = 200
# MLflow's ViewType.ALL, which has the deleted runs too.
ALL_RUNS = 3
NOT_FINISHED = {"FAILED": "failed", "KILLED": "failed"}


class ChosenRun(NamedTuple):
    run: Any
    # No two runs share it.
    name: str
    # Its own, over those of the runs that it is nested in.
    params: dict[str, str]


def experiment_runs(
    client: Any, experiment: str, condition: str, has_predictions: Callable[[Any], bool]
) -> tuple[list[ChosenRun], Counter[str]]:
    """Those that pass the filter, oldest first; and how many more do, but are left out, by cause.

    The causes are `deleted`, `failed`, `unfinished`, `empty` and `parent`. A parent only sums up
    the runs in it, unless it has predictions of its own.
    """
    ids = {found.name: found.experiment_id for found in pages(client.search_experiments)}
    if experiment not in ids:
        raise Refusal("no experiment", *ids)
    search = partial(client.search_runs, [ids[experiment]], condition, ALL_RUNS, RUNS_IN_A_PAGE)
    # A run that starts meanwhile shifts the pages, and one then comes twice.
    found = {run.info.run_id: run for run in _filtered(search, condition)}
    runs = sorted(found.values(), key=lambda run: (run.info.start_time or 0, run.info.run_id))

    causes = {run.info.run_id: _why_left_out(run, has_predictions) for run in runs}
    parents = {run.data.tags.get(PARENT) for run in runs if not causes[run.info.run_id]}
    for run_id in parents & causes.keys():
        if causes[run_id] in (None, "empty") and not has_predictions(found[run_id]):
            causes[run_id] = "parent"
    kept = [run for run in runs if not causes[run.info.run_id]]

    @cache
    def params(run_id: str | None) -> dict[str, str]:
        run = run_id and (found.get(run_id) or _run_if_any(client, run_id))
        return params(run.data.tags.get(PARENT)) | run.data.params if run else {}

    names = Counter(run.info.run_name for run in kept)
    chosen = [ChosenRun(run, _name(run, names), params(run.info.run_id)) for run in kept]
    return chosen, Counter(filter(None, causes.values()))


def _filtered(search: Callable[..., Any], condition: str) -> list[Any]:
    from mlflow.exceptions import MlflowException

    try:
        return list(pages(search))
    except MlflowException as error:
        if condition and error.error_code == "INVALID_PARAMETER_VALUE":
            raise Refusal("bad filter") from None
        raise


def _why_left_out(run: Any, has_predictions: Callable[[Any], bool]) -> str | None:
    if run.info.lifecycle_stage == "deleted":
        return "deleted"
    if run.info.status != "FINISHED":
        return NOT_FINISHED.get(run.info.status, "unfinished")
    return None if run.data.metrics or has_predictions(run) else "empty"


def _run_if_any(client: Any, run_id: str) -> Any:
    from mlflow.exceptions import MlflowException

    try:
        return client.get_run(run_id)
    except MlflowException as error:
        if error.error_code != "RESOURCE_DOES_NOT_EXIST":
            raise
    return None


def _name(run: Any, names: Counter[str]) -> str:
    name, short_id = run.info.run_name, run.info.run_id[:8]
    return str(short_id if not name else name if names[name] == 1 else f"{name} ({short_id})")
