"""The many types in which writers store ids, labels and scores, as a few plain ones."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple
from uuid import UUID

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.reading.arrow import from_numpy, from_texts, is_text, text_scalar, to_mask, to_numpy
from reportgen.reading.table import Reader, Table, Values

SPARK_VECTOR = ["type", "size", "indices", "values"]
MOST_KEYS = 1000


class Inner(NamedTuple):
    """A column that is stored whole, or within a struct or map: probs.cat is in probs."""

    name: str
    stored: str
    field: pa.Field
    # The fields and keys that lead to it.
    steps: tuple[str, ...] = ()

    def of(self, values: pa.ChunkedArray) -> pa.ChunkedArray:
        for step in self.steps:
            if pa.types.is_map(values.type):
                key = text_scalar(step).cast(values.type.key_type)
                values = pc.map_lookup(values, key, "first")
            else:
                values = pc.struct_field(values, [step])
        return plain(values, self.field)

    @property
    def type(self) -> pa.DataType:
        return plain(pa.chunked_array([], self.field.type), self.field).type


def inner_columns(
    schema: pa.Schema, keys_of: Callable[[str], list[str]] = lambda name: []
) -> list[Inner]:
    """`keys_of` gives the keys that a column of maps has in any row."""

    def within(outer: Inner) -> Iterator[Inner]:
        kind, parts = outer.field.type, []
        if pa.types.is_struct(kind) and not _is_spark_vector(kind):
            parts = list(kind)
        elif pa.types.is_map(kind) and not outer.steps and pa.types.is_floating(kind.item_type):
            parts = [pa.field(key, kind.item_type) for key in keys_of(outer.stored)]
        if not parts:
            yield outer
        for part in parts:
            steps = (*outer.steps, part.name)
            yield from within(Inner(f"{outer.name}.{part.name}", outer.stored, part, steps))

    return [inner for field in schema for inner in within(Inner(field.name, field.name, field))]


def typed_table(name: str, schema: pa.Schema, read_stored: Reader) -> Table:
    def keys_of(column: str) -> list[str]:
        chunks = read_stored([column])[column].chunks
        keys = sorted({key for chunk in chunks for key in pc.unique(chunk.keys).to_pylist()})
        return list(map(str, keys)) if len(keys) <= MOST_KEYS else []

    columns = inner_columns(schema, keys_of)
    by_name = {column.name: column for column in columns}

    def read(names: Sequence[str]) -> Values:
        stored = read_stored(list(dict.fromkeys(by_name[name].stored for name in names)))
        return {name: by_name[name].of(stored[by_name[name].stored]) for name in names}

    texts = [column.name for column in columns if is_text(column.field)]
    return Table(name, [column.name for column in columns], read, categories=texts)


def plain(values: pa.ChunkedArray, field: pa.Field) -> pa.ChunkedArray:
    kind = values.type
    # Before version 18, Arrow has no such type, and leaves its name in the field's metadata.
    declared = (field.metadata or {}).get(b"ARROW:extension:name", b"").decode(errors="replace")
    extension = getattr(kind, "extension_name", declared)
    if extension == "arrow.uuid":
        return _each_chunk(values, _uuids_as_text, pa.string())
    if isinstance(kind, pa.BaseExtensionType) and not extension.startswith("pandas."):
        stored = _each_chunk(values, lambda chunk: chunk.storage, kind.storage_type)
        return plain(stored, pa.field("", stored.type))
    if _is_spark_vector(kind):
        return _each_chunk(values, _dense, pa.large_list(pa.float64()))
    if kind == pa.string_view():
        return _each_chunk(values, _view_as_text, pa.string())
    if pa.types.is_dictionary(kind) and kind.value_type == pa.string_view():
        return _each_chunk(values, _with_plain_dictionary, pa.dictionary(pa.int32(), pa.string()))
    return values


def _each_chunk(
    values: pa.ChunkedArray, convert: Callable[[pa.Array], pa.Array], kind: pa.DataType
) -> pa.ChunkedArray:
    return pa.chunked_array([convert(chunk) for chunk in values.chunks if len(chunk)], kind)


def _uuids_as_text(values: pa.Array) -> pa.Array:
    stored = getattr(values, "storage", values).to_pylist()
    return from_texts(str(UUID(bytes=value)) if value else "" for value in stored)


def _view_as_text(values: pa.Array) -> pa.Array:
    try:
        return values.cast(pa.string())
    except pa.ArrowNotImplementedError:  # Before version 18.
        return pa.array(values.to_pylist(), pa.string())


def _with_plain_dictionary(values: pa.DictionaryArray) -> pa.Array:
    indices = values.indices.cast(pa.int32())
    return pa.DictionaryArray.from_arrays(indices, _view_as_text(values.dictionary))


def _is_spark_vector(kind: pa.DataType) -> bool:
    return bool(pa.types.is_struct(kind) and [field.name for field in kind] == SPARK_VECTOR)


def _dense(vectors: pa.StructArray) -> pa.Array:
    """A sparse vector has a size, and lists only the places that are not 0."""
    _, sizes, indices, values = vectors.flatten()
    sparse = to_mask(sizes.is_valid())
    given = np.nan_to_num(to_numpy(pc.list_value_length(values))).astype(np.int64)
    lengths = np.where(sparse, np.nan_to_num(to_numpy(sizes)), given).astype(np.int64)
    starts = np.concatenate([[0], np.cumsum(lengths)])
    rows = np.repeat(np.arange(len(given)), given)
    places = np.arange(len(rows)) - (np.cumsum(given) - given)[rows]
    if sparse[rows].any():
        places[sparse[rows]] = to_numpy(pc.list_flatten(indices.filter(from_numpy(sparse))))
    flat = np.zeros(starts[-1])
    if len(rows):
        flat[starts[rows] + places] = to_numpy(pc.list_flatten(values))
    return pa.LargeListArray.from_arrays(from_numpy(starts), from_numpy(flat))
