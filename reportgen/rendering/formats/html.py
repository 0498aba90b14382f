"""The report as one self-contained page."""

from markupsafe import Markup

from reportgen.plots.lettering import shortened
from reportgen.rendering.formats.environment import HouseStyle, html_environment
from reportgen.rendering.formats.json_report import to_dict
from reportgen.rendering.formats.markup import data_uri, prose_and_keys
from reportgen.rendering.layout import lay_out
from reportgen.rendering.presenter import Presenter

FILTERS = {
    "prose_and_keys": prose_and_keys,
    "svg_uri": lambda svg: data_uri(svg.encode(), "image/svg+xml"),
    "one_line": lambda text: shortened([text], 400, 8)[0],
}


def to_html(presenter: Presenter) -> str:
    house = HouseStyle.of(presenter.evaluation.config)
    environment, page = html_environment(house), lay_out(presenter)
    environment.filters |= FILTERS
    if house is None:
        return environment.get_template("report.html").render(page=page)
    try:
        return environment.get_template("report.html").render(page=page, report=to_dict(presenter))
    except Exception as error:
        raise house.blamed(error) from None


def framed(html: str, title: str) -> str:
    """In a frame of its own, so that its stylesheet leaves a notebook alone."""
    template = html_environment().get_template("notebook.html")
    return template.render(html=Markup.escape(html), title=title)
