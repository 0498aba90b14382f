"""What takes all of a test set's partitions to see: its size, its samples, and some faults."""

from collections import defaultdict
from dataclasses import dataclass, field, fields, replace
from itertools import combinations

import numpy as np
import pyarrow as pa

from reportgen.arrays import Array
from reportgen.data import Chunk, Sample
from reportgen.data.blocks import LowestHashes, block_limit, checksum, mixed, scramble
from reportgen.data.merging import Kept, one_row_a_time, time_hashes
from reportgen.engine.cluster import plus
from reportgen.engine.partitioned import group_hashes, sample_of
from reportgen.errors import ReportgenError
from reportgen.reading.align.design import refuse_single_fold
from reportgen.reading.align.join import Aligned
from reportgen.reading.align.validation import SAME_SCORES
from reportgen.reading.arrow import from_numpy
from reportgen.reading.columns.ids import integer_keys, loose_keys
from reportgen.reading.parts.value_counts import ValueCounts
from reportgen.reading.structure.recurring_ids import ROW
from reportgen.reading.structure.times import TIMESTAMP
from reportgen.words import quote, quote_all

HASHES_AT_ONCE = 2_000_000


@dataclass(frozen=True, eq=False)
class Traces:
    """What shows that two sets of rows overlap. Every field adds."""

    # The hashes of some ids, as a tuple of arrays so that adding them is quick.
    ids: tuple[Array, ...]
    groups: LowestHashes
    # For each run that has scores, a checksum that their order does not change.
    scores: list[Array | None]

    @staticmethod
    def of(aligned: Aligned, highest_hash: int) -> "Traces":
        ids = scramble(loose_keys(aligned.rows.ids))
        groups = scramble(loose_keys(aligned.attributes.get("group", pa.nulls(0, pa.int64()))))
        return Traces(
            (ids[ids <= np.uint64(highest_hash)],),
            LowestHashes.of(groups, HASHES_AT_ONCE),
            [checksum(own["scores"]) if "scores" in own else None for own in aligned.rows.outputs],
        )

    def __add__(self, other: "Traces") -> "Traces":
        return Traces(*(plus(getattr(self, f.name), getattr(other, f.name)) for f in fields(self)))

    def overlap(self, run: int, validation: "Traces") -> str | None:
        """What shows that the validation rows of this run are test rows, if anything does."""
        if _meet(np.concatenate(self.ids), np.concatenate(validation.ids)):
            return "shares ids with the test rows"
        if _meet(self.groups.hashes, validation.groups.hashes):
            return "shares groups with the test rows"
        tested, (held_out,) = self.scores[run], validation.scores
        return SAME_SCORES if tested is not None and tested == held_out else None


@dataclass(frozen=True, eq=False)
class Survey:
    """Every field adds, and None stands for a column that the rows lack."""

    # By the run's place.
    samples: dict[int, Sample]
    # For each run, how many partitions have scores that are probabilities, and how many do not.
    kinds: list[dict[bool, int]]
    # The rows that every file has in full, and those of them that weigh more than 0.
    complete: int
    counting: int
    dropped: int
    # By model.
    unanswered: dict[str, int]
    # The same for sets with the same ids and actual values.
    fingerprint: Array
    # None unless there are validation rows.
    traces: Traces | None
    # Of each slice that is stored as numbers.
    numbers: dict[str, ValueCounts]
    # Enough hashes of what is put in blocks, groups or else ids, to tell if each gets its own.
    units: LowestHashes
    # Of the rows whose id came before: how many there are, and how many have another target.
    recurring: Array
    # Some of each fold's groups or ids.
    folds: dict[int, LowestHashes]
    times: Kept | None = None
    periods: LowestHashes | None = None
    # How many partitions have dates for times, and how many numbers.
    dated: dict[bool, int] = field(default_factory=dict)
    # By dataset: its rows, its items, and the blank rows that were left out of items.
    rows_and_items: dict[str, Array] = field(default_factory=dict)

    def __add__(self, other: "Survey") -> "Survey":
        return Survey(*(plus(getattr(self, f.name), getattr(other, f.name)) for f in fields(self)))


def survey_of(
    aligned: Aligned,
    every: Chunk,
    chunk: Chunk,
    models: list[str],
    uncut: list[str],
    highest_hash: int,
) -> Survey:
    """Of one partition.

    `chunk` has its rows that count, `models` each run's model, and `uncut` the slices of numbers.
    """
    missed = defaultdict(list)
    for model, rows in zip(models, aligned.unanswered, strict=True):
        missed[model].append(rows)
    checksums = scramble(every.keys)
    for values in every.target.values():
        checksums = mixed(checksums, values)
    units, limit = group_hashes(chunk), block_limit(chunk.setting.width)
    grouped = "group" in chunk.attributes
    sampled = enumerate(chunk.outputs if chunk.size else ())
    survey = Survey(
        samples={run: sample_of(replace(chunk, outputs=(own,))) for run, own in sampled},
        kinds=[{own.probabilities: 1} for own in chunk.outputs],
        complete=every.size,
        counting=chunk.size,
        dropped=aligned.dropped,
        unanswered={name: len(np.unique(np.concatenate(own))) for name, own in missed.items()},
        fingerprint=checksums.sum(keepdims=True),
        traces=Traces.of(aligned, highest_hash) if highest_hash else None,
        numbers={name: ValueCounts.of(from_numpy(every.attributes[name])) for name in uncut},
        units=LowestHashes.of(units, HASHES_AT_ONCE)
        if grouped
        else LowestHashes.of(units[: limit + 1], limit + 1),
        recurring=_recurring(aligned),
        folds=_by_fold(chunk, units, HASHES_AT_ONCE // 10 if grouped else 1),
    )
    if "time" not in chunk.attributes or not chunk.size:
        return survey
    times = Chunk(chunk.keys, attributes={"time": chunk.attributes["time"]})
    return replace(
        survey,
        times=Kept(one_row_a_time(times), one_row_a_time),
        periods=LowestHashes.of(period_hashes(chunk), HASHES_AT_ONCE),
        dated={aligned.attributes["time"].type == TIMESTAMP: 1},
    )


def period_hashes(chunk: Chunk) -> Array:
    return time_hashes(chunk.attributes["time"])


def _by_fold(chunk: Chunk, units: Array, most: int) -> dict[int, LowestHashes]:
    fold = chunk.attributes.get("fold", np.arange(0))
    return {int(code): LowestHashes.of(units[fold == code], most) for code in np.unique(fold)}


def _recurring(aligned: Aligned) -> Array:
    ids = aligned.attributes.get(ROW, aligned.rows.ids if aligned.folds else None)
    has_folds = aligned.folds or "fold" in aligned.attributes
    # A series has a row for each time.
    if ids is None or ("time" in aligned.attributes and not has_folds):
        return np.zeros(2, int)
    _, first, same = np.unique(integer_keys(ids), return_index=True, return_inverse=True)
    others = sum(np.count_nonzero(v != v[first][same]) for v in aligned.rows.target.values())
    return np.array([len(same) - len(first), others])


def check_survey(survey: Survey, name: str, folds: tuple[str, ...], grouped: bool) -> None:
    """`name` is that of one of its files."""
    recurring, others = survey.recurring
    if recurring and not others:
        raise ReportgenError(
            f"{name} has the same ids in several folds or repeats. With `scheduler` a row is "
            "tested once: keep one repeat or, if the ids only count each fold’s rows, give every "
            "row its own."
        )
    if len(survey.dated) > 1:
        raise ReportgenError(
            f"{name} has dates in some rows of `columns.time`, and period numbers in others. "
            "Write dates as 2024-01-31."
        )
    refuse_single_fold(folds, name)
    for code in sorted(set(range(len(folds))) - survey.folds.keys()):
        raise ReportgenError(
            f"No row of the fold {quote(folds[code])} is complete and weighs more than 0. Check "
            "its rows."
        )
    # Forecasts are tested on the later periods of the series that they were trained on.
    for pair in combinations(sorted(survey.folds), 2) if grouped and not survey.times else ():
        if _meet(*(survey.folds[code].hashes for code in pair)):
            raise ReportgenError(
                f"Groups span folds, such as {quote_all(folds[code] for code in pair)}. The models "
                "were trained on groups that they were tested on: split the folds by group."
            )


def _meet(one: Array, other: Array) -> bool:
    return bool(len(np.intersect1d(one, other)))
