"""The engine interface: a test set, and the runs on it. Neither gives out a row."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar, Literal, NamedTuple, TypeVar

import numpy as np

from reportgen.arrays import Array
from reportgen.data.accumulator import Accumulator
from reportgen.data.chunk import Outputs
from reportgen.data.design import Design, Grouping
from reportgen.inference.layout import Layout
from reportgen.inference.resampling import resamples_for

T = TypeVar("T")
# It derives outputs from outputs, as a threshold makes labels from scores.
Rule = Callable[[Outputs], Outputs]


class Request(NamedTuple):
    """A tally to make, from the outputs of these runs, side by side."""

    accumulator: Accumulator[Any]
    runs: tuple["Run", ...]


@dataclass(frozen=True, eq=False, kw_only=True)
class TestSet(ABC):
    """Test or validation rows, or a part of them, with the outputs of every run on them.

    Its rows are in `blocks` blocks, none empty, which intervals leave out or resample. Its runs
    share those blocks and resamples, which is what pairs them. Weights average 1.
    """

    # Whether all rows of all runs can be seen at once, as a Joined accumulator may need.
    joined: ClassVar[bool]
    design: Design
    # How many rows it stands for.
    rows: int
    blocks: int
    seed: tuple[int, ...]
    confidence_level: float
    layout: Layout = field(default_factory=Layout)

    @abstractmethod
    def reduce(self, requests: Sequence[Request]) -> list[Any]:
        """A tally for each request. Runs on several parts of one test set share one pass."""

    @abstractmethod
    def split(self, by: Grouping) -> dict[str, "TestSet"]:
        """Each part that has a row."""

    @abstractmethod
    def count_groups(self) -> int: ...

    def declaring(self, column: str, role: Literal["time", "group"]) -> "TestSet":
        """The same rows, in the blocks that one of the design's other columns would give."""
        raise NotImplementedError

    def shared_with(self, other: "TestSet") -> "tuple[TestSet, TestSet] | None":
        """Each of the two on the rows that both have, in the same order, blocks and resamples."""
        raise NotImplementedError

    def block_hashes(self) -> Array:
        """A number for each block, which a block of the same ids has in any other test set."""
        raise NotImplementedError

    @cached_property
    def times_drawn(self) -> Array:
        return self.layout.times_drawn(self.blocks, resamples_for(self.confidence_level), self.seed)


@dataclass(frozen=True, eq=False)
class Run:
    """One set of outputs on a test set: a model's, or one of its seeds'. It keeps their tallies."""

    test_set: TestSet
    # Its place among the test set's outputs.
    place: int
    # The columns that it has, with no rows in them.
    schema: Outputs
    setting: Any
    rule: Rule | None = None
    _tallies: dict[tuple[Any, ...], Any] = field(default_factory=dict)

    @staticmethod
    def on(test_set: TestSet, place: int, outputs: Outputs, setting: Any) -> "Run":
        return Run(test_set, place, outputs.take(np.arange(0)), setting)

    def can(self, accumulator: Accumulator[Any]) -> bool:
        reachable = self.test_set.joined or accumulator.works_in_parts(self.test_set.rows)
        return reachable and accumulator.lacks(self.schema) is None

    def tally(self, accumulator: Accumulator[T]) -> T:
        """A tally that was declared among some `needs`, and so is made already."""
        tally: T = self._tallies[accumulator,]
        return tally

    def reduce(self, accumulator: Accumulator[T], *others: "Run") -> T:
        """A tally that depends on earlier results, made now in a round of its own."""
        key = accumulator, *others
        if key not in self._tallies:
            (self._tallies[key],) = self.test_set.reduce([Request(accumulator, (self, *others))])
        tally: T = self._tallies[key]
        return tally

    def derived(self, work: Callable[["Run"], T]) -> T:
        """What a function works out from this run's tallies. It is kept as they are."""
        if (work,) not in self._tallies:
            self._tallies[work,] = work(self)
        result: T = self._tallies[work,]
        return result

    def predicting(self, rule: Rule, unchanged: Iterable[Accumulator[Any]] = ()) -> "Run":
        """This run under a rule, which takes the place of any earlier one."""
        kept = {key: self._tallies[key] for key in zip(unchanged) if key in self._tallies}
        return replace(self, schema=rule(self.schema), rule=rule, _tallies=kept)

    def with_setting(self, setting: Any) -> "Run":
        return replace(self, setting=setting, _tallies={})

    def within(self, part: TestSet) -> "Run":
        return replace(self, test_set=part, _tallies={})


def gather(runs: Sequence[Run], accumulators: Iterable[Accumulator[Any]]) -> None:
    """Make, in one round, each of these tallies that a run can give and does not have yet."""
    wanted = list(dict.fromkeys(accumulators))
    requests = [
        Request(accumulator, (run,))
        for run in runs
        for accumulator in wanted
        if (accumulator,) not in run._tallies and run.can(accumulator)
    ]
    tallies = runs[0].test_set.reduce(requests) if requests else []
    for (accumulator, (run,)), tally in zip(requests, tallies, strict=True):
        run._tallies[accumulator,] = tally
