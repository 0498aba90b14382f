"""The box at the top of page one: the action, its reasons, and a few figures in large type."""

from reportgen.evaluation.results import Evaluation, ModelName, Sentence
from reportgen.rendering import cells
from reportgen.rendering.page import Cell, DecisionBox
from reportgen.rendering.presenter import Presenter
from reportgen.text import phrases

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
    # A model that is to be retuned will not run as it was measured.
    if name is None or name == evaluation.baseline or decision.action in ("none", "retune"):
        return []
    changes = [*_gap(evaluation, name), *presenter.key_figures(name), *_measure(evaluation, name)]
    if not changes[1:]:
        return []
    return changes[:MOST_FIGURES]


def _gap(evaluation: Evaluation, name: str) -> list[Cell]:
    metric = evaluation.choice.deciding
    comparison = cells.against_baseline(evaluation).get((name, metric.name))
    if comparison is None or (gap := comparison.difference).value is None:
        return []
    size = phrases.change(metric, gap.value, gap, sign=True) + phrases.unit(metric)
    doubt = "" if comparison.differs or not gap.value else ", within chance"
    return [Cell(size, f"in {phrases.spoken(metric)}{doubt}")]


def _measure(evaluation: Evaluation, name: str) -> list[Cell]:
    own, others = (evaluation.model(each).measures for each in (name, evaluation.baseline))
    for measure in cells.measures_of(evaluation):
        if measure in own and measure in others:
            after, before = map(cells.measure_text, (own[measure], others[measure]))
            return [Cell(f"{before} → {after}", measure)]
    return []
