"""The catalogue of metrics, for a terminal."""

from reportgen.metrics.metric import Metric
from reportgen.rendering.cells import words
from reportgen.rendering.formats.terminal import new_console, print_table, say
from reportgen.rendering.page import Row, Table
from reportgen.tasks.registry import TASKS


def metrics_by_heading() -> list[tuple[str, Metric]]:
    """Each metric once, under the kind of result that it is for."""
    headed = (
        (task.metrics.title + ", with scores" * metric.uses_scores, metric)
        for task in TASKS.values()
        for metric in task.metrics.by_name.values()
    )
    return list(dict.fromkeys(headed))


def print_metrics() -> None:
    listed = metrics_by_heading()
    rows = [Row(words(m.name, heading, m.better, m.meaning)) for heading, m in listed]
    out = new_console()
    print_table(out, Table(words("Name", "Task", "Best", "Meaning"), rows, "", 4))
    per_class = ", ".join(dict.fromkeys(m.name for _, m in listed if m.per_class))
    say(out, "A ranking metric takes any @k. With scores of items, each column is a metric.")
    say(out, "Coverage and width take any level that a forecast’s quantiles allow: coverage@95.")
    say(out, "Any f<beta> or top<k>_accuracy works.")
    say(
        out,
        f"These take _macro, _weighted or _micro: {per_class}.",
    )
