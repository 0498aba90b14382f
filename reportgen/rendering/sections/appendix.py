"""What a reviewer needs to check the report: models, terms, methods and inputs."""

import platform
from importlib.metadata import version

from reportgen.evaluation.results import Evaluation
from reportgen.evaluation.tracking.history import history
from reportgen.rendering import cells
from reportgen.rendering.context import PageContext
from reportgen.rendering.page import Cell, Item, Point, Points, Row, Table, Together
from reportgen.rendering.parameters import parameters_table
from reportgen.rendering.presenter import Presenter
from reportgen.rendering.sections.tracking.history import listed_steps
from reportgen.rendering.short_names import Verbatim
from reportgen.rendering.summary.findings import for_the_author, main_findings
from reportgen.text import phrases
from reportgen.words import join, level

MOST_INPUTS = 30
HASH_DIGITS = 12
BETTER = {
    "higher": "Higher is better.",
    "lower": "Lower is better.",
    "zero": "Zero is best.",
    "target": "Closest to that is best.",
    "neither": "Neither higher nor lower is better.",
}
AVERAGES = {
    "macro": " Macro: the plain mean over classes.",
    "weighted": " Weighted: the mean over classes, by their rows.",
    "micro": " Micro: all classes’ counts pooled.",
    None: "",
}
METHODS = {
    "wilson": "Wilson’s score interval",
    "tango": "Tango’s paired score interval",
    "newcombe": "Newcombe’s interval",
    "delong": "DeLong’s method",
    "jackknife": "a jackknife over blocks of rows",
    "bootstrap": "a percentile bootstrap",
    "rule-of-three": "the rule of three, where all rows agree",
    "nadeau-bengio": "the spread between folds, with Nadeau and Bengio’s correction",
    "satterthwaite": "the variance over rows plus that between seeds, with Satterthwaite’s t",
    "banerjee": "the intervals over rows and between seeds, combined by Banerjee’s rule",
    "mean-of-test-sets": "the variance within each test set, added up by weight",
    "between-test-sets": "the spread between the test sets, with Student’s t",
    "time-series": "a jackknife over periods, allowing for the likeness of neighbours",
}


def build(context: PageContext, presenter: Presenter) -> list[Item]:
    evaluation = context.evaluation
    summarised = "summary" in (evaluation.config.sections or ["summary"])
    others = for_the_author(evaluation, main_findings(evaluation) if summarised else [])
    described = [Point(f"{m.name}:", m.description) for m in evaluation.models if m.description]
    about_these_models: list[Item | None] = [
        Points(others, "Further findings, and advice for the author") if others else None,
        _verdict(evaluation),
        _full_names(context),
        Points(described, "The models") if described else None,
        parameters_table(evaluation),
        _inputs(evaluation),
    ]
    reference: list[Item] = [
        cells.points(evaluation.notes, "How the files were read"),
        Points([*_glossary(evaluation), *presenter.terms()], "Terms"),
        cells.points([*_methods(evaluation), _versions()], "Methods"),
    ]
    # The end is kept in one piece, so that the last page never holds just a few lines.
    return [*filter(None, about_these_models), Together(reference)]


def _verdict(evaluation: Evaluation) -> Points | None:
    """Without its headline, which the decision takes the place of."""
    heading = f"On {phrases.spoken(evaluation.choice.deciding)} alone, as measured"
    paragraphs = evaluation.verdict.paragraphs
    return cells.points(paragraphs, heading) if paragraphs else None


def _full_names(context: PageContext) -> Table | None:
    shortened, evaluation = context.short_names.short, context.evaluation
    listed = {*evaluation.featured, *(model.name for model in cells.listed_models(evaluation))}
    listed |= (
        {step.model for step in listed_steps(found)} if (found := evaluation[history]) else set()
    )
    rows = [
        Row([Cell(name, model=name), Cell(Verbatim(name))]) for name in shortened if name in listed
    ]
    return Table(cells.words("Shown as", "Model"), rows, "", 2, "Full names") if rows else None


def _methods(evaluation: Evaluation) -> list[str]:
    """The methods that this report used, in a few sentences."""
    config = evaluation.config
    if evaluation.rows is None and not (evaluation.design.folds or evaluation.test_sets):
        return ["The figures are as their files report them. Nothing was computed or checked."]
    used = {estimate.method for m in evaluation.models for estimate in m.metrics.values()}
    used |= {comparison.difference.method for comparison in evaluation.comparisons}
    named = join((name for method, name in METHODS.items() if method in used), most=len(METHODS))
    origins = {model.threshold.origin for model in evaluation.models if model.threshold}
    sentences = []
    if named:
        sentences.append(
            f"Intervals are at {level(config.confidence_level)} and use {named}; report.json names "
            "each one’s method. They show the luck of the test rows, not a change in the data "
            "after release."
        )
    if evaluation.design.grouped:
        sentences.append(
            "Whole groups are left out or resampled, since their rows are not independent."
        )
    if not evaluation.joined:
        sentences.append(
            "The rows were joined and tallied in parts, with Dask. The input files were not "
            "hashed, and percentiles of very many rows are those of a sample."
        )
    if "bootstrap" in used:
        sentences.append(
            f"The bootstrap has {evaluation.resamples:,} resamples (seed {config.seed})."
        )
        if origins & {"test", "validation"}:
            sentences[-1] += " A tuned threshold is chosen again in each, so that its noise counts."
    if evaluation.comparisons:
        sentences.append(
            "“Clearly” means that the interval of a difference excludes zero. The decision also "
            "corrects for the number of models and slices; the marks in tables do not."
        )
    if evaluation.slices:
        sentences.append(
            "A slice is pointed out only if it passes Benjamini and Hochberg’s correction across "
            "all slices." + " Each keeps the overall threshold." * bool(origins - {"labels"})
        )
    return sentences


def _versions() -> str:
    libraries = (f"{name} {version(name)}" for name in ("numpy", "scipy", "pyarrow"))
    python = f"Python {platform.python_version()}"
    return f"Made with reportgen {version('reportgen')}, {join([python, *libraries])}."


def _glossary(evaluation: Evaluation) -> list[Point]:
    points = []
    for metric in evaluation.choice.shown:
        other_names = f" Also called {metric.also_called}." if metric.also_called else ""
        text = f"{metric.meaning}{AVERAGES[metric.average]} {BETTER[metric.better]}{other_names}"
        points.append(Point(f"{metric.label}.", text))
    return points


def _inputs(evaluation: Evaluation) -> Table | None:
    files = [file for file in evaluation.inputs if file.sha256]
    rows = []
    for file in files[:MOST_INPUTS]:
        size = cells.NOTHING if file.rows is None else cells.count_cell(file.rows)
        rows.append(Row([Cell(Verbatim(file.file)), Cell(str(file.sha256)[:HASH_DIGITS]), size]))
    caption = f"report.json has {'every file and ' * (len(files) > MOST_INPUTS)}the full hashes."
    head = cells.words("File", "SHA-256 starts", "Rows")
    return Table(head, rows, caption, 2, "Input files") if rows else None
