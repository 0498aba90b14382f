"""The sections of a report, in order, and the Page that holds them."""

import base64
from collections.abc import Iterable

from reportgen.plots.canvas import Draw
from reportgen.rendering.context import PageContext
from reportgen.rendering.page import Page, Section
from reportgen.rendering.presenter import Presenter, SectionBuilder
from reportgen.rendering.sections import appendix, gaps, runs, slices, timeline
from reportgen.rendering.sections.tracking import history, sweep, training
from reportgen.rendering.summary import figures
from reportgen.rendering.summary.content import summarise

OPENING_SECTIONS = ("history", "sweep", "test_sets")
CLOSING_SECTIONS = ("time", "changes", "slices", "found_slices", "runs", "training", "appendix")


def section_keys(presenters: Iterable[type[Presenter]]) -> list[str]:
    of_tasks = (section.key for presenter in presenters for section in presenter.sections)
    return list(dict.fromkeys(["summary", *OPENING_SECTIONS, *of_tasks, *CLOSING_SECTIONS]))


def data_uri(content: bytes, media_type: str = "image/svg+xml") -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def section_builders(presenter: Presenter) -> list[SectionBuilder]:
    folds = presenter.evaluation.design.folds
    return [
        SectionBuilder("summary", "Summary", figures.build),
        SectionBuilder("history", "History", history.build),
        SectionBuilder("sweep", "The sweep", sweep.build),
        *presenter.own_sections,
        SectionBuilder("time", "Over time", timeline.build),
        SectionBuilder("changes", "What changed", presenter.changes),
        SectionBuilder("slices", "Slices", slices.build),
        SectionBuilder("found_slices", "Slices found by search", gaps.found_slices),
        SectionBuilder("runs", "Fold by fold" if folds else "Seed by seed", runs.build),
        SectionBuilder("training", "Training", training.build),
        SectionBuilder("appendix", "Appendix", lambda context: appendix.build(context, presenter)),
    ]


def lay_out(presenter: Presenter) -> tuple[Page, list[Draw]]:
    """The page still lacks its images, which are of these plots."""
    config, context = presenter.evaluation.config, PageContext(presenter.evaluation)
    builders, sections = {builder.key: builder for builder in section_builders(presenter)}, []
    for key in filter(builders.__contains__, dict.fromkeys(config.sections or builders)):
        if (parts := builders[key].build(context)) or key == "summary":
            sections.append(Section(key, builders[key].title, parts))
    paragraphs = (" ".join(text.split()) for text in (config.description or "").split("\n\n"))
    page = Page(
        title=config.title.strip(),
        description=list(filter(None, paragraphs)),
        paper=config.paper,
        summary=context.short_names.applied(summarise(presenter, context.short_names)),
        sections=context.short_names.applied(sections),
        looks=context.looks,
        models={context.short_names(m.name): m.name for m in presenter.evaluation.models},
        images=[],
    )
    return page, [plot.draw for plot in context.plots]
