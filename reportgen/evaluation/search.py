"""Slices that nobody named: where a model is worse than the baseline, and where it is weak."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Literal, get_args

import numpy as np

from reportgen.arrays import Array, ratio
from reportgen.data import Chunk, Condition, Grouping, Joined
from reportgen.data.blocks import scramble
from reportgen.evaluation.assessment import Assessment, analysis
from reportgen.evaluation.dependence import undeclared_dependence
from reportgen.evaluation.model import EvaluatedModel, split_models
from reportgen.inference.layout import MOST_STRETCHES, Layout, stretches_in
from reportgen.inference.slice_search import FEWEST_ROWS, LARGEST_SHARE, Candidates, clearest

Kind = Literal["regression", "weak"]
WORSE, WEAK = get_args(Kind)
MOST_ROWS, MOST_UNITS, MOST_STRETCHES_SEARCHED, MOST_FOUND = 100_000, 256, 64, 3
FEWEST_TO_SEARCH = round(FEWEST_ROWS / LARGEST_SHARE)
# A slice with this much of its rows in an earlier one, or the other way round, is the same find.
OVERLAP = 0.5


@dataclass(frozen=True, eq=False)
class Found:
    """A slice that a search found."""

    conditions: tuple[Condition, ...]
    # The model and, for a regression, the baseline: on the slice's rows, and on all the others.
    inside: list[EvaluatedModel]
    outside: list[EvaluatedModel]


@dataclass(frozen=True, eq=False)
class Search:
    """One search. What it `found` holds rows, so the Evaluation keeps only words for that."""

    kind: Kind
    model: str
    tried: int
    # How many rows were searched, where that is a sample.
    sampled: int | None
    columns: tuple[str, ...]
    found: list[Found] = field(default_factory=list)
    test_set: str | None = None


@analysis()
def search(assessment: Assessment) -> list[Search]:
    """Of the candidate and, if that is another, of the model that the decision is about."""
    board, metric = assessment.leaderboard, assessment.choice.deciding
    if not assessment.config.find_slices:
        return []
    named = [assessment.under_review, board.named(assessment.candidate)]
    models = [m for m in dict.fromkeys(named) if m and m.rows and m.can(metric.accumulator)]
    models = [model for model in models if model is not board.baseline] or models
    alpha = board.comparator.alpha / max(len(models), 1) / assessment.among_test_sets
    searches = []
    for model in models:
        baseline = board.baseline
        if baseline and baseline is not model and baseline.can(metric.accumulator):
            pair = board.comparator.on_same_rows(model, baseline, metric)
            searches += [_search(assessment, WORSE, pair, alpha)] if pair else []
        searches.append(_search(assessment, WEAK, [model], alpha))
    return searches


def _search(
    assessment: Assessment, kind: Kind, models: Sequence[EvaluatedModel], alpha: float
) -> Search:
    searched = models
    # Groups or time that nobody declared would make every slice of them stand out.
    for dependence in assessment[undeclared_dependence]:
        searched = [dependence.declared.get(model, model) for model in searched]
    first, *others = (run for model in searched for run in model.runs.values())
    find = partial(_find, assessment, models[0].seeds, first.test_set.layout, alpha)
    tried, sampled, slices = first.reduce(Joined(find), *others)
    columns = tuple(dict.fromkeys(each.column for each in assessment.design.conditions))
    found = [_found(models, conditions) for conditions in slices]
    return Search(kind, models[0].name, tried, sampled, columns, found)


def _found(models: Sequence[EvaluatedModel], conditions: tuple[Condition, ...]) -> Found:
    by = Grouping(("inside", "outside"), lambda chunk: (~_holds(conditions, chunk)).astype(np.int8))
    sides = split_models(models, by, by.names)
    return Found(conditions, sides["inside"], sides["outside"])


def _holds(conditions: Sequence[Condition], chunk: Chunk) -> Array:
    return np.asarray(np.logical_and.reduce([each.holds(chunk) for each in conditions]))


def _find(
    assessment: Assessment, seeds: int, layout: Layout, alpha: float, chunk: Chunk
) -> tuple[int, int | None, list[tuple[Condition, ...]]]:
    """The chunk has the model's seeds, then any of the baseline's."""
    conditions, sampled = assessment.design.conditions, None
    if chunk.size > MOST_ROWS:
        chunk = chunk.take(np.sort(np.argpartition(scramble(chunk.keys), MOST_ROWS)[:MOST_ROWS]))
        sampled = MOST_ROWS
    scorer, metric = assessment.scorer, assessment.choice.deciding
    losses = scorer.row_losses(metric, chunk)
    if losses is None or not conditions:
        return 0, sampled, []
    loss = np.mean(losses[:seeds], axis=0)
    paired = len(losses) > seeds
    loss = loss - np.mean(losses[seeds:], axis=0) if paired else loss
    holds = np.stack([condition.holds(chunk) for condition in conditions], axis=1)
    counts = None if assessment.design.weighted else chunk.weight
    slices = Candidates.among(holds.astype(np.float32), counts)
    generator = np.random.default_rng(assessment.config.seed)
    weight = np.ones(chunk.size) if chunk.weight is None else chunk.weight
    found: dict[int, Array] = {}
    for _ in range(MOST_FOUND + 1):
        values, variances = _excess(loss, scorer.strata(chunk), weight, paired)
        variances *= weight if assessment.design.weighted else 1
        units = list(_units(chunk, layout, values))
        if (place := clearest(slices, values, variances, units, alpha, generator)) is None:
            break
        rows = slices.rows_of(place)
        if not any(_overlap(rows, earlier) > OVERLAP for earlier in found.values()):
            found[place] = rows
        # What is left of its neighbours must then stand out without it.
        weight = np.where(rows, 0, weight)
    pairs = (
        dict.fromkeys((slices.first[at], slices.second[at])) for at in list(found)[:MOST_FOUND]
    )
    return len(slices), sampled, [tuple(conditions[at] for at in pair) for pair in pairs]


def _overlap(one: Array, other: Array) -> float:
    return float((one & other).sum() / min(one.sum(), other.sum()))


def _excess(loss: Array, strata: Array, weight: Array, paired: bool) -> tuple[Array, Array]:
    """Each row's loss over what is usual for its class, and the variance of that; both weighted.

    A class on which the model beats the baseline is held to zero, so that every find is a loss.
    """
    total = np.bincount(strata, weight)
    usual = np.nan_to_num(ratio(np.bincount(strata, loss * weight), total))[strata]
    spread = np.nan_to_num(ratio(np.bincount(strata, (loss - usual) ** 2 * weight), total))
    return (loss - (usual.clip(0) if paired else usual)) * weight, spread[strata] * weight


def _units(chunk: Chunk, layout: Layout, values: Array) -> Iterator[Array]:
    """Each way in which rows depend on each other, as a unit for each row."""
    assert chunk.block is not None
    if layout.period is None:
        yield chunk.block % MOST_UNITS
        return
    period = layout.period[chunk.block]
    by_period = np.bincount(period, values)
    stretches = int(np.clip(stretches_in(by_period), MOST_STRETCHES, MOST_STRETCHES_SEARCHED))
    yield period * stretches // len(by_period)
    if layout.group is not None and layout.group.any():
        yield layout.group[chunk.block]
