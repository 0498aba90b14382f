"""Ticks that are quick to print. Matplotlib's own have five artists each, and show two."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.axis import Axis


def flatten_ticks(axis: "Axis") -> None:
    """Put one line of marks, and a text for each label, in their place. They look the same."""
    from matplotlib.lines import Line2D
    from matplotlib.text import Text
    from matplotlib.ticker import NullLocator

    places, made = axis.get_majorticklocs(), axis.majorTicks
    labels = axis.get_major_formatter().format_ticks(list(places))
    points = [(place, 0) if axis is axis.axes.xaxis else (0, place) for place in places]
    marks = Line2D([x for x, _ in points], [y for _, y in points])
    marks.update_from(made[0].tick1line)
    texts = [Text(x, y, label) for (x, y), label in zip(points, labels, strict=True)]
    for number, text in enumerate(texts):
        # Matplotlib makes a tick when it is asked for, in the style of the first.
        text.update_from(made[number if number < len(made) else 0].label1)
    for artist in (marks, *texts):
        artist.set(clip_on=False, zorder=axis.zorder)
        axis.axes.add_artist(artist)
    axis.set_major_locator(NullLocator())
