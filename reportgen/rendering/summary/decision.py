"""The box at the top of page one: the action, its reasons, and a few figures in large type."""

from reportgen.evaluation.results import Evaluation, ModelName, Sentence
from reportgen.evaluation.test_sets.claims import claims
from reportgen.inference.estimate import Estimate
from reportgen.metrics.metric import Metric
from reportgen.rendering import cells
from reportgen.rendering.page import Cell, DecisionBox
from reportgen.rendering.presenter import Presenter
from reportgen.text import phrases
from reportgen.words import whole

MOST_FIGURES = 4


def decision_box(presenter: Presenter) -> DecisionBox:
    decision = presenter.evaluation.decision
    sentences = list(map(_words, decision.sentences))
    return DecisionBox(decision.action, _words(decision.headline), sentences, _figures(presenter))


def _words(sentence: Sentence) -> list[Cell]:
    return [
        Cell(str(part), model=str(part) if isinstance(part, ModelName) else None)
        for part in sentence.parts
    ]


def _figures(presenter: Presenter) -> list[Cell]:
    """What taking the model under review would change."""
    evaluation, decision = presenter.evaluation, presenter.evaluation.decision
    name = decision.under_review
    # Gains in large type would argue for a model that may not run, or not as it was measured.
    blocked = any(result.blocks for result in evaluation.requirements)
    if name is None or blocked or decision.action in ("none", "retune"):
        return []
    changes = [*_gap(evaluation, name), *presenter.key_figures(name)]
    changes += [*_obstacle(evaluation), *_measure(evaluation, name)]
    return changes[:MOST_FIGURES] if changes[1:] else []


def _obstacle(evaluation: Evaluation) -> list[Cell]:
    """What stands in the way of a switch, where that is a figure."""
    decision = evaluation.decision
    if decision.rows_needed:
        return [Cell(whole(decision.rows_needed), f"{evaluation.config.unit[1]} should settle it")]
    if (found := evaluation[claims]) and found.losses:
        name = found.losses[0]
        gap = found.by_test_set[name].difference
        return [Cell(_signed(evaluation.choice.deciding, gap), f"on {name}")]
    if decision.slice_losses:
        part, metric, lost = decision.slice_losses[0]
        where = phrases.where(part)
        if metric != evaluation.choice.deciding:
            where = f"in {phrases.spoken(metric)} {where}"
        return [Cell(_signed(metric, lost.difference), where)]
    return []


def _signed(metric: Metric, gap: Estimate) -> str:
    return phrases.change(metric, gap.value or 0, gap, sign=True) + phrases.unit(metric)


def _gap(evaluation: Evaluation, name: str) -> list[Cell]:
    metric = evaluation.choice.deciding
    comparison = cells.against_baseline(evaluation).get((name, metric.name))
    if comparison is None or (gap := comparison.difference).value is None:
        return []
    doubt = "" if comparison.differs or not gap.value else ", within chance"
    return [Cell(_signed(metric, gap), f"in {phrases.spoken(metric)}{doubt}")]


def _measure(evaluation: Evaluation, name: str) -> list[Cell]:
    own, others = (evaluation.model(each).measures for each in (name, evaluation.baseline))
    for measure in cells.measures_of(evaluation):
        if measure in own and measure in others:
            after, before = map(cells.measure_text, (own[measure], others[measure]))
            return [Cell(f"{before} → {after}", measure)]
    return []
