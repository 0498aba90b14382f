"""What a model's entry gives besides rows: reported figures, parameters, measures and a log."""

import math
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from reportgen.config.schema import Config
from reportgen.data import Model
from reportgen.data.training_log import TrainingLog
from reportgen.errors import ReportgenError
from reportgen.metrics.catalogue import Catalogue
from reportgen.metrics.unnamed import LOSS
from reportgen.reading.formats.metrics_file import flatten, read_map
from reportgen.reading.loader import Loader
from reportgen.reading.logs.curves import training_log
from reportgen.reading.logs.figures import figures_of
from reportgen.reading.logs.files import is_log
from reportgen.reading.reported.figures import Reported
from reportgen.reading.reported.files import (
    logged_figures,
    read_reported,
    read_runs,
    reported_if_any,
)
from reportgen.reading.sources.mlflow_runs import LoggedRun
from reportgen.reading.sources.models import ModelSource
from reportgen.words import quote, quote_all

LAST_LOGGED = "An MLflow run’s figures are the last that it logged, which may not be its best."


def reported_figures(loader: Loader, model: ModelSource) -> list[Reported]:
    """Those of each model that the entry reports, if it has no predictions."""
    config, key = model.own_config(loader.config), model.entry.source_key
    if model.name in loader.figures:
        return loader.figures[model.name]
    if (run := model.logged) and not run.predictions:
        return [_of_logged_run(loader, model, run)]
    if key == "log":
        return [figures_of(log, loader.metrics) for log in loader.logs(model, key)]
    if read := {"metrics_file": read_reported, "table": read_runs}.get(key):
        loader.inputs.list_file(file := loader.file(model, key), of_figures=True)
        return read(file.location, file.name, config, loader.metrics)
    of_rows = config.columns.are_of_rows or not loader.parser.needs_actual or config.scheduler
    if of_rows or loader.select or not isinstance(model.entry.file, Path):
        return []
    file = loader.file(model, "file")
    may_be_log = config.truth is None and not config.where
    if may_be_log and is_log(file.location, file.name, config.encoding):
        return [figures_of(log, loader.metrics) for log in loader.logs(model, "file")]
    if found := reported_if_any(file.location, file.name, config, loader.metrics):
        loader.inputs.list_file(file, of_figures=True)
    return found or []


def _of_logged_run(loader: Loader, model: ModelSource, run: LoggedRun) -> Reported:
    """Among a whole experiment, a run may have only a loss, or only training figures."""
    if not run.metrics:
        raise loader.config.mistake(
            (*model.key, "mlflow"),
            f"{run.name} has neither predictions nor metrics. Log them, or name another.",
        )
    if log := _log_of(loader, model):
        loader.note(LAST_LOGGED)
    try:
        return logged_figures(run.metrics, run.name, loader.metrics)
    except ReportgenError as error:
        if run.title is None and not log:
            raise
        with suppress(ReportgenError):
            return logged_figures(run.metrics, run.name, Catalogue.of("", [LOSS]))
        return Reported(None, notes=(str(error),))


def read_model(loader: Loader, source: ModelSource) -> Model:
    """With its parameters and any reported figures, and no runs yet."""
    reported, logged = source.reported or Reported(None), source.logged
    params = reported.params | (logged.params if logged else {}) | _map(loader, source, "params")
    measures = reported.measures | _map(loader, source, "measures")
    return Model(
        source.name,
        source.entry,
        params,
        reported.figures,
        measures=_as_measures(loader.config, source, measures),
        reported_classes=reported.classes,
        key=source.key,
        reported_folds=reported.folds,
        date=source.entry.date or reported.date or (logged.started if logged else None),
        log=reported.log or _log_of(loader, source),
        index=reported.index,
        maximised=reported.maximised,
    )


def _map(loader: Loader, model: ModelSource, key: str) -> dict[str, str]:
    """A map that the entry holds, or names the file of."""
    given = getattr(model.entry, key)
    if not isinstance(given, Path):
        return flatten(given or {})
    loader.inputs.list_file(file := loader.file(model, key))
    return read_map(file.location, file.name)


def _as_measures(config: Config, model: ModelSource, given: Mapping[str, str]) -> dict[str, float]:
    """A blank one is left out, as not measured."""
    measures = {}
    for name, text in given.items():
        if text in ("", "null"):
            continue
        try:
            measures[name] = float(text)
        except ValueError:
            measures[name] = math.nan
        if not math.isfinite(measures[name]):
            raise config.mistake(
                (*model.key, "measures", name),
                f"The measure {quote(name)} of {model.name} is {quote(text)}, not a number. Put "
                "the unit in the name, as in `latency_ms: 58`, and any text under `params`.",
            )
    return measures


def _log_of(loader: Loader, model: ModelSource) -> TrainingLog | None:
    """Of a log with several runs, the one that has the model's name."""
    if model.entry.log is None:
        if not (run := model.logged):
            return None
        log = training_log(run.name, None, "step", run.curves, loader.metrics)
        return log if log.quantities else None
    logs = loader.logs(model, "log")
    own = next((log for log in logs if log.run in (None, model.name)), None)
    if own is None:
        runs = quote_all(log.run or "" for log in logs)
        problem = f"The log has the runs {runs}. Give the model the `name` of one."
        raise loader.config.mistake((*model.key, "log"), problem)
    loader.note(*own.notes)
    return own
