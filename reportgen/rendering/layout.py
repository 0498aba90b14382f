"""The sections of a report, in order, and the Page that holds them."""

from reportgen.evaluation.results import Evaluation
from reportgen.plots.canvas import to_svg
from reportgen.rendering.context import PageContext
from reportgen.rendering.formats.environment import data_uri
from reportgen.rendering.page import Page, Section
from reportgen.rendering.sections import (
    appendix,
    calibration,
    changes,
    classes,
    confusion,
    curves,
    differences,
    regression,
    runs,
    slices,
    thresholds,
)
from reportgen.rendering.summary import summarise

SECTIONS = {
    "summary": ("Summary", differences.build),
    "confusion": ("Where each model goes wrong", confusion.build),
    "classes": ("Class by class", classes.build),
    "curves": ("Across all thresholds", curves.build),
    "thresholds": ("Choosing a threshold", thresholds.build),
    "calibration": ("Can the probabilities be believed?", calibration.build),
    "fit": ("Predicted against actual", regression.build_fit),
    "residuals": ("Errors", regression.build_residuals),
    "changes": ("What changed", changes.build),
    "slices": ("Slices", slices.build),
    "runs": ("Folds and seeds", runs.build),
    "appendix": ("Appendix", appendix.build),
}


def lay_out(evaluation: Evaluation) -> Page:
    config, context = evaluation.config, PageContext(evaluation)
    sections = []
    for key in dict.fromkeys(config.sections or SECTIONS):
        title, build = SECTIONS[key]
        if key == "runs":
            title = "Fold by fold" if evaluation.design.folds else "Seed by seed"
        if (parts := build(context)) or key == "summary":
            sections.append(Section(key, title, parts))
    paragraphs = (" ".join(text.split()) for text in (config.description or "").split("\n\n"))
    return Page(
        title=config.title.strip(),
        description=list(filter(None, paragraphs)),
        paper=config.paper,
        summary=context.short_names.applied(summarise(evaluation, context.short_names)),
        sections=context.short_names.applied(sections),
        looks=context.looks,
        images=[data_uri(to_svg(draw).encode(), "image/svg+xml") for draw in context.drawings],
    )
