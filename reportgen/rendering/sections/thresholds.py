"""What moving the threshold would do."""

from functools import partial

import numpy as np

from reportgen.arrays import Array
from reportgen.evaluation.results import Evaluation, ModelResult
from reportgen.evaluation.tuning import FEWEST_FLAGS
from reportgen.plots import thresholds as plots
from reportgen.rendering import cells
from reportgen.rendering.cells import NOTHING
from reportgen.rendering.context import PageContext, size_for
from reportgen.rendering.page import WIDTHS, Cell, Figure, Item, Panel, Row, Table
from reportgen.rendering.sections.curves import drawn_from
from reportgen.words import level, quote

ORIGINS = {
    "config": "set in the config",
    "validation": "chosen on validation rows",
    "test": "chosen on the test rows",
    "default": "the default for probabilities",
    None: "the file’s own labels",
}


def build(context: PageContext) -> list[Item]:
    positive = context.evaluation.setting.positive
    models = [m for m in context.featured() if m.pictures.scores and m.pictures.curves]
    if not models or positive is None:
        return []
    return [
        *_table(context),
        _sweeps(context, models, positive),
        _spreads(context, models, positive),
    ]


def _table(context: PageContext) -> list[Item]:
    evaluation, aim = context.evaluation, context.evaluation.config.threshold_for
    models = [model for model in context.featured() if model.details and not model.runs]
    if not any(model.point.origin not in (None, "default") for model in models):
        return []
    head, caption = (
        cells.words("Model", "Source", "Threshold"),
        "A row is flagged where its score is at or above the threshold.",
    )
    if aim:
        head.append(Cell("Safe threshold"))
        confidence = level(evaluation.config.confidence_level)
        caption += (
            f" The safe threshold reaches {aim.metric} {aim.target:g} on new rows with "
            f"{confidence} confidence; the plain one does so about half of the time."
        )
        design = evaluation.design
        if design.groups or design.weighted or design.folds or not design.in_memory:
            caption += " None is given here: it needs independent, unweighted rows in memory."
    rows = []
    for model in models:
        values = (model.point.threshold, model.point.safe)[: len(head) - 2]
        figures = [Cell(own.text, strong=True) if own else NOTHING for own in values]
        rows.append(Row([context.name(model), Cell(ORIGINS[model.point.origin]), *figures]))
    return [Table(head, rows, caption + context.only(), text_columns=2)]


def _values(
    evaluation: Evaluation,
    name: str,
    recall: Array,
    precision: Array,
    rate: Array,
    prevalence: float,
) -> Array:
    costs = evaluation.config.costs
    if name == "Cost per row" and costs:
        missed, alarmed = prevalence * (1 - recall), (1 - prevalence) * rate
        return np.asarray(costs.false_negative * missed + costs.false_positive * alarmed)
    return recall if name == "Recall" else precision


def _sweep(context: PageContext, model: ModelResult, label: int, name: str) -> plots.Sweep:
    curve, threshold = model.pictures.curves[label], model.pictures.threshold
    across = curve.recall, curve.precision, curve.false_positive_rate
    operating = None
    if threshold is not None and (figures := model.pictures.operating.get(label)):
        recall, precision, rate = np.array(figures, float)
        value = float(_values(context.evaluation, name, recall, precision, rate, curve.prevalence))
        operating = None if np.isnan(value) else (threshold, value)
    values = _values(context.evaluation, name, *across, curve.prevalence)
    if name == "Precision" and curve.flagged[0] >= 5 * FEWEST_FLAGS:
        # On the last few rows precision only jumps about.
        values = np.where(curve.flagged >= FEWEST_FLAGS, values, np.nan)
    return plots.Sweep(
        context.looks[model.name], curve.thresholds, values, operating, name == "Recall"
    )


def _sweeps(context: PageContext, models: list[ModelResult], label: int) -> Figure:
    config, aim = context.evaluation.config, context.evaluation.config.threshold_for
    names = ["Recall", "Precision", *(["Cost per row"] if config.costs else [])]
    # Only scores on one scale can share an axis.
    by_span: dict[tuple[float, float], list[ModelResult]] = {}
    for model in models:
        assert model.pictures.scores is not None
        low, high = model.pictures.scores.edges[[0, -1]]
        by_span.setdefault((low, high), []).append(model)
    size = size_for(len(names))
    panels: list[Panel] = []
    for span, alike in by_span.items():
        for name in names:
            target = aim.target if aim and aim.metric == name.lower() else None
            sweeps = [_sweep(context, model, label, name) for model in alike]
            draw = partial(
                plots.against_threshold, sweeps, span, target, name != "Cost per row", WIDTHS[size]
            )
            whose = ", ".join(model.name for model in alike)
            panels.append(context.panel(name, f"{name} against the threshold, for {whose}", draw))
    caption = "Raising the threshold flags fewer rows: recall falls, and precision tends to rise."
    caption += " The dotted line is the target." if aim else ""
    legend = [context.name(model) for model in models]
    return Figure(panels, size, caption + drawn_from(context.evaluation) + context.only(), legend)


def _spreads(context: PageContext, models: list[ModelResult], label: int) -> Figure:
    size, name = size_for(len(models)), quote(context.evaluation.classes[label])
    panels = [
        context.panel(
            context.name(model),
            f"Scores of {model.name} for {name} rows and for the others",
            partial(
                plots.scores_by_class,
                model.pictures.scores,
                context.evaluation.classes[label],
                model.pictures.threshold,
                context.looks[model.name],
                WIDTHS[size],
            ),
        )
        for model in models
        if model.pictures.scores
    ]
    caption = (
        f"Scores of {name} rows and of the others, each on its own scale. Less overlap is better."
    )
    if any(model.pictures.threshold is not None for model in models):
        caption += " The dotted line is the threshold."
    return Figure(panels, size, caption)
