"""Datasets about the same rows, joined: each partition is aligned as whole files are in memory."""

import math
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pyarrow as pa

from reportgen.arrays import Array
from reportgen.config.schema import Config
from reportgen.data import Chunk, slice_column
from reportgen.engine.cluster import Cluster
from reportgen.engine.partitioned import Partitions, stored
from reportgen.engine.shuffle import Shard, Stored, shuffle
from reportgen.errors import NeedsSettings, ReportgenError
from reportgen.reading.align.join import Aligned, all_zero, no_complete_row
from reportgen.reading.arrow import from_numpy
from reportgen.reading.assembly import Aligner
from reportgen.reading.columns.attributes import slice_key
from reportgen.reading.columns.column_names import NO_ANSWER
from reportgen.reading.columns.ids import integer_keys, to_ids
from reportgen.reading.gathering import Part
from reportgen.reading.parser import Parser
from reportgen.reading.parsing import ParsedFile
from reportgen.reading.parts.folder import Piece
from reportgen.reading.parts.reader import Reader
from reportgen.reading.parts.slicing import codes_of
from reportgen.reading.parts.survey import Survey, survey_of
from reportgen.reading.shapes.model_table import ModelTable
from reportgen.reading.shapes.rows.in_parts import advising_folders, check_one_run
from reportgen.reading.shapes.views import with_column
from reportgen.reading.structure.recurring_ids import recur
from reportgen.reading.structure.times import as_numbers
from reportgen.reading.table import Table

# Of all the datasets together. Aligning them takes several times as much.
BYTES_A_PARTITION = 2**26
# The model and the run or fold that a dataset is of. None is the truth.
Source = Part | None


@dataclass(frozen=True, eq=False)
class Join:
    """What a worker needs to make a partition of one test set."""

    config: Config
    parser: Parser
    readers: dict[Source, Reader]
    # Where each piece lies: its source, the name of its part, and its first row.
    origins: list[tuple[Source, str, int]]
    partitions: int
    # Of the ids' hashes, those to keep for comparing with another set's.
    highest_hash: int

    def __call__(self, shards: list[Shard]) -> Stored:
        by_source = defaultdict(list)
        for piece, rows in shards:
            source, part, first_row = self.origins[piece]
            by_source[source].append((part, first_row, rows))
        if not by_source.keys() - ([] if self.config.paired else [None]):
            return Stored({})
        drop, files, sizes = self.config.missing == "drop", {}, {}
        for source, reader in self.readers.items():
            table = reader.table(by_source[source])
            items = self._as_items(reader, table) if reader.makes_items else table
            files[source] = file = reader.parse(items, self.parser, drop)
            if by_source[source]:
                sizes[file.name] = self._sizes(source, table, file.length)
            else:
                files[source] = file.take(np.arange(0))
        aligned, runs = self._aligned(files, drop)
        chunk = self._chunk(aligned)
        # Rows of weight 0 count as absent.
        counting = chunk if chunk.weight is None else chunk.where(chunk.weight > 0)
        models = [model.name for model, _ in runs]
        uncut = [n for n in map(slice_column, self.config.slice_columns) if n in chunk.attributes]
        uncut = [name for name in uncut if chunk.attributes[name].dtype.kind == "f"]
        survey = survey_of(aligned, chunk, counting, models, uncut, self.highest_hash)
        return stored(counting, replace(survey, rows_and_items=sizes))

    def _as_items(self, reader: Reader, table: Table) -> Table:
        """All of an id's rows are here, so a task can make one item of them."""
        given = ModelTable(table, reader.keys, tuple(self.config.slice_columns))
        self.parser.columns_in(self.config, table, given.columns)  # For its checks.
        with advising_folders(given):
            if recur(integer_keys(to_ids(table.column(reader.file.roles["id"])))):
                check_one_run(given)
            (items,) = self.parser.to_items(self.config, [given], None) or [given]
        return _with_marks(items.table)

    def _sizes(self, source: Source, table: Table, items: int) -> Array:
        blank = 0
        if table.rows != items and self.config.missing == "drop":
            attempts = self.readers[source].parse(table, self.parser, drop=True)
            blank = int(np.count_nonzero(~attempts.has_prediction))
        return np.array([table.rows, items, blank])

    def _aligned(self, files: dict[Source, ParsedFile], drop: bool) -> tuple[Aligned, list[Part]]:
        aligner = Aligner(drop, self.parser, files.get(None), searched=False, whole=False)
        parts = {source: file for source, file in files.items() if source}
        try:
            runs = aligner.runs(parts, self.config.pairing)
        except NeedsSettings as error:
            cause = str(self._in_a_partition(error.cause))
            raise NeedsSettings(cause, error.assumption, error.settings) from None
        except ReportgenError as error:
            raise self._in_a_partition(str(error)) from None
        return next(iter(runs.values())).aligned, list(runs)

    def _in_a_partition(self, problem: str) -> ReportgenError:
        """Any count in the message is of this partition alone."""
        where = f"In one of {self.partitions:,} partitions of the ids: " * (self.partitions > 1)
        return ReportgenError(where + problem)

    def _chunk(self, aligned: Aligned) -> Chunk:
        given, columns = aligned.attributes, dict(aligned.rows.attributes)
        names = {k: by.names for own in self.readers.values() for k, by in own.slicers.items()}
        for name in (name for name in self.config.slice_columns if slice_key(name) in given):
            columns[slice_column(name)] = codes_of(given[slice_key(name)], names[slice_key(name)])
        if "fold" in given:
            columns["fold"] = codes_of(given["fold"], names["fold"])
        if "group" in given:
            columns["group"] = integer_keys(given["group"])
        if "time" in given:
            columns["time"] = as_numbers(given["time"])
        ids = aligned.rows.ids if self.config.examples else None
        return replace(aligned.rows, attributes=columns, ids=ids, setting=self.parser.setting)


def _with_marks(items: Table) -> Table:
    """Another partition may have items with no answer, and all must have the same columns."""
    if NO_ANSWER in items.names:
        return items
    return with_column(items, NO_ANSWER, from_numpy(np.zeros(items.rows or 0)))


def join(
    cluster: Cluster,
    config: Config,
    parser: Parser,
    readers: dict[Source, Reader],
    pieces: dict[Source, list[Piece]],
    ids_kept: int,
) -> tuple[Partitions, Survey]:
    """The survey has the hashes of about `ids_kept` ids."""
    cut = [
        (s, own) for s in readers for piece in pieces[s] for own in piece.cut(readers[s].columns)
    ]
    count = partitions_for(sum(own.share * own.bytes_in(readers[s].columns) for s, own in cut))
    origins = [(source, own.part.name, own.first_row) for source, own in cut]
    rows = max(sum(own.share * own.rows for own in pieces[source]) for source in readers)
    highest = min(2**64 * ids_kept // math.ceil(rows), 2**64 - 1)
    places = {source: place for place, source in enumerate(readers)}
    name = ", ".join(dict.fromkeys(source[0].name for source in readers if source))
    futures = shuffle(
        cluster,
        [(places[source], own) for source, own in cut],
        partial(_deal, list(readers.values()), count),
        Join(config, parser, readers, origins, count, highest),
        count,
        f"Joining {name}",
    )
    partitions = Partitions(name, cluster, futures)
    survey: Survey = partitions.survey()
    names = [reader.file.name for reader in readers.values()]
    if not survey.counting:
        raise all_zero("weight", names[-1]) if survey.complete else no_complete_row(names)
    # Some partitions may have passed for probabilities by chance, and been read as such.
    mixed = {s for s in readers if s and len(survey.kinds[run_of(s, readers)]) > 1}
    if not any(readers[source].probabilities for source in mixed):
        return partitions, survey
    del futures, partitions
    readers = readers | {s: replace(readers[s], probabilities=False) for s in mixed}
    return join(cluster, config, parser, readers, pieces, ids_kept)


def partitions_for(size: float) -> int:
    return math.ceil(size / BYTES_A_PARTITION)


def as_run(part: Part) -> Part:
    """A model's folds make one run."""
    model, _ = part
    return (model, model.name) if model.entry.folds else part


def run_of(part: Part, readers: dict[Source, Reader]) -> int:
    """The place of a dataset's run among the joined outputs."""
    return list(dict.fromkeys(map(as_run, filter(None, readers)))).index(as_run(part))


def _deal(readers: list[Reader], partitions: int, placed: tuple[int, Piece]) -> list[pa.Table]:
    return readers[placed[0]].deal(placed[1], partitions)
