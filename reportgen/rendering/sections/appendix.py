"""What a reviewer needs to check the report: models, terms, methods and inputs."""

import platform
from importlib.metadata import version

from reportgen.evaluation.results import Evaluation
from reportgen.rendering import cells
from reportgen.rendering.context import PageContext
from reportgen.rendering.methods import methods
from reportgen.rendering.page import Cell, Item, Point, Points, Row, Table, Together
from reportgen.rendering.parameters import parameters_table
from reportgen.rendering.presenter import Presenter
from reportgen.rendering.short_names import Verbatim
from reportgen.rendering.summary import main_findings, other_findings
from reportgen.words import join, whole

MOST_INPUTS = 30
MOST_INFERRED = 8
HASH_DIGITS = 12
BETTER = {"higher": "Higher is better.", "lower": "Lower is better.", "zero": "Zero is best."}
AVERAGES = {
    "macro": " Macro: the plain mean over classes.",
    "weighted": " Weighted: the mean over classes, by their rows.",
    "micro": " Micro: all classes’ counts pooled.",
    None: "",
}


def build(context: PageContext, presenter: Presenter) -> list[Item]:
    evaluation = context.evaluation
    summarised = "summary" in (evaluation.config.sections or ["summary"])
    others = other_findings(evaluation, main_findings(evaluation) if summarised else [])
    described = [Point(f"{m.name}:", m.description) for m in evaluation.models if m.description]
    inferred = [Point("", sentence) for sentence in evaluation.notes[:MOST_INFERRED]]
    about_these_models: list[Item | None] = [
        Points(others, "Further findings") if others else None,
        _full_names(context),
        Points(described, "The models") if described else None,
        parameters_table(evaluation),
        _inputs(evaluation),
    ]
    reference = [
        Points(inferred, "How the files were read"),
        Points([*_glossary(evaluation), *presenter.terms()], "Terms"),
        Points(
            [Point("", sentence) for sentence in (*methods(evaluation), _versions())], "Methods"
        ),
    ]
    # The end is kept in one piece, so that the last page never holds just a few lines.
    return [*filter(None, about_these_models), Together(list(reference))]


def _full_names(context: PageContext) -> Table | None:
    rows = [
        Row([Cell(name, model=name), Cell(Verbatim(name))]) for name in context.short_names.short
    ]
    return Table(cells.words("Shown as", "Model"), rows, "", 2, "Full names") if rows else None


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
    rows = [
        Row(
            [
                Cell(Verbatim(file.file)),
                Cell(str(file.sha256)[:HASH_DIGITS]),
                cells.NOTHING if file.rows is None else Cell(whole(file.rows)),
            ]
        )
        for file in files[:MOST_INPUTS]
    ]
    caption = f"report.json has {'every file and ' * (len(files) > MOST_INPUTS)}the full hashes."
    head = cells.words("File", "SHA-256 starts", "Rows")
    return Table(head, rows, caption, 2, "Input files") if rows else None
