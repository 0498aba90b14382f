"""A commented config for some result files."""

import json
import os
from pathlib import Path
from typing import Any

from reportgen.commands.flags import Request
from reportgen.config.loading import make_config
from reportgen.data import Predictions
from reportgen.errors import ReportgenError
from reportgen.reading.assembly import read_predictions
from reportgen.reading.sources.models import name_models
from reportgen.rendering.formats.markup import text_template
from reportgen.rendering.formats.terminal import new_console, say
from reportgen.tasks.registry import TASKS, vocabulary
from reportgen.words import printable


def _scalar(value: Any) -> str:
    """JSON's strings are YAML's too, and keep any text as text."""
    text = str(value)
    return json.dumps(text, ensure_ascii=not text.isprintable())


def write_starter(request: Request, target: Path) -> None:
    config = make_config(request.config_keys(), vocabulary())
    exists = ReportgenError(f"{target} already exists, and is kept. Choose another name with -o.")
    if os.path.lexists(target):
        raise exists
    models = name_models(config)
    predictions: Predictions | None = None
    try:
        predictions = read_predictions(config, TASKS)
        notes = list(predictions.notes)
    except ReportgenError as error:
        notes = [f"To settle before `reportgen build`: {error}"]
    template = text_template(
        "starter.yaml",
        scalar=_scalar,
        relative=lambda path: Path(os.path.relpath(path, target.parent)).as_posix(),
    )
    task = predictions.task if predictions else config.task
    inferred = predictions.setting.config_keys() if predictions else {}
    possible = [TASKS[task]] if task else TASKS.values()
    text = template.render(
        config=config,
        models=models,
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
