"""Estimates and counts as table cells, and sentences as a list."""

from collections.abc import Iterable
from typing import SupportsFloat

from reportgen.evaluation.changes import Example
from reportgen.evaluation.comparisons import Comparison
from reportgen.evaluation.results import Evaluation
from reportgen.inference.estimate import Estimate
from reportgen.rendering.page import Cell, Mark, Point, Points
from reportgen.text import phrases
from reportgen.words import level, number, whole

NOTHING = Cell("–", muted=True)


def words(*texts: str) -> list[Cell]:
    return [Cell(text) for text in texts]


def listed(sentences: Iterable[str], heading: str = "") -> Points:
    return Points([Point("", sentence) for sentence in sentences], heading)


def name_cell(evaluation: Evaluation, name: str) -> Cell:
    is_baseline = name == evaluation.baseline and len(evaluation.models) > 1
    return Cell(name, "baseline" if is_baseline else "", model=name)


def row_name(example: Example) -> str:
    return example.id if isinstance(example.id, str) else f"row {example.id + 1}"


def count_cell(count: SupportsFloat) -> Cell:
    return Cell(whole(float(count)))


def estimate_cell(estimate: Estimate | None, places: int, mark: Mark | None = None) -> Cell:
    if estimate is None or estimate.value is None:
        return NOTHING
    bounds = ""
    if estimate.low is not None and estimate.high is not None:
        bounds = phrases.span(number(estimate.low, places), number(estimate.high, places))
    return Cell(number(estimate.value, places), bounds, mark, strong=True)


def against_baseline(evaluation: Evaluation) -> dict[tuple[str, str], Comparison]:
    """By the names of the model and the metric."""
    baseline = evaluation.baseline
    return {(c.model, c.metric): c for c in evaluation.comparisons if c.against == baseline}


def mark_of(comparison: Comparison | None) -> Mark | None:
    sign = comparison.clear_gain if comparison else 0
    return None if not sign else "better" if sign > 0 else "worse"


def intervals_caption(evaluation: Evaluation, cells: Iterable[Cell]) -> str:
    shown, sentences = list(cells), []
    if any(cell.note and cell.strong for cell in shown):
        confidence = level(evaluation.config.confidence_level)
        sentences.append(f"Small figures are {confidence} intervals.")
    if any(cell.mark for cell in shown):
        sentences.append("▲ clearly better than the baseline, ▼ clearly worse.")
    return " ".join(sentences)
