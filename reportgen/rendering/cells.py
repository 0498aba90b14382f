"""Estimates and counts as table cells."""

from collections.abc import Iterable, Iterator, Sequence
from typing import SupportsFloat, TypeVar

from reportgen.evaluation.changes import Example
from reportgen.evaluation.comparisons import Comparison
from reportgen.evaluation.results import Evaluation
from reportgen.inference.estimate import Estimate
from reportgen.rendering.page import Cell, Mark
from reportgen.text import phrases
from reportgen.words import level, number, whole

NOTHING = Cell("–", muted=True)
T = TypeVar("T")


def words(*texts: str) -> list[Cell]:
    return [Cell(text) for text in texts]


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


def mark_of(comparison: Comparison | None) -> Mark | None:
    sign = comparison.clear_gain if comparison else 0
    return None if not sign else "better" if sign > 0 else "worse"


def intervals_caption(evaluation: Evaluation, cells: Iterable[Cell]) -> str:
    shown = list(cells)
    sentences = []
    if any(cell.note and cell.strong for cell in shown):
        sentences.append(
            f"Small figures are {level(evaluation.config.confidence_level)} intervals."
        )
    if any(cell.mark for cell in shown):
        sentences.append("▲ clearly better than the baseline, ▼ clearly worse.")
    return " ".join(sentences)


def in_even_parts(items: Sequence[T], most: int) -> Iterator[Sequence[T]]:
    parts = -(-len(items) // most)
    size = -(-len(items) // max(parts, 1))
    for start in range(0, len(items), max(size, 1)):
        yield items[start : start + size]
