"""How binary models are judged: at a threshold, which may be tuned."""

from collections.abc import Sequence
from functools import partial

from reportgen.arrays import Array
from reportgen.data import Chunk, Model
from reportgen.evaluation.model import EvaluatedModel
from reportgen.evaluation.scorer import Skill, skill_from
from reportgen.inference.proportions import newcombe
from reportgen.metrics.custom import UserFunction
from reportgen.metrics.metric import Metric
from reportgen.metrics.sums import Mean, SumTally
from reportgen.tasks.binary.model import BinaryModel, as_binary, operate
from reportgen.tasks.classification.classes import classes_of
from reportgen.tasks.classification.metrics import ROC_AUC, metric_of_counts
from reportgen.tasks.classification.scoring import ClassScorer
from reportgen.tasks.classification.tallies import labels_of, needs_scores
from reportgen.tasks.keys import place_of

COUNTERPART = {"recall": "precision", "precision": "recall"}


class BinaryScorer(ClassScorer):
    def prepare(self, model: Model) -> BinaryModel:
        self._check_scores(model)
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
        )

    def _check_scores(self, model: Model) -> None:
        runs = filter(None, [*model.runs.values(), model.validation])
        scored = all("scores" in run.schema for run in runs)
        for key in ("threshold", "validation"):
            if getattr(model.entry, key) is not None and not scored:
                raise self.config.mistake(
                    place_of(self.config, model, key),
                    f"The `{key}` of {model.name} needs scores, and a file has none. Name them "
                    "with `columns.score`.",
                )

    def deciding_metric(self, models: Sequence[EvaluatedModel], listed: str | None) -> str:
        aim = self.config.threshold_for
        return COUNTERPART[aim.metric] if aim else super().deciding_metric(models, listed)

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


def user_metric(function: UserFunction) -> Metric | None:
    if function.parameters != {"actual", "score"}:
        return metric_of_counts(function)
    return Metric(
        **function.described(),
        accumulator=Mean(partial(_row_loss, function), needs_scores),
        formula=SumTally.mean,
        better=function.better or "lower",
        uses_scores=True,
    )


def _row_loss(function: UserFunction, chunk: Chunk) -> Array:
    actual, score = classes_of(chunk).forecast(chunk)
    return function(actual=actual, score=score)
