"""How often something happens over seeded trials, and whether that meets its target."""

import math
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator


@dataclass(frozen=True)
class Target:
    low: float = 0
    high: float = 1
    # A mean of anything but yes and no gets no allowance for chance.
    of_share: bool = True


COVERS = Target(0.92, 0.98)
RARE = Target(high=0.05)
FOR_THE_RECORD = Target()


@dataclass(frozen=True)
class Question:
    """A cell in a case's table."""

    row: str
    column: str
    target: Target


Answers = Iterator[tuple[Question, float]]
Trial = Callable[[Generator], Answers]


@dataclass(frozen=True)
class Rate:
    question: Question
    value: float
    trials: int

    def meets_target(self, standard_errors: float = 2) -> bool:
        def noise(share: float) -> float:
            variance = share * (1 - share) if self.question.target.of_share else 0
            return standard_errors * math.sqrt(variance / self.trials)

        low, high = self.question.target.low, self.question.target.high
        return low - noise(low) <= self.value <= high + noise(high)


def run(name: str, trial: Trial, trials: int, seed: int = 0) -> list[Rate]:
    """Each trial has its own stream, so a short run is the start of a long one."""
    answers: dict[Question, list[float]] = defaultdict(list)
    for number in range(trials):
        generator = np.random.default_rng((seed, zlib.crc32(name.encode()), number))
        for question, answer in trial(generator):
            answers[question].append(answer)
    return [Rate(question, float(np.mean(own)), len(own)) for question, own in answers.items()]


def table(rates: list[Rate]) -> str:
    """Percentages in Markdown. Those that miss their target are bold."""
    columns = list(dict.fromkeys(rate.question.column for rate in rates))
    rows: dict[str, dict[str, str]] = defaultdict(dict)
    for rate in rates:
        figure = f"{100 * rate.value:.1f}"
        cell = figure if rate.meets_target() else f"**{figure}**"
        rows[rate.question.row][rate.question.column] = cell
    lines = [["", *columns], ["---", *["---:"] * len(columns)]]
    lines += [[row, *(cells.get(column, "") for column in columns)] for row, cells in rows.items()]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
