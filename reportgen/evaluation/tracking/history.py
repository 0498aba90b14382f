"""Each version against the one before, and the versions at which it really got worse."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np

from reportgen.arrays import Array
from reportgen.data import Model
from reportgen.evaluation.assessment import Assessment, analysis
from reportgen.evaluation.comparisons import oriented, same_rows
from reportgen.evaluation.model import EvaluatedModel
from reportgen.evaluation.tracking.by_fold import with_evidence
from reportgen.inference.estimate import Estimate
from reportgen.inference.evidence import Evidence
from reportgen.inference.tracking.errors_by_block import errors_by_block, has_error
from reportgen.inference.tracking.regressions import Regression, find_regressions, usual_retraining
from reportgen.inference.variance import Variance


@dataclass(frozen=True)
class Step:
    """One version against the one before."""

    model: str
    against: str
    # Those that both were tested on, if they are known.
    rows: int | None
    difference: Estimate
    clear_gain: int
    # Each one's value before and after. None is for a parameter that is absent.
    params_changed: Mapping[str, tuple[str | None, str | None]]
    # A `changed` set shares some rows with the one before, and a `new` one none.
    test_set: Literal["same", "changed", "new"]


@dataclass(frozen=True)
class Fall:
    """A regression. A `gradual` one runs from `first` to `last`, and `version` is its middle."""

    version: str
    first: str
    last: str
    size: float
    gradual: bool
    recovered_at: str | None
    # Whether the latest version still lacks most of what was lost.
    lasts: bool


@dataclass(frozen=True)
class History:
    steps: list[Step]
    falls: list[Fall]
    # Whether any step could be tested.
    tested: bool
    # The standard deviation of a version's figure from retraining, estimated or else assumed.
    retraining: float
    assumed: bool
    # The gain over the last unbroken stretch of versions, with that noise; and its two ends.
    gain: Estimate
    since: str
    until: str


class _Measured(NamedTuple):
    step: Step
    gain: Evidence | None = None
    # The place of each of its blocks among those of all steps, where test sets differ.
    blocks: Array | None = None


@analysis()
def history(given: Assessment) -> History | None:
    assessment, versions = given[with_evidence], given.predictions.models
    if not assessment.config.history or len(versions) < 2 or given.among_test_sets > 1:
        return None
    metric, comparator = assessment.choice.deciding, assessment.leaderboard.comparator
    values = {m.name: v for m in assessment.models if (v := m.estimate(metric).value) is not None}
    # A version that cannot be tested is stepped over, or it would hide a fall across it.
    tested = [model for model in versions if model.name in values]
    step = cache(partial(_step, assessment))
    steps = [step(*pair).step for pair in pairwise(versions)]
    measured = [step(*pair) for pair in pairwise(tested)]
    gains = [each.gain if each.gain and has_error(each.gain) else None for each in measured]
    blocks, names = [each.blocks for each in measured], [model.name for model in tested or versions]
    usual = usual_retraining(float(np.median([*values.values()] or 0)), metric.range)
    found = find_regressions(gains, comparator.alpha, usual, blocks)
    levels = np.cumsum([0, *(gain.value if gain else 0 for gain in gains)])
    breaks = [place for place, gain in enumerate(gains, 1) if gain is None]
    start = max(breaks, default=0)
    return History(
        steps,
        [_fall(each, names, levels, breaks) for each in found.found],
        any(gains),
        found.retraining,
        found.assumed,
        _total(gains[start:], blocks[start:], found.retraining, comparator.level),
        names[start],
        names[-1],
    )


def _step(assessment: Assessment, before: Model, after: Model) -> _Measured:
    board, metric = assessment.leaderboard, assessment.choice.deciding
    names, changed = (after.name, before.name), _params_changed(before.params, after.params)
    model, against = map(board.named, names)
    if model is None or against is None:
        ours, theirs = (
            metric.among(own.reported) if evaluated is None else evaluated.estimate(metric).value
            for own, evaluated in ((after, model), (before, against))
        )
        gap = math.nan if ours is None or theirs is None else ours - theirs
        reported = Estimate(gap if math.isfinite(gap) else None, reason="it is only reported")
        return _Measured(Step(*names, None, reported, 0, changed, "same"))
    compared = board.comparator.compare(model, against, metric)
    step = Step(*names, 0, compared.difference, compared.clear_gain, changed, "new")
    pair = board.comparator.on_same_rows(model, against, metric)
    if pair is None:
        return _Measured(step)
    rows = pair[0].rows or None
    step = replace(step, rows=rows, test_set="same" if same_rows(model, against) else "changed")
    return _Measured(step, *_gain(assessment, *pair))


def _gain(
    assessment: Assessment, model: EvaluatedModel, against: EvaluatedModel
) -> tuple[Evidence, Array | None]:
    metric = assessment.choice.deciding
    resampled = model.needs_bootstrap(metric) or against.needs_bootstrap(metric)
    ours, theirs = (oriented(each.evidence(metric, resampled), metric) for each in (model, against))
    by_block = assessment.design.shared and not (resampled or assessment.design.folds)
    return ours - theirs, model.blocks_among_all(metric) if by_block and model.rows else None


def _params_changed(
    before: Mapping[str, str], after: Mapping[str, str]
) -> dict[str, tuple[str | None, str | None]]:
    """A version that states none may have had any."""
    both = {name: (before.get(name), after.get(name)) for name in {**after, **before}}
    return {name: pair for name, pair in both.items() if before and after and pair[0] != pair[1]}


def _fall(found: Regression, names: list[str], levels: Array, breaks: list[int]) -> Fall:
    end = min((place for place in breaks if place > found.version), default=len(names))
    lost = levels[found.first : found.version].mean() - levels
    later = range((found.last if found.gradual else found.version) + 1, end)
    recovered = next((names[place] for place in later if lost[place] < found.fall / 3), None)
    lasts = end == len(names) and bool(lost[-1] > found.fall / 2)
    places = found.version, found.first, found.last
    version, first, last = (names[place] for place in places)
    return Fall(version, first, last, found.fall, found.gradual, recovered, lasts)


def _total(
    gains: list[Evidence | None], blocks: list[Array | None], retraining: float, level: float
) -> Estimate:
    if not (known := list(filter(None, gains))):
        return Estimate(None)
    value = sum(gain.value for gain in known)
    of_rows = np.linalg.norm(errors_by_block(known, True, blocks).sum(0))
    spread = Variance(math.hypot(of_rows, math.sqrt(2) * retraining))
    return spread.around(value, level) if spread.standard_error else Estimate(value)
