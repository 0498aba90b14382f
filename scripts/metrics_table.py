"""Rewrites the table at the end of docs/metrics.md from the catalogue."""

from pathlib import Path

from reportgen.commands.listing import metrics_by_heading
from reportgen.metrics.metric import Metric

PAGE = Path(__file__).parents[1] / "docs" / "metrics.md"
MARK = "<!-- Written by scripts/metrics_table.py, from here on. -->\n"


def row(metric: Metric) -> str:
    name = f"`{metric.name}`{' †' if metric.per_class else ''}"
    synonyms = " ".join(f"`{synonym}`" for synonym in metric.synonyms)
    return f"| {name} | {metric.better} | {metric.range} | {metric.meaning} | {synonyms} |"


def current_page() -> str:
    lines, listed = [], metrics_by_heading()
    for task in dict.fromkeys(heading for heading, _ in listed):
        lines += ["", f"## {task.capitalize()}", ""]
        lines += ["| Name | Best | Range | Meaning | Also accepted |", "| --- " * 5 + "|"]
        lines += [row(metric) for heading, metric in listed if heading == task]
    introduction, _ = PAGE.read_text("utf-8").split(MARK)
    return introduction + MARK + "\n".join(lines) + "\n"


if __name__ == "__main__":
    PAGE.write_text(current_page(), "utf-8")
