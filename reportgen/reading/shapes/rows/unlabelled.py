"""Rows whose actual value says that they have no label."""

from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from reportgen.config.schema import Config
from reportgen.errors import NeedsSettings
from reportgen.reading.arrow import is_text, matches, to_numpy
from reportgen.reading.columns.labels import is_number, spelling
from reportgen.reading.columns.result_file import ResultFile
from reportgen.reading.shapes.rows.leaving_out import with_rows_kept
from reportgen.reading.shapes.values import coded, is_plain, rows_holding
from reportgen.reading.table import Column
from reportgen.words import counted, quote, quote_all

# PyTorch's losses skip this label, so Hugging Face pads with it.
PADDING = "-100"


class Labelled(NamedTuple):
    files: list[ResultFile]
    ignored: list[str]
    notes: list[str]


def without_unlabelled(
    config: Config, files: list[ResultFile], paired: bool, of_classes: bool
) -> Labelled:
    """`of_classes` is false where the config's task has no classes."""
    holders = [f for f in files if f.has("actual") and is_plain(f.table, f.roles["actual"])]
    ignored = list(config.ignore or ())
    is_class = PADDING in map(spelling, config.labels or ()) or config.positive == PADDING
    stated = is_class or PADDING in map(spelling, ignored)
    if of_classes and not stated and any(_is_padded(file, ignored) for file in holders):
        ignored.append(PADDING)
    if not ignored:
        return Labelled(files, [], [])
    kept = {file: ~rows_holding(file.column("actual"), ignored) for file in holders}
    most = max((int((~rows).sum()) for rows in kept.values()), default=0)
    alike = len({int((~rows).sum()) for rows in kept.values()}) < 2
    note = (
        f"Left out as not labelled: {'' if alike else 'up to '}{counted(most, 'row')}"
        f"{'' if alike else ' a file'} whose actual value is {quote_all(ignored, 'or')}."
    )
    return Labelled(with_rows_kept(files, kept, paired), ignored, [note])


def _holds_padding(column: Column) -> bool:
    values = column.values
    if pa.types.is_floating(values.type) or pa.types.is_integer(values.type):
        numbers = to_numpy(values)
        return bool((numbers == float(PADDING)).any() and not (numbers % 1 > 0).any())
    pattern = r"^\s*[-−]100([.,]0*)?\s*$"
    return is_text(values) and bool(matches(pc.unique(values).cast(pa.string()), pattern).any())


def _is_padded(file: ResultFile, ignored: list[str]) -> bool:
    """Among amounts that fall below zero, it is one more amount."""
    if not _holds_padding(file.column("actual")):
        return False
    name = file.roles["actual"]
    others = set(coded(file.table, name).labels) - {PADDING, *map(spelling, ignored)}
    if any(float(label) < -1 or float(label) % 1 for label in others if is_number(label)):
        return False
    if file.has("predicted") and is_plain(file.table, file.roles["predicted"]):
        predicted = rows_holding(file.column("predicted"), [PADDING])
        if (predicted & ~rows_holding(file.column("actual"), [PADDING])).any():
            raise NeedsSettings(
                f"In {file.name}, {quote(name)} holds {PADDING}, which usually marks a row with no "
                "label, but the model also predicts it. If it is a class, list it in `labels`.",
                "those rows have no label",
                {"ignore": [*ignored, PADDING]},
            )
    return True
