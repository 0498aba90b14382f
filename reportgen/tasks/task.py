"""What a task is. A part that is left out, or that lacks a method, is a type error."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from numpy.random import Generator

from reportgen.arrays import Array
from reportgen.evaluation.assessment import Analysis
from reportgen.evaluation.model import Need
from reportgen.evaluation.scorer import Scorer
from reportgen.evaluation.test_sets.claims import claims
from reportgen.evaluation.timeline import timeline
from reportgen.evaluation.tracking.history import history
from reportgen.evaluation.tracking.sweep import sweep
from reportgen.evaluation.tracking.training import training
from reportgen.findings import comparison, data, dependence, slices, test_sets, tracking
from reportgen.findings.check import Check, checks_in
from reportgen.metrics.custom import UserFunction
from reportgen.metrics.metric import Metric
from reportgen.reading.parser import ReadableTask
from reportgen.rendering.presenter import Presenter
from reportgen.text.wording import Wording


@dataclass(frozen=True, eq=False, kw_only=True)
class Task(ReadableTask):
    """A kind of result: its `name`, `metrics` and `parser`, and a part for each later layer."""

    scorer: type[Scorer]
    analyses: tuple[Analysis[Any], ...]
    # Besides those in `findings`, which every task gets.
    checks: list[Check]
    wording: type[Wording]
    presenter: type[Presenter]
    # The columns of a made-up result file, with no ids, for the checks that every task must pass.
    # It takes the rows, a skill from 1 (fair) to 3 (good) and a source of noise. The actual
    # values must depend on the number of rows alone. Where several rows make one, it has an `id`.
    example: Callable[[int, float, Generator], Mapping[str, Array]]
    # What a row is, where the config does not say.
    unit: tuple[str, str] = ("row", "rows")
    # Which of the keys in `keys.py` it honours, and any refusal that it words itself.
    keys: frozenset[str] = frozenset()
    refusals: Mapping[str, str] = field(default_factory=dict)
    # It makes a Metric of a user's function, if it knows the function's parameters.
    user_metric: Callable[[UserFunction], Metric | None] = lambda function: None

    @property
    def all_checks(self) -> list[Check]:
        return [*checks_in(data, comparison, dependence, tracking, slices, test_sets), *self.checks]

    @property
    def all_analyses(self) -> list[Analysis[Any]]:
        return [timeline, history, sweep, training, claims, *self.analyses]

    @property
    def needs(self) -> list[Need]:
        declared = [part.needs for part in self.all_analyses] + [c.needs for c in self.all_checks]
        return [need for needs in (*declared, self.wording.needs) for need in needs]
