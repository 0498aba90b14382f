"""Panels laid out in points, by hand: it is faster than a layout engine, and cannot give up."""

import contextlib
import io
import os
import sys
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import pairwise, product
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from reportgen.metrics.axis import FARTHEST, Axis
from reportgen.plots import fonts
from reportgen.plots.lettering import text_width, tick_text
from reportgen.plots.looks import INK, MUTED, RULE, Look
from reportgen.plots.svg import compacted, flatten_ticks
from reportgen.processes import GLOBAL_SETTINGS

if TYPE_CHECKING:
    import matplotlib.axes
    import matplotlib.figure

# Matplotlib is slow to import, so plots import it only as they draw, and use these names for types.
Drawing: TypeAlias = "matplotlib.figure.Figure"
Axes: TypeAlias = "matplotlib.axes.Axes"
# It may be sent to another process, so it is a partial of a function here, on plain values.
Draw: TypeAlias = Callable[[], Drawing]

FONT_SIZE = 7.5
LINE_WIDTH = 1.2
TICK_ROOM = 5.0
LABEL_ROOM = 12.0
# So that all markers look the same size. Any other is drawn at 1.1.
MARKER_SCALES = {"o": 1, "s": 0.88, "D": 0.88}


def load_matplotlib() -> None:
    """Its import fails if MPLBACKEND names a backend that is not installed. A report needs none.

    Jupyter sets that variable for every command that it starts, in whichever environment.
    """
    with GLOBAL_SETTINGS:
        if "matplotlib" in sys.modules or "MPLBACKEND" not in os.environ:
            return
        backend = os.environ.pop("MPLBACKEND")
        try:
            import matplotlib
        finally:
            os.environ["MPLBACKEND"] = backend
        # For the caller's own plots.
        with contextlib.suppress(ValueError):
            matplotlib.rcParams["backend"] = backend


@cache
def _settings() -> dict[str, Any]:
    from matplotlib.font_manager import fontManager

    for path in fonts.FILES.values():
        fontManager.addfont(path)
    return {
        # Matplotlib brings DejaVu, which has some scripts and signs that the first lacks.
        "font.family": [fonts.FAMILY, "DejaVu Sans"],
        "font.size": FONT_SIZE,
        # Users' labels may hold dollar signs. No tick here needs mathematics.
        "text.parse_math": False,
        "text.color": INK,
        "axes.labelcolor": INK,
        "axes.edgecolor": RULE,
        "axes.linewidth": 0.6,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "lines.linewidth": LINE_WIDTH,
        "lines.markersize": 4.6,
        "svg.fonttype": "none",
        "svg.hashsalt": "reportgen",
        **{f"{axis}tick.color": RULE for axis in "xy"},
        **{f"{axis}tick.labelcolor": MUTED for axis in "xy"},
        **{f"{axis}tick.major.{key}": 2 for axis in "xy" for key in ("size", "pad")},
        **{f"{axis}tick.major.width": 0.6 for axis in "xy"},
    }


@contextlib.contextmanager
def report_style() -> Iterator[None]:
    """The report's own style, which leaves a notebook's style as it was."""
    load_matplotlib()
    with GLOBAL_SETTINGS:
        import matplotlib.style

        with matplotlib.style.context(_settings(), after_reset=True):
            yield


def to_svgs(plots: list[Draw]) -> list[str]:
    with report_style(), warnings.catch_warnings():
        # The viewer sets the text, with any font that has the glyph.
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not")
        return [_as_svg(draw()) for draw in plots]


def _as_svg(figure: Drawing) -> str:
    for axes in figure.axes:
        if axes.axison:
            flatten_ticks(axes.xaxis)
            flatten_ticks(axes.yaxis)
    buffer, metadata = io.StringIO(), dict.fromkeys(("Date", "Creator", "Format", "Type"))
    figure.savefig(buffer, format="svg", dpi=200, metadata=metadata, transparent=True)
    return compacted(buffer.getvalue())


@dataclass(frozen=True)
class Scale:
    """One axis of a panel, in the coordinates that are drawn."""

    low: float
    high: float
    ticks: list[float]
    labels: list[str]
    title: str = ""

    @property
    def label_width(self) -> float:
        return max((text_width(label, FONT_SIZE) for label in self.labels), default=0)


def unit_scale(title: str, step: float = 0.2) -> Scale:
    ticks = np.arange(0, 1.01, step).round(2).tolist()
    return Scale(-0.02, 1.02, ticks, [f"{tick:g}" for tick in ticks], title)


def linear_scale(low: float, high: float, title: str, length: float) -> Scale:
    """As many round ticks as have room along `length` points."""
    from matplotlib.ticker import MaxNLocator

    low, high = np.clip([low, high], -FARTHEST, FARTHEST).tolist()
    if not high - low > 1e-12 * max(abs(low), abs(high)):
        margin = abs(high) * 0.1 or 1
        low, high = low - margin, high + margin
    scales = []
    for stride, most in product((1, 2), range(6, 0, -1)):
        tried = MaxNLocator(most, steps=[1, 2, 5, 10], min_n_ticks=1).tick_values(low, high)
        ticks = [float(tick) for tick in tried if low <= tick <= high][::stride]
        largest = max(map(abs, ticks), default=0)
        scales.append(Scale(low, high, ticks, [tick_text(tick, largest) for tick in ticks], title))
        # One tick alone gives no sense of distance.
        if len(ticks) > 1 and _has_room(scales[-1], length):
            break
    return scales[-1]


def padded(values: ArrayLike, margin: float) -> tuple[float, float]:
    """The range of the finite values, with this share of it added at each end."""
    finite = np.extract(np.isfinite(values), values)
    low, high = (float(finite.min()), float(finite.max())) if len(finite) else (0, 0)
    return low - margin * (high - low), high + margin * (high - low)


def scale_around(values: ArrayLike, title: str, length: float, margin: float = 0.07) -> Scale:
    return linear_scale(*padded(values, margin), title, length)


def binned_scale(axis: Axis, title: str, length: float) -> Scale:
    if axis.linear_within is None:
        return linear_scale(axis.low, axis.high, title, length)
    low, high = axis.straightened(np.array([axis.low, axis.high])).tolist()
    for stride in range(1, 80):
        powers = axis.linear_within * 10.0 ** np.arange(stride, 160, stride)
        values = [v for v in (*-powers[::-1], 0.0, *powers) if axis.low <= v <= axis.high]
        ticks = axis.straightened(np.array(values)).tolist()
        scale = Scale(low, high, ticks, [tick_text(v, abs(v)) for v in values], title)
        if _has_room(scale, length):
            break
    return scale


def _has_room(scale: Scale, length: float) -> bool:
    gaps = [(b - a) / (scale.high - scale.low) * length for a, b in pairwise(scale.ticks)]
    return all(gap >= scale.label_width + 5 for gap in gaps)


def new_figure(width: float, height: float) -> Drawing:
    import matplotlib.figure

    return matplotlib.figure.Figure((width / 72, height / 72))


def add_axes(figure: Drawing, left: float, bottom: float, width: float, height: float) -> Axes:
    across, up = figure.get_size_inches() * 72
    return figure.add_axes((left / across, bottom / up, width / across, height / up))


def margins(x: Scale, y: Scale) -> tuple[float, float, float]:
    """Left, bottom and right."""
    left = y.label_width + TICK_ROOM + 1 + LABEL_ROOM * bool(y.title)
    bottom = FONT_SIZE + TICK_ROOM + 1 + LABEL_ROOM * bool(x.title)
    overhang = x.label_width / 2 + 1
    return max(left, overhang), bottom, max(overhang, 4)


def label_axes(axes: Axes, x: Scale, y: Scale, width: float, height: float) -> None:
    from matplotlib.ticker import FixedFormatter, FixedLocator

    axes.set(xlim=(x.low, x.high), ylim=(y.low, y.high), xlabel=x.title, ylabel=y.title)
    # Unlike `set_ticks`, this makes no tick until one is drawn.
    for axis, scale in ((axes.xaxis, x), (axes.yaxis, y)):
        axis.set_major_locator(FixedLocator(scale.ticks))
        axis.set_major_formatter(FixedFormatter(scale.labels))
        if scale.ticks:
            axis.set_view_interval(min(scale.ticks), max(scale.ticks))
    axes.xaxis.set_label_coords(0.5, -(FONT_SIZE + TICK_ROOM + 2.5) / height)
    axes.yaxis.set_label_coords(-(y.label_width + TICK_ROOM + 3) / width, 0.5)
    # A title at a stated height spares matplotlib from measuring every tick to place it.
    axes.set_title("", y=1)


def panel(width: float, x: Scale, y: Scale, height: float | None = None) -> tuple[Drawing, Axes]:
    """`height` is that of the plotting area, which is otherwise square."""
    left, bottom, right = margins(x, y)
    inner = width - left - right
    height = height or inner
    figure = new_figure(width, height + bottom + 5)
    axes = add_axes(figure, left, bottom, inner, height)
    label_axes(axes, x, y, inner, height)
    return figure, axes


def line(axes: Axes, x: Any, y: Any, look: Look, **style: Any) -> None:
    axes.plot(x, y, color=look.colour, linestyle=(0, look.dashes or None), **style)


def steps(axes: Axes, x: Any, y: Any, look: Look, where: Literal["pre", "post"]) -> None:
    """A corner that the line's width would hide is left out, since hundreds are slow to print."""
    from matplotlib.cbook import pts_to_poststep, pts_to_prestep

    path = (pts_to_prestep if where == "pre" else pts_to_poststep)(x, y).T
    points = axes.transData.transform(path[::2]) * 72 / axes.figure.dpi
    across, up = np.abs(np.diff(points, axis=0)).T
    hidden = np.zeros(len(path), bool)
    hidden[1::2] = across * up <= LINE_WIDTH / 2 * np.hypot(across, up)
    line(axes, path[~hidden, 0], path[~hidden, 1], look)


def mark(axes: Axes, x: Any, y: Any, look: Look, hollow: bool = False, **style: Any) -> None:
    size = (4.4 if hollow else 5.6) * MARKER_SCALES.get(look.marker, 1.1)
    rim = {"mfc": "white", "mec": look.colour, "mew": 1} if hollow else {"mec": "white", "mew": 0.5}
    options: dict[str, Any] = {"ms": size, "zorder": 4, "clip_on": False} | rim | style
    axes.plot(x, y, linestyle="", marker=look.marker, color=look.colour, **options)


def guide(axes: Axes, x: Any, y: Any) -> None:
    axes.plot(x, y, color=MUTED, linewidth=0.6, linestyle=(0, (1, 2)), zorder=1.5)
