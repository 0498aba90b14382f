"""Whether the scans show the rows that they should: each once, and the same for all models."""

from functools import partial

import numpy as np

from reportgen.arrays import Array
from reportgen.data.blocks import scramble
from reportgen.engine.cluster import Cluster
from reportgen.errors import ReportgenError
from reportgen.reading.align.join import DIFFERENT_ROWS
from reportgen.reading.parts.folder import Piece
from reportgen.reading.parts.reader import Reader
from reportgen.reading.parts.scan import Scanned
from reportgen.words import counted, join, quote


def check_no_repeats(cluster: Cluster, source: Scanned) -> None:
    hashes = np.sort(np.concatenate(source.scan.watched))
    repeats = hashes[1:][hashes[1:] == hashes[:-1]]
    if len(repeats):
        find = partial(_holding, source.reader, repeats[0])
        found = cluster.total(
            find, source.dataset.pieces, f"Finding a repeated id in {source.name}"
        )
        parts = join(dict.fromkeys(part for part, _ in found if part))
        raise ReportgenError(
            f"{source.name} has duplicate ids, such as {quote(found[0][1])}"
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
    """What a validation set shares with the test rows, among the ids that are watched."""
    ours, theirs = test.scan, validation.scan
    if _meet(np.concatenate(ours.watched), np.concatenate(theirs.watched)):
        return "ids"
    if "groups" in ours.checksums and ours.units and theirs.units:
        return "groups" if _meet(ours.units.hashes, theirs.units.hashes) else None
    return None


def _meet(one: Array, other: Array) -> bool:
    return bool(len(np.intersect1d(one, other, assume_unique=True)))
