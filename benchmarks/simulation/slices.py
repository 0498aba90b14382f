"""How often a report raises `slice-regression`."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from benchmarks.simulation.populations import Population
from benchmarks.simulation.product import evaluated
from benchmarks.simulation.scoring import FOR_THE_RECORD, RARE, Answers, Question
from reportgen.data import slice_column
from reportgen.evaluation.leaderboard import MetricChoice
from reportgen.findings.comparison import slice_regressions

NAMES = tuple(f"site {number}" for number in range(20))


@dataclass(frozen=True)
class SliceAlarms:
    """The challenger has one skill in the first slice, and another in the other nineteen."""

    population: Population
    baseline: float
    in_first_slice: float
    elsewhere: float
    # Where thresholds are tuned for a recall of 0.9, if they are.
    validation: Population | None = None

    def __call__(self, generator: Generator) -> Answers:
        codes = np.arange(self.population.rows) % len(NAMES)
        challenger = np.where(codes == 0, self.in_first_slice, self.elsewhere)
        drawn = self.population.draw(generator, [self.baseline, challenger])
        rows = replace(
            drawn[0].rows, attributes={**drawn[0].rows.attributes, slice_column("site"): codes}
        )
        held_out, keys = None, {}
        if self.validation:
            held_out = self.validation.draw(generator, [self.baseline, self.elsewhere])
            keys = {"threshold_for": {"recall": 0.9}}
        tested = [replace(own, rows=rows) for own in drawn]
        design = replace(self.population.design, slices={"site": NAMES})
        case = evaluated(self.population, tested, held_out, design=design, **keys)
        deciding = case.choice.deciding
        alone = replace(case, choice=MetricChoice(deciding, case.choice.guard, (deciding,)))
        findings, row = list(slice_regressions.find(alone, None)), f"`{deciding.name}`"
        if self.in_first_slice < self.baseline:
            found = any(NAMES[0] in finding.headline for finding in findings)
            yield Question(row, "real regression found", FOR_THE_RECORD), found
        else:
            yield Question(row, "false regression", RARE), bool(findings)
