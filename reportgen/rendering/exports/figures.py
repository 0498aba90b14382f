"""Every panel of every section, by name. A section gets this by making its panels as usual."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import count

from reportgen.plots.canvas import Drawing, load_matplotlib
from reportgen.rendering.context import PageContext, Plot
from reportgen.rendering.layout import section_builders
from reportgen.rendering.page import Cell, Figure, Item, Together
from reportgen.rendering.presenter import Presenter


def figures_of(presenter: Presenter) -> dict[str, Callable[[], Drawing]]:
    """What draws each. Sections that the config leaves out of the page count too."""
    context = PageContext(presenter.evaluation)
    named: dict[str, Callable[[], Drawing]] = {}
    for section in section_builders(presenter):
        for figure in _figures_in(section.build(context)):
            for panel in figure.panels:
                plot = context.plots[panel.image]
                name = plot.name or section.key
                names = (name if place == 1 else f"{name}/{place}" for place in count(1))
                free = next(name for name in names if name not in named)
                named[free] = partial(_draw, context, plot, figure.legend)
    return named


def _figures_in(parts: Iterable[Item]) -> Iterator[Figure]:
    for part in parts:
        if isinstance(part, Figure):
            yield part
        elif isinstance(part, Together):
            yield from _figures_in(part.parts)


def _draw(context: PageContext, plot: Plot, legend: list[Cell]) -> Drawing:
    load_matplotlib()
    from reportgen.plots.slide import standing_alone

    short = context.short_names.applied
    keys = [
        (f"{cell.text} ({cell.note})" if cell.note else cell.text, context.looks[cell.model])
        for cell in short(legend)
        if cell.model in context.looks
    ]
    return standing_alone(plot.draw, short(plot.title), keys)
