"""Estimates and counts as table cells, and sentences as a list."""

from collections.abc import Iterable
from dataclasses import replace
from typing import SupportsFloat

from reportgen.evaluation.changes import Example
from reportgen.evaluation.comparisons import Comparison
from reportgen.evaluation.results import Evaluation, ModelResult
from reportgen.inference.estimate import Estimate
from reportgen.rendering.page import Cell, Mark, Point, Points
from reportgen.text import phrases
from reportgen.words import decimals_for, level, number, whole

MOST_LISTED_IN_FULL, MOST_LISTED_IF_REPORTED, MOST_LISTED_OF_MANY = 100, 20, 12
NOTHING = Cell("–", muted=True)
ROUNDING_ERROR = 1e-9
# By the sign of a clear gain.
MARKS: dict[int, Mark | None] = {1: "better", 0: None, -1: "worse"}


def words(*texts: str) -> list[Cell]:
    return [Cell(text) for text in texts]


def points(sentences: Iterable[str], heading: str = "") -> Points:
    return Points([Point("", sentence) for sentence in sentences], heading)


def name_cell(evaluation: Evaluation, name: str) -> Cell:
    is_baseline = name == evaluation.baseline and len(evaluation.models) > 1
    return Cell(name, "baseline" if is_baseline else "", model=name)


def row_name(example: Example) -> str:
    return example.id if isinstance(example.id, str) else f"row {example.id + 1}"


def count_cell(count: SupportsFloat) -> Cell:
    return Cell(whole(float(count)))


def estimate_cell(estimate: Estimate | None, places: int, mark: Mark | None = None) -> Cell:
    """`places` suits its neighbours. It takes more where its own digits would be lost."""
    if estimate is None or estimate.value is None:
        return NOTHING
    size, bounds = abs(estimate.value), ""
    if estimate.width and estimate.width > size * ROUNDING_ERROR:
        places = max(places, decimals_for(estimate.width) - 1)
    elif size and not round(size, places):
        places = decimals_for(size)
    if estimate.low is not None and estimate.high is not None:
        bounds = phrases.span(number(estimate.low, places), number(estimate.high, places))
    return Cell(number(estimate.value, places), bounds, mark, has_interval=bool(bounds))


def measures_of(evaluation: Evaluation) -> list[str]:
    """Those that any model has. The preferred and the required come first."""
    config, models = evaluation.config, evaluation.models
    given = [measure for model in models for measure in model.measures]
    wanted = [*(config.prefer or ()), *(rule.measure for rule in config.require), *given]
    return [measure for measure in dict.fromkeys(wanted) if measure and measure in given]


def measure_text(value: float) -> str:
    """As it was given, to four digits."""
    return phrases.measured(value, digits=4)


def against_baseline(evaluation: Evaluation) -> dict[tuple[str, str], Comparison]:
    """By the names of the model and the metric."""
    baseline = evaluation.baseline
    return {(c.model, c.metric): c for c in evaluation.comparisons if c.against == baseline}


def mark_of(comparison: Comparison | None) -> Mark | None:
    return MARKS[comparison.clear_gain] if comparison else None


def intervals_caption(evaluation: Evaluation, cells: Iterable[Cell]) -> str:
    shown, sentences = list(cells), []
    if any(cell.has_interval for cell in shown):
        confidence = level(evaluation.config.confidence_level)
        sentences.append(f"Small figures are {confidence} intervals.")
    if any(cell.mark for cell in shown):
        sentences.append("▲ clearly better than the baseline, ▼ clearly worse.")
    return " ".join(sentences)


def listed_models(evaluation: Evaluation) -> list[ModelResult]:
    """Those that tables have room for: of a history or of many, the two at issue and leaders."""
    most = len(evaluation.models)
    if evaluation.config.history:
        most = 2
    elif most > (MOST_LISTED_IN_FULL if evaluation.rows else MOST_LISTED_IF_REPORTED):
        most = MOST_LISTED_OF_MANY
    at_issue = [evaluation.baseline, evaluation.decision.under_review or evaluation.candidate]
    wanted = set(list(dict.fromkeys([*at_issue, *evaluation.ranking]))[:most])
    return [model for model in evaluation.models if model.name in wanted]


def of_how_many(evaluation: Evaluation, shown: int) -> str:
    """A caption's last sentence."""
    total = len(evaluation.models)
    return f" Shown: {shown} of {total:,} models. report.json has all." * (shown < total)


def with_index(name: Cell, model: ModelResult) -> Cell:
    """The name of a table's row, with what the file's own index calls it."""
    index = model.index and f"index {model.index}"
    return replace(name, note=", ".join(filter(None, [name.note, index]))) if index else name


def shaded_though_worse(evaluation: Evaluation) -> str:
    """A caption's next sentence, if a model may be the best yet is marked as clearly worse."""
    metric, compared = evaluation.choice.deciding.name, against_baseline(evaluation)
    shaded = (compared.get((name, metric)) for name in evaluation.decision.may_be_best)
    if not any(own and own.clear_gain < 0 for own in shaded):
        return ""
    return (
        f" Shading allows for the luck among {len(evaluation.models):,} models, so it can include "
        f"one that, taken alone, is clearly worse than {evaluation.baseline}."
    )
