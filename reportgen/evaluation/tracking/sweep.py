"""Runs that differ in their parameters: which ones matter, and what to expect of the leader."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from reportgen.evaluation.assessment import Assessment, analysis
from reportgen.evaluation.leaderboard import merit
from reportgen.evaluation.tracking.by_fold import with_evidence
from reportgen.inference.estimate import Estimate
from reportgen.inference.evidence import Evidence
from reportgen.inference.tracking.errors_by_block import errors_by_block, has_error
from reportgen.inference.tracking.importance import (
    FEWEST_IN_A_SWEEP,
    Importance,
    Value,
    importances,
)
from reportgen.inference.tracking.selection import expected_of_leader

NO_EVIDENCE = "the runs have no rows or folds in common"
# As in 0,01 or 2,0 or 3,14159 or 2,5e-05. In 64,128 the comma may part two numbers.
_DECIMAL_COMMA = re.compile(r"\b0,\d|,0\b|,\d{5}|,\d+e", re.IGNORECASE)


@dataclass(frozen=True)
class Sweep:
    """Which parameters matter, and what to expect of the leader.

    It covers the runs with a figure on the deciding metric. If enough of those have rows or folds,
    it covers only them.
    """

    values: Mapping[str, float]
    # By parameter, in the order of `values`.
    settings: Mapping[str, list[Value]]
    parameters: list[Importance]
    leader: str
    expected: Estimate


@analysis()
def sweep(given: Assessment) -> Sweep | None:
    """Not of a history, in which any parameter goes along with time, nor of differing test sets."""
    assessment, config, metric = given[with_evidence], given.config, given.choice.deciding
    models, board = assessment.predictions.models, assessment.leaderboard
    if config.history or assessment.design.shared or sum(bool(m.params) for m in models) < 2:
        return None
    if given.among_test_sets > 1:
        return None
    resampled = any(model.needs_bootstrap(metric) for model in assessment.models)
    evidence = {m.name: Evidence(metric.among(m.reported)) for m in models if m.params}
    evidence |= {m.name: m.evidence(metric, resampled) for m in board.models if m.name in evidence}
    runs = [m for m in models if m.name in evidence and evidence[m.name].defined]
    tested = [model for model in runs if has_error(evidence[model.name])]
    runs = tested if len(tested) >= FEWEST_IN_A_SWEEP else runs
    names = dict.fromkeys(name for model in runs for name in model.params)
    settings = {name: _values([model.params.get(name) for model in runs]) for name in names}
    if len(runs) < FEWEST_IN_A_SWEEP or all(len(set(own)) < 2 for own in settings.values()):
        return None

    values = {model.name: evidence[model.name].value for model in runs}
    each = [evidence[name] for name in values]
    paired = assessment.design.paired and all(map(has_error, each))
    errors = errors_by_block(each) if paired else None
    found = importances(np.array([*values.values()]), settings, board.comparator.alpha, errors)
    unfit = {model.name for model in board.disqualified}
    eligible = [name for name in values if name not in unfit] or list(values)
    expected = Estimate(None, reason=NO_EVIDENCE)
    if paired and not metric.has_target:
        rivals, lower = [evidence[name] for name in eligible], metric.better == "lower"
        level = config.confidence_level
        expected = expected_of_leader(rivals, lower, metric.range, level, config.seed)
    leader = max(eligible, key=lambda name: merit(metric, values[name]))
    return Sweep(values, settings, found, leader, expected)


def _values(texts: list[str | None]) -> list[Value]:
    """One parameter's. A comma is a decimal mark only if some value shows that it is."""
    decimal_comma = any(_DECIMAL_COMMA.search(text) for text in texts if text)
    return [text and _value(text, decimal_comma) for text in texts]


def _value(text: str, decimal_comma: bool) -> Value:
    try:
        number = float(text.replace(",", ".") if decimal_comma else text)
    except ValueError:
        return text
    # Python reads 64_128 as one number.
    return number if math.isfinite(number) and "_" not in text else text
