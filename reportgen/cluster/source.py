"""A dataset whose meaning is settled and whose rows have been scanned."""

from dataclasses import dataclass, replace
from functools import partial

from reportgen.cluster.datasets import Dataset, check_same_types
from reportgen.cluster.engine import Engine
from reportgen.cluster.parts import Piece
from reportgen.cluster.reader import Reader
from reportgen.cluster.scan import Scan, scan
from reportgen.cluster.sketch import Sketch
from reportgen.cluster.slicing import Slicer
from reportgen.errors import ReportgenError
from reportgen.reading.classes import Classes
from reportgen.reading.columns.result_file import ResultFile
from reportgen.reading.outputs import Excerpt, check_not_a_confidence
from reportgen.reading.parsing import parse
from reportgen.reading.predictions import Outputs


@dataclass(frozen=True, eq=False)
class Source:
    name: str
    rows: int
    pieces: list[Piece]
    reader: Reader
    scan: Scan
    sketch: Sketch
    # Its first rows, with the columns that were in the end used.
    file: ResultFile
    # Those of the sketch.
    outputs: Outputs


def scanned(
    engine: Engine,
    dataset: Dataset,
    classes: Classes | None,
    slicers: dict[str, Slicer],
    text_roles: frozenset[str],
) -> Source:
    layout, pieces = dataset.outline.layout, dataset.pieces
    reader = Reader(
        layout.roles, frozenset(layout.guessed), layout.class_columns, classes, slicers, text_roles
    )
    # Only parsing finds the columns that are named for classes.
    file = reader.file(dataset.head)
    single = parse(file, classes, True, reader.excerpt).outputs.single_precision
    named = (layout.roles, layout.slices, file.layout.class_columns)
    columns = tuple(dict.fromkeys(name for own in named for name in own.values()))
    check_same_types(pieces, columns)
    reader, status = replace(reader, columns=columns), f"Checking {dataset.name}"
    found: Scan = engine.total(partial(scan, reader, dataset.rows), pieces, status)
    if len(found.kinds) > 1:
        # Some chunks passed for probabilities by chance, and were read as such.
        reader = replace(reader, excerpt=Excerpt(probabilities=False))
        found = engine.total(partial(scan, reader, dataset.rows), pieces, status)
    if found.sketch is None:
        raise ReportgenError(f"Every weight for {dataset.name} is 0. Check the column.")
    few = found.sketch.rows.batch
    outputs = Outputs(few.predicted, few.scores, few.probabilities, few.confidence, single)
    if classes and file.has("score") and outputs.scores is not None and not file.has("scores"):
        check_not_a_confidence(file, classes, outputs)
    return Source(dataset.name, dataset.rows, pieces, reader, found, found.sketch, file, outputs)
