"""An MLflow run's metric values. This belongs in the worker's process, with its client."""

from collections import Counter
from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any, NamedTuple

Histories = dict[str, list[Any]]


class LoggedValues(NamedTuple):
    last: list[dict[str, Any]]
    # Each step and value, by the metric's name.
    curves: dict[str, list[tuple[int, float]]]


def logged_values(client: Any, run: Any) -> LoggedValues:
    histories = {key: client.get_metric_history(run.info.run_id, key) for key in run.data.metrics}
    last = _last_values(client, run, histories)
    return LoggedValues(last, _curves(histories, last))


def _curves(histories: Histories, last: list[dict[str, Any]]) -> dict[str, list[tuple[int, float]]]:
    """A history in which several datasets or models have a value at one step is no curve."""
    owners = Counter(value["key"] for value in last)
    return {
        key: [(m.step, m.value) for m in sorted(history, key=lambda m: (m.timestamp, m.step))]
        for key, history in sorted(histories.items())
        if len(history) > 1 and (owners[key] == 1 or len({m.step for m in history}) == len(history))
    }


def _last_values(client: Any, run: Any, histories: Histories) -> list[dict[str, Any]]:
    """The last value of each metric, for each dataset and logged model."""
    contexts = {
        (used.dataset.name, used.dataset.digest): tag.value
        for used in run.inputs.dataset_inputs
        for tag in used.tags
        if tag.key == "mlflow.data.context"
    }
    of_models = list(_model_metrics(client, run))
    last: dict[Any, tuple[str | None, Any]] = {}
    for model, metric in sorted(of_models, key=lambda pair: (pair[1].step, pair[1].timestamp)):
        last[metric.key, metric.model_id, metric.dataset_name, metric.dataset_digest] = (
            model,
            metric,
        )
    values = list(last.values())
    datasets, attributed = len(run.inputs.dataset_inputs), {m.key for _, m in of_models}
    for key, value in run.data.metrics.items():
        history = histories[key] if datasets > 1 else []
        last_step = max((metric.step for metric in history), default=0)
        known = {(m.timestamp, m.value) for _, m in of_models if m.key == key}
        final = [m for m in history if m.step == last_step and (m.timestamp, m.value) not in known]
        # Without a model, a database keeps no dataset: only that one step has a value for each.
        if final and (len(final) <= datasets or key in attributed):
            values += [(None, metric) for metric in final[-datasets:]]
        elif key not in attributed:
            values.append((None, SimpleNamespace(key=key, value=value)))
    return [_described(model, metric, contexts) for model, metric in values]


def _model_metrics(client: Any, run: Any) -> Iterator[tuple[str, Any]]:
    """Each with its model's name. MLflow 2 has no logged models."""
    from mlflow.exceptions import MlflowException

    models = [
        *getattr(run.inputs, "model_inputs", ()),
        *getattr(getattr(run, "outputs", None), "model_outputs", ()),
    ]
    for model_id in dict.fromkeys(model.model_id for model in models):
        try:
            model = client.get_logged_model(model_id)
        except MlflowException as error:
            if error.error_code != "RESOURCE_DOES_NOT_EXIST":
                raise
            continue
        yield from ((model.name, m) for m in model.metrics or () if m.run_id == run.info.run_id)


def _described(model: str | None, metric: Any, contexts: dict[Any, str]) -> dict[str, Any]:
    dataset, digest = (getattr(metric, name, None) for name in ("dataset_name", "dataset_digest"))
    where = {"dataset": dataset, "digest": digest, "context": contexts.get((dataset, digest))}
    return {"key": metric.key, "value": metric.value, "model": model} | where
