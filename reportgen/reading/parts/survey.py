"""What takes all of a test set's partitions to see: its size, its samples, and some faults."""

from collections import defaultdict
from dataclasses import dataclass, field, fields, replace
from itertools import combinations

import numpy as np

from reportgen.arrays import Array
from reportgen.data import Chunk, Sample
from reportgen.data.blocks import LowestHashes, block_limit, mixed, scramble
from reportgen.data.merging import Kept, one_row_a_time, time_hashes
from reportgen.engine.cluster import plus
from reportgen.engine.partitioned import group_hashes, sample_of
from reportgen.errors import ReportgenError
from reportgen.reading.align.design import refuse_single_fold
from reportgen.reading.align.join import Aligned
from reportgen.reading.columns.ids import integer_keys
from reportgen.reading.structure.recurring_ids import ROW
from reportgen.reading.structure.times import TIMESTAMP
from reportgen.words import quote, quote_all

HASHES_AT_ONCE = 2_000_000


@dataclass(frozen=True, eq=False)
class Survey:
    """Every field adds, and None stands for a column that the rows lack."""

    # For each run: its sample, and how many partitions have scores that are probabilities or not.
    samples: list[Sample]
    kinds: list[dict[bool, int]]
    dropped: int
    # By model.
    unanswered: dict[str, int]
    # The same for sets with the same ids and actual values.
    fingerprint: Array
    # The hashes of some ids, as a tuple of arrays so that adding them is quick.
    id_hashes: tuple[Array, ...]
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
    aligned: Aligned, every: Chunk, chunk: Chunk, models: list[str], highest_hash: int
) -> Survey:
    """Of one partition. `chunk` has its rows that count, and `models` each run's model."""
    missed = defaultdict(list)
    for model, rows in zip(models, aligned.unanswered, strict=True):
        missed[model].append(rows)
    checksums = hashes = scramble(every.keys)
    for values in every.target.values():
        checksums = mixed(checksums, values)
    units, limit = group_hashes(chunk), block_limit(chunk.setting.width)
    grouped = "group" in chunk.attributes
    survey = Survey(
        samples=[sample_of(replace(chunk, outputs=(own,))) for own in chunk.outputs],
        kinds=[{own.probabilities: 1} for own in chunk.outputs],
        dropped=aligned.dropped,
        unanswered={name: len(np.unique(np.concatenate(own))) for name, own in missed.items()},
        fingerprint=checksums.sum(keepdims=True),
        id_hashes=(hashes[hashes <= np.uint64(highest_hash)],),
        units=LowestHashes.of(units, HASHES_AT_ONCE)
        if grouped
        else LowestHashes.of(units[: limit + 1], limit + 1),
        recurring=_recurring(aligned),
        folds=_by_fold(chunk, units, HASHES_AT_ONCE // 10 if grouped else 1),
    )
    if "time" not in chunk.attributes:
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


def shared_with(test: Survey, validation: Survey, grouped: bool) -> str | None:
    """What a validation set shares with the test rows, among the ids whose hashes were kept."""
    if _meet(np.concatenate(test.id_hashes), np.concatenate(validation.id_hashes)):
        return "ids"
    return "groups" if grouped and _meet(test.units.hashes, validation.units.hashes) else None


def _meet(one: Array, other: Array) -> bool:
    return bool(len(np.intersect1d(one, other, assume_unique=True)))
