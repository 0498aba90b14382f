"""A panel of the report, made to stand alone: larger, and with a title and a legend of its own."""

import io
import textwrap
from collections.abc import Callable
from functools import partial

from matplotlib.collections import PathCollection
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.text import Text

from reportgen.plots.canvas import FONT_SIZE, Drawing, report_style
from reportgen.plots.lettering import text_width
from reportgen.plots.looks import Look
from reportgen.words import printable

ENLARGEMENT = 2
# In the report's points, before enlargement.
NARROWEST, MARGIN, TITLE_SIZE, LINE, LEGEND_KEY = 242, 8, 10, 12.5, 38


def standing_alone(
    draw: Callable[[], Drawing], title: str, legend: list[tuple[str, Look]]
) -> Drawing:
    with report_style():
        figure = draw()
        width = max(figure.get_figwidth() * 72, NARROWEST)
        title = printable(title)
        lines = textwrap.wrap(title, int(len(title) * width / text_width(title, TITLE_SIZE)))
        labels = [printable(label) for label, _ in legend]
        entry = max((text_width(label, FONT_SIZE) for label in labels), default=0) + LEGEND_KEY
        columns = max(int(width // entry), 1)
        legend_rows = -(-len(labels) // columns)
        _make_room(figure, width, above=LINE * (len(lines) + legend_rows) + 4)
        across, up = figure.get_size_inches() * 72
        left, top = MARGIN / across, 1 - MARGIN / up
        figure.suptitle("\n".join(lines), x=left, y=top, ha="left", size=TITLE_SIZE, weight="bold")
        _enlarge(figure)
        if legend:
            figure.legend(
                [_key(look) for _, look in legend],
                labels,
                loc="upper left",
                bbox_to_anchor=(left, top - LINE * len(lines) / up),
                ncols=columns,
                fontsize=FONT_SIZE * ENLARGEMENT,
                frameon=False,
                borderaxespad=0,
            )
    # A notebook shows a bare Figure only once pyplot has been used.
    vars(figure)["_repr_png_"] = partial(_png, figure)
    return figure


def _make_room(figure: Drawing, width: float, above: float) -> None:
    """Grow the sheet around what is drawn, which keeps its size."""
    old_width, old_height = figure.get_size_inches() * 72
    across, up = width + 2 * MARGIN, old_height + above + 2 * MARGIN

    def moved(x: float, y: float) -> tuple[float, float]:
        return (x * old_width + (across - old_width) / 2) / across, (y * old_height + MARGIN) / up

    for axes in figure.axes:
        box = axes.get_position()
        size = box.width * old_width / across, box.height * old_height / up
        axes.set_position((*moved(box.x0, box.y0), *size))
    for text in figure.texts:
        text.set_position(moved(*text.get_position()))
    figure.set_size_inches(across / 72, up / 72)


def _enlarge(figure: Drawing) -> None:
    figure.set_size_inches(*figure.get_size_inches() * ENLARGEMENT)
    for artist in set(figure.findobj()):
        if isinstance(artist, Text):
            artist.set_fontsize(float(artist.get_fontsize()) * ENLARGEMENT)
        elif isinstance(artist, Line2D | Patch):
            artist.set_linewidth(artist.get_linewidth() * ENLARGEMENT)
        elif isinstance(artist, PathCollection):
            artist.set_sizes(artist.get_sizes() * ENLARGEMENT**2)
        if isinstance(artist, Line2D):
            artist.set_markersize(artist.get_markersize() * ENLARGEMENT)
            artist.set_markeredgewidth(artist.get_markeredgewidth() * ENLARGEMENT)


def _key(look: Look) -> Line2D:
    style = (0, look.dashes)
    return Line2D([], [], color=look.colour, marker=look.marker, linestyle=style, lw=2, ms=9)


def _png(figure: Drawing) -> bytes:
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png")
    return buffer.getvalue()
