"""A folder of parts, as Spark and Dask write them, as one table."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

import pyarrow as pa

from reportgen.errors import ReportgenError
from reportgen.reading.arrow import text_scalar
from reportgen.reading.columns.labels import natural_order
from reportgen.reading.formats import delta
from reportgen.reading.formats.arrow_types import typed_table
from reportgen.reading.formats.numbering import check_listed, check_none_lost
from reportgen.reading.formats.streams import UNDECODED
from reportgen.reading.table import Table, Values, columns_of, no_rows, row_number
from reportgen.words import quote_all

HIVE_BLANK = "__HIVE_DEFAULT_PARTITION__"
# Text files under any other names may each be a model.
TEXT_PART = re.compile(r"(.*/)?part[-._]?\d+[^/]*\.(csv|tsv|json|jsonl)(\.(gz|bz2|xz|zst))?")
_HIDDEN = re.compile(r"(^|/)[._]")


def files_under(root: str | Path) -> list[Path]:
    """A folder that may not be read is an error, or its rows would be lost unnoticed."""

    def fail(error: OSError) -> None:
        raise error

    walk = os.walk(root, onerror=fail, followlinks=True)
    return [Path(folder, name) for folder, _, names in walk for name in names]


def part_names(folder: str, names: list[str], read: Callable[[str], bytes]) -> list[str]:
    """Which of a folder's files hold its rows, in order. `read` gives the bytes of one."""
    if any(name.startswith(delta.LOG) for name in names):
        current = delta.current_files(folder, names, read)
        check_listed(folder, names, current, "Delta log")
        return sorted(current, key=natural_order)
    if "_metadata" in names:
        from pyarrow.parquet import read_metadata

        metadata = read_metadata(pa.BufferReader(read("_metadata")))
        groups = map(metadata.row_group, range(metadata.num_row_groups))
        check_listed(folder, names, {g.column(0).file_path for g in groups}, "_metadata file")
    check_none_lost(folder, names)
    return sorted((name for name in names if not _HIDDEN.search(name)), key=natural_order)


def hub_model(path: str) -> str | None:
    """The model in a forecast hub's path, such as team-model/2023-01-14-team-model.csv."""
    found = re.search(r"(?:^|/)([^/]+)/\d{4}-\d\d-\d\d-\1\.csv$", path)
    return found[1] if found else None


def constants_in(part: str) -> dict[str, str | None]:
    """Columns that are written in the path, as in site=A/part-0.parquet."""
    if model := hub_model(part):
        return {"model_id": model}
    pairs = (name.split("=", 1) for name in PurePosixPath(part).parent.parts if "=" in name)
    return {unquote(key): None if value == HIVE_BLANK else unquote(value) for key, value in pairs}


def open_folder(path: Path, name: str, open_part: Callable[[Path, str], Table]) -> Table:
    names = [file.relative_to(path).as_posix() for file in files_under(path)]
    parts = part_names(name, names, lambda part: (path / part).read_bytes())
    dated = [part for part in parts if hub_model(f"{path.resolve().name}/{part}")]
    if dated and all(part in dated or part.endswith(".md") for part in parts):
        return _text_parts(path, name, dated, open_part)
    if parts and all(map(TEXT_PART.fullmatch, parts)):
        return _text_parts(path, name, parts, open_part)
    others = [part for part in parts if not _is_parquet(path / part)]
    if len(others) == len(parts):
        raise ReportgenError(
            f"{name} is a folder, but not of Parquet parts, nor of text parts named like "
            "part-00000.csv. Name a file, or a glob such as *.csv."
        )
    if others:
        raise ReportgenError(
            f"In {name}, {quote_all(others)} cannot be read as Parquet. Write any such part "
            "again, and move other files out of the folder."
        )
    return _parquet_parts(path, name, parts)


def would_spoil(folder: Path, new: Path) -> bool:
    """Whether the folder is one of parts, and could no longer be read with this file in it."""
    folder, new = (Path(os.path.realpath(folder)), Path(os.path.realpath(new.parent), new.name))
    if not new.is_relative_to(folder) or _HIDDEN.search(new.relative_to(folder).as_posix()):
        return False
    try:
        names = [file.relative_to(folder).as_posix() for file in files_under(folder)]
        parts = [name for name in names if not (_HIDDEN.search(name) or name.endswith(".md"))]
        if not parts or any(name.startswith(delta.LOG) for name in names):
            return False
        if all(hub_model(f"{folder.name}/{part}") for part in parts):
            return new.suffix != ".md"
        return all(TEXT_PART.fullmatch(part) or _is_parquet(folder / part) for part in parts)
    except OSError:  # Whoever reads it says why it cannot be read.
        return False


def _is_parquet(path: Path) -> bool:
    with path.open("rb") as stream:
        stream.seek(max(path.stat().st_size - 4, 0))
        return stream.read() == b"PAR1"


def _parquet_parts(path: Path, name: str, parts: list[str]) -> Table:
    import pyarrow.dataset
    from pyarrow.fs import LocalFileSystem, SubTreeFileSystem

    if undecoded := list(filter(UNDECODED.search, parts)):
        raise ReportgenError(f"In {name}, rename {quote_all(undecoded)} in UTF-8.")
    # As bytes, the folder's own name may be in any encoding.
    inside = SubTreeFileSystem(os.fsencode(path.resolve().as_posix()), LocalFileSystem())
    layout = {"format": "parquet", "filesystem": inside}
    # Left to itself, Arrow takes the columns and their types from the first part alone.
    fragments = list(pyarrow.dataset.dataset(parts, **layout).get_fragments())
    stored = [fragment.physical_schema for fragment in fragments]
    # It would also read site=01 as the number 1.
    keys = dict.fromkeys(key for part in parts for key in constants_in(part))
    in_paths = pa.schema((k, pa.string()) for k in keys if any(k not in s.names for s in stored))
    schema = _united([*stored, in_paths])
    hive = pyarrow.dataset.partitioning(in_paths, flavor="hive")
    dataset = pyarrow.dataset.dataset(parts, schema, partitioning=hive, **layout)
    table = typed_table(name, schema, lambda names: columns_of(dataset.to_table(list(names))))

    def place(row: int) -> str:
        part, row = _locate([fragment.metadata.num_rows for fragment in fragments], row)
        return f"part {parts[part]}, {row_number(row)}"

    return replace(table, place=place)


def _united(schemas: list[pa.Schema]) -> pa.Schema:
    """Every column, in a type that holds each part's values: at worst, as text."""
    by_name = defaultdict(list)
    for field in (field for schema in schemas for field in schema):
        by_name[field.name].append(pa.schema([field]))

    def widest(name: str) -> pa.Field:
        try:
            return pa.unify_schemas(by_name[name], promote_options="permissive").field(0)
        except pa.ArrowException:
            return pa.field(name, pa.string())

    return pa.schema(widest(name).with_nullable(True) for name in by_name)


def _locate(sizes: Sequence[int], row: int) -> tuple[int, int]:
    """The part that holds a row, and its row there."""
    part = 0
    while row >= sizes[part]:
        part, row = part + 1, row - sizes[part]
    return part, row


def _text_parts(
    path: Path, name: str, parts: list[str], open_part: Callable[[Path, str], Table]
) -> Table:
    tables: dict[str, Table] = {}
    for part in parts:
        # Spark writes a part even for a partition with no rows.
        try:
            tables[part] = open_part(path / part, f"{name}/{part}")
        except ReportgenError as error:
            if error.args != no_rows(f"{name}/{part}").args:
                raise
    if not tables:
        raise no_rows(name)
    first_part, first = next(iter(tables.items()))
    for part, table in tables.items():
        table.keep_as_written(table.names)
        if set(table.names) != set(first.names):
            raise ReportgenError(
                f"In {name}, part {part} starts with {quote_all(table.names)}, and {first_part} "
                f"with {quote_all(first.names)}. Write all parts alike, each with a header (in "
                "Spark, `header=True`)."
            )
    in_paths = dict.fromkeys(key for part in tables for key in constants_in(part))
    sizes: list[int] = []

    def read(names: Sequence[str]) -> Values:
        stored = [column for column in names if column in first.names] or first.names[:1]
        chunks: dict[str, list[pa.Array]] = defaultdict(list)
        sizes.clear()
        for part, table in tables.items():
            values = table.read(stored)
            sizes.append(len(values[stored[0]]))
            for column in names:
                if column in values:
                    chunks[column] += values[column].cast(pa.string()).chunks
                else:
                    constant = text_scalar(constants_in(part).get(column) or "")
                    chunks[column].append(pa.repeat(constant, sizes[-1]))
        return {column: pa.chunked_array(chunks[column], pa.string()) for column in names}

    def place(row: int) -> str:
        index, row = _locate(sizes, row)
        part = list(tables)[index]
        return f"part {part}, {tables[part].place(row)}"

    constants = [key for key in in_paths if key not in first.names]
    categories = [*first.categories, *constants] if first.categories is not None else None
    names = [*first.names, *constants]
    return Table(name, names, read, place, first.decimal_comma, categories=categories)
