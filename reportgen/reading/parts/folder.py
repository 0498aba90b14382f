"""A folder of Parquet parts, on any fsspec file system, in pieces that a worker can stream."""

import hashlib
import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any

import fsspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from fsspec.implementations.local import LocalFileSystem

from reportgen.arrays import Array
from reportgen.config.address import Address
from reportgen.errors import ReportgenError
from reportgen.reading.arrow import to_mask, with_one_zero
from reportgen.reading.formats.arrow_types import inner_columns
from reportgen.reading.formats.folders import constants_in, files_under, part_names
from reportgen.reading.table import Table, columns_of, row_number, unreadable

ROWS_A_PIECE, BYTES_A_PIECE = 2_000_000, 2**26
ROWS_AT_ONCE, BYTES_AT_ONCE = 500_000, 2**25
BYTES_A_VALUE = 8
BUFFER_BYTES = 2**20


@dataclass(frozen=True)
class Folder:
    """`name` is for messages, and has no credentials."""

    name: str
    place: Path | Address

    def title(self, part: str) -> str:
        return f"{self.name}/{part}" if part else self.name

    @contextmanager
    def explaining(self, part: str = "") -> Iterator[None]:
        name = self.title(part)
        try:
            yield
        except (ReportgenError, MemoryError):
            raise
        except pa.ArrowInvalid:
            raise ReportgenError(
                f"{name} is not Parquet, or was not fully written. With `scheduler`, give a "
                "Parquet file, or a folder that holds nothing but Parquet parts."
            ) from None
        except Exception as error:
            if isinstance(self.place, Path):
                raise unreadable(name, error) from None
            raise ReportgenError(f"A worker cannot read {name}: {_cause(error)}") from None

    def system(self) -> tuple[Any, str]:
        """Its file system, and its path there. Only workers ask."""
        if isinstance(self.place, Path):
            return fsspec.filesystem("file"), self.place.as_posix()
        system, root = fsspec.core.url_to_fs(self.place.secret)
        return system, root


def _cause(error: Exception) -> str:
    """A file system's own message may quote the URL in full, or a key."""
    kind = f"{type(error).__name__} {getattr(error, 'status', '')}".strip()
    if isinstance(error, FileNotFoundError):
        return "it was not found. Check the URL, and that the workers’ credentials may see it."
    if isinstance(error, PermissionError):
        return "access was refused. Check the credentials in the workers’ environment."
    if isinstance(error, ImportError):
        return "it lacks fsspec’s package for this kind of URL, such as s3fs. Install it there."
    if re.search("Connect|Timeout|Payload|Streaming|IncompleteRead", kind):
        return f"the server does not answer ({kind}). Check that it is running, and run again."
    return f"the request failed ({kind}). Check the URL, the credentials and the server."


@dataclass(frozen=True, eq=False, repr=False)
class PartFile:
    """One Parquet file of a folder."""

    folder: Folder
    path: str
    # Its path within the folder. Empty where the folder is one file.
    name: str

    @contextmanager
    def opened(self) -> Iterator[tuple[Any, bytes]]:
        """The file, and a hash of its footer."""
        with (
            self.folder.explaining(self.name),
            # Reading ahead would fetch the columns that are not wanted, again and again.
            self.folder.system()[0].open(self.path, "rb", cache_type="none") as stream,
        ):
            file = pq.ParquetFile(stream, buffer_size=BUFFER_BYTES, pre_buffer=False)
            footer = file.metadata.serialized_size
            stream.seek(-8 - footer, 2)
            yield file, hashlib.sha256(stream.read(footer)).digest()


def place_in(part: str, row: int) -> str:
    return (f"part {part}, " if part else "") + row_number(row)


@dataclass(frozen=True, eq=False)
class Piece:
    """A run of a part's rows, which one task reads."""

    part: PartFile
    footer: bytes
    # Once `with_all_columns` has been applied, of the columns of all the folder's parts.
    types: dict[str, pa.DataType]
    # About how many bytes each column takes a row.
    widths: dict[str, float]
    # The first row of each of the part's row groups, and then its number of rows.
    starts: Array
    first_row: int
    rows: int
    # If only some rows count: a column, the values that they hold in it, and their share.
    only: tuple[str, pa.Array] | None = None
    share: float = 1

    def bytes_in(self, columns: Iterable[str]) -> float:
        return self.rows * sum(self.widths.get(name, BYTES_A_VALUE) for name in columns)

    def cut(self, columns: Sequence[str]) -> list["Piece"]:
        """Smaller pieces, each of which a worker can hold with these columns."""
        count = min(math.ceil(self.bytes_in(columns) / BYTES_A_PIECE), self.rows)
        ends = [self.first_row + self.rows * n // count for n in range(count + 1)]
        return [replace(self, first_row=a, rows=b - a) for a, b in pairwise(ends)]

    def batches(
        self, columns: Sequence[str], at_once: int = ROWS_AT_ONCE
    ) -> Iterator[tuple[Array, pa.Table]]:
        """Some rows at a time, with each one's place in the piece."""
        read = list(dict.fromkeys([*columns, *(self.only or ())[:1]]))
        for start, table in self._batches(read, at_once):
            places = np.arange(start, start + len(table), dtype=np.uint32)
            if self.only:
                name, wanted = self.only
                kept = pc.is_in(with_one_zero(table[name].cast(wanted.type)), wanted)
                places, table = places[to_mask(kept)], table.filter(kept)
            if len(table):
                yield places, table

    def _batches(self, columns: list[str], at_once: int) -> Iterator[tuple[int, pa.Table]]:
        part, constants = self.part, constants_in(self.part.name)
        first = int(self.starts.searchsorted(self.first_row, "right")) - 1
        groups = list(range(first, int(self.starts.searchsorted(self.first_row + self.rows))))
        at_once = int(np.clip(BYTES_AT_ONCE * self.rows // self.bytes_in(columns), 1, at_once))
        with part.opened() as (file, footer):
            if footer != self.footer:
                raise ReportgenError(f"{part.folder.name} changed while it was read. Run it again.")
            inner = [c for c in inner_columns(file.schema_arrow) if c.name in columns]
            inner = [column for column in inner if column.type != pa.null()]
            stored = list(dict.fromkeys(column.stored for column in inner))
            # Parquet is read from the start of a row group, which may lie before the piece.
            end = int(self.starts[first]) - self.first_row
            for batch in file.iter_batches(at_once, groups, stored, use_threads=False):
                start, end = end, end + len(batch)
                if end <= 0:
                    continue
                own = batch[max(-start, 0) : self.rows - start]
                read = columns_of(pa.Table.from_batches([own]))
                values = {column.name: column.of(read[column.stored]) for column in inner}
                for name in set(columns) - set(values):
                    values[name] = pa.repeat(
                        pa.scalar(constants.get(name), self.types[name]), len(own)
                    )
                yield max(start, 0), pa.table({name: values[name] for name in columns})
                if end >= self.rows:
                    return

    def table(self, places: Array, rows: pa.Table) -> Table:
        """One of its batches, as a table whose messages name the part and the row."""
        part, first_row = self.part.name, self.first_row
        return as_table(
            self.part.folder.name, rows, lambda row: place_in(part, first_row + int(places[row]))
        )


def as_table(name: str, rows: pa.Table, place: Callable[[int], str]) -> Table:
    return Table(
        name, rows.column_names, lambda names: {n: rows[n] for n in names}, place, rows=len(rows)
    )


def with_all_columns(pieces: list[Piece]) -> list[Piece]:
    """A column that a part lacks, or stores with no type, is blank there."""
    every: dict[str, pa.DataType] = {}
    for name, kind in (column for piece in pieces for column in piece.types.items()):
        if every.get(name, pa.null()) == pa.null():
            every[name] = kind
    return [
        replace(piece, types=every | {n: t for n, t in piece.types.items() if t != pa.null()})
        for piece in pieces
    ]


def list_parts(folder: Folder) -> list[PartFile]:
    with folder.explaining():
        system, root = folder.system()
        # A worker outlives a run, and so would its memory of a folder's contents.
        system.invalidate_cache()
        paths = _files_under(system, root) if system.isdir(root) else []
        if not paths:
            system.info(root)
        if not paths and system.isfile(root):
            return [PartFile(folder, root, "")]
        # A signed URL has its token after the question mark.
        plain = {path: path.split("?")[0] if "://" in path else path for path in [root, *paths]}
        names = {
            plain[path].removeprefix(plain[root].rstrip("/")).lstrip("/"): path for path in paths
        }
        parts = part_names(folder.name, list(names), lambda name: system.cat_file(names[name]))
    return [PartFile(folder, names[name], name) for name in parts]


def _files_under(system: Any, root: str) -> list[str]:
    # fsspec would pass over a local folder that it may not read.
    if isinstance(system, LocalFileSystem):
        return [file.as_posix() for file in files_under(root)]
    return list(system.find(root))


def pieces_of(part: PartFile) -> list[Piece]:
    """The file's rows, in pieces of neighbouring row groups."""
    with part.opened() as (file, footer):
        groups = list(map(file.metadata.row_group, range(file.metadata.num_row_groups)))
        inner = inner_columns(file.schema_arrow)
    starts = np.cumsum([0, *(group.num_rows for group in groups)])
    if not starts[-1]:
        return []
    first = next(group for group in groups if group.num_rows)
    constants = constants_in(part.name).keys() - {column.name for column in inner}
    types = {c.name: c.type for c in inner} | dict.fromkeys(sorted(constants), pa.string())
    sizes = _sizes(first)
    widths = {name: sizes.get(name, BYTES_A_VALUE) for name in types}
    ends = [0]
    for start, end in pairwise(starts.tolist()):
        ends += [start] if start > ends[-1] and end - ends[-1] > ROWS_A_PIECE else []
    spans = pairwise(dict.fromkeys([*ends, int(starts[-1])]))
    return [Piece(part, footer, types, widths, starts, a, b - a) for a, b in spans]


def _sizes(group: Any) -> dict[str, float]:
    """Bytes a row, under each leading part of a stored column's path: probs, probs.cat."""
    sizes: dict[str, float] = defaultdict(float)
    for column in map(group.column, range(group.num_columns)):
        size = max(column.num_values * BYTES_A_VALUE, column.total_uncompressed_size)
        for name in accumulate(column.path_in_schema.split("."), "{}.{}".format):
            sizes[name] += size / group.num_rows
    return sizes
