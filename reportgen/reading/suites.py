"""Entries that are logs of lm-evaluation-harness or Inspect, as a model for each run."""

from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from reportgen.config.columns import Columns
from reportgen.reading.formats.suites import inspect_ai, lm_eval, tables
from reportgen.reading.formats.suites.log import Log
from reportgen.reading.loader import Loader
from reportgen.reading.sources.models import ModelSource, check_names_differ
from reportgen.reading.sources.paths import LocalFile
from reportgen.reading.table import unreadable
from reportgen.reading.test_sets.patterns import is_pattern
from reportgen.words import counted


@dataclass(eq=False)
class _Run:
    """One model's logs, with one for each task."""

    source: ModelSource
    logs: list[Log] = field(default_factory=list)

    def is_like(self, source: ModelSource, log: Log) -> bool:
        first = self.logs[0]
        alike = log.model == first.model and log.files[0].parent == first.files[0].parent
        return alike and source.entry.name == self.source.entry.name


def with_suites(loader: Loader, listed: list[ModelSource]) -> tuple[Loader, list[ModelSource]]:
    """The loader's config gains the keys that the logs imply."""
    config, seen = loader.config, set[tuple[Path, str | None]]()
    found = {
        model: {part: _logs_in(loader, model, file, seen) for part, file in model.sources.items()}
        for model in listed
    }
    found = {
        m: parts for m, parts in found.items() if any(own is not None for own in parts.values())
    }
    if not found:
        return loader, listed
    logs = [log for parts in found.values() for own in parts.values() for log in own or ()]
    layout = tables.Layout.of(logs)
    named = {*config.slice_columns, *config.columns.names(), *(config.where or ())}
    wanted = None if config.find_slices else named
    runs = _runs({m: parts[m.name] or [] for m, parts in found.items() if m.entry.file is not None})
    names, models = _names(runs), []
    for model in listed:
        if model not in found:
            models.append(model)
        elif model.entry.file is None:  # Each file is a seed or a fold.
            for part in (p for p, own in found[model].items() if own and _repeats_a_task(own)):
                problem = f"{part} holds several runs of one task. Keep one in each folder."
                raise config.mistake(model.files_key, problem)
            parts = {
                p: tables.table_of(p, own, layout, wanted) for p, own in found[model].items() if own
            }
            models.append(replace(model, sources=parts))
        for run in (run for run in runs if run.source is model):
            table = tables.table_of(names[run], run.logs, layout, wanted)
            entry = model.entry.model_copy(update={"file": table})
            models.append(replace(model, name=names[run], entry=entry, sources={names[run]: table}))
    check_names_differ(config, models)
    if differing := tables.differing_prompts(logs):
        loader.note(f"The models were given different prompts for {counted(differing, 'item')}.")
    several = len({log.task for log in logs}) > 1
    columns = Columns(
        id=tables.ID,
        value=layout.values,
        repeat=tables.ATTEMPT,
        test_set=tables.TASK if several else None,
    )
    keys: dict[str, Any] = {"missing": "drop", "lower_is_better": layout.lower_is_better}
    keys = {key: value for key, value in keys.items() if key not in config.model_fields_set}
    return loader.implying(keys | {"columns": config.columns.over(columns)}), models


def _logs_in(
    loader: Loader, model: ModelSource, source: Any, seen: set[tuple[Path, str | None]]
) -> list[Log] | None:
    """None for any other file. A glob may name a run's results beside its samples."""
    if not isinstance(source, Path) or is_pattern(source):
        return None
    file = loader.inputs.file(source, model.files_key, model.revision)
    try:
        readers = dict.fromkeys(lm_eval.samples_at(file.location, file.name), lm_eval.read_samples)
        readers |= dict.fromkeys(inspect_ai.logs_at(file.location), inspect_ai.read_log)
    except OSError as error:
        raise unreadable(file.name, error) from None
    if not readers:
        return None
    folder = file.location if file.location.is_dir() else file.location.parent

    def name_of(path: Path) -> str:
        above = source if file.location.is_dir() else source.parent
        return file.name if path == file.location else str(above / path.relative_to(folder))

    new = [path for path in sorted(readers) if (path.resolve(), model.entry.name) not in seen]
    seen |= {(path.resolve(), model.entry.name) for path in new}
    logs = sorted((readers[path](path, name_of(path)) for path in new), key=lambda log: log.time)
    for path in (path for log in logs for path in log.files):
        loader.inputs.list_file(LocalFile(path, name_of(path)))
    return logs


def _runs(found: dict[ModelSource, list[Log]]) -> list[_Run]:
    """Logs of one moment stay together, and join the model's last run unless they repeat it."""
    runs: list[_Run] = []
    moments: dict[Any, tuple[ModelSource, list[Log]]] = {}
    for source, logs in found.items():
        for log in logs:
            key = log.time or log.files, log.model, log.files[0].parent, source.entry.name
            moments.setdefault(key, (source, []))[1].append(log)
    for source, logs in moments.values():
        for together in [[log] for log in logs] if _repeats_a_task(logs) else [logs]:
            run = next((run for run in reversed(runs) if run.is_like(source, logs[0])), None)
            if run is None or _repeats_a_task([*run.logs, *together]):
                runs.append(run := _Run(source))
            run.logs += together
    return runs


def _repeats_a_task(logs: list[Log]) -> bool:
    return len({log.task for log in logs}) < len(logs)


def _names(runs: list[_Run]) -> dict[_Run, str]:
    """The model's own; or, where runs share it, their folder's or their time."""
    siblings = Counter(run.source for run in runs)

    def choices(run: _Run) -> list[str]:
        first, given = run.logs[0], run.source.entry.name
        own = first.model if given is None else f"{given}/{first.model}"
        own = given if given and siblings[run.source] == 1 else own
        folder = first.files[0].resolve().parent.name
        by_entry = [run.source.name] * (len(run.source.name) < 40 and siblings[run.source] == 1)
        return [
            own,
            *(by_entry or [folder]),
            f"{own} {first.time[:19]}",
            f"{own} {runs.index(run) + 1}",
        ]

    each = {run: choices(run) for run in runs}
    names = {}
    for run, own in each.items():
        rivals = [other for r, other in each.items() if r is not run and other[0] == own[0]]
        names[run] = next(n for at, n in enumerate(own) if all(n != other[at] for other in rivals))
    return names
