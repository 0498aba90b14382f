"""A folder of Parquet parts, on any fsspec file system, in pieces that a worker can stream."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import fsspec
import pyarrow as pa
import pyarrow.parquet as pq
from fsspec.implementations.local import LocalFileSystem

from reportgen.config.address import Address
from reportgen.errors import ReportgenError
from reportgen.reading.formats.arrow_types import inner_columns
from reportgen.reading.formats.folders import constants_in, files_under, part_names
from reportgen.reading.table import Table, columns_of, row_number, unreadable

ROWS_A_PIECE = 2_000_000
ROWS_AT_ONCE = 500_000
CELLS_AT_ONCE = 8_000_000
BUFFER_BYTES = 2**18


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
            # A file system's own message may quote the URL in full.
            cause = f"{type(error).__name__} {getattr(error, 'status', '')}".strip()
            raise ReportgenError(
                f"A worker cannot read {name} ({cause}). Check the URL, the credentials, and that "
                "fsspec’s package for it, such as s3fs, is installed."
            ) from None


@dataclass(frozen=True, eq=False, repr=False)
class Part:
    folder: Folder
    system: Any
    path: str
    # Its path within the folder. Empty where the folder is one file.
    name: str

    @contextmanager
    def opened(self) -> Iterator[tuple[Any, bytes]]:
        """The file, and a hash of its footer."""
        with self.folder.explaining(self.name), self.system.open(self.path, "rb") as stream:
            file = pq.ParquetFile(stream, buffer_size=BUFFER_BYTES, pre_buffer=False)
            footer = file.metadata.serialized_size
            stream.seek(-8 - footer, 2)
            yield file, hashlib.sha256(stream.read(footer)).digest()


@dataclass(frozen=True, eq=False)
class Piece:
    """Some neighbouring row groups of a part."""

    part: Part
    footer: bytes
    types: list[tuple[str, pa.DataType]]
    row_groups: list[int]
    first_row: int
    rows: int

    def tables(self, columns: Sequence[str], at_once: int = ROWS_AT_ONCE) -> Iterator[Table]:
        part, constants = self.part, constants_in(self.part.name)
        with part.opened() as (file, footer):
            if footer != self.footer:
                raise ReportgenError(f"{part.folder.name} changed while it was read. Run it again.")
            inner = [c for c in inner_columns(file.schema_arrow) if c.name in columns]
            stored = list(dict.fromkeys(column.stored for column in inner))
            at_once = min(at_once, max(CELLS_AT_ONCE // _width(file, stored), 1))
            start = self.first_row
            for batch in file.iter_batches(at_once, self.row_groups, stored, use_threads=False):
                read = columns_of(pa.Table.from_batches([batch]))
                values = {column.name: column.of(read[column.stored]) for column in inner}
                for name in set(columns) - set(values):
                    constant = pa.scalar(constants[name], pa.string())
                    values[name] = pa.chunked_array([pa.repeat(constant, len(batch))])
                yield self._table(values, start)
                start += len(batch)

    def place(self, row: int) -> str:
        return (f"part {self.part.name}, " if self.part.name else "") + row_number(row)

    def _table(self, values: dict[str, pa.ChunkedArray], start: int) -> Table:
        return Table(
            self.part.folder.name,
            [name for name, _ in self.types],
            read=lambda names: {name: values[name] for name in names},
            place=lambda row: self.place(start + row),
        )


def _width(file: Any, columns: list[str]) -> int:
    """About how many values a row has in these columns, of which some may hold lists."""
    groups = map(file.metadata.row_group, range(file.metadata.num_row_groups))
    group = next(group for group in groups if group.num_rows)
    values = sum(
        column.num_values
        for column in map(group.column, range(group.num_columns))
        if column.path_in_schema in columns or column.path_in_schema.split(".")[0] in columns
    )
    return max(int(values // group.num_rows), 1)


def list_parts(folder: Folder) -> list[Part]:
    with folder.explaining():
        place = folder.place
        if isinstance(place, Path):
            system, root = fsspec.filesystem("file"), place.as_posix()
        else:
            system, root = fsspec.core.url_to_fs(place.secret)
        # A worker outlives a run, and so would its memory of a folder's contents.
        system.invalidate_cache()
        paths = _files_under(system, root) if system.isdir(root) else []
        if not paths:
            system.info(root)
        if not paths and system.isfile(root):
            return [Part(folder, system, root, "")]
        # A signed URL has its token after the question mark.
        plain = {path: path.split("?")[0] if "://" in path else path for path in [root, *paths]}
        names = {
            plain[path].removeprefix(plain[root].rstrip("/")).lstrip("/"): path for path in paths
        }
        parts = part_names(folder.name, list(names), lambda name: system.cat_file(names[name]))
    return [Part(folder, system, names[name], name) for name in parts]


def _files_under(system: Any, root: str) -> list[str]:
    # fsspec would pass over a local folder that it may not read.
    if isinstance(system, LocalFileSystem):
        return [file.as_posix() for file in files_under(root)]
    return list(system.find(root))


def pieces_of(part: Part) -> list[Piece]:
    with part.opened() as (file, footer):
        sizes = [file.metadata.row_group(i).num_rows for i in range(file.metadata.num_row_groups)]
        types = [(column.name, column.type) for column in inner_columns(file.schema_arrow)]
    types += [(name, pa.string()) for name in constants_in(part.name) if name not in dict(types)]
    pieces, groups, start, rows = [], [], 0, 0
    for group, size in enumerate(sizes):
        groups.append(group)
        rows += size
        if rows and (group + 1 == len(sizes) or rows + sizes[group + 1] > ROWS_A_PIECE):
            pieces.append(Piece(part, footer, types, groups, start, rows))
            start, groups, rows = start + rows, [], 0
    return pieces
