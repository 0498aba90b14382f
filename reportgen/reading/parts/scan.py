"""The second pass: it checks every value, and finds what is needed to plan the tallies.

Its checksums show, with no join, whether two sets of parts are about the same rows.
"""

from dataclasses import dataclass, fields, replace
from functools import partial

import numpy as np

from reportgen.arrays import Array
from reportgen.data import Chunk, Outputs, Sample
from reportgen.data.blocks import LowestHashes, block_limit, mixed, scramble
from reportgen.engine.cluster import Cluster, added, plus
from reportgen.engine.partitioned import Partitions
from reportgen.errors import ReportgenError
from reportgen.inference.layout import MOST_BLOCKS
from reportgen.reading.align.join import DIFFERENT_ROWS
from reportgen.reading.parts.datasets import Dataset, check_same_types
from reportgen.reading.parts.folder import Piece
from reportgen.reading.parts.reader import Reader, counting_rows
from reportgen.words import counted, join, quote

# About how many of a model's ids are compared across parts.
IDS_COMPARED = 1_000_000
# And these of every chunk, so that a copy of even a tiny part shows.
IDS_OF_EVERY_CHUNK = 16
GROUPS_AT_ONCE = 2_000_000


@dataclass(frozen=True, eq=False)
class Scan:
    """Every field adds. Those that may be None are of the rows that weigh more than 0."""

    checksums: dict[str, Array]
    # The hashes of some ids, as a tuple of arrays so that adding them keeps any repeats.
    id_hashes: tuple[Array, ...]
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
    # The outputs of the rows in its sample.
    outputs: Outputs

    @property
    def name(self) -> str:
        return self.dataset.name


def scan_dataset(cluster: Cluster, dataset: Dataset, reader: Reader) -> Scanned:
    single = reader.parse(dataset.first_rows).outputs.single_precision
    check_same_types(dataset.pieces, reader.columns)
    status = f"Checking {dataset.name}"
    found: Scan = cluster.total(partial(_scan, reader, dataset.rows), dataset.pieces, status)
    if len(found.kinds) > 1:
        # Some chunks passed for probabilities by chance, and were read as such.
        reader = replace(reader, probabilities=False)
        found = cluster.total(partial(_scan, reader, dataset.rows), dataset.pieces, status)
    if found.sample is None:
        raise ReportgenError(f"Every weight for {dataset.name} is 0. Check the column.")
    outputs = replace(found.sample.rows.output, single_precision=single)
    reader.parser.check_outputs(reader.file(dataset.first_rows), outputs)
    partitions = Partitions(dataset.name, dataset.pieces, reader, found.sample)
    _check_no_repeats(cluster, dataset, reader, found)
    return Scanned(dataset, reader, found, partitions, outputs)


def _scan(reader: Reader, rows: int, piece: Piece) -> Scan:
    """`rows` is the size of the whole dataset."""
    cutoff = np.uint64(min(2**64 * IDS_COMPARED // rows, 2**64 - 1))
    found: Scan = added(_of_chunk(cutoff, piece, chunk) for chunk in reader.every_row(piece))
    return found


def _of_chunk(cutoff: np.uint64, piece: Piece, chunk: Chunk) -> Scan:
    hashes = scramble(chunk.keys)
    ordered = np.sort(hashes)
    _check_unique(piece, chunk, ordered)
    lowest = ordered[: max(int(ordered.searchsorted(cutoff, "right")), IDS_OF_EVERY_CHUNK)].copy()
    found = Scan(_checksums(chunk, hashes), (lowest,), {chunk.output.probabilities: 1})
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


def _checksums(chunk: Chunk, hashes: Array) -> dict[str, Array]:
    """For each thing that all models must agree on, a sum of hashes in each block of ids."""
    block = (hashes % np.uint64(MOST_BLOCKS)).astype(np.intp)
    columns: dict[str, Array | None] = {f"{n} values": v for n, v in chunk.target.items()}
    columns |= {"weights": chunk.weight, "groups": chunk.attributes.get("group")}
    columns |= {f"values of the {n}": v for n, v in chunk.attributes.items() if n != "group"}
    by_row = {"ids": scramble(hashes + np.uint64(1))}
    for name, values in columns.items():
        if values is not None:
            # One file may hold in float32 what another holds in float64.
            with np.errstate(over="ignore"):
                narrow = values.astype(np.float32) if values.dtype.kind == "f" else values
            by_row[name] = mixed(hashes, narrow)
    sums = {name: np.zeros(MOST_BLOCKS, np.uint64) for name in by_row}
    for name, values in by_row.items():
        np.add.at(sums[name], block, values)
    return sums


def _repeats(ordered: Array) -> Array:
    return np.asarray(ordered[1:][ordered[1:] == ordered[:-1]])


def _check_unique(piece: Piece, chunk: Chunk, ordered: Array) -> None:
    if len(repeats := _repeats(ordered)):
        assert chunk.ids is not None
        example = chunk.ids[int((scramble(chunk.keys) == repeats[0]).argmax())].as_py()
        name = piece.part.folder.title(piece.part.name)
        raise ReportgenError(
            f"{name} has duplicate ids, such as {quote(example)}. Keep one row an id, "
            "or name another column with `columns.id`."
        )


def _check_no_repeats(cluster: Cluster, dataset: Dataset, reader: Reader, scan: Scan) -> None:
    if len(repeats := _repeats(np.sort(np.concatenate(scan.id_hashes)))):
        status = f"Finding a repeated id in {dataset.name}"
        found = cluster.total(partial(_holding, reader, repeats[0]), dataset.pieces, status)
        parts = join(dict.fromkeys(part for part, _ in found if part))
        raise ReportgenError(
            f"{dataset.name} has duplicate ids, such as {quote(found[0][1])}"
            f"{f' in {parts}' if parts else ''}. Remove a part that is repeated, or name another "
            "column with `columns.id`."
        )


def _holding(reader: Reader, wanted: Array, piece: Piece) -> tuple[tuple[str, object], ...]:
    return tuple(
        (piece.part.name, chunk.ids[int(row)].as_py())
        for chunk in reader.every_row(piece)
        for row in np.flatnonzero(scramble(chunk.keys) == wanted)
        if chunk.ids is not None
    )


def difference(one: Scanned, other: Scanned) -> str | None:
    """What shows that two sources are not about the same rows, if anything does."""
    if one.dataset.rows != other.dataset.rows:
        return (
            f"{one.name} has {counted(one.dataset.rows, 'row')} and {other.name} has "
            f"{other.dataset.rows:,}. Look for a part that is lost or repeated {DIFFERENT_ROWS}"
        )
    for what, ours in one.scan.checksums.items():
        if blocks := np.count_nonzero(ours != other.scan.checksums[what]):
            remedy = (
                f"Look for a part that came from another run {DIFFERENT_ROWS}"
                if what == "ids"
                else "Correct the parts, so that all describe the same test rows."
            )
            return (
                f"{one.name} and {other.name} do not have the same {what}: their checksums "
                f"differ in {blocks:,} of {len(ours):,} blocks of rows. {remedy}"
            )
    return None


def shared_with(test: Scanned, validation: Scanned) -> str | None:
    """What a validation set shares with the test rows, among the ids whose hashes were kept."""
    ours, theirs = test.scan, validation.scan
    if _meet(np.concatenate(ours.id_hashes), np.concatenate(theirs.id_hashes)):
        return "ids"
    if "groups" in ours.checksums and ours.units and theirs.units:
        return "groups" if _meet(ours.units.hashes, theirs.units.hashes) else None
    return None


def _meet(one: Array, other: Array) -> bool:
    return bool(len(np.intersect1d(one, other, assume_unique=True)))
