"""An evaluation in progress, and the analyses that a task adds to it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Generic, TypeVar

from reportgen.config.columns import listed
from reportgen.config.requirements import Requirement
from reportgen.config.schema import Config
from reportgen.data import Design, Predictions, Run
from reportgen.evaluation.comparisons import FIRST_BLOCK, Comparator, Comparison
from reportgen.evaluation.decision.under_review import under_review
from reportgen.evaluation.gaps import Gap, all_gaps
from reportgen.evaluation.leaderboard import Leaderboard, MetricChoice
from reportgen.evaluation.model import EvaluatedModel, Need
from reportgen.evaluation.requirements import Judgement, Scope, judge
from reportgen.evaluation.scorer import Scorer
from reportgen.evaluation.slices import Slice, named_slices
from reportgen.metrics.metric import Metric

T = TypeVar("T")
MOST_FEATURED = 6


@dataclass(frozen=True, eq=False)
class Analysis(Generic[T]):
    """Something that a task works out besides its metrics, and the tallies that it takes."""

    name: str
    compute: Callable[["Assessment"], T]
    needs: tuple[Need, ...]


def analysis(*needs: Need) -> Callable[[Callable[["Assessment"], T]], Analysis[T]]:
    """Declare an Analysis. Its result is kept in the Evaluation, so it holds no Run."""
    return lambda compute: Analysis(f"{compute.__module__}.{compute.__name__}", compute, needs)


@dataclass(frozen=True, eq=False)
class Assessment:
    """The models of one evaluation, while their rows can still be reached.

    After `tally`, each result is worked out when it is first asked for.
    """

    scorer: Scorer
    # Those that have predictions, in the config's order.
    models: list[EvaluatedModel]
    choice: MetricChoice
    baseline: str
    candidate: str
    # The metric of each of the config's requirements, or None for one on a measure.
    required: Sequence[Metric | None] = ()
    # The built-in `map`, or one that works in threads.
    each: Callable[..., Iterable[Any]] = map
    # That of all models on all their rows, where this is of some on the rows that they share.
    whole: "Assessment | None" = None
    # Where it is one of several test sets: how many, and the models that their mean is about.
    among_test_sets: int = 1
    focus: tuple[str, ...] = ()
    _results: dict[Analysis[Any], Any] = field(default_factory=dict, init=False)

    @property
    def config(self) -> Config:
        return self.scorer.config

    @property
    def predictions(self) -> Predictions:
        return self.scorer.predictions

    @property
    def setting(self) -> Any:
        return self.predictions.setting

    @property
    def design(self) -> Design:
        return self.predictions.design

    @property
    def metrics(self) -> list[Metric]:
        """Those that are shown or required."""
        return list(dict.fromkeys([*self.choice.shown, *filter(None, self.required)]))

    @property
    def slice_metrics(self) -> list[Metric]:
        return list(dict.fromkeys([*self.metrics, *self.scorer.between_groups(self.models)]))

    def tally(self, needs: Iterable[Need]) -> None:
        """Read each run once, for its metrics and for all that is declared to be needed."""
        wanted = [*self.metrics, *self.scorer.needs, FIRST_BLOCK, *needs]
        for model in self.models:
            model.tally(wanted)

    def per_model(
        self, work: Callable[[Any], T], models: Sequence[EvaluatedModel] | None = None
    ) -> dict[str, T]:
        """The result for each of these models, or else for all, by name."""
        models = self.models if models is None else models
        return dict(zip((model.name for model in models), self.each(work, models), strict=True))

    def __getitem__(self, wanted: Analysis[T]) -> T:
        if wanted not in self._results:
            self._results[wanted] = wanted.compute(self)
        result: T = self._results[wanted]
        return result

    def median_run(self, model: EvaluatedModel) -> Run:
        """The run that stands for a model in plots."""
        return model.runs[model.median_run(self.choice.deciding)]

    def new_comparator(self, level: float) -> Comparator:
        return Comparator(level)

    @cached_property
    def leaderboard(self) -> Leaderboard:
        baseline = next((model for model in self.models if model.name == self.baseline), None)
        comparator = self.new_comparator(self.config.confidence_level)
        entered = len(self.predictions.models)
        return Leaderboard(self.models, baseline, self.choice, comparator, self.scorer, entered)

    @property
    def ranked(self) -> list[EvaluatedModel]:
        return self.leaderboard.ranked

    @cached_property
    def under_review(self) -> EvaluatedModel | None:
        if self.focus:
            return self.leaderboard.named(self.focus[0])
        return under_review(self.leaderboard, self.candidate)

    @cached_property
    def featured(self) -> list[EvaluatedModel]:
        """Those that plots have room for, in the config's order: the two at issue, and leaders."""
        if chosen := [model for model in self.models if model.name in self.focus]:
            return chosen
        at_issue = self.leaderboard.baseline, self.under_review
        wanted = dict.fromkeys(filter(None, [*at_issue, *self.ranked]))
        # Older versions are for the history to show.
        kept = list(wanted)[: 2 if self.config.history else MOST_FEATURED]
        return [model for model in self.models if model in kept]

    @property
    def current(self) -> list[EvaluatedModel]:
        """The models; where the test set changed, those on that of the model under review."""
        if not (self.design.shared and (reviewed := self.under_review)):
            return self.models
        return [model for model in self.models if model.test_set is reviewed.test_set]

    @cached_property
    def comparisons(self) -> list[Comparison]:
        """Each model with the baseline on every metric, and the leader with the rest."""
        baseline, leader = self.leaderboard.baseline, self.leaderboard.leader
        others = [model for model in self.models if model is not baseline]
        wanted = [(m, baseline, metric) for m in others if baseline for metric in self.choice.shown]
        wanted += [(leader, m, self.choice.deciding) for m in others if leader and m is not leader]
        return [self.leaderboard.comparator.compare(*each) for each in wanted]

    @cached_property
    def slices(self) -> list[Slice]:
        baseline = self.leaderboard.baseline
        columns, metrics = map(listed, self.config.slices), self.slice_metrics
        return list(named_slices(columns, self.models, baseline, metrics, self.errs_more))

    @cached_property
    def gaps(self) -> list[Gap]:
        return list(all_gaps(self.slices, self.slice_metrics, self.config.confidence_level))

    def errs_more(self, model: EvaluatedModel, other: EvaluatedModel) -> bool:
        guard = self.choice.guard
        measured = guard and model.can(guard.accumulator) and other.can(guard.accumulator)
        return bool(measured) and self.scorer.errs_more(model, other)

    @cached_property
    def judgements(self) -> list[Judgement]:
        if self.whole or self.among_test_sets > 1:
            return self.whole.judgements if self.whole else []
        candidate = self.predictions.model(self.candidate)
        return [
            judge(requirement, metric, candidate, self.baseline, self.scopes(requirement, metric))
            for requirement, metric in zip(self.config.require, self.required, strict=True)
        ]

    def scopes(self, requirement: Requirement, metric: Metric | None) -> dict[str | None, Scope]:
        """Where it is checked: in some test sets, by name, or else here."""
        return {None: Scope(self.leaderboard, self.slices if requirement.slice else [])}
