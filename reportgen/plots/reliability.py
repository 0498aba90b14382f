"""The reliability diagram."""

from matplotlib.figure import Figure

from reportgen.evaluation.calibration import ReliabilityCurve
from reportgen.plots import canvas
from reportgen.plots.looks import Look


def diagram(curve: ReliabilityCurve, look: Look, width: float) -> Figure:
    scales = canvas.unit_scale("Stated probability"), canvas.unit_scale("Observed share")
    figure, axes = canvas.panel(width, *scales, height=min(width * 0.68, 125))
    canvas.guide(axes, [0, 1], [0, 1])
    canvas.line(axes, curve.stated, curve.observed, look, drawstyle="steps-post")
    canvas.mark(axes, curve.stated[-1], curve.observed[-1], look)
    return figure
