"""Predicted against actual values, and residuals."""

from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Array
from reportgen.metrics.axis import Axis
from reportgen.plots import canvas
from reportgen.plots.canvas import Axes, Drawing
from reportgen.plots.looks import INK, Look

ERROR = "Predicted − actual"


@dataclass(frozen=True, eq=False)
class Cloud:
    """Rows in each cell and, where they are few, the points themselves: x, y and weight."""

    x_axis: Axis
    y_axis: Axis
    cells: Array
    points: tuple[Array, Array, Array] | None


@dataclass(frozen=True, eq=False)
class Trend:
    """The mean error in each range of the prediction."""

    rows: Array
    predicted: Array
    error: Array


@dataclass(frozen=True, eq=False)
class Fit:
    against_actual: Cloud
    residuals: Cloud
    trend: Trend


def _cloud(
    cloud: Cloud, titles: tuple[str, str], look: Look, width: float, height: float | None = None
) -> tuple[Drawing, Axes]:
    from matplotlib.colors import to_rgb

    x = canvas.binned_scale(cloud.x_axis, titles[0], width - 55)
    y = canvas.binned_scale(cloud.y_axis, titles[1], width - 55)
    figure, axes = canvas.panel(width, x, y, height)
    if cloud.points:
        across, up, weight = cloud.points
        few = len(weight) <= 300
        axes.scatter(
            cloud.x_axis.straightened(across),
            cloud.y_axis.straightened(up),
            s=(7 if few else 3.5) * np.clip(weight, 0.2, 12),
            color=look.colour,
            alpha=0.6 if few else 0.4,
            linewidths=0,
            rasterized=len(weight) > 100,
        )
        return figure, axes
    # A cell with a single row stays plainly visible, so that no outlier is lost.
    filled = cloud.cells > 0
    density = np.log(cloud.cells, where=filled, out=np.zeros_like(cloud.cells))
    density -= density[filled].min()
    strength = 0.3 + 0.7 * density / (density[filled].max() or 1)
    image = np.dstack([np.broadcast_to(to_rgb(look.colour), (*filled.shape, 3)), strength * filled])
    extent = x.low, x.high, y.low, y.high
    axes.imshow(image, extent=extent, origin="lower", aspect="auto", interpolation="nearest")
    return figure, axes


def predicted_against_actual(fit: Fit, look: Look, width: float) -> Drawing:
    figure, axes = _cloud(fit.against_actual, ("Actual", "Predicted"), look, width)
    axes.plot(axes.get_xlim(), axes.get_ylim(), color=INK, linewidth=0.6)
    return figure


def residuals(fit: Fit, look: Look, width: float) -> Drawing:
    cloud, trend = fit.residuals, fit.trend
    figure, axes = _cloud(cloud, ("Predicted", ERROR), look, width, 105)
    canvas.guide(axes, axes.get_xlim(), [0, 0])
    across = cloud.x_axis.straightened(trend.predicted)
    axes.plot(across, cloud.y_axis.straightened(trend.error), color=INK, linewidth=1)
    return figure


def error_distribution(models: list[tuple[Fit, Look]], width: float) -> Drawing:
    clouds = [fit.residuals for fit, _ in models]
    axis, cells_in_a_bar = clouds[0].y_axis, 6 if clouds[0].points else 2
    edges = axis.straightened(axis.edges()[::cells_in_a_bar])
    counts = [cloud.cells.sum(axis=1).reshape(-1, cells_in_a_bar).sum(1) for cloud in clouds]
    shares = [100 * rows / rows.sum() for rows in counts]
    y = canvas.linear_scale(0, max(bars.max() for bars in shares) * 1.05, "% of rows", 80)
    figure, axes = canvas.panel(width, canvas.binned_scale(axis, ERROR, width - 50), y, height=80)
    canvas.guide(axes, [0, 0], [y.low, y.high])
    for bars, (_, look) in zip(shares, models, strict=True):
        canvas.line(axes, (edges[1:] + edges[:-1]) / 2, bars, look)
    return figure
