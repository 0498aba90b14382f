"""The second pass: it checks every value, and finds what is needed to plan the tallies."""

from dataclasses import dataclass, fields, replace
from functools import partial

import numpy as np

from reportgen.arrays import Array
from reportgen.data.blocks import LowestHashes, block_limit, scramble
from reportgen.data.chunk import Chunk, Outputs
from reportgen.data.sample import Sample
from reportgen.engine.adding import added, plus
from reportgen.engine.cluster import Cluster
from reportgen.engine.partitioned import Partitions
from reportgen.errors import ReportgenError
from reportgen.reading.parsing import Excerpt, parse
from reportgen.reading.parts.datasets import Dataset, check_same_types
from reportgen.reading.parts.folder import Piece
from reportgen.reading.parts.hashes import checksums
from reportgen.reading.parts.reader import Reader, counting_rows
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
    sample: Sample | None = None
    # Enough hashes of what is put in blocks, groups or else ids, to tell if each gets its own.
    units: LowestHashes | None = None
    by_block: Array | None = None
    weight: float | None = None

    def __add__(self, other: "Scan") -> "Scan":
        return Scan(*(plus(getattr(self, f.name), getattr(other, f.name)) for f in fields(self)))


@dataclass(frozen=True, eq=False)
class Scanned:
    """A dataset whose meaning is settled, and whose every row has been checked."""

    dataset: Dataset
    reader: Reader
    scan: Scan
    partitions: Partitions
    # Those of its sample.
    outputs: Outputs

    @property
    def name(self) -> str:
        return self.dataset.name


def scan_dataset(cluster: Cluster, dataset: Dataset, reader: Reader) -> Scanned:
    head, status = reader.file(dataset.head), f"Checking {dataset.name}"
    single = parse(head, reader.parser, True, reader.excerpt).outputs.single_precision
    check_same_types(dataset.pieces, reader.columns)
    found: Scan = cluster.total(partial(_scan, reader, dataset.rows), dataset.pieces, status)
    if len(found.kinds) > 1:
        # Some chunks passed for probabilities by chance, and were read as such.
        reader = replace(reader, excerpt=Excerpt(probabilities=False))
        found = cluster.total(partial(_scan, reader, dataset.rows), dataset.pieces, status)
    if found.sample is None:
        raise ReportgenError(f"Every weight for {dataset.name} is 0. Check the column.")
    outputs = replace(found.sample.rows.output, single_precision=single)
    reader.parser.check_outputs(head, outputs)
    partitions = Partitions(dataset.name, dataset.pieces, reader, found.sample)
    return Scanned(dataset, reader, found, partitions, outputs)


def _scan(reader: Reader, rows: int, piece: Piece) -> Scan:
    """`rows` is the size of the whole dataset."""
    cutoff = np.uint64(min(2**64 * IDS_WATCHED // rows, 2**64 - 1))
    found: Scan = added(_of_chunk(cutoff, piece, chunk) for chunk in reader.every_row(piece))
    return found


def _of_chunk(cutoff: np.uint64, piece: Piece, chunk: Chunk) -> Scan:
    hashes = np.sort(scramble(chunk.keys))
    _check_unique(piece, chunk, hashes)
    watched = hashes[: max(int(hashes.searchsorted(cutoff, "right")), WATCHED_IN_A_CHUNK)].copy()
    found = Scan(checksums(chunk), (watched,), {chunk.output.probabilities: 1})
    chunk = counting_rows(chunk)
    if not chunk.size:
        return found
    limit, units = block_limit(chunk.setting.width), scramble(chunk.units)
    return replace(
        found,
        sample=chunk.setting.sample(chunk),
        units=LowestHashes.of(units, GROUPS_AT_ONCE)
        if "group" in chunk.attributes
        else LowestHashes.of(units[: limit + 1], limit + 1),
        by_block=np.bincount((units % np.uint64(limit)).astype(np.intp), minlength=limit),
        weight=chunk.size if chunk.weight is None else chunk.weight.sum(),
    )


def _check_unique(piece: Piece, chunk: Chunk, ordered: Array) -> None:
    repeats = ordered[1:][ordered[1:] == ordered[:-1]]
    if len(repeats):
        assert chunk.ids is not None
        example = chunk.ids[int((scramble(chunk.keys) == repeats[0]).argmax())].as_py()
        name = piece.part.folder.title(piece.part.name)
        raise ReportgenError(
            f"{name} has duplicate ids, such as {quote(example)}. Keep one row an id, "
            "or name another column with `columns.id`."
        )
