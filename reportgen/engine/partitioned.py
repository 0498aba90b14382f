"""A test set whose rows stay in parts: workers tally each piece, and the tallies are added here."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeVar

import numpy as np

from reportgen.arrays import Array
from reportgen.data import Chunk, Fill, Grouping, Request, Rule, Run, Sample, TestSet
from reportgen.data.blocks import LowestHashes, scramble
from reportgen.engine.cluster import Cluster, added

K = TypeVar("K")
# On a worker, the rows of one piece.
Read = Callable[[Any], Iterator[Chunk]]


@dataclass(frozen=True, eq=False)
class Partitions:
    """One run's rows, in pieces that any worker can read."""

    name: str
    pieces: Sequence[Any]
    read: Read
    sample: Sample


@dataclass(frozen=True, eq=False)
class Blocking:
    """How a worker picks a chunk's rows, and gives them the blocks they would get in memory."""

    # The hashes of the ids or groups, if they are few enough to get a block each.
    few: Array | None
    # The rows in each block, of which some may be empty.
    by_block: Array
    mean_weight: float
    only: tuple[Grouping, int] | None = None

    @property
    def blocks(self) -> int:
        return int(np.count_nonzero(self.by_block))

    def places(self, chunk: Chunk) -> Array:
        hashes = scramble(chunk.units)
        if self.few is not None:
            return np.asarray(self.few.searchsorted(hashes))
        return (hashes % np.uint64(len(self.by_block))).astype(np.intp)

    def applied(self, chunk: Chunk) -> Chunk:
        if self.only:
            grouping, code = self.only
            chunk = chunk.where(grouping.codes(chunk) == code)
        numbers = (np.cumsum(self.by_block > 0) - 1).astype(np.int16)
        weight = None if chunk.weight is None else chunk.weight / self.mean_weight
        return replace(chunk, block=numbers[self.places(chunk)], blocks=self.blocks, weight=weight)


@dataclass(frozen=True, eq=False, kw_only=True)
class PartitionedTestSet(TestSet):
    """Each run has parts of its own, so runs are paired by their blocks and never joined."""

    joined = False
    cluster: Cluster
    partitions: Sequence[Partitions]
    blocking: Blocking
    # The lowest hashes of its groups, from which the rest are counted.
    groups: LowestHashes

    def reduce(self, requests: Sequence[Request]) -> list[Any]:
        assert not any(request.accumulator.needs_join for request in requests)
        tallies: dict[Request, Any] = {}
        for place in dict.fromkeys(request.runs[0].place for request in requests):
            together = [request for request in requests if request.runs[0].place == place]
            tallies |= self._tally(self.partitions[place], together)
        return [tallies[request] for request in requests]

    def _tally(self, partitions: Partitions, requests: list[Request]) -> dict[Request, Any]:
        # A slice's bin edges must lie at its own rows' values, so it gets a sample of its own.
        samplers = {
            run: (run, run.setting.sample)
            for accumulator, (run,) in requests
            if accumulator.reads_sample and _blocking(run).only
        }
        samples = self._pass(partitions, samplers)
        tallies, fills = {}, {}
        for request in requests:
            accumulator, (run,) = request
            sample = samples.get(run, partitions.sample)
            sample = replace(sample, rows=_as_seen(sample.rows, run.setting, run.rule))
            if accumulator.reads_rows:
                fills[request] = run, accumulator.plan(sample)
            else:
                tallies[request] = accumulator.plan(sample)(sample.rows)
        return tallies | self._pass(partitions, fills)

    def _pass(self, partitions: Partitions, fills: dict[K, tuple[Run, Fill[Any]]]) -> dict[K, Any]:
        """Read every piece once, and call each fill on the rows of its run."""
        jobs: dict[Run, Job] = {}
        for place, (run, fill) in enumerate(fills.values()):
            job = jobs.setdefault(run, Job(_blocking(run), run.setting, run.rule, {}))
            job.fills[place] = fill
        work = partial(_do, partitions.read, list(jobs.values()))
        status = f"Tallying {partitions.name}"
        totals = self.cluster.total(work, partitions.pieces, status) if jobs else {}
        return {key: totals[place] for place, key in enumerate(fills)}

    def split(self, by: Grouping) -> dict[str, TestSet]:
        assert self.blocking.only is None
        first = self.partitions[0]
        count = partial(_count_parts, first.read, self.blocking, by)
        by_block, weights = self.cluster.total(count, first.pieces, "Counting slices")
        parts: dict[str, TestSet] = {}
        for code, name in enumerate(by.names):
            if rows := int(by_block[code].sum()):
                part = Blocking(self.blocking.few, by_block[code], weights[code] / rows, (by, code))
                parts[name] = replace(self, blocking=part, blocks=part.blocks, rows=rows)
        return parts

    def count_groups(self) -> int:
        """A range of hashes at a time, since all of them may not fit in memory."""
        assert self.blocking.only is None
        first, found = self.partitions[0], self.groups
        groups = len(found.hashes)
        while not found.complete:
            more = partial(_groups_above, first.read, found.hashes[-1], found.most)
            found = self.cluster.total(more, first.pieces, "Counting groups")
            groups += len(found.hashes)
        return groups


@dataclass(frozen=True, eq=False)
class Job:
    """What a worker needs to tally one run."""

    blocking: Blocking
    setting: Any
    rule: Rule | None
    fills: dict[int, Fill[Any]]

    def __call__(self, chunk: Chunk) -> dict[int, Any] | None:
        chunk = _as_seen(self.blocking.applied(chunk), self.setting, self.rule)
        return {key: fill(chunk) for key, fill in self.fills.items()} if chunk.size else None


def _blocking(run: Run) -> Blocking:
    assert isinstance(run.test_set, PartitionedTestSet)
    return run.test_set.blocking


def _as_seen(chunk: Chunk, setting: Any, rule: Rule | None) -> Chunk:
    return replace(chunk, setting=setting, outputs=(rule(chunk.output) if rule else chunk.output,))


def _do(read: Read, jobs: Sequence[Job], piece: Any) -> Any:
    return added(job(chunk) for chunk in read(piece) for job in jobs)


def _groups_above(read: Read, last: Array, most: int, piece: Any) -> Any:
    by_chunk = (scramble(chunk.units) for chunk in read(piece))
    return added(LowestHashes.of(hashes[hashes > last], most) for hashes in by_chunk)


def _count_parts(read: Read, blocking: Blocking, by: Grouping, piece: Any) -> Any:
    parts, blocks = len(by.names) + 1, len(blocking.by_block)

    def count(chunk: Chunk) -> list[Array]:
        codes = by.codes(chunk).astype(np.intp)
        by_block = np.bincount(codes * blocks + blocking.places(chunk), minlength=parts * blocks)
        return [by_block.reshape(parts, blocks), np.bincount(codes, chunk.weight, parts)]

    return added(map(count, read(piece)))
