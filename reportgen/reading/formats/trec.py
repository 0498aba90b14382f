"""TREC's runs and judgements (qrels), which have no header and often no extension."""

import re
from collections.abc import Sequence
from contextlib import closing
from functools import cache
from itertools import islice

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from reportgen.errors import ReportgenError
from reportgen.reading.arrow import from_numpy, to_mask, to_numpy
from reportgen.reading.formats.streams import TextFile, open_bytes
from reportgen.reading.table import Table, Values

# Each column, and its place in a line.
RUN = {"query": 0, "item": 2, "score": 4, "system": 5}
QRELS = {"query": 0, "item": 2, "relevance": 3}
_RUN_LINE = re.compile(
    r"\S+\s+(?:[Qq]0\s+\S+\s+\S+\s+\S+\s+\S+|0\s+\S+\s+\d+\s+\S+\s+\S*[^\W\d]\S*)"
)
_QRELS_LINE = re.compile(r"\S+\s+(?:[Qq]?0\s+\S+|[\d.]+\s+\S*[^\W\d]\S*)\s+-?\d+")
LINES_LOOKED_AT, LONGEST_LOOKED_AT = 20, 1000


def open_trec(file: TextFile) -> Table | None:
    """None for any other text."""
    with closing(file.lines()) as lines:
        first = [line.strip() for line in islice(lines, LINES_LOOKED_AT) if line.strip()]
    if first and "," not in first[0]:
        for form, places in ((_RUN_LINE, RUN), (_QRELS_LINE, QRELS)):
            fits = [len(line) < LONGEST_LOOKED_AT and bool(form.fullmatch(line)) for line in first]
            if fits[0] and 2 * sum(fits) > len(first):
                return _table(file, places)
    return None


def _table(file: TextFile, places: dict[str, int]) -> Table:
    width = max(places.values()) + 1

    def lines() -> pa.ChunkedArray:
        with open_bytes(file.path, file.name) as stream:
            table = pyarrow.csv.read_csv(
                stream,
                pyarrow.csv.ReadOptions(column_names=["line"], encoding=file.encoding),
                pyarrow.csv.ParseOptions(
                    delimiter="\x1f", quote_char=False, ignore_empty_lines=False
                ),
                pyarrow.csv.ConvertOptions(column_types={"line": pa.string()}),
            )
        return pc.ascii_trim_whitespace(table.column(0))

    @cache
    def line_numbers() -> Sequence[int]:
        return list(to_mask(pc.greater(pc.binary_length(lines()), 0)).nonzero()[0] + 1)

    def read(names: Sequence[str]) -> Values:
        columns: dict[str, list[pa.Array]] = {name: [] for name in names}
        row = 0
        for text in lines().chunks:
            cells = pc.ascii_split_whitespace(
                text.filter(from_numpy(to_numpy(pc.binary_length(text)) > 0))
            )
            if (odd := to_numpy(pc.list_value_length(cells)) != width).any():
                raise ReportgenError(
                    f"{file.name}, line {line_numbers()[row + int(odd.argmax())]}: a line of this "
                    f"TREC file has {width} fields, and this one does not. Correct it."
                )
            row += len(cells)
            for name in names:
                columns[name].append(pc.list_element(cells, places[name]))
        return {name: pa.chunked_array(own, pa.string()) for name, own in columns.items()}

    return Table(
        file.name, list(places), read, lambda row: f"line {line_numbers()[row]}", categories=[]
    )
