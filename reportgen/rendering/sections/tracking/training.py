"""Training against validation, for the models that have a log."""

from functools import partial

from reportgen.evaluation.tracking.training import Training, training
from reportgen.inference.tracking.training import Curve
from reportgen.plots.looks import assign_looks
from reportgen.plots.tracking.training import Series, training_curves
from reportgen.rendering.context import PageContext, size_for
from reportgen.rendering.page import WIDTHS, Cell, Figure, Item
from reportgen.text import tracking

MOST_PLOTTED = 6


def _series(curve: Curve | None) -> Series | None:
    return (curve.steps, curve.values) if curve else None


def _plotted(context: PageContext, found: dict[str, Training]) -> list[str]:
    """Those of the decision and the leaders, in the config's order."""
    wanted = dict.fromkeys([*context.deciding_models, *context.by_interest])
    kept = [name for name in wanted if name in found][:MOST_PLOTTED]
    return [name for name in found if name in kept]


def build(context: PageContext) -> list[Item]:
    found = context.evaluation[training]
    if not found:
        return []
    names, panels = _plotted(context, found), []
    size, looks = size_for(len(names)), assign_looks(names, "") | context.looks
    for name in names:
        own = found[name]
        curves = _series(own.quantity.training), _series(own.quantity.validation)
        best = (point.step, point.value) if (point := own.diagnosis.best) else None
        titles = own.log.unit.capitalize(), own.quantity.label
        draw = partial(training_curves, *curves, best, titles, looks[name], WIDTHS[size])
        title, alt = Cell(name, own.diagnosis.symptom or "", model=name), f"How {name} trained"
        details = tracking.describe_training(own)
        panels.append(context.panel(title, alt, draw, f"training/{name}", details))
    both = any(found[n].quantity.training and found[n].quantity.validation for n in names)
    caption = (
        "Dashed is training, and solid is validation. " * both + "The marker is the best step."
    )
    if not any(found[name].quantity.validation for name in names):
        caption += " These are training curves alone, which cannot show overfitting."
    if len(names) < len(found):
        caption += f" Shown: {len(names)} of {len(found):,} logs."
    return [Figure(panels, size, caption)]
