"""What a reviewer needs to check the report: models, terms, methods and inputs."""

import platform
from importlib.metadata import version

from reportgen.evaluation.results import Evaluation
from reportgen.rendering import cells
from reportgen.rendering.methods import methods
from reportgen.rendering.page import Cell, Item, Point, Points, Row, Table
from reportgen.rendering.parameters import parameters_table
from reportgen.rendering.studio import Studio
from reportgen.rendering.summary import main_findings, other_findings
from reportgen.words import join, whole

MOST_INPUTS = 30
MOST_INFERRED = 8
BETTER = {"higher": "Higher is better.", "lower": "Lower is better.", "zero": "Zero is best."}
AVERAGES = {
    "macro": " Macro: the plain mean over classes.",
    "weighted": " Weighted: the mean over classes, by their rows.",
    "micro": " Micro: all classes’ counts pooled.",
    None: "",
}


def build(studio: Studio) -> list[Item]:
    evaluation = studio.evaluation
    summarised = "summary" in (evaluation.config.sections or ["summary"])
    others = other_findings(evaluation, main_findings(evaluation) if summarised else [])
    described = [Point(f"{m.name}:", m.description) for m in evaluation.models if m.description]
    inferred = [Point("", sentence) for sentence in evaluation.inferred[:MOST_INFERRED]]
    parts: list[Item | None] = [
        Points(others, "Further findings") if others else None,
        Points(described, "The models") if described else None,
        parameters_table(evaluation),
        _glossary(evaluation),
        Points([Point("", sentence) for sentence in methods(evaluation)], "Methods"),
        Points(inferred, "How the files were read"),
        _inputs(evaluation),
    ]
    return [part for part in parts if part]


def _glossary(evaluation: Evaluation) -> Points:
    points = []
    for metric in evaluation.choice.shown:
        other_names = f" Also called {metric.also_called}." if metric.also_called else ""
        text = f"{metric.meaning}{AVERAGES[metric.average]} {BETTER[metric.better]}{other_names}"
        points.append(Point(f"{metric.label}.", text))
    if evaluation.classes:
        points += [
            Point(
                "Miss.",
                "A row of the class that is not flagged: a false negative, or Type II error.",
            ),
            Point("False alarm.", "A row flagged wrongly: a false positive, or Type I error."),
        ]
    return Points(points, "Terms")


def _inputs(evaluation: Evaluation) -> Table:
    rows = [
        Row(
            [
                Cell(file.file),
                Cell(file.sha256[:16]) if file.sha256 else cells.NOTHING,
                cells.NOTHING if file.rows is None else Cell(whole(file.rows)),
            ]
        )
        for file in evaluation.inputs[:MOST_INPUTS]
    ]
    libraries = (f"{name} {version(name)}" for name in ("numpy", "scipy", "pyarrow"))
    more = "every file and " if len(evaluation.inputs) > MOST_INPUTS else ""
    caption = (
        f"report.json has {more}the full hashes. Made with reportgen {version('reportgen')}, "
        f"Python {platform.python_version()}, {join(libraries)}."
    )
    return Table(cells.words("File", "SHA-256 starts", "Rows"), rows, caption, text_columns=2)
