"""The reliability diagram."""

from dataclasses import dataclass

from reportgen.arrays import Array
from reportgen.plots import canvas
from reportgen.plots.canvas import Drawing
from reportgen.plots.looks import Look


@dataclass(frozen=True, eq=False)
class ReliabilityCurve:
    """Steps: from each stated probability to the next, how often the event happened."""

    stated: Array
    observed: Array


def diagram(curve: ReliabilityCurve, look: Look, width: float) -> Drawing:
    scales = canvas.unit_scale("Stated probability"), canvas.unit_scale("Observed share")
    figure, axes = canvas.panel(width, *scales, height=min(width * 0.68, 125))
    canvas.guide(axes, [0, 1], [0, 1])
    canvas.line(axes, curve.stated, curve.observed, look, drawstyle="steps-post")
    canvas.mark(axes, curve.stated[-1], curve.observed[-1], look)
    return figure
