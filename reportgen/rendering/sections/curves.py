"""ROC and precision-recall curves."""

from dataclasses import replace
from functools import partial

from reportgen.evaluation.results import Evaluation, ModelResult
from reportgen.plots import curves
from reportgen.rendering.context import PageContext
from reportgen.rendering.page import WIDTHS, Figure, Item
from reportgen.words import number, quote

HOW_TO_READ = (
    "Each point of a curve is one threshold, and markers show where each model operates now. "
    "Higher is better; dotted lines show a model with no skill."
)


def drawn_from(evaluation: Evaluation) -> str:
    if any(model.runs for model in evaluation.models):
        return " A model with several seeds is drawn from its median run."
    return " All folds are pooled." if evaluation.design.folds else ""


def traced(context: PageContext, model: ModelResult, label: int) -> curves.Traced:
    recall = precision = rate = None
    if figures := model.pictures.operating.get(label):
        recall, precision, rate = figures
    return curves.Traced(
        context.looks[model.name], model.pictures.curves[label], recall, precision, rate
    )


def _areas(models: list[ModelResult], label: int, area: str) -> str:
    values = ((model.name, getattr(model.pictures.curves[label], area)) for model in models)
    return ", ".join(f"{name} {number(value, 3)}" for name, value in values)


def build(context: PageContext) -> list[Item]:
    evaluation = context.evaluation
    models = [model for model in context.featured() if model.pictures.curves]
    labels = list(dict.fromkeys(label for model in models for label in model.pictures.curves))
    caption, width = HOW_TO_READ + drawn_from(evaluation) + context.only(), WIDTHS["half"]
    legend, panels = [context.name(model) for model in models], []
    for label in labels:
        own = [model for model in models if label in model.pictures.curves]
        lines, name = [traced(context, model, label) for model in own], evaluation.classes[label]
        roc = f"ROC curves for {quote(name)}. AUC: {_areas(own, label, 'roc_auc')}."
        precise = f"Precision–recall curves. AP: {_areas(own, label, 'average_precision')}."
        if evaluation.setting.task != "binary":
            panels.append(
                context.panel(
                    f"Class {name}", f"{roc} {precise}", partial(curves.both, lines, width)
                )
            )
            continue
        panels.append(context.panel("ROC", roc, partial(curves.roc, lines, width)))
        panels.append(
            context.panel(
                "Precision–recall", precise, partial(curves.precision_recall, lines, width)
            )
        )
        legend = [
            replace(
                cell,
                note=f"AUC {number(line.curve.roc_auc, 3)}, "
                f"AP {number(line.curve.average_precision, 3)}",
            )
            for cell, line in zip(legend, lines, strict=True)
        ]
    if evaluation.setting.task != "binary":
        caption = f"Each class against the rest: ROC, then precision–recall. {caption}"
        if evaluation.support is not None and len(labels) < (evaluation.support > 0).sum():
            caption += " Only the classes that the leader ranks worst are drawn."
    return [Figure(panels, "half", caption, legend)] if panels else []
