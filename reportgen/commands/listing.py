"""The catalogue of metrics, for a terminal."""

from reportgen.commands.consoles import console
from reportgen.metrics.catalogue import CATALOGUE
from reportgen.metrics.metric import Metric
from reportgen.rendering.formats.terminal import print_table, say
from reportgen.rendering.page import Cell, Row, Table


def task_of(metric: Metric) -> str:
    if metric.uses_scores:
        return "classification, with scores"
    return "regression" if "regression" in metric.tasks else "classification"


def print_metrics() -> None:
    rows = [
        Row([Cell(text) for text in (name, task_of(metric), metric.better, metric.meaning)])
        for name, metric in CATALOGUE.items()
    ]
    out = console()
    print_table(out, Table([Cell(h) for h in ("Name", "Task", "Best", "Meaning")], rows, "", 4))
    per_class = ", ".join(name for name, metric in CATALOGUE.items() if metric.per_class)
    say(out, f"Any f<beta> works. These take _macro, _weighted or _micro: {per_class}.")
