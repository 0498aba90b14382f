"""A commented config for some result files."""

import json
import os
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from reportgen.commands.credentials import LEFT_OUT
from reportgen.commands.flags import Request
from reportgen.commands.ordering import as_counted
from reportgen.config.address import is_url
from reportgen.config.fields import expand_home
from reportgen.config.loading import make_config
from reportgen.config.schema import Config
from reportgen.data import Predictions
from reportgen.errors import ReportgenError, as_yaml
from reportgen.pipeline.run import read_in_memory
from reportgen.reading.sources.models import name_models
from reportgen.reading.test_sets.reader import ONLY
from reportgen.rendering.formats.markup import text_template
from reportgen.rendering.formats.terminal import new_console, say
from reportgen.tasks.registry import TASKS, vocabulary
from reportgen.words import printable, quote_all

Keys = dict[str, Any]
# The keys that the template has a place for. Any others follow them.
PLACED = ("models", "task", "context", "positive", "truth", "columns")
# A command's paths are relative to the current folder, and a config's to its own.
PATH_KEYS = ("file", "metrics_file", "log", "output", "templates")
NOT_READ = "With `scheduler` the files are first read by `reportgen build`, so nothing is inferred."


def _scalar(value: Any) -> str:
    """JSON's strings are YAML's too, and keep any text as text."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{as_yaml(k)}: {_scalar(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(_scalar, value))}]"
    if isinstance(value, bool):
        return json.dumps(value)
    text = str(value)
    return json.dumps(text, ensure_ascii=not text.isprintable())


def _relative(folder: Path, source: object) -> str:
    text = str(source)
    return text if is_url(text) else Path(os.path.relpath(expand_home(text), folder)).as_posix()


def _as_listed(config: Config) -> list[Keys]:
    return [{"name": model.name, "file": model.entry.file} for model in name_models(config)]


def _as_read(predictions: Predictions) -> list[Keys]:
    """An entry for each model with predictions, and for each file of figures."""
    files = Counter(model.entry.metrics_file for model in predictions.models)
    entries: list[Keys] = []
    for model in predictions.models:
        entry = model.entry
        if entry.source_key == "log":
            entries += [{"log": entry.log}] * ({"log": entry.log} not in entries)
        elif entry.metrics_file is None:
            columns = entry.columns.model_dump(exclude_none=True)
            own = {"file": entry.file, "where": dict(entry.where or {}), "columns": columns}
            entries.append({"name": model.name, **own})
        elif files[entry.metrics_file] == 1:
            entries.append({"name": model.name, "metrics_file": entry.metrics_file})
        elif (several := {"metrics_file": entry.metrics_file}) not in entries:
            entries.append(several)
    return entries


def _move_shared(key: str, entries: list[Keys], shared: Keys) -> Keys:
    """What all the models say alike under a key is said once, and taken out of each."""
    maps = [entry[key] for entry in entries if key in entry]
    for name in dict.fromkeys(name for own in maps for name in own):
        if all(own.get(name) == maps[0].get(name) for own in maps):
            shared = shared | {name: maps[0][name]}
            for own in maps:
                del own[name]
        elif all(name in own for own in maps) or key == "columns":
            shared = {other: value for other, value in shared.items() if other != name}
    return shared


def _with_inferred(stated: Keys, entries: list[Keys], implied: Mapping[str, Any]) -> Keys:
    keys = stated | {"ignore": implied.get("ignore") or stated.get("ignore")}
    for key in ("columns", "where"):
        keys[key] = _move_shared(key, entries, implied.get(key, {}) | stated.get(key, {}))
    return keys


def _read(config: Config) -> tuple[dict[str, Predictions], list[str]]:
    """The test sets, or else a note on why they were not read."""
    if config.scheduler:
        return {}, [NOT_READ]
    try:
        return read_in_memory(config), []
    except ReportgenError as error:
        return {}, [f"To settle before `reportgen build`: {error}"]


def write_starter(request: Request, target: Path) -> None:
    exists = ReportgenError(f"{target} already exists, and is kept. Choose another name with -o.")
    if os.path.lexists(target):
        raise exists
    # A config gets committed, so it must hold no credentials.
    public = request.public()
    on_credentials = [LEFT_OUT] * (public != request)
    listed, request = public.files, replace(public, files=as_counted(public.files))
    keys = request.config_keys()
    config = make_config(keys, vocabulary())
    entries = _as_listed(config)
    test_sets, notes = _read(config)
    if predictions := next(iter(test_sets.values()), None):
        notes = list(predictions.notes)
        if list(test_sets) == [ONLY] and TASKS[predictions.task].parser.needs_actual:
            entries = _as_read(predictions)
            keys = _with_inferred(keys, entries, predictions.implied)
        else:
            # What was inferred of one test set or log need not hold of the others.
            entries = [{"file": file} for file in request.files]
            if len(test_sets) > 1:
                notes = [f"The test sets are {quote_all(test_sets)}."]
    notes += ["The files are listed in the order of their numbers."] * (listed != request.files)
    notes += on_credentials
    relative = partial(_relative, target.parent)
    template = text_template("starter.yaml", scalar=_scalar, relative=relative)
    task = predictions.task if predictions else config.task
    has_rows = any("file" in entry for entry in entries)
    inferred = predictions.setting.config_keys() if predictions and has_rows else {}
    possible = [TASKS[task]] if task else TASKS.values()
    text = template.render(
        config=config,
        models=entries,
        columns={
            role: names[0] if isinstance(names, list) and len(names) == 1 else names
            for role, names in keys.get("columns", {}).items()
        },
        others={key: value for key, value in keys.items() if value and key not in PLACED},
        path_keys=PATH_KEYS,
        task=task,
        keys={key for candidate in possible for key in candidate.keys},
        positive=inferred.get("positive", config.positive),
        notes=list(map(printable, notes)),
    )
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with target.open("x", encoding="utf-8") as stream:
            stream.write(text)
    except FileExistsError:
        raise exists from None
    except OSError as error:
        raise ReportgenError(f"Cannot write {target}: {error.strerror}.") from None
    for note in notes:
        say(new_console(stderr=predictions is None), note)
    say(new_console(), f"Wrote {target}")
