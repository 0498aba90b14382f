"""Structure that the config does not declare, along which the models' losses are correlated."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, partial
from typing import Literal

import numpy as np

from reportgen.arrays import Array
from reportgen.data import Chunk, Joined, other_column
from reportgen.data.blocks import scramble
from reportgen.data.design import ColumnKind
from reportgen.evaluation.assessment import Assessment, analysis
from reportgen.evaluation.comparisons import Pair
from reportgen.evaluation.model import EvaluatedModel, tally_needs
from reportgen.inference import correlation
from reportgen.inference.estimate import Estimate

Role = Literal["time", "group"]
# The chance of a false alarm, which all columns and pairs of models share.
ALPHA, USUAL_ALPHA = 0.02, 0.05
MOST_ROWS, PERIODS_IN_A_RUN, FEWEST_UNITS_KEPT = 100_000, 50, 200
ROUNDING, NOTABLY_WIDER = 1e-9, 1.25


@dataclass(frozen=True, eq=False)
class Dependence:
    """A column that makes rows depend on each other, and the comparisons that allow for it."""

    column: str
    role: Role
    # By (model, rival): the gain on the deciding metric, had the column been declared.
    gains: Mapping[tuple[str, str], Estimate]
    # The (winner, loser) pairs whose gap is clear as measured, but not once it is allowed for.
    overturned: frozenset[tuple[str, str]]
    # Each model as it would be, had the column been declared.
    declared: Mapping[EvaluatedModel, EvaluatedModel]

    @property
    def key(self) -> str:
        """The config key that would declare it."""
        return f"columns.{self.role}"

    def overturns(self, model: str, rival: str) -> bool:
        """Whether a clear lead of the model over the rival does not survive it."""
        return (model, rival) in self.overturned


@analysis()
def undeclared_dependence(assessment: Assessment) -> list[Dependence]:
    """At most one for time and one for groups. Every model is compared with the baseline."""
    design, pairs = assessment.design, _deciding_pairs(assessment)
    declared = {"time": bool(design.time), "group": design.grouped}
    columns = {n: kind for n, kind in design.other_columns.items() if not declared[_role(kind)]}
    if not (columns and pairs):
        return []
    p_values = dict.fromkeys(columns, 1.0)
    for model, rival in pairs:
        test = Joined(partial(_p_values, assessment, columns, model.seeds))
        first, *others = *model.runs.values(), *rival.runs.values()
        for name, p_value in first.reduce(test, *others).items():
            p_values[name] = min(p_values[name], p_value)
    found: dict[Role, Dependence] = {}
    for name in sorted(columns, key=lambda name: (p_values[name], name)):
        role = _role(columns[name])
        if role not in found and p_values[name] < ALPHA / len(columns) / len(pairs):
            dependence = _allowed_for(assessment, name, role)
            if columns[name] in ("time", "identity") or _widens(assessment, dependence, pairs):
                found[role] = dependence
    return list(found.values())


def _widens(assessment: Assessment, dependence: Dependence, pairs: list[Pair]) -> bool:
    """Any feature may bear a little on the errors, so a column of no telling name must matter."""
    comparator, metric = assessment.leaderboard.comparator, assessment.choice.deciding
    return any(
        (dependence.gains[model.name, rival.name].width or math.inf)
        > NOTABLY_WIDER * (comparator.gain(model, rival, metric).width or math.inf)
        for model, rival in pairs
    )


def _role(kind: ColumnKind) -> Role:
    return "time" if kind == "time" else "group"


def _deciding_pairs(assessment: Assessment) -> list[Pair]:
    """The first two in the ranking, and the first and the candidate each with the baseline."""
    metric = assessment.choice.deciding
    ranked = [model for model in assessment.ranked if model.estimate(metric).value is not None]
    named = {model.name: model for model in ranked}
    baseline, candidate = named.get(assessment.baseline), named.get(assessment.candidate)
    if len(ranked) < 2:
        return []
    wanted = [(ranked[0], ranked[1]), (ranked[0], baseline), (candidate, baseline)]
    pairs = {frozenset((a, b)): (a, b) for a, b in wanted if a and b and a is not b}
    return list(pairs.values())


def _p_values(
    assessment: Assessment, columns: Mapping[str, ColumnKind], seeds: int, chunk: Chunk
) -> dict[str, float]:
    """The chunk has one model's seeds, then the other's."""
    p_values, difference = {}, cache(partial(_loss_difference, assessment, seeds))
    for name, kind in columns.items():
        rows = _bounded(chunk, chunk.attributes[other_column(name)], kind)
        gaps, kept = difference(rows)
        p_values[name] = _p_value(kind, gaps, rows.attributes[other_column(name)][kept])
    return p_values


def _bounded(chunk: Chunk, codes: Array, kind: ColumnKind) -> Chunk:
    """Of many rows, whole groups or short runs of periods; or, where those are large, any rows."""
    step = chunk.size // MOST_ROWS
    if step < 2:
        return chunk
    units = codes // (PERIODS_IN_A_RUN if kind == "time" else 1)
    keys = units if units.max() > step * FEWEST_UNITS_KEPT else chunk.keys
    return chunk.where(scramble(keys) < 2**64 // step)


def _loss_difference(assessment: Assessment, seeds: int, chunk: Chunk) -> tuple[Array, Array]:
    """For each distinct row, with what is known to bear on it taken out; and those rows."""
    scorer, metric = assessment.scorer, assessment.choice.deciding
    losses = scorer.row_losses(metric, chunk)
    if losses is None or "count" in chunk.attributes:
        return np.zeros(0), np.arange(0)
    gaps = np.mean(losses[:seeds], axis=0) - np.mean(losses[seeds:], axis=0)
    rows = np.arange(chunk.size)
    if "row" in chunk.attributes:
        _, rows, row = np.unique(chunk.attributes["row"], return_index=True, return_inverse=True)
        gaps = np.bincount(row, gaps) / np.bincount(row)
    # The root keeps a few huge errors from hiding a pattern in the rest.
    gaps = np.sign(gaps) * np.sqrt(np.abs(gaps) / (np.abs(gaps).max() or 1))
    gaps = correlation.centred(gaps, scorer.strata(chunk)[rows])
    for role in filter(chunk.attributes.__contains__, ("time", "group")):
        codes = np.unique(chunk.attributes[role][rows], return_inverse=True)[1]
        gaps = correlation.centred(gaps, codes)
    return np.where(np.abs(gaps) > ROUNDING, gaps, 0), rows


def _p_value(kind: ColumnKind, gaps: Array, codes: Array) -> float:
    gaps, codes = gaps[codes >= 0], codes[codes >= 0]
    if len(gaps) < correlation.FEWEST_LEVELS:
        return 1
    gaps = gaps - gaps.mean()
    if kind == "time":
        return correlation.along_time(gaps, codes)
    p_value = correlation.within_groups(gaps, codes)
    if kind == "identity" or p_value >= ALPHA:
        return p_value
    # Where neighbouring numbers are alike, the column is a quantity such as age.
    quantity = kind == "integer" and correlation.between_neighbours(gaps, codes) < USUAL_ALPHA
    return 1 if quantity or correlation.within_most_groups(gaps, codes) >= USUAL_ALPHA else p_value


def _allowed_for(assessment: Assessment, column: str, role: Role) -> Dependence:
    test_set = assessment.models[0].test_set.declaring(column, role)
    again = {model: model.within(test_set) for model in assessment.models}
    tally_needs(list(again.values()), [assessment.choice.deciding])
    return allowed_for(assessment, column, role, again)


def allowed_for(
    assessment: Assessment, column: str, role: Role, again: Mapping[EvaluatedModel, EvaluatedModel]
) -> Dependence:
    """`again` has each model as it would be, had the column been declared."""
    board, metric = assessment.leaderboard, assessment.choice.deciding
    comparator, gains, overturned = assessment.new_comparator(board.comparator.level), {}, set()
    for rival in dict.fromkeys(filter(None, (board.baseline, board.ranked[0]))):
        for model in (model for model in assessment.models if model is not rival):
            before = board.comparator.compare(model, rival, metric)
            after = comparator.compare(again[model], again[rival], metric)
            names = model.name, rival.name
            gains[names], gains[names[::-1]] = after.gain, -after.gain
            if before.clear_gain and after.clear_gain != before.clear_gain:
                overturned.add(names if before.clear_gain > 0 else names[::-1])
    return Dependence(column, role, gains, frozenset(overturned), again)
