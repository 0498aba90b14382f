"""A test set whose aligned rows lie in partitions: workers tally each, and the tallies add up."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import Any, TypeVar

import numpy as np

from reportgen.arrays import Array
from reportgen.data import Chunk, Fill, Grouping, Joined, Request, Rule, Run, Sample, TestSet
from reportgen.data.blocks import LowestHashes, block_limit, scramble
from reportgen.data.merging import Kept
from reportgen.engine.blocking import Blocking, Cells, hashed_cells
from reportgen.engine.cluster import Cluster, added
from reportgen.engine.shuffle import Stored

K = TypeVar("K")
ROWS, SURVEY = "rows", "survey"
# A hash of each row's group, or of its time.
Hashes = Callable[[Chunk], Array]
# From the numbers of a slice to its codes.
Coder = Callable[[Array], Array]


def stored(chunk: Chunk, survey: Any) -> Stored:
    """Each run's outputs lie apart, so that a pass reads only those that it needs."""
    if not chunk.size:
        return Stored({SURVEY: survey})
    block = hashed_cells(chunk, block_limit(chunk.setting.width))
    rows = replace(chunk, outputs=(), block=block, setting=None)
    return Stored({SURVEY: survey, ROWS: rows} | dict(enumerate(chunk.outputs)))


def sample_of(chunk: Chunk) -> Sample:
    """Of a chunk with one run."""
    output = replace(chunk.output, texts={})
    bare = Chunk(chunk.keys, chunk.target, (output,), weight=chunk.weight, setting=chunk.setting)
    sample: Sample = chunk.setting.sample(bare)
    return sample


def group_hashes(chunk: Chunk) -> Array:
    return scramble(chunk.units)


@dataclass(frozen=True, eq=False)
class Partitions:
    """A test set's rows on the workers. Every row of an id is in one partition, for every run."""

    name: str
    cluster: Cluster
    futures: Sequence[Any]
    # For the slices that are stored as numbers, since their ranges depend on all the partitions.
    coders: Mapping[str, Coder] = field(default_factory=dict)

    def survey(self) -> Any:
        """The sum of what was stored beside each partition's rows."""
        return self.cluster.total(_survey, self.futures, f"Checking {self.name}")

    def total(self, work: Callable[[Chunk, Stored], Any], doing: str) -> Any:
        """The work gets each partition's rows, and the partition to read their outputs from."""
        on_rows = partial(_on_rows, self.coders, work)
        return self.cluster.total(on_rows, self.futures, f"{doing} {self.name}")

    def count_distinct(self, hashes: Hashes, lowest: LowestHashes) -> int:
        """From the lowest on, a range of hashes at a time, since all may not fit in memory."""
        count = len(lowest.hashes)
        while not lowest.complete:
            more = partial(_hashes_above, hashes, lowest.hashes[-1], lowest.most)
            lowest = self.total(more, "Counting the groups and periods of")
            count += len(lowest.hashes)
        return count

    def blockings(self, cells: Cells, whole: Blocking, by: Grouping) -> dict[str, "Sized"]:
        """For each part of these rows that has any."""
        count = partial(_count_parts, cells, whole, by)
        by_cell, weights = self.total(count, "Counting the rows of")
        parts = {}
        for code, name in enumerate(by.names):
            if rows := int(by_cell[code].sum()):
                own = by_cell[code] if by.in_blocks and whole.by_cell is not None else None
                parts[name] = Blocking(own, weights[code] / rows, (*whole.only, (by, code))), rows
        return parts

    def whole(self, cells: Cells) -> "Sized":
        every = Grouping(("",), lambda chunk: np.zeros(chunk.size, np.int8))
        blocking, rows = self.blockings(cells, Blocking(np.ones(cells.count), 1), every)[""]
        return replace(blocking, only=()), rows


# With its number of rows.
Sized = tuple[Blocking, int]


@dataclass(frozen=True, eq=False, kw_only=True)
class PartitionedTestSet(TestSet):
    joined = False
    partitions: Partitions
    cells: Cells
    blocking: Blocking
    # One for each run, of all the test set's rows.
    samples: Sequence[Sample]
    # The lowest hashes of its groups, from which the rest are counted.
    groups: LowestHashes

    def reduce(self, requests: Sequence[Request]) -> list[Any]:
        assert all(_test_set(request.runs).partitions is self.partitions for request in requests)
        # A slice's bin edges must lie at its own rows' values, so it gets a sample of its own.
        samplers = {
            runs[0]: (runs[:1], sample_of)
            for accumulator, runs in requests
            if accumulator.reads_sample and _test_set(runs).blocking.only
        }
        samples = self._pass(samplers)
        tallies: dict[int, Any] = {}
        fills: dict[int, tuple[tuple[Run, ...], Fill[Any]]] = {}
        for at, (accumulator, runs) in enumerate(requests):
            assert accumulator.works_in_parts(_test_set(runs).rows)
            run = runs[0]
            sample = samples.get(run, self.samples[run.place])
            seen = _as_seen(sample.rows, run.setting, [run.rule])
            fill = accumulator.plan(replace(sample, rows=seen))
            if isinstance(accumulator, Joined):
                fills[at] = runs, partial(_kept, accumulator.keep or _every_row)
            elif accumulator.reads_rows:
                fills[at] = runs, fill
            else:
                tallies[at] = fill(seen)
        for at, tally in self._pass(fills).items():
            accumulator = requests[at].accumulator
            tallies[at] = accumulator.fill(tally.rows) if isinstance(accumulator, Joined) else tally
        return [tallies[at] for at in range(len(requests))]

    def _pass(self, fills: Mapping[K, tuple[tuple[Run, ...], Fill[Any]]]) -> dict[K, Any]:
        """Read every partition once, and call each fill on the rows of its runs."""
        by_runs: dict[tuple[Run, ...], dict[int, Fill[Any]]] = defaultdict(dict)
        for at, (runs, fill) in enumerate(fills.values()):
            by_runs[runs][at] = fill
        jobs = [Job.of(runs, own) for runs, own in by_runs.items()]
        totals = self.partitions.total(partial(_do, self.cells, jobs), "Tallying") if jobs else {}
        return {key: totals[at] for at, key in enumerate(fills)}

    def split(self, by: Grouping) -> dict[str, TestSet]:
        parts = self.partitions.blockings(self.cells, self.blocking, by)
        return {
            name: replace(
                self, blocking=own, blocks=own.blocks, layout=own.layout(self.cells), rows=rows
            )
            for name, (own, rows) in parts.items()
        }

    def count_groups(self) -> int:
        assert not self.blocking.only
        return self.partitions.count_distinct(group_hashes, self.groups)


@dataclass(frozen=True, eq=False)
class Job:
    """What a worker needs to tally one run, or several side by side."""

    blocking: Blocking
    setting: Any
    places: list[int]
    rules: list[Rule | None]
    fills: dict[int, Fill[Any]]

    @staticmethod
    def of(runs: tuple[Run, ...], fills: dict[int, Fill[Any]]) -> "Job":
        places, rules = [run.place for run in runs], [run.rule for run in runs]
        return Job(_test_set(runs).blocking, runs[0].setting, places, rules, fills)

    def __call__(self, chunk: Chunk, codes: Callable[[Grouping], Array]) -> dict[int, Any] | None:
        chunk = self.blocking.chosen(chunk, codes)
        if not chunk.size:
            return None
        chunk = _as_seen(self.blocking.in_blocks(chunk), self.setting, self.rules)
        return {key: fill(chunk) for key, fill in self.fills.items()}


def _test_set(runs: Sequence[Run]) -> PartitionedTestSet:
    assert isinstance(runs[0].test_set, PartitionedTestSet)
    return runs[0].test_set


def _as_seen(chunk: Chunk, setting: Any, rules: Sequence[Rule | None]) -> Chunk:
    outputs = (rule(own) if rule else own for rule, own in zip(rules, chunk.outputs, strict=True))
    return replace(chunk, setting=setting, outputs=tuple(outputs))


def _every_row(chunk: Chunk) -> Chunk:
    return chunk


def _kept(keep: Callable[[Chunk], Chunk], chunk: Chunk) -> Kept:
    return Kept(keep(chunk), keep)


def _survey(partition: Stored) -> Any:
    return partition.get(SURVEY)


def _on_rows(
    coders: Mapping[str, Coder], work: Callable[[Chunk, Stored], Any], partition: Stored
) -> Any:
    if (rows := partition.get(ROWS)) is None:
        return None
    codes = {name: coder(rows.attributes[name]) for name, coder in coders.items()}
    return work(replace(rows, attributes={**rows.attributes, **codes}), partition)


def _in_cells(cells: Cells, rows: Chunk) -> tuple[Chunk, Callable[[Grouping], Array]]:
    """The rows with their cells for blocks, and the codes that any grouping gives them."""
    rows = replace(rows, block=cells.of(rows).astype(np.int16, copy=False))
    return rows, cache(lambda grouping: grouping.codes(rows))


def _do(cells: Cells, jobs: Sequence[Job], rows: Chunk, partition: Stored) -> Any:
    (rows, codes), outputs = _in_cells(cells, rows), cache(partition.get)
    return added(job(replace(rows, outputs=tuple(map(outputs, job.places))), codes) for job in jobs)


def _hashes_above(hashes: Hashes, last: Array, most: int, rows: Chunk, _: Stored) -> LowestHashes:
    every = hashes(rows)
    return LowestHashes.of(every[every > last], most)


def _count_parts(
    cells: Cells, whole: Blocking, by: Grouping, rows: Chunk, _: Stored
) -> list[Array]:
    """The rows of each part in each cell, and each part's weight."""
    chunk, parts = whole.chosen(*_in_cells(cells, rows)), len(by.names) + 1
    codes = by.codes(chunk).astype(np.intp)
    by_cell = np.bincount(
        codes * cells.count + np.asarray(chunk.block), minlength=parts * cells.count
    )
    return [by_cell.reshape(parts, cells.count), np.bincount(codes, chunk.weight, parts)]
