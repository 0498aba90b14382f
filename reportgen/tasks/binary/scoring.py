"""How binary models are judged: at a threshold, which may be tuned."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from reportgen.arrays import Array
from reportgen.data import Chunk, Model, TestSet
from reportgen.evaluation.comparisons import Comparator, same_rows
from reportgen.evaluation.model import EvaluatedModel
from reportgen.evaluation.operating_point import Matched, Retuning, Threshold, ThresholdInUse
from reportgen.evaluation.scorer import Skill, skill_from
from reportgen.inference.proportions import newcombe
from reportgen.metrics.custom import UserFunction
from reportgen.metrics.metric import Metric
from reportgen.metrics.sums import SumTally
from reportgen.tasks.binary.flagging import CLEARED, FLAGGED, LEEWAY, cut_behind_labels
from reportgen.tasks.binary.matching import Matcher, has_both_classes
from reportgen.tasks.binary.model import (
    DEFAULT,
    BinaryModel,
    OperatingPoint,
    as_binary,
    flagging_from,
    goal_of,
    operate,
)
from reportgen.tasks.binary.prevalence import in_production
from reportgen.tasks.binary.tuning import ROUNDING
from reportgen.tasks.classification.classes import classes_of
from reportgen.tasks.classification.metrics import METRIC, ROC_AUC, metric_of_counts
from reportgen.tasks.classification.scoring import EXTRAS, ClassScorer, skill_of_scores
from reportgen.tasks.classification.tallies import LABELS, MeanInProduction, labels_of, needs_scores
from reportgen.words import join, whole

COUNTERPART = {"recall": "precision", "precision": "recall", "flagged": "recall"}


@dataclass(frozen=True, eq=False)
class BinaryScorer(ClassScorer):
    needs = (*ClassScorer.needs, FLAGGED, CLEARED)

    def __post_init__(self) -> None:
        config, aim = self.config, self.config.threshold_for
        if config.prevalence is None:
            return
        if reported := [model.name for model in self.predictions.models if not model.runs]:
            problem = f"`prevalence` cannot restate the reported figures of {join(reported)}."
            raise config.mistake(("prevalence",), f"{problem} Give predictions, or remove it.")
        if aim and aim.precision and aim.guarantee:
            raise config.mistake(
                ("threshold_for", "guarantee"),
                "A precision cannot be guaranteed at another `prevalence`. Remove `guarantee`, "
                "and `require` the precision instead.",
            )

    def prepare(self, model: Model) -> BinaryModel:
        self._check_scores(model)
        self._check_budget(model)
        return self._prepared(model)

    def _prepared(self, given: Model, part: TestSet | None = None) -> BinaryModel:
        runs = {name: run.within(part) if part else run for name, run in given.runs.items()}
        model = in_production(self.config, replace(given, runs=runs))
        operated = {name: operate(self.config, model, run) for name, run in model.runs.items()}
        points = {name: point for name, (_, point, _) in operated.items()}
        tunings = {name: tuning for name, (_, _, tuning) in operated.items() if tuning}
        return BinaryModel(
            model.name,
            {name: run for name, (run, _, _) in operated.items()},
            misses_target=any(point.shortfall for point in points.values()),
            tuned_on_test_rows=bool(tunings) and model.validation is None,
            points=points,
            tunings=tunings,
            prepared_on=partial(self._prepared, given),
        )

    def _check_scores(self, model: Model) -> None:
        runs = filter(None, [*model.runs.values(), model.validation])
        scored = all("scores" in run.schema for run in runs)
        for key in ("threshold", "validation"):
            if getattr(model.entry, key) is not None and not scored:
                raise self.config.mistake(
                    (*model.key, key),
                    f"The `{key}` of {model.name} needs scores, and a file has none. Name them "
                    "with `columns.score`.",
                )

    def _check_budget(self, model: Model) -> None:
        aim = self.config.threshold_for
        if aim is None or aim.flagged is None:
            return
        count, rows = aim.flagged, next(iter(model.runs.values())).test_set.rows
        if count * rows < ROUNDING:
            problem = (
                f"A budget of {count * 100:g}% is less than one of the {whole(rows)} test rows."
            )
            raise self.config.mistake(("threshold_for", "flagged"), f"{problem} Test on more rows.")
        if count < 1:
            return
        sizes = {run.test_set.rows for m in self.predictions.models for run in m.runs.values()}
        if self.config.prevalence:
            problem = "A count of the test rows is no budget at another `prevalence`."
        elif len(sizes) > 1:
            problem = "The models were tested on different numbers of rows, so a count is unfair."
        elif count >= rows:
            problem = f"A budget of {whole(count)} would flag all {whole(rows)} test rows."
        else:
            return
        advice = "Give `flagged` as a share of the rows, such as 0.1."
        raise self.config.mistake(("threshold_for", "flagged"), f"{problem} {advice}")

    def default_metrics(self) -> list[str]:
        aim, usual = self.config.threshold_for, super().default_metrics()
        if aim and aim.flagged:
            return ["recall", "precision", "lift", "selection_rate", *EXTRAS]
        return usual

    def deciding_metric(self, models: Sequence[EvaluatedModel], listed: str | None) -> str:
        aim = self.config.threshold_for
        return COUNTERPART[aim.metric] if aim else super().deciding_metric(models, listed)

    def between_groups(self, models: Sequence[EvaluatedModel]) -> list[Metric]:
        return [METRIC["selection_rate"]] if any(model.can(LABELS) for model in models) else []

    def ranking_metric(self) -> Metric:
        return ROC_AUC.resolved(self.classes)

    def skill_of_labels(self, model: EvaluatedModel, classes_present: int) -> Skill:
        if not model.design.independent or model.seeds > 1:
            return super().skill_of_labels(model, classes_present)
        counts = labels_of(model).of_positive()
        caught = float(counts.tp), float(counts.support)
        alarmed = float(counts.fp), float(counts.fp + counts.tn)
        return skill_from(newcombe(caught, alarmed, self.config.confidence_level))

    def second_chance(
        self, model: EvaluatedModel, deciding: Metric, plainly_out: bool
    ) -> Metric | None:
        model = as_binary(model)
        if any(point.shortfall == "not tuned" for point in model.points.values()):
            return None
        # Its labels may show only an unlucky threshold, so its scores are compared.
        by_scores = model.tunings or model.misses_target
        return ROC_AUC if by_scores else super().second_chance(model, deciding, plainly_out)

    def threshold_in_use(self, model: EvaluatedModel) -> ThresholdInUse | None:
        if not model.can(LABELS):
            return None
        points = as_binary(model).points.values()
        (origin, threshold), *others = {(point.origin, point.threshold) for point in points}
        if others:
            return ThresholdInUse(min(point.origin for point in points))
        cuts = map(cut_behind_labels, model.runs.values())
        if threshold is None and all(cut == DEFAULT.value for cut in cuts):
            return ThresholdInUse(origin, DEFAULT)
        return ThresholdInUse(origin, threshold)

    def at_threshold(self, model: EvaluatedModel, threshold: Threshold) -> BinaryModel:
        runs = {name: flagging_from(run, threshold.value) for name, run in model.runs.items()}
        points = dict.fromkeys(runs, OperatingPoint(threshold, "config"))
        return BinaryModel(model.name, runs, points=points)

    @cached_property
    def _matched(self) -> dict[tuple[object, ...], Matched | None]:
        return {}

    def matched(
        self, model: EvaluatedModel, baseline: EvaluatedModel, deciding: Metric
    ) -> Matched | None:
        pair = as_binary(model), as_binary(baseline)
        if model.design.shared and not same_rows(*pair):
            return None  # The decision does this on the rows that they share.
        if not all(_can_flatter(model, deciding) for model in pair) or _tuned_alike(*pair):
            return None
        if (key := (*pair, deciding)) not in self._matched:
            self._matched[key] = self._matcher(baseline, deciding).matched(*pair)
        return self._matched[key]

    def wasted_skill(self, model: EvaluatedModel, deciding: Metric) -> Retuning | None:
        # Another threshold would give up the target or the budget.
        aimed = self.config.threshold_for or as_binary(model).tunings
        if aimed or not _can_flatter(model, deciding):
            return None
        matcher = self._matcher(model, deciding)
        skill = self.skill(model, deciding, matcher.comparator)
        if skill not in ("no", "constant") or skill_of_scores(model) != "yes":
            return None
        threshold, moved = matcher.at_its_best(model)
        skilled = self.skill(moved, deciding, matcher.comparator) == "yes"
        return matcher.described(threshold, moved) if skilled else None

    def _matcher(self, reference: EvaluatedModel, deciding: Metric) -> Matcher:
        config, comparator = self.config, Comparator(self.config.confidence_level)
        goal = goal_of(config, reference.first) if config.threshold_for else None
        return Matcher(reference, deciding, comparator, config.matters, goal)


def _tuned_alike(ours: BinaryModel, theirs: BinaryModel) -> bool:
    """Tied scores can leave a tuned model far from its target, or its budget half spent."""
    if not (ours.tuned_on_test_rows and theirs.tuned_on_test_rows):
        return False
    goal = next(iter(ours.tunings.values())).goal
    if goal.costs:
        return True
    metric = METRIC[goal.metric]
    one, other = (
        np.mean([metric.compute(run.reduce(LABELS).total) for run in model.runs.values()])
        for model in (ours, theirs)
    )
    return math.isclose(one, other, rel_tol=LEEWAY)


def _can_flatter(model: EvaluatedModel, deciding: Metric) -> bool:
    """Whether its threshold bears on the deciding metric."""
    return deciding.accumulator == LABELS and model.can(LABELS) and has_both_classes(model)


def user_metric(function: UserFunction) -> Metric | None:
    if function.parameters != {"actual", "score"}:
        return metric_of_counts(function)
    return Metric(
        **function.described(),
        accumulator=MeanInProduction(partial(_row_loss, function), needs_scores),
        formula=SumTally.mean,
        better=function.better or "lower",
        uses_scores=True,
    )


def _row_loss(function: UserFunction, chunk: Chunk) -> Array:
    actual, score = classes_of(chunk).forecast(chunk)
    return function(actual=actual, score=score)
