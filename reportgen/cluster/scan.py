"""The second pass: it checks every value, and finds what is needed to plan the tallies."""

from dataclasses import dataclass, fields, replace

import numpy as np

from reportgen.arrays import Array
from reportgen.cluster.adding import added, plus
from reportgen.cluster.hashes import Lowest, checksums
from reportgen.cluster.parts import Piece
from reportgen.cluster.reader import Reader, in_one_block, weighing
from reportgen.cluster.sketch import Sketch
from reportgen.errors import ReportgenError
from reportgen.metrics.blocks import block_limit, scramble
from reportgen.reading.predictions import Results, Rows
from reportgen.words import quote

# About how many of a model's ids are compared across parts.
IDS_WATCHED = 1_000_000
# And these of every chunk, so that a copy of even a tiny part shows.
WATCHED_IN_A_CHUNK = 16
GROUPS_AT_ONCE = 2_000_000


@dataclass(frozen=True, eq=False)
class Scan:
    """Every field adds. Those that may be None are of the rows that weigh more than 0."""

    checksums: dict[str, Array]
    # The hashes of some ids, as a tuple of arrays so that adding them keeps any repeats.
    watched: tuple[Array, ...]
    # How many chunks have scores that are, and are not, probabilities.
    kinds: dict[bool, int]
    sketch: Sketch | None = None
    # Enough hashes of what is put in blocks, groups or else ids, to tell if each gets its own.
    units: Lowest | None = None
    by_block: Array | None = None
    by_class: Array | None = None
    # The sum of the weights, and of their squares.
    weights: Array | None = None

    def __add__(self, other: "Scan") -> "Scan":
        return Scan(*(plus(getattr(self, f.name), getattr(other, f.name)) for f in fields(self)))


def scan(reader: Reader, rows: int, piece: Piece) -> Scan:
    """`rows` is the size of the whole dataset."""
    cutoff = np.uint64(min(2**64 * IDS_WATCHED // rows, 2**64 - 1))
    found: Scan = added(_of_chunk(reader, cutoff, piece, own) for own in reader.chunks(piece))
    return found


def _of_chunk(reader: Reader, cutoff: np.uint64, piece: Piece, chunk: Results) -> Scan:
    hashes = np.sort(scramble(chunk.rows.keys))
    _check_unique(piece, chunk.rows, hashes)
    watched = hashes[: max(int(hashes.searchsorted(cutoff, "right")), WATCHED_IN_A_CHUNK)].copy()
    found = Scan(checksums(chunk.rows), (watched,), {chunk.outputs.probabilities: 1})
    chunk = weighing(chunk)
    rows, classes = chunk.rows, reader.setting.classes
    if not len(rows.keys):
        return found
    limit, units = block_limit(classes), unit_hashes(rows)
    weight = rows.weight
    return replace(
        found,
        sketch=Sketch.of(in_one_block(reader.setting, chunk), rows.keys),
        units=Lowest.of(units[: limit + 1], limit + 1)
        if rows.group is None
        else Lowest.of(units, GROUPS_AT_ONCE),
        by_block=np.bincount((units % np.uint64(limit)).astype(np.intp), minlength=limit),
        by_class=np.bincount(rows.actual, minlength=classes) if classes else None,
        weights=None if weight is None else np.array([weight.sum(), (weight**2).sum()]),
    )


def unit_hashes(rows: Rows) -> Array:
    return scramble(rows.keys if rows.group is None else rows.group)


def _check_unique(piece: Piece, rows: Rows, ordered: Array) -> None:
    repeats = ordered[1:][ordered[1:] == ordered[:-1]]
    if len(repeats):
        assert rows.ids is not None
        example = rows.ids[int((scramble(rows.keys) == repeats[0]).argmax())].as_py()
        name = piece.part.folder.title(piece.part.name)
        raise ReportgenError(
            f"{name} has duplicate ids, such as {quote(example)}. Keep one row an id, "
            "or name another column with `columns.id`."
        )
