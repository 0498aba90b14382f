"""What the two tasks' ROC and precision-recall curves share."""

from reportgen.plots.curves import Curve
from reportgen.rendering.context import PageContext
from reportgen.words import number, quote

TITLE = "Across all thresholds"


def caption(context: PageContext) -> str:
    return (
        "Each point of a curve is one threshold, and markers show where each model operates now. "
        f"Higher is better; dotted lines show a model with no skill.{context.drawn_from()}"
    )


def alt_texts(label: str, curves: dict[str, Curve]) -> tuple[str, str]:
    """Of one class's ROC curves, and of its precision-recall curves."""
    auc = ", ".join(f"{name} {number(curve.roc_auc, 3)}" for name, curve in curves.items())
    ap = ", ".join(f"{name} {number(curve.average_precision, 3)}" for name, curve in curves.items())
    return f"ROC curves for {quote(label)}. AUC: {auc}.", f"Precision–recall curves. AP: {ap}."
